"""Whether the talkers of a scene take turns, so that one stream can hold all their words."""

from typing import Literal

from sepwer.languages import UNSPACED_LANGUAGES
from sepwer.runner.work import Rendered
from sepwer.types import Scene

# "timed": the reference has the turns. "estimated": it has only each talker's joined text.
TurnTaking = Literal["timed", "estimated", ""]
_WORDS_A_SECOND, _CHARACTERS_A_SECOND = 2.7, 4.5
_MOST_TALK = 1.5  # seconds of speech to a second of recording, which is an overlap of 50 %
_TAIL = 2  # seconds by which reverberation and silence outlast an utterance
_SHORT, _LONG = 12, 36  # seconds: too short to tell by the words, and longer than one utterance


def turn_taking(scene: Scene, rendered: Rendered) -> TurnTaking:
    """It follows from the scene alone, so it is the same for every method and recogniser."""
    if scene.takes_turns:
        return "timed"
    turns = [turn for turn in rendered.turns() if turn.text]
    if len(turns) < 2:
        return ""
    # An overlap that was asked for counts at any size, so that a sweep over it has one measure.
    is_staggered = scene.point().get("overlap") is not None
    if any(turn.start > 0 or turn.end < rendered.seconds for turn in turns):
        return "timed" if is_staggered or any(turn.start > 0 for turn in turns) else ""
    if spoken := rendered.durations:
        least = max(spoken) + _TAIL
    else:
        spoken = [_speaking_time(turn.text or "", scene.utterances[0].language) for turn in turns]
        least = min(max(1.6 * max(spoken), _SHORT), _LONG)  # some people speak slowly
    has_room = rendered.seconds > max(least, sum(spoken) / _MOST_TALK)
    return "estimated" if is_staggered or has_room else ""


def _speaking_time(text: str, language: str) -> float:
    if language in UNSPACED_LANGUAGES:
        return len(text) / _CHARACTERS_A_SECOND
    return len(text.split()) / _WORDS_A_SECOND
