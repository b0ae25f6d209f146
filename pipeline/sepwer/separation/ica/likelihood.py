"""Infomax: maximum-likelihood ICA, with a sub- or super-Gaussian density for each source."""

from dataclasses import dataclass

import numpy as np

from sepwer.separation.ica.contrasts import Contrast
from sepwer.separation.ica.options import check_options, check_shape, separate
from sepwer.separation.ica.search import TOLERANCE, Start, Stride, Unmixing, search
from sepwer.separation.ica.whitening import Band, Route, whiten
from sepwer.types import Array


@dataclass(frozen=True, kw_only=True)
class Infomax:
    """Maximum-likelihood ICA, for instantaneous mixtures."""

    natural: bool = True
    overdetermined: Route = "pca"
    band: Band | None = None
    iterations: int = 1000
    tolerance: float = TOLERANCE

    def __post_init__(self) -> None:
        check_options(self)

    check = check_shape
    __call__ = separate

    def unmix(self, x: Array, n_sources: int | None, band: Band | None, start: Start) -> Unmixing:
        """Follow the natural gradient, or Bell and Sejnowski's plain one.

        The score is phi = -2 tanh y for a super-Gaussian source, and tanh y - y otherwise.
        """
        white = whiten(x, n_sources, band=band, overdetermined=self.overdetermined)
        log_cosh, stride = Contrast(), Stride()

        def update(b: Array) -> Array:
            tanh_z, slope, _ = log_cosh.expect(b, white.signal)
            # E[g'] E[y^2] - E[y g] is zero for a Gaussian of any scale, and positive above it.
            super_gaussian = np.sum((slope * b - tanh_z) * b, axis=1, keepdims=True) > 0
            score_z = np.where(super_gaussian, -2 * tanh_z, tanh_z - b)
            inverse = np.linalg.pinv(b)
            gradient = inverse.T + score_z
            if self.natural:
                # B'B alone would hold a wide B to the rows' span: the rest moves by the plain rule.
                gradient = gradient @ (b.T @ b + np.eye(b.shape[1]) - inverse @ b)
            return np.asarray(b + stride(gradient))

        return search(white, lambda _: update, start, self.iterations, self.tolerance)
