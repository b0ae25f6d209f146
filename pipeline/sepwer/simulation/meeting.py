"""Meetings: long scenes in which the talkers take turns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from sepwer.digest import digest, seed_from
from sepwer.errors import SepwerError, require
from sepwer.simulation.arrays import LIBRICSS, MicrophoneArray, horizontal
from sepwer.simulation.measured import Measured
from sepwer.simulation.meeting_scene import MeetingScene, Shift
from sepwer.simulation.moving import CLEARANCE
from sepwer.simulation.noise import NoisePaths
from sepwer.simulation.room import Room, Shoebox
from sepwer.simulation.rttm import TurnTaking, follow, read_turn_taking
from sepwer.simulation.scene import SimulatedScene
from sepwer.simulation.setting import Acoustics, Setting, Span, check_span, pick
from sepwer.simulation.turns import Script, Turn, take_turns
from sepwer.types import MAX_MIXTURE_SECONDS, Fact, Utterance

_OF_ROOMS = ("rt60", "array", "size", "distance", "directivity", "walls", "floor", "ceiling")
_OF_TURNS = ("overlap", "pause", "imbalance", "short_turns")
_USUAL_SECONDS = 180


@dataclass(frozen=True, kw_only=True)
class Meeting(Room):
    """Talkers who take turns in a room, simulated or measured. The defaults are the benchmark's."""

    seconds: float | None = None  # None: 180, or all of `rttm`
    overlap: Span | None = (0.0, 0.4)  # the share of the time with speech in which two talk
    pause: Span = (0.1, 1.0)  # seconds between turns that do not overlap
    imbalance: float = 2.0  # the first talker speaks this many times as long as the last
    short_turns: float = 0.0  # the share of turns that last up to 3 s; 0: as the corpus has them
    rttm: str | Path | None = None  # a real meeting's turn-taking, in place of those four
    shift: Span = 0.0  # metres by which the first talker moves, half-way through their turns
    array: MicrophoneArray = field(default=LIBRICSS)
    angle: Span | None = (15.0, 180.0)  # people do not sit in each other's seats
    rirs: str | Path | None = None  # a measured room, as for `Measured`, in place of a simulated
    mics: int | None = None  # the first so many of `rirs`; None: all

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.seconds is not None:
            check_span("seconds", self.seconds, 1, MAX_MIXTURE_SECONDS)
        require(self.overlap is not None, "a meeting needs an overlap; 0 is none")
        check_span("pause", self.pause, 0, 600)
        check_span("imbalance", self.imbalance, 1, 100)
        check_span("short_turns", self.short_turns, 0, 0.9)
        check_span("shift", self.shift, 0, 2)
        for name in "seconds", "imbalance", "short_turns":
            require(np.ndim(getattr(self, name)) == 0, f"{name} must be one number, not a range")
        if self._model:
            self._refuse(*_OF_TURNS, beside="rttm, which decides the turns")
        if self._measured:
            self._refuse(*_OF_ROOMS, "shift", beside="rirs, a measured room")
        else:
            require(self.mics is None, "mics goes with rirs; in a simulated room, give an array")

    def _refuse(self, *names: str, beside: str) -> None:
        for name in names:
            is_default = getattr(self, name) == getattr(Meeting, name)
            require(is_default, f"{name} does not go with {beside}")

    @cached_property
    def _measured(self) -> Measured | None:
        if self.rirs is None:
            return None
        shared = {option.name: getattr(self, option.name) for option in fields(Setting)}
        angle = None if self.angle == Meeting.angle else self.angle
        return Measured(self.rirs, mics=self.mics, angle=angle, **shared)

    @cached_property
    def _model(self) -> TurnTaking | None:
        if self.rttm is None:
            return None
        return read_turn_taking(Path(self.rttm).expanduser(), self.seconds)

    @property
    def talkers(self) -> int | None:
        """Their number, where `rttm` decides it."""
        return len(self._model.speakers) if self._model else None

    @property
    def _seconds(self) -> float:
        return float(self._model.seconds if self._model else self.seconds or _USUAL_SECONDS)

    def point(self) -> dict[str, Fact]:
        point = super().point()
        if self._model:
            point |= dict.fromkeys(_OF_TURNS) | {"rttm": self._model.path.stem}
        else:
            point["seconds"] = self._seconds
        if self._measured:
            point |= dict.fromkeys(_OF_ROOMS) | self._measured.point() | {"mixing": "meeting"}
        return point

    def draw(self, talkers: int, rng: np.random.Generator) -> Acoustics:  # type: ignore[override]
        if self._measured:
            return self._measured.draw(talkers, rng)
        return super().draw(talkers, rng)

    def draw_noise(self, acoustics: Acoustics, rng: np.random.Generator) -> NoisePaths:
        if self._measured:
            return self._measured.draw_noise(acoustics, rng)
        return super().draw_noise(acoustics, rng)

    def hold(self, seated: SimulatedScene, voices: Sequence[Sequence[Utterance]]) -> MeetingScene:
        """The meeting of a scene's talkers, in its room. `voices` has all that each can say."""
        rng = np.random.default_rng(seed_from(seated.seed, "meeting"))
        script_rng, turns_rng, shift_rng = rng.spawn(3)
        script, seconds = Script(voices, script_rng), self._seconds
        if self._model:
            turns = follow(self._model, script)
        else:
            turns = take_turns(
                script,
                turns_rng,
                seconds=seconds,
                overlap=seated.overlap or 0.0,
                pause=self.pause,
                imbalance=self.imbalance,
                short_turns=self.short_turns,
            )
        shift = self._draw_shift(seated.acoustics, turns, shift_rng)
        plan = [(turn.utterance.id, turn.start) for turn in turns]
        number, _ = seated.name.split("-")
        scene = replace(
            seated,
            name=f"{number}-{digest(seated.name, plan, seconds, shift)[:8]}",
            overlap=None if self._model else seated.overlap,
            utterances=tuple(_all_said(turns, talker) for talker in range(len(voices))),
        )
        return MeetingScene(**vars(scene), turns=tuple(turns), seconds=seconds, shift=shift)

    def _draw_shift(
        self, room: Acoustics, turns: Sequence[Turn], rng: np.random.Generator
    ) -> Shift | None:
        if not (metres := pick(self.shift, rng)):
            return None
        assert isinstance(room, Shoebox)
        starts = [turn.start for turn in turns if turn.talker == 0]
        require(len(starts) > 1, "a talker shifts between turns, and has only one in this meeting")
        for place in room.talkers[0] + metres * horizontal(rng.uniform(0, 360, 100)):
            if room.clearance(place) >= CLEARANCE:
                return Shift(tuple(place.round(5).tolist()), starts[len(starts) // 2], metres)
        raise SepwerError(f"no place is free for a talker after a shift of {metres:g} m")


def _all_said(turns: Sequence[Turn], talker: int) -> Utterance:
    """One utterance that stands for a talker, with the facts that hold for all their turns."""
    first, *others = said = [turn.utterance for turn in turns if turn.talker == talker]
    return Utterance(
        id=first.speaker,
        speaker=first.speaker,
        text=" ".join(utterance.text or "" for utterance in said),
        path=None,
        language=first.language,
        facts={k: v for k, v in first.facts.items() if all(u.facts.get(k) == v for u in others)},
    )
