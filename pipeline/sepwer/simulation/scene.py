"""A simulated scene, and how it is rendered."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from sepwer.audio import fit_length
from sepwer.simulation.device import Device
from sepwer.simulation.noise import PlacedNoise
from sepwer.simulation.setting import Acoustics
from sepwer.simulation.sources import read_sources
from sepwer.simulation.timing import overlap_share
from sepwer.types import SAMPLE_RATE, Array, Fact, Mixture, Utterance, one_turn_each

_PEAK = 0.9
_ABOVE_SENSOR_NOISE = 20  # dB: no microphone is free of noise of its own
_TELEPHONE_BAND = (300, 3400)  # Hz


@dataclass(frozen=True, kw_only=True)
class SimulatedScene:
    name: str
    draw: str
    seed: int
    utterances: tuple[Utterance, ...]
    acoustics: Acoustics
    gains: tuple[float, ...]  # dB
    snr: float = math.inf  # dB
    noise: PlacedNoise | None = None
    overlap: float | None = None
    bandwidth: str = "full"
    sample_rate: int = SAMPLE_RATE
    device: Device | None = None  # None: a perfect one
    asked: Mapping[str, Fact] = field(default_factory=dict, compare=False)

    @property
    def mics(self) -> int:
        return self.acoustics.mics

    @property
    def talkers(self) -> int:
        return len(self.utterances)

    @property
    def takes_turns(self) -> bool:
        return False

    @property
    def has_images(self) -> bool:
        return True

    def files(self) -> list[Path]:
        return [source.path for source in (*self.utterances, self.noise) if source and source.path]

    def point(self) -> dict[str, Fact]:
        return dict(self.asked)

    def facts(self) -> dict[str, Fact]:
        snr = self.snr if math.isfinite(self.snr) else None
        return self.acoustics.facts() | {"snr": snr} | (self.device.facts() if self.device else {})

    def geometry(self) -> dict[str, Any] | None:
        return self.acoustics.geometry()

    def render(self) -> Mixture:
        room_rng, noise_rng, excerpt_rng = np.random.default_rng(self.seed).spawn(3)
        clean, starts = read_sources(
            self.utterances, excerpt_rng, sample_rate=self.sample_rate, overlap=self.overlap
        )
        placed = [
            np.pad(at_level(signal, gain), (start, 0))
            for signal, gain, start in zip(clean, self.gains, starts, strict=True)
        ]
        dry = np.stack([fit_length(signal, max(map(len, placed))) for signal in placed])
        received = self.acoustics.propagate(dry, sample_rate=self.sample_rate, rng=room_rng)
        images, early = self._transmitted(received.images), self._transmitted(received.early)
        observed = images.sum(axis=0)
        reverberant = images[:, 0] * headroom(observed, images, early, dry)
        if math.isfinite(self.snr):
            deviation = _rms(observed) * 10 ** (-self.snr / 20)
            observed += deviation * self._unit_noise(observed.shape[1], noise_rng)
        if device := self.device:
            images, observed = (device.picked_up(x, seed=self.seed) for x in (images, observed))
            observed = device.recorded(observed, sample_rate=self.sample_rate)
        # One gain for all keeps the parts adding up to the mixture, and nothing clips in a file.
        scale = headroom(observed, images, early, dry)
        overlap = overlap_share(starts, list(map(len, clean)))
        ends = np.add(starts, list(map(len, clean)))
        spans = (np.transpose([starts, ends]) / self.sample_rate).tolist()
        return Mixture(
            observed=observed * scale,
            sample_rate=self.sample_rate,
            n_sources=self.talkers,
            segments=one_turn_each(self.utterances, spans),
            images=images * scale,
            reverberant=reverberant,
            early=early * scale,
            dry=fit_length(dry, observed.shape[1]) * scale,
            clean=clean,
            facts={**received.facts, "overlap": round(overlap, 3)},
        )

    def _unit_noise(
        self, samples: int, rng: np.random.Generator, paths_rng: np.random.Generator | None = None
    ) -> Array:
        noise = rng.standard_normal((self.mics, samples), np.float32)
        if self.noise:
            background = self.noise.render(
                samples, sample_rate=self.sample_rate, rng=rng, paths_rng=paths_rng
            )
            noise += at_level(background, _ABOVE_SENSOR_NOISE)
        elif self.bandwidth == "full":
            return noise
        return at_level(self._transmitted(noise), 0)

    def _transmitted(self, audio: Array) -> Array:
        if self.bandwidth == "full":
            return audio
        from scipy.signal import butter, sosfilt

        sections = butter(8, _TELEPHONE_BAND, "bandpass", fs=self.sample_rate, output="sos")
        return np.asarray(sosfilt(sections, audio), audio.dtype)


def headroom(*signals: Array) -> np.float32:
    """The gain that brings the highest of their peaks just below full scale."""
    peak = max(max(signal.max(), -signal.min()) for signal in signals)
    return np.float32(_PEAK / (peak or 1))


def at_level(signal: Array, decibels: float) -> Array:
    return signal * np.float32(10 ** (decibels / 20) / (_rms(signal) or 1))


def _rms(signal: Array) -> float:
    return math.sqrt(np.mean(signal**2, dtype=float))
