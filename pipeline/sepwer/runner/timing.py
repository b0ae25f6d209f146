"""One timed run of a method, with what it warns of."""

import contextlib
import time
import warnings

import numpy as np

from sepwer.digest import seed_from
from sepwer.errors import SepwerWarning
from sepwer.plugins.methods import Method
from sepwer.types import Array, Mixture


def run_timed(method: Method, mixture: Mixture, seed: int) -> tuple[Array, float, list[str]]:
    """Its outputs, the seconds that they took, and its warnings. Loading is not counted."""
    if not method.ready:
        method.load()
        if method.is_built_in:
            _rehearse(method, mixture)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", SepwerWarning)
        start = time.perf_counter()
        audio = _run(method, mixture, np.random.default_rng(seed_from(seed, "method")))
        seconds = time.perf_counter() - start
    notes = [str(warning.message) for warning in caught if warning.category is SepwerWarning]
    return audio, seconds, list(dict.fromkeys(notes))


def _rehearse(method: Method, mixture: Mixture) -> None:
    """Run on a second of audio first, so that imports and compilation stay out of `seconds`."""
    rate = mixture.sample_rate
    start = Mixture(
        observed=mixture.observed[:, :rate], sample_rate=rate, n_sources=mixture.n_sources
    )
    with warnings.catch_warnings(action="ignore"), contextlib.suppress(Exception):
        _run(method, start, np.random.default_rng(0))


def _run(method: Method, mixture: Mixture, rng: np.random.Generator) -> Array:
    if method.is_oracle:
        return method.from_references(mixture, rng=rng)
    rate, talkers = mixture.sample_rate, mixture.n_sources
    return method(mixture.observed, sample_rate=rate, n_sources=talkers, rng=rng)
