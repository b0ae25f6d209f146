"""Noisy complexity pursuit (Chen, Zhou, Jiao and He), and FastICA as its simplest case."""

from dataclasses import dataclass
from functools import partial

from sepwer.separation.ica.contrasts import Contrast, ContrastName
from sepwer.separation.ica.noise import Noise
from sepwer.separation.ica.options import Step, check_options, check_shape, separate
from sepwer.separation.ica.prediction import Predictor
from sepwer.separation.ica.search import (
    TOLERANCE,
    Algorithm,
    Rule,
    Start,
    Unmixing,
    orthogonalize,
    search,
)
from sepwer.separation.ica.whitening import Band, Route, Whitened, whiten
from sepwer.types import Array


@dataclass(frozen=True, kw_only=True)
class FastICA:
    """Fixed-point ICA, for instantaneous mixtures."""

    contrast: ContrastName = "logcosh"
    alpha: float = 1.0
    algorithm: Algorithm = "symmetric"
    overdetermined: Route = "pca"
    band: Band | None = None
    iterations: int = 200
    tolerance: float = TOLERANCE

    def __post_init__(self) -> None:
        check_options(self)

    check = check_shape
    __call__ = separate

    def unmix(self, x: Array, n_sources: int | None, band: Band | None, start: Start) -> Unmixing:
        """w <- E[z g(y)] - E[g'(y)] w."""
        white = whiten(x, n_sources, band=band, overdetermined=self.overdetermined)
        contrast = Contrast(self.contrast, self.alpha)
        pursuit = _pursuit(white, Predictor(white, 0, band), contrast, "fixed-point")
        return search(white, pursuit, start, self.iterations, self.tolerance, self.algorithm)


@dataclass(frozen=True, kw_only=True)
class ComplexityPursuit:
    """ICA that can use the sources' time structure and allow for sensor noise."""

    order: int = 1
    noise: Noise = "estimate"
    step: Step = "fixed-point"
    band: Band | None = None
    iterations: int = 1000
    tolerance: float = TOLERANCE

    def __post_init__(self) -> None:
        check_options(self)

    check = check_shape
    __call__ = separate

    def unmix(self, x: Array, n_sources: int | None, band: Band | None, start: Start) -> Unmixing:
        """Find the sources whose AR residuals are small and sparse.

        `noise` is the variance or covariance of the channels' white Gaussian noise, or "estimate".
        """
        white = whiten(x, n_sources, band=band, noise=self.noise)
        pursuit = _pursuit(white, Predictor(white, self.order, band), Contrast(), self.step)
        return search(white, pursuit, start, self.iterations, self.tolerance)


def _pursuit(white: Whitened, predictor: Predictor, contrast: Contrast, step: Step) -> Rule:
    def update(free: Array, w: Array) -> Array:
        filters, noise_gain = predictor.residual_filters(w)
        correlation, slope, _ = contrast.expect(w, white.signal, filters)
        gradient = correlation - noise_gain * slope * (w @ white.noise)
        moved = gradient - slope * w if step == "fixed-point" else w - gradient
        return orthogonalize(moved @ free)

    return lambda free: partial(update, free)
