"""Background noise, from one place or from all around."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

import numpy as np

from sepwer.audio import inspect_audio, read_mono
from sepwer.errors import require
from sepwer.simulation.directivity import Pickup
from sepwer.simulation.responses import SPEED_OF_SOUND
from sepwer.types import Array

_WAVES = 64  # of a diffuse field
_LONGEST_STRETCH = 120.0  # seconds of a recording that one scene reads


@dataclass(frozen=True)
class Noise:
    """A recording, or without one pink noise, as a point source or a diffuse field."""

    path: str | Path | None = None
    field: Literal["diffuse", "point"] = "diffuse"
    name: str | None = None  # in tables; by default the file's

    def __post_init__(self) -> None:
        require(
            self.field in ("diffuse", "point"),
            f"a noise's field must be diffuse or point, not {self.field!r}",
        )
        if self.file:
            inspect_audio(self.file)

    def __str__(self) -> str:
        return f"{self.field} {self.name or (self.file.stem if self.file else 'pink')}"

    @property
    def file(self) -> Path | None:
        return Path(self.path).expanduser().absolute() if self.path else None


class NoisePaths(Protocol):
    """The ways by which noise reaches the microphones: a frozen dataclass, no arrays."""

    @property
    def sources(self) -> int: ...

    def receive(
        self, noises: Iterable[Array], *, sample_rate: int, rng: np.random.Generator
    ) -> Array:
        """A noise for each source -> `(mics, samples)`, in a steady state from the first sample."""


@dataclass(frozen=True)
class PlacedNoise:
    path: Path | None
    paths: NoisePaths

    def render(
        self,
        samples: int,
        *,
        sample_rate: int,
        rng: np.random.Generator,
        paths_rng: np.random.Generator | None = None,
    ) -> Array:
        """`(mics, samples)`, at any level. `paths_rng`, if given, draws the room's responses."""
        import scipy.fft

        length = 2 * scipy.fft.next_fast_len((samples + 1) // 2, real=True)  # even, for irfft
        count = self.paths.sources
        if self.path:
            noises = _excerpts(self.path, count, length, sample_rate, rng)
        else:
            noises = (_pink(length, sample_rate, child) for child in rng.spawn(count))
        return self.paths.receive(noises, sample_rate=sample_rate, rng=paths_rng or rng)[
            :, :samples
        ]


def _pink(samples: int, rate: int, rng: np.random.Generator) -> Array:
    hertz = np.fft.rfftfreq(samples, 1 / rate).astype(np.float32)
    white = np.fft.rfft(rng.standard_normal(samples, np.float32))
    return np.fft.irfft(white * (hertz >= 50) / np.sqrt(hertz + 1))


def _excerpts(
    path: Path, count: int, samples: int, rate: int, rng: np.random.Generator
) -> Iterable[Array]:
    """Evenly spread over a stretch of the recording, which is looped where it is too short."""
    seconds = min(count * samples / rate, max(_LONGEST_STRETCH, samples / rate))
    start = rng.random() * max(inspect_audio(path).seconds - seconds, 0)
    stretch = read_mono(path, sample_rate=rate, span=(start, start + seconds))
    require(stretch.any(), f"{path}: silent for {seconds:.0f} s from {start:.0f} s")
    starts = rng.permutation(count) * len(stretch) // count
    return (stretch.take(np.arange(first, first + samples), mode="wrap") for first in starts)


def through(responses: Array, noises: Iterable[Array]) -> Array:
    """The sum of circular convolutions with `(sources, mics, taps)`, so nothing builds up."""
    import scipy.fft

    heard = sum(
        scipy.fft.rfft(response.astype(np.float32), len(noise)) * scipy.fft.rfft(noise)
        for response, noise in zip(responses, noises, strict=True)
    )
    return np.asarray(scipy.fft.irfft(heard))


@dataclass(frozen=True)
class PlaneWaves:
    """A diffuse field: a different noise from each of many directions, evenly over the sphere."""

    microphones: tuple[tuple[float, ...], ...]
    pickup: Pickup | None = None

    @property
    def sources(self) -> int:
        return _WAVES

    def receive(
        self, noises: Iterable[Array], *, sample_rate: int, rng: np.random.Generator
    ) -> Array:
        import scipy.fft

        turns = np.arange(_WAVES)  # of a Fibonacci spiral
        heights, azimuths = 1 - (2 * turns + 1) / _WAVES, np.pi * (3 - np.sqrt(5)) * turns
        level = np.sqrt(1 - heights**2)
        directions = np.stack([level * np.cos(azimuths), level * np.sin(azimuths), heights], 1)
        leads = directions @ (np.array(self.microphones) - self.microphones[0]).T / SPEED_OF_SOUND
        gains = self.pickup.gains(directions) if self.pickup else np.ones_like(leads)

        def wave(noise: Array, lead: Array, gain: Array) -> Array:
            hertz = scipy.fft.rfftfreq(len(noise), 1 / sample_rate)
            phases = np.outer(2 * np.pi * lead, hertz).astype(np.float32)
            shifts = np.cos(phases) + 1j * np.sin(phases)
            return np.asarray(shifts * np.outer(gain, scipy.fft.rfft(noise)))

        return np.asarray(scipy.fft.irfft(sum(map(wave, noises, leads, gains.astype(np.float32)))))
