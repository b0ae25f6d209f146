"""Shoebox rooms: drawing a layout, and passing sound through it."""

import copy
import functools
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from sepwer.errors import SepwerError, require
from sepwer.simulation import materials
from sepwer.simulation.arrays import Circle, MicrophoneArray, aims, array_point, horizontal
from sepwer.simulation.directivity import PATTERNS, Pickup
from sepwer.simulation.noise import NoisePaths, PlaneWaves, through
from sepwer.simulation.responses import convolve, eyring_rt60, measure_rt60, shoebox_responses
from sepwer.simulation.setting import (
    Acoustics,
    Propagation,
    Setting,
    Span,
    check_span,
    ends,
    pick,
)
from sepwer.types import Array, Fact

Point = tuple[float, ...]
MAX_RT60 = 10.0
_JITTER = (-0.2, 0.2)  # metres, of the array's centre and of each talker's height
_CLEARANCE = 0.1  # metres between any talker and a wall or microphone
_NOISE_CLEARANCE = 0.5  # metres between a source of noise and anything else


@dataclass(frozen=True, kw_only=True)
class Shoebox:
    """One room, with everything in its place. Positions are in metres from a corner."""

    size: Point
    rt60: float
    microphones: tuple[Point, ...]
    talkers: tuple[Point, ...]
    angle: float | None = None  # degrees between the two closest talkers, seen from the array
    surfaces: tuple[str, ...] | None = None  # the materials of the walls, floor and ceiling
    pickup: Pickup | None = None  # None: omnidirectional

    @property
    def mics(self) -> int:
        return len(self.microphones)

    def facts(self) -> dict[str, Fact]:
        return {"mixing": "room", "rt60": self.rt60, "angle": self.angle}

    def geometry(self) -> dict[str, Any]:
        return {"size": self.size, "mics": self.microphones, "talkers": self.talkers}

    def clearance(self, place: Array) -> float:
        """Metres from there to the nearest wall or microphone."""
        gaps = np.linalg.norm(place - self.microphones, axis=1)
        return float(min(*place, *(self.size - place), *gaps))

    def responses(self, *, sample_rate: int, rng: np.random.Generator) -> Array:
        """`(talkers, mics, taps)`, of unit energy at an omnidirectional reference microphone."""
        return self._simulate(sample_rate, rng)[0]

    def propagate(self, dry: Array, *, sample_rate: int, rng: np.random.Generator) -> Propagation:
        responses, omnidirectional = self._simulate(sample_rate, rng)
        images, early = convolve(dry, responses, sample_rate=sample_rate)
        measured = measure_rt60(omnidirectional, sample_rate=sample_rate) if self.rt60 else 0.0
        return Propagation(images, early, {"rt60_measured": round(measured, 4)})

    @property
    def sources(self) -> int:
        return len(self.talkers)

    def receive(
        self, noises: Iterable[Array], *, sample_rate: int, rng: np.random.Generator
    ) -> Array:
        return through(self.responses(sample_rate=sample_rate, rng=rng), noises)

    def _simulate(self, sample_rate: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """The responses, and those that omnidirectional microphones would have."""
        simulate = functools.partial(
            shoebox_responses,
            *map(np.array, (self.size, self.talkers, self.microphones)),
            rt60=self.rt60,
            sample_rate=sample_rate,
            surfaces=self.surfaces,
        )
        plain = simulate(rng=copy.deepcopy(rng) if self.pickup else rng)
        levels = np.linalg.norm(plain[:, :1], axis=-1, keepdims=True)
        heard = simulate(rng=rng, pickup=self.pickup) if self.pickup else plain
        return heard / levels, plain / levels


@dataclass(frozen=True, kw_only=True)
class Room(Setting):
    """A shoebox room with an array near its centre. The defaults are the benchmark's."""

    rt60: Span = (0.2, 0.5)  # seconds; 0 is anechoic
    array: MicrophoneArray = field(default=Circle())
    size: tuple[Span, Span, Span] = ((7.8, 8.2), (5.8, 6.2), (2.8, 3.2))
    distance: Span = (1.0, 2.0)  # metres from the array's centre, along the floor
    angle: Span | None = None  # degrees between the two closest talkers; None: any
    snr: Span | None = (20.0, 30.0)
    directivity: str = "omnidirectional"  # or cardioid, or hypercardioid
    walls: str | None = None  # one of pyroomacoustics' materials, in place of `rt60`
    floor: str | None = None  # None: like the walls
    ceiling: str | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rt60 != 0:
            check_span("rt60 (unless 0)", self.rt60, 0.05, MAX_RT60)
        require(len(self.size) == 3, "size must be (length, width, height)")
        for side in self.size:
            check_span("each side of a room", side, 1, 100)
        check_span("distance", self.distance, _CLEARANCE, 50)
        if self.angle is not None:
            check_span("angle", self.angle, 0, 180)
        require(
            self.directivity in PATTERNS,
            f"directivity must be {' or '.join(PATTERNS)}, not {self.directivity!r}",
        )
        require(self.walls or not (self.floor or self.ceiling), "a floor or ceiling needs walls")
        require(not self.walls or self.rt60 == Room.rt60, "walls decide the rt60: give only one")

    def point(self) -> dict[str, Fact]:
        unused: dict[str, Fact] = {"rt60": None} if self.walls else {}
        return super().point() | array_point(self.array) | unused

    def draw(self, talkers: int, rng: np.random.Generator) -> Shoebox:
        rt60 = pick(self.rt60, rng)
        size = np.array([pick(side, rng) for side in self.size])
        surfaces = None
        if self.walls:
            surfaces = (self.walls, self.floor or self.walls, self.ceiling or self.walls)
            rt60 = _rt60_of(size, surfaces)
        centre = np.minimum(size / 2, [np.inf, np.inf, 1.5]) + rng.uniform(*_JITTER, 3)
        yaw = rng.uniform(0, 360)
        turned_axes = np.vstack([horizontal(np.array([yaw, yaw + 90])), [0, 0, 1]])
        mics = centre + self.array.positions() @ turned_axes
        require(_inside(mics, size, 0.01), f"the array does not fit in a room of {_metres(size)}")
        pickup = None
        if self.directivity != "omnidirectional":
            pickup = Pickup(self.directivity, _points(aims(self.array) @ turned_axes))
        for _ in range(5000):
            azimuths = self._draw_azimuths(talkers, rng)
            distances = np.array([pick(self.distance, rng) for _ in range(talkers)])
            heights = np.outer(rng.uniform(*_JITTER, talkers), [0, 0, 1])
            places = centre + distances[:, None] * horizontal(azimuths) + heights
            angle = _smallest_angle(azimuths)
            low, high = ends((0, 180) if self.angle is None else self.angle)
            if (
                (angle is None or low - 0.01 <= angle <= high + 0.01)
                and _inside(places, size, _CLEARANCE)
                and np.linalg.norm(places[:, None] - mics, axis=-1).min() >= _CLEARANCE
            ):
                return Shoebox(
                    size=tuple(size.tolist()),
                    rt60=rt60,
                    microphones=_points(mics),
                    talkers=_points(places),
                    angle=angle,
                    surfaces=surfaces,
                    pickup=pickup,
                )
        raise SepwerError(
            f"{talkers} talkers at distance {self.distance} and angle {self.angle or 'any'} "
            f"do not fit in a room of {_metres(size)}"
        )

    def draw_noise(self, acoustics: Acoustics, rng: np.random.Generator) -> NoisePaths:
        assert isinstance(acoustics, Shoebox) and self.noise
        room = Shoebox(**{part.name: getattr(acoustics, part.name) for part in fields(Shoebox)})
        if self.noise.field == "diffuse":
            return PlaneWaves(room.microphones, room.pickup)
        places = rng.random((1000, 3)) * room.size
        gaps = np.linalg.norm(places[:, None] - (*room.microphones, *room.talkers), axis=-1).min(1)
        clearances = np.min([gaps, places.min(1), (room.size - places).min(1)], axis=0)
        is_clear = clearances >= min(_NOISE_CLEARANCE, clearances.max())
        return replace(room, talkers=_points(places[is_clear][:1]), angle=None)

    def _draw_azimuths(self, talkers: int, rng: np.random.Generator) -> Array:
        azimuths = rng.uniform(0, 360, talkers)
        if self.angle is None:
            return azimuths
        # Gaps of at least the lowest angle, with the slack of the full circle shared at random.
        low, high = ends(self.angle)
        gaps = low + (360 - talkers * low) * rng.dirichlet(np.ones(talkers))
        return np.cumsum([azimuths[0], *np.minimum(gaps[1:], high if low == high else 360)])


def _rt60_of(size: Array, surfaces: tuple[str, ...]) -> float:
    times = eyring_rt60(size, surfaces)
    require(
        times.max() <= MAX_RT60,
        f"{', '.join(dict.fromkeys(surfaces))} would ring for {times.max():.0f} s in a room of "
        f"{_metres(size)}; the limit is {MAX_RT60:g} s",
    )
    return round(float(times[materials.SPEECH_OCTAVES].mean()), 3)


def _smallest_angle(azimuths: Array) -> float | None:
    angles = [abs((a - b + 180) % 360 - 180) for a, b in itertools.combinations(azimuths, 2)]
    return round(float(min(angles)), 2) if angles else None


def _inside(points: Array, size: Array, margin: float) -> bool:
    return bool(np.all((points >= margin) & (points <= size - margin)))


def _points(positions: Array) -> tuple[Point, ...]:
    """Rounded, so that a scene's hash does not depend on a machine's sines and cosines."""
    return tuple(map(tuple, positions.round(5).tolist()))


def _metres(size: Array) -> str:
    return " x ".join(f"{side:g}" for side in size) + " m"
