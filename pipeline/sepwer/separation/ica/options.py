"""What the ICA dataclasses share: the checks of their options, and their call as separators."""

import warnings
from collections.abc import Callable
from dataclasses import fields
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np

from sepwer.errors import SepwerWarning, require
from sepwer.separation.checks import check_choice, check_count, require_enough_mics
from sepwer.separation.ica.contrasts import Contrast
from sepwer.separation.ica.noise import check_noise
from sepwer.separation.ica.prediction import check_order
from sepwer.separation.ica.search import Algorithm, Unmixing
from sepwer.separation.ica.whitening import Band, check_route
from sepwer.types import Array

Step = Literal["fixed-point", "gradient"]

_CHECKS: dict[str, Callable[[Any], object]] = {
    "algorithm": lambda algorithm: check_choice("algorithm", algorithm, *get_args(Algorithm)),
    "alpha": lambda alpha: Contrast(alpha=alpha),
    "band": lambda band: require(
        np.shape(band) == (2,) and 0 <= band[0] < band[1],
        f"band must be (low, high) in Hz, not {band!r}",
    ),
    "contrast": Contrast,
    "iterations": lambda iterations: check_count("iterations", iterations),
    "natural": lambda natural: check_choice("natural", natural, True, False),
    "noise": check_noise,
    "order": check_order,
    "overdetermined": check_route,
    "running": lambda running: check_choice("running", running, True, False),
    "step": lambda step: check_choice("step", step, *get_args(Step)),
    "tolerance": lambda tolerance: require(
        isinstance(tolerance, Real) and 0 <= float(tolerance) < 1,
        f"tolerance must be at least 0 and below 1, not {tolerance!r}",
    ),
}


def check_options(method: Any) -> None:
    """Refuse any option that was given a wrong value. A default, such as None, needs no check."""
    for field in fields(method):
        if (value := getattr(method, field.name)) is not field.default:
            _CHECKS[field.name](value)


def check_shape(method: object, *, mics: int, n_sources: int) -> None:
    require_enough_mics(mics=mics, n_sources=n_sources)


def separate(
    method: Any, audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator
) -> Array:
    """Each source as the first microphone hears it."""
    fit: Unmixing = method.unmix(audio, n_sources, _in_cycles(method.band, sample_rate), rng)
    require(np.ptp(audio[0]), "the first channel, which sets the outputs' scale, is constant")
    if not fit.converged:
        message = f"did not converge in {fit.iterations} iterations"
        warnings.warn(message, SepwerWarning, stacklevel=2)
    return fit.images(audio).astype(np.float32, copy=False)


def _in_cycles(band: Band | None, sample_rate: int) -> Band | None:
    if band is None:
        return None
    require(band[0] < sample_rate / 2, f"band {band} lies above all that {sample_rate} Hz can hold")
    return band[0] / sample_rate, min(band[1] / sample_rate, 0.5)
