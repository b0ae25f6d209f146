"""A check that a user's own separator keeps to the contract."""

import pickle
from contextlib import nullcontext
from typing import Any

import numpy as np

from sepwer.errors import SepwerError, explain, require
from sepwer.plugins.failures import usual_time_limit
from sepwer.plugins.methods import as_method, checked_outputs
from sepwer.plugins.naming import parse_method
from sepwer.separation.checks import check_count
from sepwer.types import MAX_MICS, MAX_TALKERS, SAMPLE_RATE, Array

_SECONDS = (3.01, 2.3)  # neither a whole number of the usual frames


def check_separator(method: Any, *, mics: int = 6, n_sources: int = 2) -> None:
    """Run it three times on made-up mixtures; raise `SepwerError` with each rule that it breaks.

    It must reach a worker process, give one finite output per source of about the input's
    length, give the same again for the same seed, and leave its input as it was.
    """
    check_count("mics", mics, highest=MAX_MICS)
    check_count("n_sources", n_sources, highest=MAX_TALKERS)
    adapted = as_method(parse_method(method) if isinstance(method, str) else method)
    require(
        not (adapted.is_oracle or adapted.is_guided),
        "an oracle or a guided method is not a separator",
    )
    adapted.check(mics=mics, n_sources=n_sources)
    first_step, is_chain = adapted.steps[0], len(adapted.steps) > 1
    rate, channels = first_step.sample_rate or SAMPLE_RATE, first_step.channels or mics
    broken, outputs = [], []
    try:
        pickle.dumps(adapted)
    except SepwerError as error:
        broken.append(str(error))
    try:
        # Called bare, since the adapter would hide a changed input by handing over a copy.
        separator = adapted if is_chain else adapted.load()[0]
        for seconds in (*_SECONDS, _SECONDS[0]):
            audio = _mixture(channels, n_sources, round(seconds * rate), rate)
            given, rng = audio.copy(), np.random.default_rng(0)
            with nullcontext() if is_chain else first_step.running(usual_time_limit(seconds)):
                returned = separator(given, sample_rate=rate, n_sources=n_sources, rng=rng)
            if not np.array_equal(given, audio):
                broken.append("it changed its input")
            outputs.append(checked_outputs(returned, samples=audio.shape[1], sample_rate=rate))
    except Exception as error:  # a user's method may raise anything
        broken.append(explain(error))
    else:
        first, _, again = outputs
        if len(first) != n_sources:
            broken.append(f"it gave {len(first)} outputs for {n_sources} sources")
        if first.shape != again.shape or np.abs(first - again).max() > 1e-5 * np.abs(first).max():
            broken.append("it is not repeatable: draw from `rng`, and keep nothing between calls")
    if broken:
        raise SepwerError("; ".join(dict.fromkeys(broken)))


def _mixture(channels: int, sources: int, samples: int, rate: int) -> Array:
    """Bursts of noise at the pace of syllables, mixed by a matrix."""
    rng = np.random.default_rng(samples)
    loudness = np.repeat(rng.random((sources, 20)) ** 3, rate // 5, axis=1)[:, :samples]
    mixed = rng.uniform(-1, 1, (channels, sources)) @ (loudness * rng.laplace(size=loudness.shape))
    return (0.05 * mixed + 1e-4 * rng.standard_normal(mixed.shape)).astype(np.float32)
