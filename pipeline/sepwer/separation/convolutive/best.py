"""The blind chain with the lowest WER that we know. docs/methods.md has the reasons for it."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.optimize import linear_sum_assignment

from sepwer.separation import spatial
from sepwer.separation.beamforming import masked_mvdr
from sepwer.separation.checks import as_channels
from sepwer.separation.convolutive import cacgmm
from sepwer.separation.convolutive.ilrma import ILRMA
from sepwer.separation.convolutive.refinement import realigned, refit, shares
from sepwer.separation.convolutive.wpe import WPE
from sepwer.separation.meetings import blind, streams
from sepwer.separation.meetings.recording import Progress, Sliceable
from sepwer.stft import frame_size
from sepwer.types import Array, Segment

_SHORT, _MEDIUM, _LONG = 0.064, 0.128, 0.256  # frames, in seconds
_SHORT_SCENE = 60  # seconds, at most


def best(audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator) -> Array:
    dry = WPE()(audio, sample_rate=sample_rate)

    def clustered() -> Array:
        return cacgmm.CACGMM()(dry, sample_rate=sample_rate, n_sources=n_sources, rng=rng)

    def polished(talkers: Array, frame: float) -> Array:
        talkers = refit(dry, talkers, sample_rate=sample_rate, frame=_MEDIUM, rounds=2)
        return refit(dry, mend(talkers), sample_rate=sample_rate, frame=frame, rounds=3)

    if len(audio) < n_sources:
        return clustered()
    mend = partial(realigned, sample_rate=sample_rate, frame=_MEDIUM)
    independent = ILRMA()(dry, sample_rate=sample_rate, n_sources=n_sources, rng=rng)
    reclustered = _reclustered(dry, independent, frame_size(_SHORT, sample_rate))
    if len(audio) >= 2 * n_sources:
        return polished(reclustered, _MEDIUM)
    # With few microphones it takes longer filters to cancel a talker, and any one start may
    # leave a band with the wrong talker; three seldom make the same mistake.
    return _mean(
        [polished(start, _LONG) for start in (clustered(), mend(independent), reclustered)]
    )


def _reclustered(audio: Array, talkers: Array, size: int) -> Array:
    """cACGMM and MVDR, started from the talkers' shares of each point and a class for noise."""
    spectra, power = spatial.analyze(audio, size), spatial.power(spatial.analyze(talkers, size))
    noise = 0.01 * power.sum(axis=1, keepdims=True).mean(axis=-1, keepdims=True)
    start = shares(np.concatenate([power, np.broadcast_to(noise, power[:, :1].shape)], axis=1))
    masks = cacgmm.recluster(cacgmm.directions(spectra), start, iterations=10)
    sources = masked_mvdr(spectra, cacgmm.without_noise(masks, spectra))
    return spatial.synthesize(sources, audio.shape[1])


def _mean(estimates: list[Array]) -> Array:
    """The mean of several sets of talkers, each put in the first set's order."""
    first = estimates[0] / (np.linalg.norm(estimates[0], axis=1, keepdims=True) + 1e-20)
    ordered = [each[linear_sum_assignment(first @ each.T, maximize=True)[1]] for each in estimates]
    return np.asarray(np.mean(ordered, axis=0))


@dataclass(frozen=True)
class Best:
    """WPE, ILRMA and cACGMM, then refitted linear filters: the lowest WER of the blind methods."""

    def check(self, *, mics: int, n_sources: int) -> None:
        cacgmm.CACGMM().check(mics=mics, n_sources=n_sources)

    def __call__(
        self, audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator
    ) -> Array:
        audio = as_channels(audio)
        self.check(mics=len(audio), n_sources=n_sources)

        def chain(block: Array) -> Array:
            peak = np.abs(block).max()
            talkers = best(
                block / (peak or 1), sample_rate=sample_rate, n_sources=n_sources, rng=rng
            )
            return np.asarray(talkers * peak)

        if audio.shape[1] <= _SHORT_SCENE * sample_rate:
            return chain(audio)
        if blind.is_meeting(audio, sample_rate=sample_rate):
            turns, clips = self.find_turns(audio, sample_rate=sample_rate, n_sources=n_sources)
            shape = n_sources, audio.shape[1]
            return streams.from_turns(turns, clips, shape, sample_rate=sample_rate)
        return streams.stitched(chain, audio, block=_SHORT_SCENE * sample_rate)

    def find_turns(
        self,
        audio: Sliceable,
        *,
        sample_rate: int,
        n_sources: int | None = None,
        rng: np.random.Generator | None = None,
        threads: int = 1,
        progress: Progress | None = None,
    ) -> tuple[list[Segment], list[Array]]:
        """Who speaks when in a meeting, and a clip for each turn. Nothing is drawn from `rng`.

        Talkers are named 1, 2, ... as they first speak. `n_sources` None counts them.
        """
        return blind.find_turns(
            audio, sample_rate=sample_rate, talkers=n_sources, threads=threads, progress=progress
        )
