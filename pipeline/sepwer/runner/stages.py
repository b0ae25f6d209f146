"""One scene's way through the stages, doing only what the store lacks."""

import contextlib
import copy
import time
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from sepwer.audio import resample
from sepwer.digest import code_digest, digest, seed_from
from sepwer.errors import SepwerWarning, explain
from sepwer.mixtures import Estimates
from sepwer.runner.plan import Part, Plan
from sepwer.runner.workers import Guard
from sepwer.separation.calling import call_separator, checked_outputs, loaded
from sepwer.store import Store
from sepwer.types import SAMPLE_RATE, Array, Mixture, Oracle, Scene


@dataclass(frozen=True)
class Outputs:
    """What a method or condition gives the recogniser: clips, by their keys in the store."""

    clips: list[str]
    seconds: float | None = None
    note: str = ""
    failed: bool = False


class LostClipError(Exception):
    """A stored record names audio that has since been pruned or damaged."""


@dataclass
class Stages:
    scene: Scene
    plan: Plan
    guard: Guard
    afresh: bool = False  # make all audio again, whatever the store says
    clips: dict[str, Array] = field(default_factory=dict)  # those made here, by their keys

    @cached_property
    def mixture(self) -> Mixture:
        return self.scene.render()

    @cached_property
    def rendered(self) -> dict[str, Any]:
        """Hashes of the scene's signals, its measured facts, and the conditions' clips."""
        code = code_digest("mixtures", "simulation", libraries=("pyroomacoustics", "soundfile"))
        key = digest(self.scene, code, code_digest("runner"))
        if self.afresh or (record := self.plan.store.get("scenes", key)) is None:
            mixture = self.mixture
            heard = {
                "clean": mixture.clean,
                "reverberant": mixture.reverberant,
                "mixture": mixture.observed[:1],
            }
            record = {
                "observed": digest(mixture.observed),
                "references": digest(mixture.dry, mixture.early, mixture.images),
                "has_references": mixture.dry is not None,
                "samples": mixture.observed.shape[1],
                "sample_rate": mixture.sample_rate,
                "facts": dict(mixture.facts),
                "durations": [len(clip) / mixture.sample_rate for clip in mixture.clean or ()],
                "conditions": {name: self._keep(x) for name, x in heard.items() if x is not None},
            }
            self.plan.store.put("scenes", key, record)
        return dict(record)

    def separate(self, label: str, method: Part) -> Outputs:
        if isinstance(method.value, Estimates):
            samples, rate = self.rendered["samples"], self.rendered["sample_rate"]
            audio = method.value.read(self.scene.name, samples=samples, sample_rate=rate)
            return Outputs(self._keep(audio))
        shown = self.rendered["references"] if isinstance(method.value, Oracle) else None
        inputs = (self.rendered["observed"], shown, len(self.scene.utterances), self.scene.seed)
        calling = code_digest("runner", "separation/calling.py")
        key = digest(method.fingerprint, inputs, calling)
        stored = method.fingerprint and not self.afresh and self.plan.store.get("separations", key)
        if stored:
            return Outputs(**stored)
        mixture = self.mixture  # a scene that cannot be rendered is no fault of the method
        try:
            with self.guard(f"{label} on {self.scene.name}"):
                audio, seconds, note = _run(method, mixture, self.scene.seed)
        except (Exception, SystemExit) as error:  # a user's method may raise anything
            return Outputs([], note=explain(error), failed=True)
        outputs = Outputs(self._keep(audio), seconds, note)
        if method.fingerprint:
            self.plan.store.put("separations", key, vars(outputs))
        return outputs

    def audible(self, clip: str) -> str:
        """The clip at the rate of recognisers and reports. Signal metrics keep the scene's."""
        rate = self.rendered["sample_rate"]
        if rate == SAMPLE_RATE:
            return clip
        return self._keep([resample(self.clip(clip), rate, SAMPLE_RATE)])[0]

    def clip(self, key: str) -> Array:
        return find_clip(key, self.clips, self.plan.store)

    def _keep(self, clips: Sequence[Array] | Array) -> list[str]:
        keys = [self.plan.store.put_clip(clip) for clip in clips]
        self.clips.update(zip(keys, clips, strict=True))
        return keys


def find_clip(key: str, at_hand: Mapping[str, Array], store: Store) -> Array:
    audio = at_hand[key] if key in at_hand else store.get_clip(key)
    if audio is None:
        raise LostClipError
    return audio


def _run(method: Part, mixture: Mixture, seed: int) -> tuple[Array, float, str]:
    """Its outputs, the seconds that they took, and what it warned of."""
    if method.ready is None:
        method.ready = loaded(method.value)
        if type(method.value).__module__.startswith("sepwer.") and method.fingerprint:
            _rehearse(method.ready, mixture)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SepwerWarning)
        start = time.perf_counter()
        audio = _call(method.ready, mixture, np.random.default_rng(seed_from(seed, "method")))
        seconds = time.perf_counter() - start
    notes = [str(warning.message) for warning in caught if warning.category is SepwerWarning]
    return audio, seconds, "; ".join(dict.fromkeys(notes))


def _rehearse(method: Any, mixture: Mixture) -> None:
    """Run on a second of audio first, so that imports and compilation stay out of `seconds`."""
    start = Mixture(
        observed=mixture.observed[:, : mixture.sample_rate],
        sample_rate=mixture.sample_rate,
        n_sources=mixture.n_sources,
    )
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(Exception):
        _call(method, start, np.random.default_rng(0))


def _call(method: Any, mixture: Mixture, rng: np.random.Generator) -> Array:
    rate, samples = mixture.sample_rate, mixture.observed.shape[1]
    if isinstance(method, Oracle):
        outputs = method.from_references(copy.deepcopy(mixture), rng=rng)
        return checked_outputs(outputs, samples=samples, sample_rate=rate)
    return call_separator(
        method, mixture.observed, sample_rate=rate, n_sources=mixture.n_sources, rng=rng
    )
