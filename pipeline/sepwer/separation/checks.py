"""Checks of input and options that the methods share."""

from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from sepwer.errors import require
from sepwer.types import MAX_MICS, Array


def as_channels(audio: ArrayLike) -> Array:
    """The audio as a finite, floating-point `(channels, samples)` array."""
    array = np.atleast_2d(np.asarray(audio))
    require(array.dtype.kind in "fiu", f"audio must hold real numbers, not {array.dtype}")
    swapped = array.ndim == 2 and array.shape[0] > array.shape[1] > 0
    require(
        array.ndim == 2 and array.size and not swapped,
        f"audio must be (channels, samples), not {array.shape}" + ": transpose it" * swapped,
    )
    require(len(array) <= MAX_MICS, f"audio has {len(array)} channels; the limit is {MAX_MICS}")
    require(np.isfinite(array).all(), "audio holds NaN or infinite samples")
    return array if array.dtype in (np.float32, np.float64) else array.astype(np.float32)


def require_enough_mics(*, mics: int, n_sources: int) -> None:
    require(mics >= n_sources, f"{n_sources} talkers need as many microphones, not {mics}")


def require_directions(*, mics: int) -> None:
    require(mics >= 2, "directions need at least 2 microphones")


def check_count(name: str, value: object, lowest: int = 1, highest: int = 100_000) -> None:
    require(
        isinstance(value, Integral) and lowest <= int(value) <= highest,
        f"{name} must be a whole number from {lowest} to {highest}, not {value!r}",
    )


def check_frame(seconds: object) -> None:
    require(
        isinstance(seconds, Real) and 0.004 <= float(seconds) <= 2,
        f"frame must be 0.004 to 2 seconds, not {seconds!r}",
    )


def check_choice(name: str, value: object, *choices: object) -> None:
    require(value in choices, f"{name} must be {' or '.join(map(str, choices))}, not {value!r}")
