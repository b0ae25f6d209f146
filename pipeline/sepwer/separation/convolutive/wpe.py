"""Dereverberation by weighted prediction error (Nakatani et al., 2010)."""

import itertools
from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import cposv

from sepwer.compiled import compiled
from sepwer.separation import spatial
from sepwer.separation.blocks import in_blocks
from sepwer.separation.checks import check_count, check_frame
from sepwer.separation.pauses import speech_frames
from sepwer.types import Array

_FRAMES_PER_UNKNOWN = 4  # with fewer, the prediction starts to fit the speech itself
_FLOOR = 0.03
_LOADING = 1e-7  # of the trace: the rounding of float32 sums


def wpe(
    spectra: Array, *, taps: int, delay: int, iterations: int, speech: Array | bool = True
) -> Array:
    """Take from `(bins, channels, frames)` spectra what their past predicts in `speech` frames."""
    _, channels, frames = spectra.shape
    dereverberated = spectra.copy()
    if not (taps := usable_taps(spectra, taps, speech)):
        return dereverberated
    lags = np.array([0, *range(delay, delay + taps)])
    pairs = _pairs_by_gap(lags)
    # Real and imaginary parts apart, with zeros for the past of the first frames and for
    # the end of the last vector instruction.
    parts = np.zeros((2, channels, lags[-1] + -(-frames // 64) * 64), np.float32)
    present, weights = parts[..., lags[-1] :][..., :frames], np.zeros_like(parts[0, 0])
    for observed, output in zip(spectra, dereverberated, strict=True):
        present[:] = observed.real, observed.imag
        # A pause says nothing about the room, and would otherwise weigh the most.
        estimate, has_sound = present, observed.any(axis=0) & speech
        for _ in range(iterations):
            variances = np.einsum("pct,pct->t", estimate, estimate)
            weights[:frames] = has_sound / spatial.floored(variances, _FLOOR)
            filters = _least_squares(_weighted_gram(parts, weights, lags, pairs), channels)
            estimate = _prediction_error(parts, filters, lags)[..., :frames]
        output.real, output.imag = estimate
    return dereverberated


def usable_taps(spectra: Array, taps: int, speech: Array | bool = True) -> int:
    """No more taps than the frames that hold sound can support."""
    frames = np.count_nonzero(np.any(spectra, axis=(0, 1)) & speech)
    return int(min(taps, frames // (_FRAMES_PER_UNKNOWN * spectra.shape[1])))


def _least_squares(gram: Array, channels: int) -> Array:
    """The `(taps * channels, channels)` filters that predict the present from the past."""
    covariance = gram[channels:, channels:]
    diagonal = np.einsum("ii->i", covariance)
    diagonal += _LOADING * diagonal.real.sum()
    _, filters, singular = cposv(covariance, gram[:channels, channels:].conj().T)
    return np.ascontiguousarray(np.zeros_like(filters) if singular else filters)


def _pairs_by_gap(lags: Array) -> Array:
    """`(groups, 4, 2)`: all pairs of the lags' indices, in fours that lie equally far apart."""
    pairs = np.array(list(itertools.combinations_with_replacement(range(len(lags)), 2)))
    gaps = lags[pairs[:, 1]] - lags[pairs[:, 0]]
    alike = (pairs[gaps == gap] for gap in np.unique(gaps))
    return np.array([np.resize(p[k : k + 4], (4, 2)) for p in alike for k in range(0, len(p), 4)])


@compiled
def _weighted_gram(parts: Array, weights: Array, lags: Array, pairs: Array) -> Array:
    """The upper triangle of the sum over t of weight(t) conj(x_i(t - a)) x_j(t - b).

    Lags a and b that lie equally far apart share their products, and only shift the weights.
    That halves the arithmetic of a matrix product.
    """
    _, channels, length = parts.shape
    gram = np.zeros((len(lags) * channels, len(lags) * channels), np.complex64)
    for four in pairs:
        now, then = lags[-1], lags[-1] - lags[four[0, 1]] + lags[four[0, 0]]
        w0, w1 = weights[lags[four[0, 0]] :], weights[lags[four[1, 0]] :]
        w2, w3 = weights[lags[four[2, 0]] :], weights[lags[four[3, 0]] :]
        for i in range(channels):
            for j in range(i if now == then else 0, channels):
                x_re, x_im = parts[0, i, now:], parts[1, i, now:]
                y_re, y_im = parts[0, j, then:], parts[1, j, then:]
                re0 = re1 = re2 = re3 = im0 = im1 = im2 = im3 = np.float32(0)  # in registers
                for t in range(length - now):
                    re = x_re[t] * y_re[t] + x_im[t] * y_im[t]
                    im = x_re[t] * y_im[t] - x_im[t] * y_re[t]
                    re0, im0 = re0 + w0[t] * re, im0 + w0[t] * im
                    re1, im1 = re1 + w1[t] * re, im1 + w1[t] * im
                    re2, im2 = re2 + w2[t] * re, im2 + w2[t] * im
                    re3, im3 = re3 + w3[t] * re, im3 + w3[t] * im
                for k, total in enumerate(((re0, im0), (re1, im1), (re2, im2), (re3, im3))):
                    gram[four[k, 0] * channels + i, four[k, 1] * channels + j] = complex(*total)
    return gram


@compiled
def _prediction_error(parts: Array, filters: Array, lags: Array) -> Array:
    """The parts of the present, less those of the filtered past."""
    _, channels, length = parts.shape
    error = np.empty((2, channels, length - lags[-1]), np.float32)
    for i in range(channels):
        re, im = error[0, i], error[1, i]
        x_re, x_im = parts[0, i, lags[-1] :], parts[1, i, lags[-1] :]
        for t in range(len(re)):
            re[t], im[t] = x_re[t], x_im[t]
        for row in range(len(filters)):
            j, start = row % channels, lags[-1] - lags[1 + row // channels]
            x_re, x_im = parts[0, j, start:], parts[1, j, start:]
            a, b = filters[row, i].real, filters[row, i].imag
            for t in range(len(re)):
                re[t] -= a * x_re[t] - b * x_im[t]
                im[t] -= a * x_im[t] + b * x_re[t]
    return error


@dataclass(frozen=True, kw_only=True)
class WPE:
    """Dereverberates every channel, as the first step of a `Chain`."""

    taps: int | None = None  # frames of the past; None: 60 shared among the channels, 16 at most
    delay: int = 2  # frames of early sound that are kept
    iterations: int = 3
    frame: float = 0.064  # seconds

    def __post_init__(self) -> None:
        if self.taps is not None:
            check_count("taps", self.taps, highest=200)
        check_count("delay", self.delay, highest=100)
        check_count("iterations", self.iterations)
        check_frame(self.frame)

    def __call__(self, audio: Array, *, sample_rate: int) -> Array:
        def dereverberate(spectra: Array) -> Array:
            taps = self.taps or min(16, 60 // spectra.shape[1])
            speech = speech_frames(spectra, self.frame)
            return wpe(
                spectra, taps=taps, delay=self.delay, iterations=self.iterations, speech=speech
            )

        return in_blocks(dereverberate, audio, sample_rate=sample_rate, frame=self.frame)
