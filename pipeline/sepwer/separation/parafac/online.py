"""PARAFAC for a stream of audio: causal, block by block, in constant memory."""

from dataclasses import dataclass
from numbers import Real

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from sepwer.errors import require
from sepwer.separation.checks import as_channels
from sepwer.separation.parafac.batch import Parafac, require_blocks
from sepwer.separation.parafac.model import require_identifiable
from sepwer.separation.parafac.tracker import Tracker
from sepwer.separation.parafac.unmixing import Scaling, Unmixing
from sepwer.separation.spatial import OVERLAP, without_offsets
from sepwer.stft import frame_size, hann, synthesis_window
from sepwer.types import Array


@dataclass(frozen=True, kw_only=True)
class OnlineParafac:
    """PARAFAC that uses no future audio, and follows talkers who move."""

    forgetting: float = 0.98  # the weight that the past keeps at each block
    frame: float = Parafac.frame
    block: int = Parafac.block
    unmixing: Unmixing = Parafac.unmixing
    scaling: Scaling = Parafac.scaling

    def __post_init__(self) -> None:
        require(
            isinstance(self.forgetting, Real) and 0.5 <= self.forgetting <= 1,
            f"forgetting must be from 0.5 to 1, not {self.forgetting!r}",
        )
        self._batch()

    check = staticmethod(require_identifiable)

    def __call__(
        self, audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator
    ) -> Array:
        audio = as_channels(audio)
        stream = self.stream(mics=len(audio), n_sources=n_sources, sample_rate=sample_rate)
        hops = -(-audio.shape[1] // stream.hop)
        require_blocks(hops, n_sources + 1, frame=self.frame, block=self.block)
        return np.hstack([stream.push(audio), stream.flush()]).astype(audio.dtype, copy=False)

    def stream(self, *, mics: int, n_sources: int, sample_rate: int) -> "Stream":
        """A separator to `push` audio into as it arrives."""
        self.check(mics=mics, n_sources=n_sources)
        tracker = Tracker(self._batch(), n_sources=n_sources, forgetting=self.forgetting)
        return Stream(tracker, mics=mics, size=frame_size(self.frame, sample_rate))

    def _batch(self) -> Parafac:
        return Parafac(
            frame=self.frame, block=self.block, unmixing=self.unmixing, scaling=self.scaling
        )


class Stream:
    """Audio in, talkers out. The pieces that come out, joined, line up with those that went in.

    An output sample depends on no input that comes `latency` samples or more after it.
    """

    def __init__(self, tracker: Tracker, *, mics: int, size: int) -> None:
        self.hop = size // OVERLAP
        self.latency = size + (tracker.batch.block - 1) * self.hop
        self._tracker = tracker
        self._analysis = hann(size).astype(np.float32)
        self._synthesis = synthesis_window(size, self.hop).astype(np.float32)
        self._waiting = np.zeros((mics, size - self.hop), np.float32)
        self._overlap = np.zeros((tracker.n_sources, size - self.hop), np.float32)
        self._lead_in = size - self.hop  # output still to drop, from before the first sample
        self._owed = 0
        self._open = True

    def push(self, audio: Array) -> Array:
        """Take `(mics, samples)` of any length; give the `(n_sources, samples)` that are ready."""
        mics = len(self._waiting)
        require(self._open, "the stream has been flushed: start another")
        require(np.ndim(audio) == 2 and len(audio) == mics, f"audio must be ({mics}, samples)")
        require(np.all(np.abs(audio) < 1e12), "audio holds NaN, infinite or huge samples")
        self._owed += audio.shape[1]
        waiting = np.hstack([self._waiting, audio], dtype=np.float32)
        pieces = [self._overlap[:, :0]]
        while waiting.shape[1] >= self.latency:
            pieces.append(self._separate(waiting[:, : self.latency]))
            waiting = waiting[:, pieces[-1].shape[1] :]
        self._waiting = waiting.copy()
        finished = np.hstack(pieces)
        ready = finished[:, self._lead_in :]
        self._lead_in = max(0, self._lead_in - finished.shape[1])
        self._owed -= ready.shape[1]
        return ready

    def flush(self) -> Array:
        """End the stream, and give the rest of the output."""
        owed = self._owed
        rest = self.push(np.zeros((len(self._waiting), self.latency)))[:, :owed]
        self._open = False
        return rest

    def _separate(self, samples: Array) -> Array:
        """One block's samples in; out, those to which no later frame will add."""
        size, samples = len(self._analysis), without_offsets(samples)
        frames = sliding_window_view(samples, size, axis=-1)[:, :: self.hop] * self._analysis
        images = self._tracker(np.ascontiguousarray(scipy.fft.rfft(frames).transpose(2, 0, 1)))
        separated = scipy.fft.irfft(images.T, size) * self._synthesis
        audio = np.pad(self._overlap, [(0, 0), (0, len(separated) * self.hop)])
        for index, frame in enumerate(separated):
            audio[:, index * self.hop :][:, :size] += frame
        finished, self._overlap = np.split(audio, [len(separated) * self.hop], axis=1)
        return finished
