"""A meeting without a diarization: places, their turns, guided separation, and then names."""

from dataclasses import replace

import numpy as np

from sepwer.separation.checks import check_count
from sepwer.separation.meetings.activity import activity, turns_of
from sepwer.separation.meetings.guided import GSS
from sepwer.separation.meetings.names import people
from sepwer.separation.meetings.places import find_places, likeness, one_at_a_time
from sepwer.separation.meetings.recording import Progress, Recording, Sliceable, opened
from sepwer.separation.meetings.survey import survey
from sepwer.types import Array, Segment

_SURVEYED, _DIARIZED = 0.2, 0.45  # the shares of the work that are done by then


def find_turns(
    audio: Sliceable,
    *,
    sample_rate: int,
    talkers: int | None,
    threads: int,
    progress: Progress | None,
) -> tuple[list[Segment], list[Array]]:
    if talkers is not None:
        check_count("the number of talkers", talkers)
    report = progress or (lambda share: None)
    with opened(audio, sample_rate=sample_rate, threads=threads) as recording:
        turns, alike = _turns_by_place(recording, talkers or 1, report)
    separating = _part(report, _DIARIZED, 1)
    clips = GSS().from_turns(
        audio, turns, sample_rate=sample_rate, threads=threads, progress=separating
    )
    if not turns:
        report(1)
    found = people(turns, clips, alike, count=talkers, sample_rate=sample_rate)
    names = {str(place): str(name) for name, places in enumerate(found, 1) for place in places}
    named = [
        (replace(turn, speaker=names[turn.speaker]), clip)
        for turn, clip in zip(turns, clips, strict=True)
        if turn.speaker in names
    ]
    return _joined(named, sample_rate)


def is_meeting(audio: Sliceable, *, sample_rate: int) -> bool:
    with opened(audio, sample_rate=sample_rate, threads=1) as recording:
        return one_at_a_time(survey(recording, lambda share: None))


def _turns_by_place(
    recording: Recording, at_least: int, progress: Progress
) -> tuple[list[Segment], Array]:
    """The turns, and how alike their places are."""
    cells = survey(recording, _part(progress, 0, _SURVEYED))
    places = find_places(cells, at_least=at_least)
    if not places.size:
        return [], np.empty((0, 0))
    shares = activity(recording, cells, places, _part(progress, _SURVEYED, _DIARIZED))
    turns = turns_of(
        shares,
        frames_per_second=recording.sample_rate / recording.hop,
        seconds=recording.samples / recording.sample_rate,
    )
    return turns, likeness(places, places)


def _part(progress: Progress, start: float, end: float) -> Progress:
    return lambda share: progress(start + share * (end - start))


def _joined(
    named: list[tuple[Segment, Array]], sample_rate: int
) -> tuple[list[Segment], list[Array]]:
    """Turns of one person that overlap, since they came from two places, become one."""
    kept_turns: list[Segment] = []
    kept_clips: list[Array] = []
    latest: dict[str, int] = {}
    for turn, clip in named:
        k = latest.get(turn.speaker)
        if k is None or kept_turns[k].end <= turn.start:
            latest[turn.speaker] = len(kept_turns)
            kept_turns.append(turn)
            kept_clips.append(clip)
            continue
        at = round(turn.start * sample_rate) - round(kept_turns[k].start * sample_rate)
        kept_turns[k] = replace(kept_turns[k], end=max(kept_turns[k].end, turn.end))
        kept_clips[k] = np.pad(kept_clips[k], (0, max(at + len(clip) - len(kept_clips[k]), 0)))
        kept_clips[k][at : at + len(clip)] += clip
    return kept_turns, kept_clips
