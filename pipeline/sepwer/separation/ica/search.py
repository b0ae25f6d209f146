"""The loop that all ICA methods share: start, update, orthogonalise, test for convergence."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sepwer.errors import require
from sepwer.separation.ica.whitening import Whitened, transform
from sepwer.types import Array

Algorithm = Literal["symmetric", "deflation"]
Start = Array | np.random.Generator | int  # a matrix in whitened space, or how to draw one
Update = Callable[[Array], Array]
# Makes the update for one search, given the projector onto the space that is left to search.
Rule = Callable[[Array], Update]

TOLERANCE = 1e-10
ROUNDING = 1e-24  # a smaller change is no change


@dataclass(frozen=True)
class Unmixing:
    """What an ICA function found. Order, sign and scale of the sources are arbitrary."""

    matrix: Array  # (sources, channels): the sources are matrix @ x
    mixing: Array  # (channels, sources): the estimate of A that goes with it
    iterations: int  # under deflation, the most that any one source took
    converged: bool
    history: Array  # (iterations + 1, sources, channels): the start, then each iteration's matrix

    def sources(self, x: Array) -> Array:
        """`(sources, samples)` with zero mean, in float32 if `x` is."""
        return _apply(self.matrix, x)

    def images(self, x: Array, channel: int = 0) -> Array:
        """`(sources, samples)`, each with the scale and sign that it has in this channel."""
        return _apply(self.mixing[channel, :, None] * self.matrix, x)


def orthogonalize(rows: Array) -> Array:
    """`(W W')^(-1/2) W`, the nearest matrix with orthonormal rows."""
    left, _, right = np.linalg.svd(rows, full_matrices=False)
    return np.asarray(left @ right)


def search(
    white: Whitened,
    rule: Rule,
    start: Start,
    iterations: int,
    tolerance: float,
    algorithm: Algorithm = "symmetric",
) -> Unmixing:
    """Iterate all units together, or one at a time in the space that the earlier ones left."""
    initial = _initial(white, start)
    free = np.eye(len(white.signal))
    paths, converged = [], True
    for rows in [initial] if algorithm == "symmetric" else initial[:, None]:
        update, path, change = rule(free), [orthogonalize(rows)], 0.0
        for _ in range(iterations):
            path.append(update(path[-1]))
            change, previous = _change(path[-1], path[-2]), change
            # Steps are small beside an unstable fixed point too, but there they grow.
            if change < min(tolerance, max(previous, ROUNDING)):
                break
        else:
            converged = False
        paths.append(path)
        free = free - path[-1].T @ path[-1]
    longest = max(map(len, paths))
    history = np.hstack([path + path[-1:] * (longest - len(path)) for path in paths])
    return Unmixing(
        matrix=history[-1] @ white.matrix,
        mixing=np.linalg.pinv(white.matrix) @ np.linalg.pinv(history[-1]),
        iterations=longest - 1,
        converged=converged,
        history=history @ white.matrix,
    )


class Stride:
    """Gives gradients a length that grows while they agree and halves when they turn back.

    A fixed step would have to suit the data: the curvature of a contrast differs a hundredfold
    between speech and a nearly Gaussian source.
    """

    LONGEST = 0.3

    def __init__(self) -> None:
        self.length = self.LONGEST
        self.previous: Array | None = None

    def __call__(self, gradient: Array) -> Array:
        if self.previous is not None:
            agree = np.vdot(gradient, self.previous) > 0
            self.length = min(self.length * (1.2 if agree else 0.5), self.LONGEST)
        self.previous = gradient
        return np.asarray(gradient * self.length / (np.linalg.norm(gradient) or 1))


def _apply(matrix: Array, x: Array) -> Array:
    x, channels = np.asarray(x), matrix.shape[1]
    require(x.ndim == 2 and len(x) == channels, f"expected ({channels}, samples), not {x.shape}")
    out = np.empty((len(matrix), x.shape[1]), np.float32 if x.dtype == np.float32 else np.float64)
    return transform(matrix, x, out=out, mean=x.mean(axis=1, keepdims=True, dtype=np.float64))


def _initial(white: Whitened, start: Start) -> Array:
    """A random start lies among the leading components, which is where the sources are."""
    n, components = white.n_sources, len(white.signal)
    if isinstance(start, np.random.Generator | int | np.integer):
        return np.random.default_rng(start).standard_normal((n, n)) @ np.eye(n, components)
    start = np.asarray(start, dtype=np.float64)
    require(
        start.shape == (n, components)
        and np.isfinite(start).all()
        and np.linalg.matrix_rank(start) == n,
        f"start must be a seed, a generator or a matrix of full rank and shape {n, components}",
    )
    return start


def _change(new: Array, old: Array) -> float:
    """The largest 1 - |w_new . w_old|, in a form that also sees a change of length."""
    signs = np.where(np.sum(new * old, axis=1, keepdims=True) < 0, -1, 1)
    return float(np.max(np.sum((new - signs * old) ** 2, axis=1) / np.sum(old**2, axis=1)) / 2)
