"""Measures that compare an estimate with its reference sample by sample.

None counts a DC offset, which nobody hears.
"""

import numpy as np
from numpy.typing import ArrayLike

from sepwer.types import Array

LIMIT_DB = 100.0


def decibels(signal: ArrayLike, error: ArrayLike) -> Array:
    """A ratio of energies in dB, within +-100 so that means stay finite. No signal is -100."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = 10 * np.log10(np.divide(signal, np.maximum(error, 0)))
    return np.asarray(np.clip(np.nan_to_num(ratio, nan=-LIMIT_DB), -LIMIT_DB, LIMIT_DB))


def centred(signals: ArrayLike) -> Array:
    """Less their means over the last axis. A constant becomes exactly zero, and so silent."""
    array = np.asarray(signals, float)
    array = array - array[..., :1]
    array -= array.mean(axis=-1, keepdims=True)
    return np.asarray(array)


def si_sdr(reference: ArrayLike, estimate: ArrayLike) -> Array:
    """Scale-invariant SDR (Le Roux et al., 2019) in dB, over the last axis."""
    estimate = centred(estimate)
    target = _fit(centred(reference), to=estimate)
    return decibels(np.vecdot(target, target), np.sum((estimate - target) ** 2, axis=-1))


def psnr(reference: ArrayLike, estimate: ArrayLike) -> Array:
    """The reference's peak over the RMS error in dB, after matching sign and scale."""
    reference = centred(reference)
    error = reference - _fit(centred(estimate), to=reference)
    return decibels(np.max(reference**2, axis=-1), np.mean(error**2, axis=-1))


def delay(reference: Array, estimate: Array, *, limit: int) -> int:
    """Samples by which the estimate lags, up to `limit`; 0 unless a shift fits clearly better."""
    import scipy.fft

    reference, estimate = centred(reference), centred(estimate)
    size = scipy.fft.next_fast_len(len(reference) + limit, real=True)
    spectrum = scipy.fft.rfft(reference, size).conj() * scipy.fft.rfft(estimate, size)
    lags = np.arange(-limit, limit + 1)
    match = np.abs(scipy.fft.irfft(spectrum, size)[lags])
    resembles = match.max() > 0.5 * np.linalg.norm(reference) * np.linalg.norm(estimate)
    return int(lags[match.argmax()]) if resembles and match.max() > 1.2 * match[limit] else 0


def _fit(signal: Array, *, to: Array) -> Array:
    """The multiple of a signal that is nearest to another."""
    gain = np.vecdot(signal, to) / np.maximum(np.vecdot(signal, signal), np.finfo(float).tiny)
    return np.asarray(gain[..., None] * signal)
