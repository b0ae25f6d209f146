"""The one pass over the samples that every ICA iteration makes.

It works in float64, so that processors which add in another order agree far below the rounding
of float32 audio.
"""

from functools import partial

import numpy as np

from sepwer.compiled import compiled
from sepwer.types import Array

LOG_COSH, GAUSSIAN, KURTOSIS = range(3)
BLOCK = 512  # samples held in the first-level cache; 2**BLOCK must be finite

_compiled = partial(compiled, fastmath={"reassoc", "contract", "nnan", "nsz"})


@_compiled
def _exp_ratio(x: float) -> tuple[float, float]:
    """exp(x) as p / q, for 0 <= x: libm's exp and tanh do not vectorise, and this does.

    It is the 16th power of the (5, 5) Padé approximant of exp(x / 16), which gives tanh to
    1e-15 and exp(-x) to 1e-14.
    """
    t = min(x, 80.0) / 16
    even = 1 + t * t * (1 / 9 + t * t * (1 / 1008))
    odd = t * (1 / 2 + t * t * (1 / 72 + t * t * (1 / 30240)))
    p, q = even + odd, even - odd
    for _ in range(4):
        p, q = p * p, q * q
    return p, q


@_compiled
def _apply(kind: int, a: float, y: Array) -> tuple[float, float]:
    """Replace y by g(y), and return the sums of g'(y) and G(y)."""
    slope = value = 0.0
    if kind == LOG_COSH:
        product = 1.0  # log cosh u = |u| - log(1 + tanh |u|), with one logarithm a block
        for t in range(len(y)):
            p, q = _exp_ratio(2 * a * abs(y[t]))
            tanh = (p - q) / (p + q)
            slope += 1 - tanh * tanh
            value += abs(y[t])
            product *= 1 + tanh
            y[t] = np.copysign(tanh, y[t])
        return a * slope, value - np.log(product) / a
    if kind == GAUSSIAN:
        for t in range(len(y)):
            p, q = _exp_ratio(y[t] * y[t] / 2)
            bell = q / p
            slope += (1 - y[t] * y[t]) * bell
            value -= bell
            y[t] *= bell
        return slope, value
    for t in range(len(y)):
        square = y[t] * y[t]
        slope += square
        value += square * square
        y[t] *= square
    return 3 * slope, value / 4


@_compiled
def sums(kind: int, a: float, w: Array, z: Array, lags: int) -> tuple[Array, Array, Array]:
    """The sums of d g(w'd), g'(w'd) and G(w'd) for each row of w.

    d(t) stacks z(t) to z(t - lags), then zeros up to the width of w, a multiple of three: taking
    three rows at a time spares loads and stores.
    """
    (units, width), (channels, samples) = w.shape, z.shape
    correlation, slope, value = np.zeros((units, width)), np.zeros(units), np.zeros(units)
    memory = np.zeros((width + 1) * BLOCK + 8)
    aligned = memory[(64 - np.int64(memory.ctypes.data) % 64) // 8 :]  # to a cache line
    d = aligned[: (width + 1) * BLOCK].reshape(width + 1, BLOCK)
    for first in range(lags, samples, BLOCK):
        y = d[width, : min(BLOCK, samples - first)]
        for j in range((lags + 1) * channels):
            row = z[j % channels, first - j // channels :]
            for t in range(len(y)):
                d[j, t] = row[t]
        for i in range(units):
            for t in range(len(y)):
                y[t] = 0
            for j in range(0, width, 3):
                w0, w1, w2 = w[i, j], w[i, j + 1], w[i, j + 2]
                d0, d1, d2 = d[j], d[j + 1], d[j + 2]
                for t in range(len(y)):
                    y[t] += w0 * d0[t] + w1 * d1[t] + w2 * d2[t]
            block_slope, block_value = _apply(kind, a, y)
            slope[i] += block_slope
            value[i] += block_value
            for j in range(0, width, 3):
                c0 = c1 = c2 = 0.0
                d0, d1, d2 = d[j], d[j + 1], d[j + 2]
                for t in range(len(y)):
                    c0, c1, c2 = c0 + y[t] * d0[t], c1 + y[t] * d1[t], c2 + y[t] * d2[t]
                for k, total in enumerate((c0, c1, c2)):
                    correlation[i, j + k] += total
    return correlation, slope, value
