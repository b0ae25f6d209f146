"""One timed run of a method, with what it warns of."""

import contextlib
import time
import warnings
from collections.abc import Sequence

import numpy as np

from sepwer.audio import speaker_tracks
from sepwer.digest import seed_from
from sepwer.errors import SepwerWarning
from sepwer.plugins.methods import Method
from sepwer.types import Array, Mixture, Segment

Separated = tuple[Sequence[Array] | Array, Sequence[Segment] | None]
"""Whole streams and None; or clips, and the turn that each is of."""


def run_timed(method: Method, mixture: Mixture, seed: int) -> tuple[Separated, float, list[str]]:
    """Its outputs, the seconds that they took, and its warnings. Loading is not counted."""
    if not method.ready:
        method.load()
        if method.is_built_in:
            _rehearse(method, mixture)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SepwerWarning)
        start = time.perf_counter()
        separated = _run(method, mixture, np.random.default_rng(seed_from(seed, "method")))
        seconds = time.perf_counter() - start
    notes = [str(warning.message) for warning in caught if warning.category is SepwerWarning]
    return separated, seconds, list(dict.fromkeys(notes))


def _rehearse(method: Method, mixture: Mixture) -> None:
    """Run on a second of audio first, so that imports and compilation stay out of `seconds`."""
    rate = mixture.sample_rate
    start = Mixture(
        observed=mixture.observed[:, :rate],
        sample_rate=rate,
        n_sources=mixture.n_sources,
        segments=[Segment(speaker="1", start=0, end=1)],
        takes_turns=mixture.takes_turns,
    )
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(Exception):
        _run(method, start, np.random.default_rng(0))


def _run(method: Method, mixture: Mixture, rng: np.random.Generator) -> Separated:
    audio, rate = mixture.observed, mixture.sample_rate
    if method.is_oracle:
        return method.from_references(mixture, rng=rng), None
    if method.is_guided:
        given = mixture.segments if mixture.diarization is None else mixture.diarization
        turns, clips = method.by_turn(audio, given, sample_rate=rate, rng=rng)
    elif mixture.takes_turns and method.finds_turns:
        turns, clips = method.by_turn(audio, None, sample_rate=rate, rng=rng)
    else:
        return method(audio, sample_rate=rate, n_sources=mixture.n_sources, rng=rng), None
    if mixture.takes_turns:
        return clips, turns
    # Whole streams can be measured against a short scene's sources.
    return list(speaker_tracks(turns, clips, samples=audio.shape[1], sample_rate=rate)), None
