"""Word errors of timed transcripts: cpWER, ORC-WER and, with a collar, tcpWER and tcORC-WER.

They are meeteval's. Texts are taken as they are, so normalise them first.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sepwer.metrics.combination import Combination, best_combination
from sepwer.metrics.lattice import Lattice, Words, advance, joined
from sepwer.types import Array, Segment

COLLAR = 5.0  # seconds by which a word's time may be off, as in the CHiME challenges
Streams = Sequence[Sequence[Segment]]


def words_of(segment: Segment) -> list[str]:
    return (segment.text or "").split()


def in_time(segments: Sequence[Segment]) -> list[Segment]:
    return sorted(segments, key=lambda segment: segment.start)


def word_times(segment: Segment) -> Array:
    """`(2, words)`: starts and ends, with the segment's time shared out by the words' lengths."""
    letters = np.cumsum([0, *map(len, words_of(segment))])
    edges = segment.start + (segment.end - segment.start) / max(letters[-1], 1) * letters
    return np.stack([edges[:-1], edges[1:]])


def cp_errors(
    reference: Sequence[Segment], streams: Streams, *, collar: float | None = None
) -> int:
    """The fewest errors when each speaker of the reference gets a stream of their own, or none."""
    from scipy.optimize import linear_sum_assignment

    turns, heard = _numbered(reference, streams, collar)
    talkers: dict[str, list[Words]] = {}
    for segment, turn in zip(in_time(reference), turns, strict=True):
        talkers.setdefault(segment.speaker, []).append(turn)
    lattice = Lattice(heard)
    rows = (advance(lattice.empty, joined(own), lattice.words) for own in talkers.values())
    gains = np.reshape([lattice.gains(row) for row in rows], (len(talkers), len(heard)))
    gain = gains[linear_sum_assignment(gains, maximize=True)].sum()
    return sum(map(len, [*turns, *heard])) - int(gain)


def orc_errors(
    reference: Sequence[Segment], streams: Streams, *, collar: float | None = None
) -> Combination:
    """The fewest errors when each turn of the reference, in order of time, may go to any stream."""
    turns, heard = _numbered(reference, streams, collar)
    # A stream without words is never a better place for a turn than another.
    used = [number for number, stream in enumerate(heard) if len(stream)] or [0]
    found = best_combination(turns, [heard[number] for number in used])
    return replace(found, streams=[used[number] for number in found.streams])


def _numbered(
    reference: Sequence[Segment], streams: Streams, collar: float | None
) -> tuple[list[Words], list[Words]]:
    """The words of each turn in order of time, and of each stream; there is at least one."""
    vocabulary: dict[str, int] = {}

    def numbered(segment: Segment, *, is_heard: bool) -> Words:
        numbers = [vocabulary.setdefault(word, len(vocabulary)) for word in words_of(segment)]
        times = None if collar is None else word_times(segment)
        if times is not None and collar is not None and is_heard:
            times = times.sum(axis=0) / 2 + np.array([[-collar], [collar]])
        return Words(np.array(numbers, np.int32), times)

    nothing = Segment(speaker="", start=0, end=0)
    turns = [numbered(segment, is_heard=False) for segment in in_time(reference)]
    heard = [
        joined([numbered(piece, is_heard=True) for piece in in_time(stream) or [nothing]])
        for stream in streams or [[]]
    ]
    return turns, heard
