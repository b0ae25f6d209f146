"""Who says what in a meeting, and when. A turn is a whole utterance, so its text is exact."""

import bisect
import functools
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sepwer.audio import duration, read_utterance
from sepwer.digest import changed_at
from sepwer.errors import SepwerError, require
from sepwer.simulation.setting import Span, pick
from sepwer.simulation.sources import sentence, speech_span
from sepwer.simulation.timing import overlap_share
from sepwer.types import MAX_UTTERANCE_SECONDS, SAMPLE_RATE, Utterance

SHORT_SECONDS = 3.0  # of speech, up to which a turn is short
BREATH = 0.1  # seconds, at least, between two turns of one talker
EDGE = 0.5  # seconds of silence, at least, at each end of a meeting
_REACTION = 0.3  # seconds of a turn that pass before another talker joins in
_MOST_PATIENCE = 1.5  # above 1, so that some pauses remain even with much overlap
_TOLERANCE = 0.005  # by which the overlap may miss what was asked for


@dataclass(frozen=True, kw_only=True)
class Turn:
    talker: int
    utterance: Utterance
    speech: tuple[float, float]  # seconds into the utterance, without the silence around it
    start: float = 0.0  # seconds into the meeting

    @property
    def seconds(self) -> float:
        return round(self.speech[1] - self.speech[0], 3)

    @property
    def end(self) -> float:
        return round(self.start + self.seconds, 3)


class Script:
    """What one meeting's talkers can say. Nobody repeats a sentence while they have a new one."""

    def __init__(self, voices: Sequence[Sequence[Utterance]], rng: np.random.Generator) -> None:
        self.voices = [[voice[i] for i in rng.permutation(len(voice))] for voice in voices]
        self._sentences = {u.id: sentence(u) for voice in voices for u in voice}
        self._said = Counter[str]()

    def turns(self, talker: int) -> Iterator[Turn]:
        """All that they could say next, freshest first. Audio is read only as far as needed."""
        for utterance in sorted(self.voices[talker], key=self.times_said):
            yield Turn(talker=talker, utterance=utterance, speech=_speech_of(utterance))

    def times_said(self, utterance: Utterance) -> int:
        return self._said[self._sentences[utterance.id]]

    def say(self, turn: Turn) -> None:
        self._said[self._sentences[turn.utterance.id]] += 1


def _speech_of(utterance: Utterance) -> tuple[float, float]:
    return _remembered_speech(utterance, changed_at(utterance.path) if utterance.path else 0)


@functools.lru_cache(100_000)
def _remembered_speech(utterance: Utterance, version: float) -> tuple[float, float]:
    require(
        duration(utterance) <= MAX_UTTERANCE_SECONDS,
        f"{utterance.path}: an utterance may last at most {MAX_UTTERANCE_SECONDS} s",
    )
    signal = read_utterance(utterance, sample_rate=SAMPLE_RATE)
    require(signal.any(), f"{utterance.path}: {utterance.id} is silent")
    return speech_span(signal, sample_rate=SAMPLE_RATE)


def take_turns(
    script: Script,
    rng: np.random.Generator,
    *,
    seconds: float,
    overlap: float,
    pause: Span,
    imbalance: float,
    short_turns: float,
) -> list[Turn]:
    """As many turns as fit. With more overlap, the same turns come sooner and more follow."""
    talkers = len(script.voices)
    order_rng, timing_rng = rng.spawn(2)
    cues, spoken = [], 0.0
    for turn in _in_order(script, order_rng, imbalance=imbalance, short_turns=short_turns):
        cues.append(_Cue(turn, pick(pause, timing_rng), timing_rng.uniform(0, _MOST_PATIENCE)))
        spoken += turn.seconds
        if spoken > seconds * (1 + overlap) and len(cues) >= talkers:
            break

    def length(count: int) -> float:
        return max(turn.end for turn in _overlapping(cues[:count], overlap)) + EDGE

    needed = length(talkers)
    require(
        needed <= seconds,
        f"a meeting of {seconds:g} s is too short: one turn each for {talkers} talkers "
        f"takes {needed:.1f} s",
    )
    more = bisect.bisect(range(talkers + 1, len(cues) + 1), seconds, key=length)
    turns = _overlapping(cues[: talkers + more], overlap)
    reached = overlap_of(turns)
    require(
        reached >= overlap - _TOLERANCE,
        f"these {len(turns)} turns can overlap by {reached:.2f} at most, not {overlap:g}: ask for "
        "less overlap, more equal shares, more talkers or a longer meeting",
    )
    return turns


def overlap_of(turns: Sequence[Turn]) -> float:
    return overlap_share([turn.start for turn in turns], [turn.seconds for turn in turns])


def _in_order(
    script: Script, rng: np.random.Generator, *, imbalance: float, short_turns: float
) -> Iterator[Turn]:
    """Everyone once, and then whoever is furthest behind their share, give or take a few turns."""
    talkers = len(script.voices)
    shares = np.geomspace(imbalance, 1, talkers)
    spoken, short, last = np.zeros(talkers), 0, 0
    for count in itertools.count():
        if count < talkers:
            candidates = [count]
        else:
            behind = (shares / shares.sum() * spoken.sum() - spoken) / (spoken.sum() / count)
            claims = behind + rng.uniform(0, 2, talkers) - 2 * (np.arange(talkers) == last)
            candidates = np.argsort(-claims).tolist()
        if short_turns and count >= talkers and short + rng.random() < short_turns * (count + 1):
            # A short turn is best a reply: the last talker is the last to be asked.
            turn = _short_turn(script, sorted(candidates, key=last.__eq__))
        else:
            turn = next(script.turns(candidates[0]))
            if short_turns:  # only as many short ones as were asked for
                turn = next((t for t in script.turns(turn.talker) if not _is_short(t)), turn)
        script.say(turn)
        spoken[turn.talker] += turn.seconds
        short, last = short + _is_short(turn), turn.talker
        yield turn


def _is_short(turn: Turn) -> bool:
    return turn.seconds <= SHORT_SECONDS


def _short_turn(script: Script, candidates: Sequence[int]) -> Turn:
    for talker in candidates:
        for turn in filter(_is_short, script.turns(talker)):
            return turn
    speakers = ", ".join(voice[0].speaker for voice in script.voices)
    raise SepwerError(
        f"short turns are whole utterances of up to {SHORT_SECONDS:g} s, and the speakers "
        f"{speakers} have none: draw from speech that includes short utterances"
    )


@dataclass(frozen=True)
class _Cue:
    turn: Turn
    pause: float  # seconds before it, unless it comes early
    patience: float  # the haste up to which it waits for that pause


def _overlapping(cues: Sequence[_Cue], overlap: float) -> list[Turn]:
    """The turns, with just the haste that gives this overlap, or as near as they can come."""
    lengths = [cue.turn.seconds for cue in cues]
    low, high = 0.0, 1 + _MOST_PATIENCE if overlap else 0.0
    while high - low > 1e-5:
        middle = (low + high) / 2
        too_little = overlap_share(_starts(cues, middle), lengths) < overlap
        low, high = (middle, high) if too_little else (low, middle)
    starts = _starts(cues, high)
    return [replace(cue.turn, start=start) for cue, start in zip(cues, starts, strict=True)]


def _starts(cues: Sequence[_Cue], haste: float) -> list[float]:
    """Each between the end of its pause and the first moment at which only one other talks."""
    starts = [EDGE]
    ends = {cues[0].turn.talker: EDGE + cues[0].turn.seconds}
    for cue in cues[1:]:
        *_, alone_from, all_done = 0.0, *sorted(ends.values())
        earliest = max(alone_from, starts[-1] + _REACTION, ends.get(cue.turn.talker, 0) + BREATH)
        latest = max(earliest, all_done + cue.pause)
        early = min(max(haste - cue.patience, 0), 1)
        starts.append(round(latest - early * (latest - earliest), 3))
        ends[cue.turn.talker] = round(starts[-1] + cue.turn.seconds, 3)
    return starts
