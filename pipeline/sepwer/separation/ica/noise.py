"""The covariance S of white sensor noise: given, or estimated from the mixture."""

import warnings
from numbers import Real
from typing import Literal

import numpy as np

from sepwer.errors import SepwerWarning, require
from sepwer.types import Array

Noise = float | Array | Literal["estimate"]  # a variance, or a covariance between the channels

FRAME, PATCH = 256, 8  # a patch of the spectrogram is PATCH frames by PATCH frequencies


def noise_covariance(noise: Noise, x: Array, spare: Array, *, gain: float = 1) -> Array:
    """S of centred `(channels, samples)`, after a band-pass with this `gain` on the noise's power.

    `spare` holds the band-passed input's power in each direction that no source fills.
    """
    identity = np.eye(len(x))
    if np.ndim(noise) == 0:
        check_noise(noise)
        if isinstance(noise, str):
            noise = max(spare.mean(), 0) / gain if len(spare) else _variance_in_pauses(x)
        return np.asarray(gain * noise * identity)
    given = np.asarray(noise, dtype=np.float64)
    require(
        given.shape == identity.shape
        and np.isfinite(given).all()
        and np.abs(given - given.T).max() <= 1e-6 * given.max()
        and np.linalg.eigvalsh(given)[0] >= -1e-6 * given.max(),
        f"noise must be a variance, or a covariance matrix of shape {identity.shape}",
    )
    return gain * given


def check_noise(noise: Noise) -> None:
    is_variance = isinstance(noise, Real) and 0 <= float(noise) < np.inf
    require(
        is_variance or np.ndim(noise) == 2 or (isinstance(noise, str) and noise == "estimate"),
        f"noise must be a variance of 0 or more, a covariance matrix or 'estimate', not {noise!r}",
    )


def detectable_power(variance: Array, samples: int) -> Array:
    """The least power that shows clearly in white noise: ten standard errors of its variance."""
    return np.asarray(10 * variance * np.sqrt(2 / samples))


def _variance_in_pauses(x: Array) -> float:
    """With no channel to spare, the noise is seen alone only where all sources fall silent."""
    powers = np.linalg.eigvalsh(x @ x.T / x.shape[1])
    if x.shape[1] >= 2 * FRAME * PATCH:
        quiet = np.linalg.eigvalsh(_quietest_covariance(x))
        if quiet[0] < 0.01 * powers[0]:
            return 0.0  # too little to matter, and as likely the sources' own background
        # Noise alone is equally strong in all directions, and weaker than the whole.
        if quiet[-1] < min(1.5 * quiet[0], 0.8 * powers[-1]):
            return float(quiet[0])
    message = "took the noise as zero: no spare channel or pause in the sources shows its level"
    warnings.warn(message, SepwerWarning, stacklevel=2)
    return 0.0


def _quietest_covariance(x: Array) -> Array:
    """In the quietest tenth of the spectrogram, scaled so that white noise gives its own."""
    window = np.hanning(FRAME)
    frames = x[:, : x.shape[1] // (FRAME * PATCH) * FRAME * PATCH].reshape(len(x), -1, FRAME)
    spectra = np.fft.rfft(frames * window / np.linalg.norm(window))[..., 1:]
    patches = spectra.reshape(len(x), -1, PATCH, FRAME // 2 // PATCH, PATCH).swapaxes(2, 3)
    # Even frames choose and odd frames measure, or the choice would favour dips in the noise.
    loudness = np.sum(np.abs(patches[..., ::2, :]) ** 2, axis=(0, 3, 4))
    cells = patches[:, loudness <= np.quantile(loudness, 0.1), 1::2].reshape(len(x), -1)
    return np.asarray((cells @ cells.conj().T).real / cells.shape[1])
