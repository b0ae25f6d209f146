"""Independent low-rank matrix analysis (Kitamura et al., 2016)."""

from dataclasses import dataclass

import numpy as np

from sepwer.separation import kernels
from sepwer.separation.checks import check_choice, check_count, check_frame, require_enough_mics
from sepwer.separation.convolutive.iva import auxiva, demix
from sepwer.separation.convolutive.nmf import LowRank, gradient_parts
from sepwer.types import Array

FLOOR = 1e-3  # added to the variances, of whitened spectra


def ilrma(
    white: Array, start: Array, *, iterations: int, rank: int, rng: np.random.Generator
) -> tuple[Array, LowRank]:
    """Demixing filters for whitened spectra, from these first ones, and the sources' model."""
    filters = start.copy()
    model = LowRank.around(kernels.output_power(filters, white).swapaxes(0, 1), rank=rank, rng=rng)
    for _ in range(iterations):
        power = kernels.output_power(filters, white).swapaxes(0, 1)
        model.update_bases(*gradient_parts(power, model.variances(), FLOOR))
        model.update_activations(*gradient_parts(power, model.variances(), FLOOR))
        weights = 1 / (model.variances() + FLOOR).swapaxes(0, 1)
        kernels.iterative_projection(filters, kernels.weighted_covariances(white, weights))
    return filters, model


@dataclass(frozen=True, kw_only=True)
class ILRMA:
    """IVA with a low-rank (NMF) model of each source's spectrogram, started from AuxIVA."""

    iterations: int = 50  # in all: the first 40 % are AuxIVA's
    rank: int = 4
    frame: float = 0.128  # seconds
    full_rank: bool = False  # separate as many sources as microphones, then pick among them

    def __post_init__(self) -> None:
        check_count("iterations", self.iterations)
        check_count("rank", self.rank, highest=256)
        check_frame(self.frame)
        check_choice("full_rank", self.full_rank, True, False)

    check = staticmethod(require_enough_mics)

    def __call__(
        self, audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator
    ) -> Array:
        def fit(white: Array, start: Array) -> Array:
            first = round(0.4 * self.iterations)
            start, rest = auxiva(white, start, iterations=first), self.iterations - first
            return ilrma(white, start, iterations=rest, rank=self.rank, rng=rng)[0]

        return demix(audio, fit, sample_rate, n_sources, frame=self.frame, full_rank=self.full_rank)
