"""Guided source separation (Boeddeker et al., 2018), with the work shared between turns.

One dereverberation and one mixture model serve all the turns of a block. Only the beamformer is
a turn's own.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sepwer.errors import require
from sepwer.separation import spatial
from sepwer.separation.blocks import lay_over
from sepwer.separation.checks import check_count, require_directions
from sepwer.separation.convolutive.cacgmm import cacgmm, normalized
from sepwer.separation.meetings.recording import (
    Progress,
    Recording,
    Sliceable,
    dereverberated,
    opened,
)
from sepwer.separation.meetings.turn_filters import beamformed
from sepwer.stft import istft
from sepwer.types import Array, Segment

_BAND = 500  # Hz that share the talkers' weights, and are one thread's job
_PIECE = 12  # seconds: longer turns are separated in pieces
_FADE = 0.1  # seconds over which one piece gives way to the next
_CONTEXT = 2  # seconds on each side of a block's turns, at least
_QUIET = 0.3  # the share of the frames, in each bin, that start mostly as noise
_LOUD = 0.3  # the noise's start in the other frames, against the talkers' 1
_WPE_ITERATIONS = 2


@dataclass(frozen=True)
class _Piece:
    """A turn or a part of it, in samples of the recording."""

    turn: int  # its index
    start: int
    end: int


@dataclass(frozen=True, kw_only=True)
class GSS:
    """Guided source separation: told who speaks when, it gives a clip for each turn."""

    iterations: int = 3

    def __post_init__(self) -> None:
        check_count("iterations", self.iterations)

    def check(self, *, mics: int, n_sources: int) -> None:
        require_directions(mics=mics)

    def from_turns(
        self,
        audio: Sliceable,
        turns: Sequence[Segment],
        *,
        sample_rate: int,
        rng: np.random.Generator | None = None,
        threads: int = 1,
        progress: Progress | None = None,
    ) -> list[Array]:
        """Each turn's talker as the first microphone hears them. Nothing is drawn from `rng`."""
        with opened(audio, sample_rate=sample_rate, threads=threads) as recording:
            spans = [_span(turn, recording) for turn in turns]
            clips = [np.zeros(end - start, np.float32) for start, end in spans]
            blocks = list(_blocks(_pieces(spans, sample_rate), recording))
            for done, pieces in enumerate(blocks, 1):
                parts = self._separate(recording, turns, spans, pieces)
                for piece, part in zip(pieces, parts, strict=True):
                    at = piece.start - spans[piece.turn][0]
                    lay_over(clips[piece.turn], part, at=at, fade=round(_FADE * sample_rate))
                if progress:
                    progress(done / len(blocks))
        return clips

    def _separate(
        self,
        recording: Recording,
        turns: Sequence[Segment],
        spans: list[tuple[int, int]],
        pieces: list[_Piece],
    ) -> list[Array]:
        first, last = _with_context(pieces, recording)
        spectra, peak = recording.spectra(first, last)
        hop = recording.hop

        def frames(start: int, end: int) -> slice:
            """Those that hold any of these samples."""
            return slice(
                max(start - first, 0) // hop, -((first - end) // hop) + spatial.OVERLAP - 1
            )

        heard = [i for i, (start, end) in enumerate(spans) if max(start, first) < min(end, last)]
        speakers = list(dict.fromkeys(turns[i].speaker for i in heard))
        active = np.zeros((len(speakers) + 1, spectra.shape[-1]), bool)
        active[-1] = True  # the noise
        for i in heard:
            active[speakers.index(turns[i].speaker), frames(*spans[i])] = True
        targets = [(speakers.index(turns[p.turn].speaker), frames(p.start, p.end)) for p in pieces]

        def separate_band(band: Array) -> list[Array]:
            dry = dereverberated(band, iterations=_WPE_ITERATIONS)
            white, whitener = spatial.whiten(dry)
            masks, _ = cacgmm(
                normalized(white),
                _first_masks(dry, active),
                iterations=self.iterations,
                shared_over=0,
                allowed=active,
            )
            return beamformed(white, whitener, masks, targets)

        bands = np.array_split(spectra, -(-len(spectra) // recording.bins(_BAND)))
        by_band = recording.map(separate_band, bands)
        parts = []
        for piece, outputs in zip(pieces, zip(*by_band, strict=True), strict=True):
            lead = (piece.start - first) % hop
            samples = lead + piece.end - piece.start
            parts.append(peak * istft(np.concatenate(outputs), hop=hop, samples=samples)[lead:])
        return parts


def _first_masks(spectra: Array, active: Array) -> Array:
    """`(bins, classes, frames)`, each class only where it is `active`. The last is the noise."""
    # The noise starts with the quiet points. With an equal share of all, nothing would tell it
    # from somebody who speaks throughout.
    power = spatial.power(spectra).sum(axis=1, keepdims=True)
    quiet = np.quantile(power[..., ::4], _QUIET, axis=-1, keepdims=True) + 1e-12
    talkers = active[:-1] * power / active[:-1].sum(axis=0, dtype=np.float32).clip(1)
    start = np.concatenate([talkers, quiet + _LOUD * power], axis=1)
    return np.asarray(start / start.sum(axis=1, keepdims=True))


def _span(turn: Segment, recording: Recording) -> tuple[int, int]:
    """The samples of a turn that lie within the recording."""
    require(
        0 <= turn.start <= turn.end < math.inf,
        f"a turn of {turn.speaker} cannot run from {turn.start} to {turn.end} s",
    )
    start, end = (round(time * recording.sample_rate) for time in (turn.start, turn.end))
    return min(start, recording.samples), min(end, recording.samples)


def _pieces(spans: list[tuple[int, int]], sample_rate: int) -> list[_Piece]:
    """In order of time. Each piece of a long turn runs into the next by the length of a fade."""
    pieces, fade = [], round(_FADE * sample_rate)
    for turn, (start, end) in enumerate(spans):
        count = math.ceil((end - start) / (_PIECE * sample_rate))
        cuts = np.linspace(start, end, count + 1).round().astype(int).tolist()
        pieces += [_Piece(turn, cuts[k], min(cuts[k + 1] + fade, end)) for k in range(count)]
    return sorted(pieces, key=lambda piece: piece.start)


def _blocks(pieces: list[_Piece], recording: Recording) -> Iterator[list[_Piece]]:
    """Runs of pieces that start within equally long stretches. Long silences are passed over."""
    longest = recording.block - _PIECE * recording.sample_rate // 2
    while pieces:
        remaining = pieces[-1].start - pieces[0].start + 1
        limit = pieces[0].start + remaining / math.ceil(remaining / longest)
        count = sum(piece.start < limit for piece in pieces)
        yield pieces[:count]
        pieces = pieces[count:]


def _with_context(pieces: list[_Piece], recording: Recording) -> tuple[int, int]:
    """The samples to learn from: a few turns on their own get more around them."""
    start, end = pieces[0].start, max(piece.end for piece in pieces)
    context = max(_CONTEXT * recording.sample_rate, (recording.block // 2 - (end - start)) // 2)
    return max(start - context, 0), min(end + context, recording.samples)
