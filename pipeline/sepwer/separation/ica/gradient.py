"""Gradient ascent on kurtosis and on negentropy, over all samples or in the running form."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np

from sepwer.separation.ica.contrasts import Contrast, ContrastName
from sepwer.separation.ica.options import check_options, check_shape, separate
from sepwer.separation.ica.search import (
    TOLERANCE,
    Algorithm,
    Rule,
    Start,
    Stride,
    Unmixing,
    Update,
    orthogonalize,
    search,
)
from sepwer.separation.ica.whitening import Band, Route, Whitened, whiten
from sepwer.types import Array

Weight = Callable[[Array], Array]  # of each unit's gradient, from gamma = E[G(y)] - E[G(v)]

BLOCK = 256  # samples in each step of the running form
SETTLING = 500  # steps after which its rate has halved


@dataclass(frozen=True, kw_only=True)
class KurtosisICA:
    """Gradient ascent on kurtosis, for instantaneous mixtures."""

    running: bool = False
    algorithm: Algorithm = "symmetric"
    overdetermined: Route = "pca"
    band: Band | None = None
    iterations: int = 1000
    tolerance: float | None = None

    def __post_init__(self) -> None:
        check_options(self)

    check = check_shape
    __call__ = separate

    def unmix(self, x: Array, n_sources: int | None, band: Band | None, start: Start) -> Unmixing:
        """dw ~ sign(kurt y) (E[z y^3] - 3 w)."""
        white = whiten(x, n_sources, band=band, overdetermined=self.overdetermined)
        return _ascend(self, white, Contrast("kurtosis"), np.sign, start)


@dataclass(frozen=True, kw_only=True)
class NegentropyICA:
    """Gradient ascent on negentropy, for instantaneous mixtures."""

    contrast: ContrastName = "logcosh"
    alpha: float = 1.0
    running: bool = False
    algorithm: Algorithm = "symmetric"
    overdetermined: Route = "pca"
    band: Band | None = None
    iterations: int = 1000
    tolerance: float | None = None

    def __post_init__(self) -> None:
        check_options(self)

    check = check_shape
    __call__ = separate

    def unmix(self, x: Array, n_sources: int | None, band: Band | None, start: Start) -> Unmixing:
        """dw ~ gamma E[z g(y)], with gamma = E[G(y)] - E[G(v)]."""
        white = whiten(x, n_sources, band=band, overdetermined=self.overdetermined)
        return _ascend(self, white, Contrast(self.contrast, self.alpha), _relative, start)


def _ascend(
    method: KurtosisICA | NegentropyICA,
    white: Whitened,
    contrast: Contrast,
    weight: Weight,
    start: Start,
) -> Unmixing:
    rule = (_running if method.running else _batch)(white.signal, contrast, weight)
    tolerance = _default_tolerance(method.running) if method.tolerance is None else method.tolerance
    return search(white, rule, start, method.iterations, tolerance, method.algorithm)


def _batch(z: Array, contrast: Contrast, weight: Weight) -> Rule:
    def rule(free: Array) -> Update:
        stride = Stride()

        def update(w: Array) -> Array:
            correlation, _, gamma = contrast.expect(w, z)
            gradient = _tangent(weight(gamma) * correlation @ free, w)
            return orthogonalize((w + stride(gradient)) @ free)

        return update

    return rule


def _running(z: Array, contrast: Contrast, weight: Weight) -> Rule:
    """A step for every block, with gamma as a running mean. An iteration is one pass."""
    # Neighbouring samples of speech are alike, so a block takes its samples from all over.
    order = np.random.default_rng(0).permutation(z.shape[1])
    blocks = [z.take(part, axis=1) for part in np.array_split(order, -(-len(order) // BLOCK))]

    def rule(free: Array) -> Update:
        steps, gamma, size = count(1), np.zeros(1), 0.0
        w = np.empty(0)

        def update(start: Array) -> Array:
            nonlocal w, gamma, size
            w, total = w if w.size else start, np.zeros_like(start)
            for block in blocks:
                step = next(steps)
                correlation, _, excess = contrast.expect(w, block)
                gamma = gamma + (excess - gamma) / np.sqrt(step)
                size += (np.linalg.norm(correlation) - size) / np.sqrt(step)
                gradient = _tangent(weight(gamma) * correlation @ free, w)
                rate = 0.5 / (1 + step / SETTLING) / (size or 1)
                w = orthogonalize((w + rate * gradient) @ free)
                total += w
            return orthogonalize(total)  # the pass's mean, in which the blocks' jitter cancels

        return update

    return rule


def _default_tolerance(running: bool) -> float:
    """The running form's steps shrink only as its rate does, which is slowly."""
    return 1e-7 if running else TOLERANCE


def _relative(gamma: Array) -> Array:
    return np.asarray(gamma / (np.abs(gamma).max() or 1))


def _tangent(gradient: Array, w: Array) -> Array:
    """Drop what orthogonalisation would undo, such as the 3 w of the kurtosis gradient."""
    overlap = gradient @ w.T
    return np.asarray(gradient - (overlap + overlap.T) / 2 @ w)
