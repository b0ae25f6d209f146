"""A free field without delays: each microphone hears each talker at a gain of 1 / distance."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sepwer.simulation.arrays import Circle, MicrophoneArray, array_point
from sepwer.simulation.instantaneous import MixingMatrix
from sepwer.simulation.room import Room, Shoebox
from sepwer.simulation.setting import Propagation, Setting, Span
from sepwer.types import Array, Fact

# Only the gains tell talkers apart, and across a small array those hardly differ.
WIDE_PAIR = Circle(mics=2, radius=0.5)


@dataclass(frozen=True)
class DistanceGains:
    layout: Shoebox

    @property
    def mics(self) -> int:
        return self.layout.mics

    def facts(self) -> dict[str, Fact]:
        return {"mixing": "anechoic", "angle": self.layout.angle}

    def geometry(self) -> dict[str, Any]:
        return self.layout.geometry() | {"size": None}

    def propagate(self, dry: Array, *, sample_rate: int, rng: np.random.Generator) -> Propagation:
        paths = np.array(self.layout.microphones)[:, None] - self.layout.talkers
        matrix = MixingMatrix(tuple(map(tuple, 1 / np.linalg.norm(paths, axis=-1))))
        return matrix.propagate(dry, sample_rate=sample_rate, rng=rng)


@dataclass(frozen=True, kw_only=True)
class Anechoic(Setting):
    """Talkers around an array, mixed instantaneously. `Room(rt60=0)` has the delays as well."""

    array: MicrophoneArray = field(default=WIDE_PAIR)
    distance: Span = (1.0, 2.0)  # metres from the array's centre, along the floor
    angle: Span | None = None  # degrees between the two closest talkers; None: any

    def __post_init__(self) -> None:
        super().__post_init__()
        self._space()

    def point(self) -> dict[str, Fact]:
        return super().point() | array_point(self.array)

    def draw(self, talkers: int, rng: np.random.Generator) -> DistanceGains:
        return DistanceGains(self._space().draw(talkers, rng))

    def _space(self) -> Room:
        """A room that is only there to draw positions in, with walls beyond everyone's reach."""
        reach = max(np.max(self.distance), np.linalg.norm(self.array.positions(), axis=1).max())
        side = min(2 * float(reach) + 4, 100)
        return Room(
            rt60=0, array=self.array, size=(side,) * 3, distance=self.distance, angle=self.angle
        )
