"""Any separation method, with the steps before it, under one contract."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sepwer.audio import fit_length, resample
from sepwer.errors import require
from sepwer.plugins.adapter import Part, PlugIn, adapt
from sepwer.plugins.failures import usual_time_limit
from sepwer.types import Array, Mixture, Segment

_SLACK = 0.5  # seconds by which an output's length may be off, as whole STFT frames make it


@dataclass(frozen=True, init=False)
class Chain:
    """`Chain(WPE(), AuxIVA())`: a step before the last maps `(audio, *, sample_rate)` to audio."""

    steps: tuple[Any, ...]

    def __init__(self, *steps: Any) -> None:
        adapted = [adapt(step) for step in steps]
        require(
            adapted and all(s.is_callable or "from_turns" in s.hooks for s in adapted),
            "a chain needs steps that can be called; an oracle cannot be one",
        )
        object.__setattr__(self, "steps", steps)

    def __call__(
        self, audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator
    ) -> Array:
        return as_method(self)(audio, sample_rate=sample_rate, n_sources=n_sources, rng=rng)


@dataclass
class Method(Part):
    """A separator or a guided method, after any steps; or an oracle. It loads at its first call."""

    ready: list[Any] = field(default_factory=list)

    @property
    def is_oracle(self) -> bool:
        return "from_references" in self.steps[-1].hooks

    @property
    def is_guided(self) -> bool:
        return "from_turns" in self.steps[-1].hooks

    @property
    def finds_turns(self) -> bool:
        return "find_turns" in self.steps[-1].hooks

    def check(self, *, mics: int, n_sources: int) -> None:
        """Raise `SepwerError` if it declares that it cannot handle such a scene."""
        for step in self.steps:
            channels = step.channels or mics
            require(channels <= mics, f"it needs {channels} microphones, not {mics}")
            step.ask("check", mics=channels, n_sources=n_sources)

    def load(self) -> list[Any]:
        self.ready = self.ready or [step.load() for step in self.steps]
        return self.ready

    def __call__(
        self, audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator
    ) -> Array:
        """Finite outputs that are as long as the input, which is left as it is."""
        audio = self._after_steps(audio, sample_rate, n_sources)
        return _call(
            self.steps[-1], self.ready[-1], audio, sample_rate, n_sources=n_sources, rng=rng
        )

    def by_turn(
        self,
        audio: Array,
        turns: Sequence[Segment] | None,
        *,
        sample_rate: int,
        rng: np.random.Generator,
        n_sources: int | None = None,
    ) -> tuple[Sequence[Segment], list[Array]]:
        """Turns, and a clip for each. A guided method is given them, and a blind one finds them."""
        last, audio = self.steps[-1], self._after_steps(audio, sample_rate, 1)
        rate = last.sample_rate or sample_rate
        heard = resample(audio[: last.channels], sample_rate, rate)
        heard = (
            heard if last.is_built_in else heard.copy()
        )  # an hour is too much to copy for nothing
        with last.running(usual_time_limit(audio.shape[1] / sample_rate)):
            if turns is None:
                turns, clips = self.ready[-1].find_turns(
                    heard, sample_rate=rate, n_sources=n_sources, rng=rng
                )
            else:
                turns = [replace(turn, text=None) for turn in turns]  # no method sees the words
                clips = self.ready[-1].from_turns(heard, turns, sample_rate=rate, rng=rng)
        require(len(clips) == len(turns), f"it returned {len(clips)} clips for {len(turns)} turns")
        lengths = (round(turn.end * rate) - round(turn.start * rate) for turn in turns)
        checked = (
            checked_outputs(clip, samples=samples, sample_rate=rate)[0]
            if samples > 1
            else np.zeros(1, np.float32)
            for clip, samples in zip(clips, lengths, strict=True)
        )
        return turns, [resample(clip, rate, sample_rate) for clip in checked]

    def _after_steps(self, audio: Array, sample_rate: int, n_sources: int) -> Array:
        for step, ready in zip(self.steps[:-1], self.load(), strict=False):
            audio = _call(step, ready, audio, sample_rate)
        if len(self.steps) > 1:  # they may have changed the number of channels
            Method(self.steps[-1:]).check(mics=len(audio), n_sources=n_sources)
        return audio

    def from_references(self, mixture: Mixture, *, rng: np.random.Generator) -> Array:
        samples, rate = mixture.observed.shape[1], mixture.sample_rate
        with self.steps[0].running(usual_time_limit(samples / rate)):
            outputs = self.load()[0].from_references(copy.deepcopy(mixture), rng=rng)
        return checked_outputs(outputs, samples=samples, sample_rate=rate)


def as_method(thing: Any, *, time_limit: float | None = None) -> Method:
    steps = tuple(adapt(step, time_limit=time_limit) for step in _steps(thing))
    require(
        steps[-1].is_callable or steps[-1].hooks & {"from_references", "from_turns"},
        "it is not callable",
    )
    return Method(steps)


def _steps(thing: Any) -> list[Any]:
    return [s for step in thing.steps for s in _steps(step)] if type(thing) is Chain else [thing]


def _call(step: PlugIn, ready: Any, audio: Array, sample_rate: int, **options: Any) -> Array:
    """Run it on a copy, at its own rate and on its own channels."""
    rate, samples = step.sample_rate or sample_rate, audio.shape[1]
    heard = resample(audio[: step.channels].copy(), sample_rate, rate)
    with step.running(usual_time_limit(samples / sample_rate)):
        outputs = ready(heard, sample_rate=rate, **options)
    who = "it" if options else f"the step {step.name}"
    outputs = checked_outputs(outputs, samples=heard.shape[1], sample_rate=rate, who=who)
    return fit_length(resample(outputs, rate, sample_rate), samples)


def checked_outputs(outputs: Any, *, samples: int, sample_rate: int, who: str = "it") -> Array:
    """A method's return value as finite float32 `(outputs, samples)`."""
    array = np.atleast_2d(np.asarray(outputs))
    require(array.dtype.kind in "fiu", f"{who} returned {array.dtype} values, not real samples")
    require(
        array.ndim == 2
        and 0 < len(array) <= 64
        and abs(array.shape[1] - samples) <= min(_SLACK * sample_rate, samples / 2),
        f"{who} returned the shape {array.shape}, not (outputs, {samples})",
    )
    array = array.astype(np.float32)
    require(np.isfinite(array).all(), f"{who} returned NaN or infinite samples")
    return fit_length(array, samples)
