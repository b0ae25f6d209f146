"""Rooms in which the first talker changes place part-way through what they say."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from sepwer.errors import SepwerError
from sepwer.simulation.room import Point, Room, Shoebox
from sepwer.simulation.setting import Propagation, Span, check_span, ends, pick
from sepwer.types import Array, Fact

FADE_SECONDS = 0.05  # from one place to the other, so that the move makes no click
CLEARANCE = 0.1  # metres between the destination and a wall or microphone


@dataclass(frozen=True, kw_only=True)
class ShoeboxWithMove(Shoebox):
    """The first talker goes to `destination` after a share `at` of their utterance."""

    destination: Point
    at: float
    turn: float

    def facts(self) -> dict[str, Fact]:
        return super().facts() | {"turn": self.turn}

    def geometry(self) -> dict[str, Any]:
        return super().geometry() | {"destination": self.destination}

    def propagate(self, dry: Array, *, sample_rate: int, rng: np.random.Generator) -> Propagation:
        """The destination is one more source, so the sound from the old place rings on."""
        moment = self.at * len(np.trim_zeros(dry[0], "b")) / sample_rate
        time = np.arange(dry.shape[1]) / sample_rate
        after = dry[0] * np.clip((time - moment) / FADE_SECONDS + 0.5, 0, 1).astype(dry.dtype)
        both = replace(self, talkers=(*self.talkers, self.destination))
        sources = np.vstack([dry[0] - after, dry[1:], after])
        heard = Shoebox.propagate(both, sources, sample_rate=sample_rate, rng=rng)
        for parts in heard.images, heard.early:
            parts[0] += parts[-1]
        facts = {**heard.facts, "moved_at": round(moment, 3)}
        return Propagation(heard.images[:-1], heard.early[:-1], facts)


@dataclass(frozen=True, kw_only=True)
class Moving(Room):
    """A `Room` whose first talker jumps around the array, at the same distance from it."""

    turn: Span = 90.0  # degrees, in the direction that keeps the talkers further apart
    at: Span = 0.5  # the share of that talker's utterance that comes before the move

    def __post_init__(self) -> None:
        super().__post_init__()
        check_span("turn", self.turn, 0, 180)
        check_span("at", self.at, 0, 1)

    def draw(self, talkers: int, rng: np.random.Generator) -> ShoeboxWithMove:
        for _ in range(200):
            room = super().draw(talkers, rng)
            turn, at = pick(self.turn, rng), pick(self.at, rng)
            destination, angle = max(
                (_turned(room, turn), _turned(room, -turn)), key=lambda option: option[1]
            )
            is_clear = room.clearance(destination) >= CLEARANCE
            if is_clear and angle >= ends(self.angle or 0)[0] - 0.01:
                place = tuple(destination.round(5).tolist())
                return ShoeboxWithMove(**vars(room), destination=place, at=at, turn=turn)
        raise SepwerError(f"no place is free for a talker after a turn of {self.turn} degrees")


def _turned(room: Shoebox, degrees: float) -> tuple[Array, float]:
    """Where the first talker ends up, and the angle from there to the nearest other talker."""
    centre = np.mean(room.microphones, axis=0)
    mover, *others = (room.talkers - centre) @ [1, 1j, 0]
    mover *= np.exp(1j * np.radians(degrees))
    place = np.array([centre[0] + mover.real, centre[1] + mover.imag, room.talkers[0][2]])
    return place, min((abs(np.angle(other / mover, deg=True)) for other in others), default=180)
