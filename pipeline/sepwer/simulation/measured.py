"""Rooms that were measured: each talker takes one of the measured positions."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from sepwer.audio import fit_length, resample
from sepwer.digest import digest
from sepwer.errors import SepwerError, require
from sepwer.simulation.noise import NoisePaths, through
from sepwer.simulation.response_files import ResponseFiles, find_responses
from sepwer.simulation.responses import convolve, measure_rt60
from sepwer.simulation.setting import Acoustics, Propagation, Setting, Span, check_span, ends
from sepwer.types import MAX_MICS, Array, Fact

_LEAD_SECONDS = 0.004  # kept before the first sound
_DIFFUSE_POSITIONS = 64


@dataclass(frozen=True, kw_only=True)
class MeasuredPaths:
    bank: ResponseFiles = field(compare=False, repr=False)
    checksum: str  # of the files, taken once for all scenes
    positions: tuple[int, ...]
    mics: int
    angle: float | None = None

    @property
    def sources(self) -> int:
        return len(self.positions)

    def facts(self) -> dict[str, Fact]:
        return {"mixing": "measured", "angle": self.angle}

    def geometry(self) -> dict[str, Any] | None:
        return None

    def responses(self, *, sample_rate: int) -> Array:
        """`(talkers, mics, taps)`, of unit energy on average over the measured channels.

        The silence before the sound arrives is cut: it would use up BSS-eval's filter.
        """
        responses = []
        for position in self.positions:
            response = resample(self.bank.read(position), self.bank.sample_rate, sample_rate)
            loudest = np.abs(response).max(axis=0)
            onset = int(np.argmax(loudest >= 0.1 * loudest.max()))
            response = response[:, max(0, onset - round(_LEAD_SECONDS * sample_rate)) :]
            responses.append(response[: self.mics] / np.sqrt(np.sum(response**2) / len(response)))
        taps = max(response.shape[1] for response in responses)
        return np.stack([fit_length(response, taps) for response in responses])

    def propagate(self, dry: Array, *, sample_rate: int, rng: np.random.Generator) -> Propagation:
        responses = self.responses(sample_rate=sample_rate)
        images, early = convolve(dry, responses, sample_rate=sample_rate)
        with np.errstate(divide="ignore"):  # a response may end abruptly
            measured = measure_rt60(responses, sample_rate=sample_rate)
        return Propagation(images, early, {"rt60_measured": round(measured, 4)})

    def receive(
        self, noises: Iterable[Array], *, sample_rate: int, rng: np.random.Generator
    ) -> Array:
        return through(self.responses(sample_rate=sample_rate), noises)


@dataclass(frozen=True)
class Measured(Setting):
    """The responses in a SOFA file, or in a folder with a multichannel WAV file per position."""

    rirs: str | Path
    mics: int | None = field(default=None, kw_only=True)  # the first so many; None: all
    angle: Span | None = field(default=None, kw_only=True)  # between the two closest talkers
    snr: Span | None = field(default=(20.0, 30.0), kw_only=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        mics = self._bank.channels if self.mics is None else self.mics
        check_span(f"mics, with {self.rirs},", mics, 1, min(MAX_MICS, self._bank.channels))
        if self.angle is not None:
            check_span("angle", self.angle, 0, 180)
            require(self._bank.directions is not None, f"{self.rirs} does not say its angles")

    @cached_property
    def _bank(self) -> ResponseFiles:
        return find_responses(Path(self.rirs).expanduser().absolute())

    @cached_property
    def _checksum(self) -> str:
        return digest(self._bank.files)

    def point(self) -> dict[str, Fact]:
        mics = self.mics or self._bank.channels
        return super().point() | {"rirs": Path(self.rirs).stem, "mics": mics}

    def draw(self, talkers: int, rng: np.random.Generator) -> MeasuredPaths:
        bank = self._bank
        require(
            talkers <= bank.positions,
            f"{talkers} talkers need as many positions, and {self.rirs} has {bank.positions}, "
            f"so at most {bank.positions} fit: ask for fewer, or give a SOFA file or a folder "
            "with a multichannel WAV file for each position",
        )
        low, high = ends((0, 180) if self.angle is None else self.angle)
        for _ in range(20_000):
            positions = rng.choice(bank.positions, talkers, replace=False)
            if bank.placings is not None:  # all talkers are heard at the first one's array
                alike = np.flatnonzero(bank.placings == bank.placings[positions[0]])
                if len(alike) < talkers:
                    continue
                positions = rng.choice(alike, talkers, replace=False)
            angle = None
            if bank.directions is not None and talkers > 1:
                cosines = bank.directions[positions] @ bank.directions[positions].T
                nearest = cosines[np.triu_indices(talkers, 1)].max().clip(-1, 1)
                angle = round(float(np.degrees(np.arccos(nearest))), 2)
            if angle is None or low <= angle <= high:
                return MeasuredPaths(
                    bank=bank,
                    checksum=self._checksum,
                    positions=tuple(positions.tolist()),
                    mics=self.mics or bank.channels,
                    angle=angle,
                )
        where = "for one place of the array" if self.angle is None else f"at the angle {self.angle}"
        raise SepwerError(f"{self.rirs} has no {talkers} positions {where}")

    def draw_noise(self, acoustics: Acoustics, rng: np.random.Generator) -> NoisePaths:
        """A free position for a point source, or up to 64 positions at once for a diffuse field."""
        assert isinstance(acoustics, MeasuredPaths) and self.noise
        positions = rng.permutation(self._bank.positions).tolist()
        if (placings := self._bank.placings) is not None:
            positions = [p for p in positions if placings[p] == placings[acoustics.positions[0]]]
        if self.noise.field == "point":
            positions = [place for place in positions if place not in acoustics.positions][:1]
            require(positions, f"{self.rirs} has no position left for the noise")
        return replace(acoustics, positions=tuple(positions[:_DIFFUSE_POSITIONS]), angle=None)
