"""Meetings on the turn-taking of a real one, with whole utterances in place of its turns."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sepwer.annotations import joined_turns, read_segments, within
from sepwer.errors import SepwerWarning, require
from sepwer.simulation.turns import BREATH, EDGE, Script, Turn
from sepwer.types import MAX_MIXTURE_SECONDS, MAX_TALKERS, Segment

_REPEAT_SECONDS = 0.5  # of misfit that are accepted rather than say a sentence once more
_MOST_REPEAT_SECONDS = 1.5
_MOST_TOO_SHORT = 0.1  # the share of turns that may be far too short without a warning


@dataclass(frozen=True)
class TurnTaking:
    path: Path
    turns: Sequence[Segment]
    seconds: float

    @property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(turn.speaker for turn in self.turns))


def read_turn_taking(path: Path, seconds: float | None) -> TurnTaking:
    """Its first `seconds`, or all that a meeting can hold."""
    recordings = read_segments(path)
    require(len(recordings) == 1, f"{path}: must hold one recording, not {len(recordings)}")
    (segments,) = recordings.values()
    whole = max(segment.end for segment in segments) + EDGE
    require(
        seconds or whole <= MAX_MIXTURE_SECONDS + EDGE,
        f"{path}: runs to {whole:.0f} s; ask for its first {MAX_MIXTURE_SECONDS} seconds or fewer",
    )
    seconds = seconds or round(min(whole, MAX_MIXTURE_SECONDS), 3)
    found = TurnTaking(path, joined_turns(within(segments, 0, seconds)), seconds)
    require(
        2 <= len(found.speakers) <= MAX_TALKERS,
        f"{path}: a meeting needs 2-{MAX_TALKERS} talkers, and its first {seconds:g} s have "
        f"{len(found.speakers)}",
    )
    return found


def follow(model: TurnTaking, script: Script) -> list[Turn]:
    """Fill each of the model's turns, from its start, with the utterances that fit it best.

    What is left unfilled is owed to the talker. A turn that is too short for any utterance gets
    one only when enough is owed, so that each talker keeps their share of the time.
    """
    talker_of = {speaker: talker for talker, speaker in enumerate(model.speakers)}
    choices = [list(script.turns(talker)) for talker in talker_of.values()]
    shortest = [min(turn.seconds for turn in turns) for turns in choices]
    owed, free_from = [0.0] * len(choices), [0.0] * len(choices)
    turns = []
    for wanted in model.turns:
        talker = talker_of[wanted.speaker]
        owed[talker] += wanted.end - wanted.start
        while (start := max(wanted.start, free_from[talker])) < wanted.end:
            in_time = [turn for turn in choices[talker] if start + turn.seconds <= model.seconds]
            if not in_time:
                break
            turn = _best_fit(in_time, wanted.end - start, script)
            has_spoken = free_from[talker] > 0
            if has_spoken and turn.seconds > 2 * owed[talker]:
                break
            script.say(turn)
            turns.append(replace(turn, start=round(start, 3)))
            owed[talker] -= turn.seconds
            free_from[talker] = turns[-1].end + BREATH
    for speaker, talker in talker_of.items():
        require(
            free_from[talker],
            f"{model.path}: {speaker} joins too late to say an utterance within "
            f"{model.seconds:g} s; ask for more seconds, or fewer",
        )
    too_short = [2 * (t.end - t.start) < shortest[talker_of[t.speaker]] for t in model.turns]
    if sum(too_short) > _MOST_TOO_SHORT * len(too_short):
        message = (
            f"{model.path.name} has many turns that are far shorter than any utterance: "
            "they become fewer and longer turns"
        )
        warnings.warn(message, SepwerWarning, stacklevel=2)
    return sorted(turns, key=lambda turn: turn.start)


def _best_fit(choices: Sequence[Turn], seconds: float, script: Script) -> Turn:
    shortest = min(turn.seconds for turn in choices)
    fewest = min(script.times_said(turn.utterance) for turn in choices)

    def cost(turn: Turn) -> float:
        leaves_room = turn.seconds + BREATH + shortest <= seconds
        misfit = BREATH if leaves_room else abs(turn.seconds - seconds)
        repeats = script.times_said(turn.utterance) - fewest
        return misfit + min(repeats * _REPEAT_SECONDS, _MOST_REPEAT_SECONDS)

    return min(choices, key=cost)
