"""Aligning words with several streams at once, one row of the edit table at a time.

An alignment gains 2 for an equal pair of words and 1 for a substitution, so its errors are the
words of both sides less its gain. A row holds the best gain up to each place in each stream.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sepwer.types import Array

UNIT = 64  # a gain of 1, so that fractions of it are whole numbers too


@dataclass(frozen=True)
class Words:
    """Words as numbers. With times, only those that overlap can be paired."""

    ids: Array
    times: Array | None = None  # (2, words): starts and ends

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, part: slice) -> "Words":
        return Words(self.ids[part], None if self.times is None else self.times[:, part])


def joined(parts: Sequence[Words]) -> Words:
    times = [part.times for part in parts if part.times is not None]
    ids = np.concatenate([np.zeros(0, np.int32), *(part.ids for part in parts)])
    return Words(ids, np.concatenate(times, axis=1) if times else None)


def advance(rows: Array, words: Words, stream: Words) -> Array:
    """The rows, `(..., len(stream) + 1)`, after these words too have been aligned."""
    rows = rows.copy()
    step = rows.dtype.type(UNIT)
    if words.times is not None and stream.times is not None:
        # Only the stream's words that are near in time can be paired: the others are passed over.
        starts, ends = stream.times
        near = (starts < words.times[1].max(initial=0)) & (ends > words.times[0].min(initial=1e99))
        places = np.flatnonzero(near)
        starts, ends, ids = starts[places], ends[places], stream.ids[places]
        if not len(places):
            return rows
        before, after = rows[..., places], rows[..., places + 1]
        for word, start, end in zip(words.ids, *words.times, strict=True):
            gains = step * ((starts < end) & (ends > start)) * (1 + (ids == word).astype(np.int8))
            after = np.maximum.accumulate(np.maximum(after, before + gains), axis=-1)
            before[..., 1:] = np.maximum(before[..., 1:], after[..., :-1])
        rows[..., places + 1] = after
        return np.maximum.accumulate(rows, axis=-1)
    for word in words.ids:
        paired = rows[..., :-1] + step
        paired[..., np.flatnonzero(stream.ids == word)] += step
        np.maximum(rows[..., 1:], paired, out=rows[..., 1:])
        np.maximum.accumulate(rows, axis=-1, out=rows)
    return rows


class Lattice:
    """Streams laid end to end, so that one row serves them all.

    Each stream's part of a row is raised above all that the one before it can reach, so that no
    gain passes from one to the next.
    """

    def __init__(self, streams: Sequence[Words]) -> None:
        sizes = np.array([len(stream) + 1 for stream in streams])
        gap = Words(
            np.full(1, -1, np.int32), None if streams[0].times is None else np.zeros((2, 1))
        )
        self.words = joined([part for stream in streams for part in (gap, stream)])[1:]
        self.owners = np.repeat(np.arange(len(streams)), sizes)  # of each place in a row
        self.firsts = np.cumsum(sizes) - sizes
        self.lasts = np.cumsum(sizes) - 1
        rise = 4 * UNIT * int(sizes.max())
        fits = rise * len(streams) < 2**30
        self.empty: Array = (rise * self.owners).astype(np.int32 if fits else np.int64)

    def best(self, row: Array) -> Array:
        """The highest value in each stream's part."""
        return np.maximum.reduceat(row, self.firsts)

    def gains(self, row: Array) -> Array:
        """Each stream's gain over its whole length, in whole errors."""
        return np.asarray((row - self.empty)[self.lasts] // UNIT, np.int64)
