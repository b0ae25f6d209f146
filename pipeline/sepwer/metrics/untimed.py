"""Turns for a reference with only each talker's joined text, from where its words were heard."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from sepwer.metrics.meetings import Streams, in_time, word_times, words_of
from sepwer.types import Segment

_SHORTEST_RUN = 2  # a single word is found anywhere


def estimated_turns(texts: Sequence[Segment], streams: Streams) -> list[Segment]:
    """Cut each talker's text wherever other words were heard in between, and time the parts."""
    pieces = in_time([piece for stream in streams for piece in stream])
    heard = [word for piece in pieces for word in words_of(piece)]
    times = [float(time) for piece in pieces for time in word_times(piece)[0]]
    matcher = SequenceMatcher(b=heard, autojunk=False)
    turns = []
    for text in texts:
        said = words_of(text)
        matcher.set_seq1(said)
        runs = [run for run in matcher.get_matching_blocks() if run.size >= _SHORTEST_RUN]
        cuts = [(0, times[runs[0].b] if runs else 0.0)]
        cuts += [(place, times[at]) for place, at in _changes(said, heard, runs)]
        latest = 0.0
        for (first, time), (last, _) in pairwise([*cuts, (len(said), 0)]):
            latest = max(latest, time)  # a talker's words keep their order
            words = " ".join(said[first:last])
            turns.append(Segment(speaker=text.speaker, start=latest, end=latest, text=words))
    return turns


def _changes(
    said: list[str], heard: list[str], runs: Sequence[tuple[int, int, int]]
) -> Iterator[tuple[int, int]]:
    """Where each later turn starts in the text, and its first sure word among those heard."""
    for (start, at, size), (next_start, next_at, _) in pairwise(runs):
        between, others = said[start + size : next_start], heard[at + size : next_at]
        if len(others) <= len(between) + 1:
            continue
        # The words between two runs go to the side on which more of them were heard.
        near = len(between) + 1
        left, right = set(others[:near]), set(others[-near:])
        pull = [(word in left) - (word in right) for word in between]
        cut = max(range(near), key=lambda n: (sum(pull[:n]), -abs(2 * n - len(between))))
        yield start + size + cut, next_at
