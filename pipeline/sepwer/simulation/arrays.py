"""Microphone arrays. Positions are `(mics, 3)`, in metres from the array's centre."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sepwer.errors import require
from sepwer.simulation.setting import Setting, check_span, options
from sepwer.types import MAX_MICS, Array, Fact


@dataclass(frozen=True, kw_only=True)
class Circle:
    """Microphones evenly spaced on a horizontal circle."""

    mics: int = 6
    radius: float = 0.1
    name: str | None = None  # in tables, in place of its shape and size

    def __post_init__(self) -> None:
        check_span("mics", self.mics, 1, MAX_MICS)
        check_span("radius", self.radius, 0.001, 10)

    def positions(self) -> Array:
        return self.radius * horizontal(np.linspace(0, 360, self.mics, endpoint=False))


@dataclass(frozen=True, kw_only=True)
class Line:
    """Microphones evenly spaced on a horizontal line."""

    mics: int = 2
    spacing: float = 0.05
    name: str | None = None

    def __post_init__(self) -> None:
        check_span("mics", self.mics, 1, MAX_MICS)
        check_span("spacing", self.spacing, 0.001, 10)

    def positions(self) -> Array:
        return np.outer(np.arange(self.mics) - (self.mics - 1) / 2, [self.spacing, 0, 0])


@dataclass(frozen=True)
class Explicit:
    """Microphones at these (x, y, z) offsets from the array's centre."""

    offsets: Sequence[Sequence[float]]
    name: str | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        check_span("the number of microphones", self.mics, 1, MAX_MICS)
        require(
            all(np.shape(offset) == (3,) and np.isfinite(offset).all() for offset in self.offsets),
            "each microphone needs a finite (x, y, z) offset",
        )

    @property
    def mics(self) -> int:
        return len(self.offsets)

    def positions(self) -> Array:
        return np.array(self.offsets, float)


MicrophoneArray = Circle | Line | Explicit


def array_point(array: MicrophoneArray) -> dict[str, Fact]:
    """What a sweep's tables may say of it."""
    sizes = {} if array.name else {k: v for k, v in options(array).items() if k != "name"}
    return sizes | {"array": array.name or type(array).__name__.lower(), "mics": array.mics}


def with_arrays_named(settings: Sequence[Setting]) -> Sequence[Setting]:
    """Name the arrays where their sizes would label a sweep badly.

    That is where coordinates differ, or a size that some of the arrays do not have.
    """
    arrays = [getattr(setting, "array", None) for setting in settings]
    points = [array_point(array) for array in arrays if isinstance(array, MicrophoneArray)]

    def varies(size: str) -> bool:
        return len({point[size] for point in points if size in point}) > 1

    is_partial = any(varies(s) and not all(s in p for p in points) for s in ("radius", "spacing"))
    if not is_partial and not varies("offsets"):
        return settings
    layouts = list(dict.fromkeys(point["offsets"] for point in points if "offsets" in point))

    def named(setting: Any) -> Any:
        match getattr(setting, "array", None):
            case Circle(name=None, radius=size) | Line(name=None, spacing=size) as array:
                name = f"{type(array).__name__.lower()} {100 * size:g} cm"
            case Explicit(name=None) as array:
                name = f"explicit {layouts.index(array_point(array)['offsets']) + 1}"
            case _:
                return setting
        return replace(setting, array=replace(setting.array, name=name))

    return list(map(named, settings))


def aims(array: MicrophoneArray) -> Array:
    """Where directional microphones point: away from the centre, or for a line broadside."""
    positions = array.positions()
    lengths = np.linalg.norm(positions, axis=1, keepdims=True)
    is_broadside = (lengths == 0) | isinstance(array, Line)
    return np.where(is_broadside, [0.0, 1.0, 0.0], positions / np.maximum(lengths, 1e-12))


def horizontal(azimuths: Array) -> Array:
    """Unit vectors `(n, 3)` at these azimuths, in degrees."""
    radians = np.radians(azimuths)
    return np.stack([np.cos(radians), np.sin(radians), np.zeros_like(radians)], axis=-1)


_RING = Circle(mics=6, radius=0.0425).positions().round(6).tolist()
LIBRICSS = Explicit(((0.0, 0.0, 0.0), *map(tuple, _RING)), name="libricss")
"""One microphone, the reference, in the centre of six."""
