"""A simulated meeting, rendered turn by turn so that only the recording is ever held whole."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from sepwer.audio import fit_length, read_utterance
from sepwer.digest import seed_from
from sepwer.simulation.measured import MeasuredPaths
from sepwer.simulation.responses import measure_rt60
from sepwer.simulation.room import Point, Shoebox
from sepwer.simulation.scene import SimulatedScene, at_level, headroom
from sepwer.simulation.turns import Turn, overlap_of
from sepwer.types import Array, Fact, Mixture, Segment

_FADE_SECONDS = 0.005  # at each end of a turn, so that the cut makes no click
_NOISE_SECONDS = 30  # made at a time
_NOISE_FADE_SECONDS = 0.25  # from one stretch of noise to the next


@dataclass(frozen=True)
class Shift:
    """The first talker's turns from the time `at` come from another place."""

    place: Point
    at: float
    metres: float


@dataclass(frozen=True, kw_only=True)
class MeetingScene(SimulatedScene):
    """Its `utterances` stand for the talkers, each with all that they say."""

    turns: tuple[Turn, ...]
    seconds: float
    shift: Shift | None = None

    @property
    def has_images(self) -> bool:
        return False

    @property
    def takes_turns(self) -> bool:
        return True

    @property
    def segments(self) -> list[Segment]:
        return [
            Segment(
                speaker=self.utterances[turn.talker].speaker,
                start=turn.start,
                end=turn.end,
                text=turn.utterance.text,
            )
            for turn in self.turns
        ]

    def files(self) -> list[Path]:
        spoken = dict.fromkeys(turn.utterance.path for turn in self.turns)
        return [*filter(None, spoken), *super().files()]

    def facts(self) -> dict[str, Fact]:
        shift = {"shift": self.shift.metres, "moved_at": self.shift.at} if self.shift else {}
        return super().facts() | shift

    def geometry(self) -> dict[str, Any] | None:
        geometry = super().geometry()
        if geometry and self.shift:
            geometry["destination"] = self.shift.place
        return geometry

    def render(self) -> Mixture:
        from scipy.signal import oaconvolve

        room_rng, shift_rng, noise_rng = np.random.default_rng(self.seed).spawn(3)
        seats = self._responses(self.acoustics, room_rng)
        if self.shift:
            assert isinstance(self.acoustics, Shoebox)
            moved = replace(self.acoustics, talkers=(self.shift.place,))
            (new_seat,) = self._responses(moved, shift_rng)
        observed = np.zeros((self.mics, self._sample(self.seconds)), np.float32)
        talking = np.zeros(observed.shape[1], bool)
        clean, reverberant = [], []
        for turn in self.turns:
            has_moved = self.shift and turn.talker == 0 and turn.start >= self.shift.at
            responses = new_seat if has_moved else seats[turn.talker]
            speech, start = self._speech(turn), self._sample(turn.start)
            dry = at_level(speech, self.gains[turn.talker])
            image = self._transmitted(oaconvolve(dry[None], responses, axes=-1))
            observed[:, start : start + image.shape[1]] += image[:, : observed.shape[1] - start]
            talking[start : start + len(speech)] = True
            clean.append(speech)
            reverberant.append(image[0, : len(speech)] * headroom(image[0]))
        if math.isfinite(self.snr):
            # Against the speech while somebody talks, so that long pauses do not lower the noise.
            energy = np.einsum("mt,mt->", observed, observed, dtype=float)
            level = math.sqrt(energy / self.mics / np.count_nonzero(talking))
            self._add_noise(observed, level * 10 ** (-self.snr / 20), noise_rng)
        if self.device:
            self.device.record_in_place(observed, seed=self.seed, sample_rate=self.sample_rate)
        observed *= headroom(observed)
        return Mixture(
            observed=observed,
            sample_rate=self.sample_rate,
            n_sources=self.talkers,
            segments=self.segments,
            takes_turns=True,
            by_turn={"clean": clean, "reverberant": reverberant},
            facts={"rt60_measured": self._rt60(seats), "overlap": round(overlap_of(self.turns), 3)},
        )

    def _sample(self, seconds: float) -> int:
        return round(seconds * self.sample_rate)

    def _responses(self, acoustics: object, rng: np.random.Generator) -> Array:
        if isinstance(acoustics, MeasuredPaths):
            return acoustics.responses(sample_rate=self.sample_rate).astype(np.float32)
        assert isinstance(acoustics, Shoebox)
        return acoustics.responses(sample_rate=self.sample_rate, rng=rng).astype(np.float32)

    def _rt60(self, responses: Array) -> float:
        if self.acoustics.facts().get("rt60") == 0:
            return 0.0
        with np.errstate(divide="ignore"):  # a measured response may end abruptly
            return round(measure_rt60(responses.astype(float), sample_rate=self.sample_rate), 4)

    def _speech(self, turn: Turn) -> Array:
        whole = read_utterance(turn.utterance, sample_rate=self.sample_rate)
        speech = fit_length(whole[self._sample(turn.speech[0]) :], self._sample(turn.seconds))
        rising = np.minimum(np.arange(len(speech)) / self._sample(_FADE_SECONDS), 1)
        return np.asarray(speech * rising * rising[::-1], np.float32)

    def _add_noise(self, observed: Array, level: float, rng: np.random.Generator) -> None:
        """Each stretch has this level, and fades into the next without a change of power."""
        step, fade = self._sample(_NOISE_SECONDS), self._sample(_NOISE_FADE_SECONDS)
        rising = np.sin(np.linspace(0, np.pi / 2, fade))
        for start in range(0, observed.shape[1], step):
            part = observed[:, start : start + step + fade]
            # The same generator each time keeps a source of noise in the same room.
            paths_rng = np.random.default_rng(seed_from(self.seed, "noise"))
            noise = self._unit_noise(max(part.shape[1], fade), rng, paths_rng)
            if start:
                noise[:, :fade] *= rising
            noise[:, step:] *= rising[::-1][: noise[:, step:].shape[1]]
            part += np.float32(level) * noise[:, : part.shape[1]]
