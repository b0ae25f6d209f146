"""What a kind of scene must provide: a setting to draw from, and the acoustics that it gives."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Protocol

import numpy as np

from sepwer.errors import SepwerError, require
from sepwer.simulation.codecs import parse_codec
from sepwer.simulation.device import Device
from sepwer.simulation.noise import Noise, NoisePaths
from sepwer.types import MAX_MICS, SAMPLE_RATE, Array, Fact

_LARGEST_FAULTS = {"gain_mismatch": 40, "phase_mismatch": 180, "drift": 1000, "clipping": 60}

Span = float | tuple[float, float]
"""A fixed value, or the ends of a range to draw from uniformly."""


def pick(span: Span, rng: np.random.Generator) -> float:
    """Draw from a span. A fixed value uses up a draw too, so that sweep points stay paired."""
    low, high = ends(span)
    share = rng.random()
    return low if low == high else round(low + share * (high - low), 3)


def ends(span: Span) -> tuple[float, float]:
    low, high = np.broadcast_to(span, 2)
    return float(low), float(high)


def check_span(name: str, span: Span, lowest: float, highest: float) -> None:
    require(np.shape(span) in ((), (2,)), f"{name} must be a number or a (low, high) pair")
    low, high = ends(span)
    require(
        lowest <= low <= high <= highest,
        f"{name} must lie between {lowest:g} and {highest:g}, not {span}",
    )


@dataclass(frozen=True)
class Propagation:
    """What the microphones receive. It may outlast the sources by a reverberant tail."""

    images: Array  # (talkers, mics, samples)
    early: Array  # (talkers, samples)
    facts: Mapping[str, Fact] = field(default_factory=dict)


class Acoustics(Protocol):
    """The paths from one scene's talkers to its microphones: a frozen dataclass, no arrays."""

    @property
    def mics(self) -> int: ...

    def facts(self) -> dict[str, Fact]: ...

    def geometry(self) -> dict[str, Any] | None: ...

    def propagate(self, dry: Array, *, sample_rate: int, rng: np.random.Generator) -> Propagation:
        """`dry` is `(talkers, samples)`."""


@dataclass(frozen=True, kw_only=True)
class Setting(ABC):
    """One point of a sweep: the distribution from which its scenes are drawn."""

    snr: Span | None = None  # dB of all talkers together over the noise; None: no noise
    level: float = 2.5  # each talker's gain is drawn within this many dB of equal loudness
    noise: Noise | None = None  # None: white sensor noise
    overlap: Span | None = None  # the share of time with two or more talking; None: all start at 0
    bandwidth: Literal["full", "telephone"] = "full"
    sample_rate: int = SAMPLE_RATE
    # A device's faults. Each microphone is drawn within the first three of the first live one.
    gain_mismatch: Span = 0.0  # dB
    phase_mismatch: Span = 0.0  # degrees, at every frequency
    drift: Span = 0.0  # parts per million of its clock's rate
    dead_mic: int | None = None  # from 1: the microphone that gives only zeros
    clipping: Span = 0.0  # dB by which the recording's peak exceeds full scale
    codec: str | None = None  # such as opus, or with its kbit/s, opus:12

    def __post_init__(self) -> None:
        if self.snr is not None and self.snr != math.inf:
            check_span("snr", self.snr, -60, 200)
        check_span("level", self.level, 0, 40)
        require(isinstance(self.noise, Noise | None), "noise must be a Noise, such as Noise(path)")
        require(not self.noise or self.snr is not None, "noise needs an snr")
        if self.overlap is not None:
            check_span("overlap", self.overlap, 0, 1)
        require(
            self.bandwidth in ("full", "telephone"),
            f"bandwidth must be full or telephone, not {self.bandwidth!r}",
        )
        require(
            self.sample_rate in (8000, SAMPLE_RATE),
            f"a scene's sample rate must be 8000 or {SAMPLE_RATE}, not {self.sample_rate}",
        )
        for name, highest in _LARGEST_FAULTS.items():
            check_span(name, getattr(self, name), 0, highest)
        require(
            self.dead_mic in (None, *range(1, MAX_MICS + 1)),
            f"dead_mic must be a microphone's number, from 1, not {self.dead_mic!r}",
        )
        if self.codec is not None:
            parse_codec(self.codec)

    @abstractmethod
    def draw(self, talkers: int, rng: np.random.Generator) -> Acoustics: ...

    def draw_noise(self, acoustics: Acoustics, rng: np.random.Generator) -> NoisePaths:
        """Place the `noise` in what `draw` gave."""
        raise SepwerError("a point source or a field of noise needs a room, simulated or measured")

    def draw_device(self, mics: int, rng: np.random.Generator) -> Device | None:
        """None for a perfect one."""
        if self.dead_mic:
            require(self.dead_mic <= mics, f"dead_mic is {self.dead_mic}, of {mics} microphones")
            require(mics > 1, "a dead microphone needs a second one beside it")
        sizes = {name: pick(getattr(self, name), rng) for name in _LARGEST_FAULTS}
        device = Device(**sizes, dead_mic=self.dead_mic and int(self.dead_mic), codec=self.codec)
        return None if device == Device() else device

    def point(self) -> dict[str, Fact]:
        """The options as plain values, from which a run finds its swept factors."""
        return (
            {"mixing": type(self).__name__.lower()}
            | options(self)
            | {"noise": str(self.noise or "sensor")}
        )


def options(instance: Any) -> dict[str, Fact]:
    """A dataclass's fields, with a range written as `low-high` and a triple as `a x b x c`."""
    return {option.name: _plain(getattr(instance, option.name)) for option in fields(instance)}


def _plain(value: Any) -> Fact:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, tuple | list):
        return ("-" if len(value) == 2 else " x ").join(str(_plain(part)) for part in value)
    return value if isinstance(value, Fact) else str(value)
