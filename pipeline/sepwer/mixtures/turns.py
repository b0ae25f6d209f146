"""The turns of a manifest's meetings: its columns `annotation` and `diarization`."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sepwer.annotations import (
    OVERSHOOT,
    Recordings,
    choose_turns,
    read_segments,
    recording_called,
    segments_for,
    within,
)
from sepwer.errors import SepwerError, require
from sepwer.mixtures import libricss
from sepwer.mixtures.spans import Span
from sepwer.types import MAX_TALKERS, Segment

_ROUNDING = 0.05  # seconds of a turn that may lie on the wrong side of a span's edge


@dataclass(frozen=True)
class Excerpt:
    """What one row takes of a recording. Annotations count time from the recording's start."""

    names: Sequence[str]  # by which a file may call the recording
    seconds: float  # of the whole recording
    span: Span | None

    @property
    def edges(self) -> Span:
        start, end = self.span or (0, self.seconds)
        return start, min(end, self.seconds)


class TurnFiles:
    """The annotation files of one manifest. Each is read once, however many rows name it."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names  # of all the manifest's recordings
        self._read = functools.cache(read_segments)

    def reference(self, path: Path, excerpt: Excerpt) -> tuple[Segment, ...]:
        """Who says what in it. No turn may be cut, as its words could not be."""
        name, seconds, (start, end) = excerpt.names[0], excerpt.seconds, excerpt.edges
        recordings = self._recordings(path, excerpt)
        whole = segments_for(recordings, path=path, names=excerpt.names, seconds=seconds)
        require(
            all(turn.text is not None for turn in whole) and ".ctm" not in path.name.lower(),
            f"{path}: an annotation needs turns with their words, as STM or SegLST",
        )
        last = max(turn.end for turn in whole)
        require(
            last <= seconds + OVERSHOOT or end < seconds,
            f"{path}: runs to {last:g} s, but {name} lasts {seconds:.2f} s",
        )
        until = end if end < seconds else math.inf
        for edge in start, until:
            _check_edge(whole, edge, path)
        inside = [turn for turn in whole if start <= (turn.start + turn.end) / 2 < until]
        turns = sorted(within(inside, start, end), key=lambda turn: turn.start)
        require(any(turn.text for turn in turns), f"{path}: has no words in {start:g}-{end:g} s")
        require(any(turn.end > turn.start for turn in turns), f"{path}: its turns have no times")
        talkers = len({turn.speaker for turn in turns})
        require(talkers <= MAX_TALKERS, f"{path}: has {talkers} talkers; {MAX_TALKERS} fit")
        return tuple(turns)

    def diarization(self, path: Path, excerpt: Excerpt) -> tuple[Segment, ...]:
        recordings, (start, end) = self._recordings(path, excerpt), excerpt.edges
        whole = choose_turns(recordings, path=path, names=excerpt.names, seconds=excerpt.seconds)
        turns = within(whole, start, end)
        require(turns, f"{path}: has no turn in {start:g}-{end:g} s")
        return tuple(turns)

    def _recordings(self, path: Path, excerpt: Excerpt) -> Recordings:
        if libricss.is_info(path):
            return {excerpt.names[0]: libricss.read_info(path)}
        recordings = self._read(path)
        if not recording_called(recordings, excerpt.names):
            other = recording_called(recordings, self._names)
            require(not other, f"{path}: has no recording {excerpt.names[0]}, but another row's")
        return recordings


def _check_edge(turns: Sequence[Segment], edge: float, path: Path) -> None:
    def cut_at(time: float) -> list[Segment]:
        return [t for t in turns if t.text and t.start + _ROUNDING < time < t.end - _ROUNDING]

    if cut := cut_at(edge):
        times = sorted((x for t in turns for x in (t.start, t.end)), key=lambda x: abs(x - edge))
        free = next(time for time in times if not cut_at(time))
        raise SepwerError(
            f"{path}: {cut[0].speaker} is in the middle of a turn at {edge:g} s, and its words "
            f"cannot be cut; the nearest time between turns is {free:g} s"
        )
