"""BSS-eval version 3 (Vincent, Gribonval and Fevotte, 2006), from correlations alone."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import scipy.fft
import scipy.linalg
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from sepwer.errors import require
from sepwer.metrics.signal import LIMIT_DB, centred, decibels
from sepwer.types import Array

Engine = Literal["sepwer", "mir_eval"]
FILTER_LENGTH = 512
_MAX_UNKNOWNS = 16_384  # references x taps: a Gram matrix of 2 GB


@dataclass(frozen=True)
class BssScores:
    """In dB, one entry per reference: reference `j` is paired with estimate `permutation[j]`.

    A reference left without an estimate has permutation -1 and the score of a silent one.
    """

    sdr: Array
    sir: Array
    sar: Array
    permutation: Array


def bss_eval(
    references: ArrayLike,
    estimates: ArrayLike,
    filter_length: int = FILTER_LENGTH,
    *,
    engine: Engine = "sepwer",
) -> BssScores:
    """Score `(sources, samples)` estimates, paired with the references for the best mean SIR."""
    return BssEval(references, filter_length=filter_length, engine=engine).score(estimates)


class BssEval:
    """One scene's references, factored once, to score any number of sets of estimates.

    Every signal's mean is removed first, whichever the engine.
    Scores lie within +-100 dB; a silent estimate gets -100, and a silent reference NaN.
    """

    def __init__(
        self,
        references: ArrayLike,
        *,
        filter_length: int = FILTER_LENGTH,
        engine: Engine = "sepwer",
    ) -> None:
        signals = _unit_energy(references, "references")
        check_options(engine, filter_length, len(signals))
        self._engine, self._taps = engine, filter_length
        self._audible: Array = np.any(signals, axis=1)
        self._references = signals[self._audible]
        self._fft_size = scipy.fft.next_fast_len(max(4096, 8 * filter_length), real=True)

    def score(self, estimates: ArrayLike, *, in_order: bool = False) -> BssScores:
        """With `in_order`, estimate `j` is scored against reference `j` whatever its SIR."""
        from scipy.optimize import linear_sum_assignment

        signals = _unit_energy(estimates, "estimates")
        count, samples = len(self._audible), self._references.shape[1]
        require(
            signals.shape[1] == samples,
            f"references have {samples} samples and estimates {signals.shape[1]}",
        )
        # (measure, reference, estimate); the last column stands for a missing estimate.
        table = np.full((3, count, len(signals) + 1), -LIMIT_DB)
        heard = np.flatnonzero(np.any(signals, axis=1))
        if heard.size and self._audible.any():
            measure = self._measure if self._engine == "sepwer" else self._measure_by_mir_eval
            table[np.ix_(np.arange(3), self._audible, heard)] = measure(signals[heard])
        permutation = np.arange(count)
        if not in_order:
            fit = table[1] + 1e-9 * table[0]  # with one reference every SIR is the same
            paired, chosen = linear_sum_assignment(fit[:, :-1], maximize=True)
            permutation[:] = -1
            permutation[paired] = chosen
        table[:, ~self._audible] = np.nan
        sdr, sir, sar = table[:, np.arange(count), permutation]
        return BssScores(sdr, sir, sar, permutation)

    def _measure(self, estimates: Array) -> Array:
        """With L L' the Gram matrix of delayed references, |L^-1 c|^2 is a projection's energy."""
        joint, separate = self._factors
        correlations = self._correlate(estimates).swapaxes(1, 2)  # (reference, delay, estimate)
        target = np.array(list(map(_projected_energy, separate, correlations)))
        sources = _projected_energy(joint, correlations.reshape(-1, len(estimates)))
        sar = np.broadcast_to(decibels(sources, 1 - sources), target.shape)
        return np.array([decibels(target, 1 - target), decibels(target, sources - target), sar])

    @cached_property
    def _factors(self) -> tuple[Array, list[Array]]:
        """Cholesky factors for all references together, and for each alone."""
        lags = self._correlate(self._references)
        sources = range(len(lags))
        blocks = [[scipy.linalg.toeplitz(lags[i, j], lags[j, i]) for j in sources] for i in sources]
        return _factor(np.block(blocks)), [_factor(blocks[j][j]) for j in sources]

    def _correlate(self, signals: Array) -> Array:
        """`[i, j, lag]` is the sum over t of reference_i(t - lag) signal_j(t).

        Few lags are needed, so short blocks are summed: much cheaper than one long FFT.
        """
        spectra = self._block_spectra(signals, self._fft_size)
        cross = np.einsum("ibf,jbf->ijf", self._reference_spectra, spectra)
        return np.asarray(scipy.fft.irfft(cross, self._fft_size)[..., : self._taps])

    @cached_property
    def _reference_spectra(self) -> Array:
        return self._block_spectra(self._references, self._fft_size - self._taps).conj()

    def _block_spectra(self, signals: Array, length: int) -> Array:
        padded = np.pad(signals, [(0, 0), (0, length - 1)])
        blocks = sliding_window_view(padded, length, axis=1)[:, :: self._fft_size - self._taps]
        return np.asarray(scipy.fft.rfft(blocks, self._fft_size))

    def _measure_by_mir_eval(self, estimates: Array) -> Array:
        from mir_eval.separation import bss_eval_sources

        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FutureWarning)  # announces its removal in 0.9
            scores = [
                bss_eval_sources(
                    self._references, np.tile(estimate, (len(self._references), 1)), False
                )[:3]
                for estimate in estimates
            ]
        return np.asarray(np.clip(np.stack(scores, axis=-1), -LIMIT_DB, LIMIT_DB))


def check_options(engine: str, filter_length: int, sources: int) -> None:
    require(engine in ("sepwer", "mir_eval"), f"no BSS-eval engine {engine!r}: sepwer or mir_eval")
    require(engine == "sepwer" or filter_length == FILTER_LENGTH, "mir_eval's filter has 512 taps")
    require(
        1 <= filter_length * sources <= _MAX_UNKNOWNS,
        f"filter_length must be 1 to {_MAX_UNKNOWNS // sources} for {sources} sources",
    )


def _unit_energy(signals: ArrayLike, name: str) -> Array:
    array = np.atleast_2d(np.asarray(signals, float))
    require(
        array.ndim == 2 and 0 < len(array) <= array.shape[1],
        f"{name} must be (sources, samples), not {array.shape}",
    )
    require(np.isfinite(array).all(), f"{name} hold NaN or infinite samples")
    array = centred(array)
    norms = np.linalg.norm(array, axis=1, keepdims=True)
    return np.asarray(array / np.where(norms > 0, norms, 1))


def _factor(gram: Array) -> Array:
    """Band-limited or repeated references are singular: load the diagonal as little as will do."""
    for loading in (0.0, 1e-14, 1e-12, 1e-10, 1e-8):
        loaded = gram + loading * np.eye(len(gram)) if loading else gram
        lower, failure = scipy.linalg.lapack.dpotrf(loaded.T, lower=True, clean=False)
        if not failure:
            break
    require(not failure, "the references are too nearly dependent for BSS-eval")
    return np.asarray(lower)


def _projected_energy(lower: Array, correlations: Array) -> Array:
    solved = scipy.linalg.solve_triangular(lower, correlations, lower=True, check_finite=False)
    return np.asarray(np.sum(solved**2, axis=0))
