"""When somebody speaks from each place."""

from functools import partial

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from sepwer.separation.convolutive.cacgmm import cacgmm, directions
from sepwer.separation.meetings.places import blends, likeness, presence
from sepwer.separation.meetings.recording import Progress, Recording
from sepwer.separation.meetings.survey import CELL, blocks, by_band
from sepwer.types import Array, Segment

_ITERATIONS = 4
_TRACE = 0.1  # a place's part of a cell, from which it may be active in it and beside it
_CLEAR = 0.4  # the part that a place must have of some cell, to be heard in a block at all
_NOISE = 0.1  # the noise's part at the start
_SMOOTHING = 0.25  # seconds
_ON, _OFF = 0.35, 0.15  # a turn reaches the first share of the bins, and lasts above the second
_GAP = 1.0  # seconds of silence that end a turn
_PADDING = 0.1  # seconds at each end, for faint consonants


def activity(recording: Recording, cells: Array, places: Array, progress: Progress) -> Array:
    """`(places, frames)`: the share of the bins that each rules, by a cACGMM for each block."""
    among_places, by_block = likeness(places, places), []
    for block in blocks(recording):
        seen = cells[:, block.cells]
        parts = blends(among_places, likeness(seen, places)).T
        parts *= np.minimum(presence(seen).mean(axis=0) / 0.1, 1)
        shares = np.zeros((len(parts), parts.shape[1] * CELL), np.float32)
        if (heard := parts.max(axis=1) > _CLEAR).any():
            shares[heard] = np.mean(
                by_band(partial(_shares, parts[heard]), recording, block), axis=0
            )
        by_block.append(shares[:, block.own.start * CELL : block.own.stop * CELL])
        progress(block.cells.stop / cells.shape[1])
    return np.concatenate(by_block, axis=1)


def _shares(parts: Array, spectra: Array) -> Array:
    noise = np.maximum(1 - parts.sum(axis=0), _NOISE)
    start = np.vstack([parts**2 * (parts > _TRACE), noise]).astype(np.float32)
    allowed = maximum_filter1d(start > 0, 3, axis=1).repeat(CELL, axis=1)
    start = (start + 1e-3).repeat(CELL, axis=1) * allowed
    masks = np.broadcast_to(start / start.sum(axis=0), (len(spectra), *start.shape))
    masks, _ = cacgmm(
        directions(spectra), masks, iterations=_ITERATIONS, shared_over=0, allowed=allowed
    )
    return np.asarray(masks[:, :-1].mean(axis=0) * spectra.any(axis=(0, 1)))


def turns_of(shares: Array, *, frames_per_second: float, seconds: float) -> list[Segment]:
    """In order of time, each with the index of its place as the speaker."""
    smooth = uniform_filter1d(shares, round(_SMOOTHING * frames_per_second) | 1, axis=1)
    turns = []
    for place, share in enumerate(smooth):
        runs = np.flatnonzero(np.diff(share > _OFF, prepend=False, append=False)).reshape(-1, 2)
        ends_turn = runs[1:, 0] - runs[:-1, 1] > _GAP * frames_per_second
        for together in np.split(runs, np.flatnonzero(ends_turn) + 1) if len(runs) else ():
            first, last = int(together[0, 0]), int(together[-1, 1])
            start = max(first / frames_per_second - _PADDING, 0)
            end = min(last / frames_per_second + _PADDING, seconds)
            if share[first:last].max() > _ON and start < end:
                turns.append(Segment(speaker=str(place), start=start, end=end))
    return sorted(turns, key=lambda turn: turn.start)
