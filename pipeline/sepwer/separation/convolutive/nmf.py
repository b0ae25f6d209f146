"""A low-rank model of each source's power over frequency and time."""

from dataclasses import dataclass

import numpy as np

from sepwer.types import Array

_TINY = 1e-12


@dataclass
class LowRank:
    """Variances `(sources, bins, frames)` = bases @ activations, fitted by Itakura-Saito steps.

    Each step takes the negative and positive parts of the cost's gradient by the variances:
    power / variance^2 and 1 / variance, where a source is observed directly.
    """

    bases: Array  # (sources, bins, rank)
    activations: Array  # (sources, rank, frames)

    @classmethod
    def around(cls, power: Array, *, rank: int, rng: np.random.Generator) -> "LowRank":
        """Random factors that follow each source's loudness over time."""
        sources, bins, frames = power.shape
        bases = rng.uniform(0.5, 1.5, (sources, bins, rank)) / rank
        activations = rng.uniform(0.5, 1.5, (sources, rank, frames)) * power.mean(1, keepdims=True)
        return cls(bases.astype(np.float32), activations.astype(np.float32))

    def variances(self) -> Array:
        return np.asarray(self.bases @ self.activations)

    def update_bases(self, negative: Array, positive: Array) -> None:
        transposed = self.activations.swapaxes(1, 2)
        self.bases = step(self.bases, negative @ transposed, positive @ transposed)

    def update_activations(self, negative: Array, positive: Array) -> None:
        transposed = self.bases.swapaxes(1, 2)
        self.activations = step(self.activations, transposed @ negative, transposed @ positive)


def step(factor: Array, negative: Array, positive: Array) -> Array:
    """The multiplicative update that never raises the cost. The floor keeps off denormals."""
    return np.asarray(np.maximum(factor * np.sqrt(negative / (positive + _TINY)), _TINY))


def gradient_parts(power: Array, variances: Array, floor: float) -> tuple[Array, Array]:
    """power / v^2 and 1 / v, for v = variances + floor. It overwrites `variances`."""
    variances += floor
    inverse = np.reciprocal(variances, out=variances)
    negative = power * inverse
    negative *= inverse
    return negative, inverse
