"""FastMNMF2: spatial covariances that one matrix diagonalises (Sekiguchi et al., 2020)."""

from dataclasses import dataclass

import numpy as np

from sepwer.separation import kernels, spatial
from sepwer.separation.alignment import align, reorder
from sepwer.separation.checks import check_count, check_frame, require_enough_mics
from sepwer.separation.convolutive.iva import auxiva
from sepwer.separation.convolutive.nmf import LowRank, gradient_parts, step
from sepwer.separation.pauses import around_pauses
from sepwer.types import Array

FLOOR = 1e-3  # added to the variances, of whitened spectra
_LEAK = 0.002  # of each source into the outputs that IVA gave to others, at the start


@dataclass
class FullRankModel:
    """Source n adds `spread[m, n]` times its variance to output m of the diagonaliser."""

    filters: Array  # (bins, channels, channels)
    spread: Array  # (channels, sources)
    sources: LowRank

    def variances(self) -> Array:
        """`(channels, bins, frames)`, without the floor."""
        return np.tensordot(self.spread, self.sources.variances(), 1)


def fastmnmf(white: Array, model: FullRankModel, *, iterations: int) -> None:
    """Fit the model to whitened spectra, in place."""
    for _ in range(iterations):
        power = kernels.output_power(model.filters, white).swapaxes(0, 1)
        for update in (model.sources.update_bases, model.sources.update_activations):
            parts = gradient_parts(power, model.variances(), FLOOR)
            update(*(np.tensordot(model.spread.T, part, 1) for part in parts))
        sources = model.sources.variances().reshape(model.spread.shape[1], -1)
        parts = gradient_parts(power, model.variances(), FLOOR)
        model.spread = step(model.spread, *(p.reshape(len(p), -1) @ sources.T for p in parts))
        weights = 1 / (model.variances() + FLOOR).swapaxes(0, 1)
        kernels.iterative_projection(model.filters, kernels.weighted_covariances(white, weights))


def start_from(
    filters: Array, white: Array, *, rank: int, rng: np.random.Generator
) -> FullRankModel:
    """A source for each of IVA's filters, and one for what they leave of the channels."""
    _, talkers, channels = filters.shape
    filters = reorder(filters, align(kernels.output_power(filters, white)))
    filters = np.concatenate([filters, np.linalg.svd(filters)[2][:, talkers:]], axis=1)
    power = kernels.output_power(filters, white).swapaxes(0, 1)
    owners = np.minimum(np.arange(channels), talkers)
    owned = owners[:, None] == np.unique(owners)
    loudness = np.stack([power[outputs].mean(axis=0) for outputs in owned.T])
    spread = np.where(owned, 1, _LEAK).astype(np.float32)
    return FullRankModel(filters, spread, LowRank.around(loudness, rank=rank, rng=rng))


def wiener(white: Array, whitener: Array, model: FullRankModel) -> Array:
    """Each source's image at the first microphone: `(bins, sources, frames)`."""
    to_reference = np.linalg.inv(model.filters @ whitener)[:, 0, :, None].astype(np.complex64)
    outputs = (to_reference * spatial.filtered(model.filters, white)).swapaxes(0, 1)
    shares = np.tensordot(model.spread.T, outputs / (model.variances() + FLOOR), 1)
    return np.asarray(shares * model.sources.variances()).swapaxes(0, 1)


@dataclass(frozen=True, kw_only=True)
class FastMNMF:
    """FastMNMF2 with a multichannel Wiener filter, started from AuxIVA."""

    iterations: int = 50  # in all: the first 40 % are AuxIVA's
    rank: int = 8
    frame: float = 0.128  # seconds

    def __post_init__(self) -> None:
        check_count("iterations", self.iterations)
        check_count("rank", self.rank, highest=256)
        check_frame(self.frame)

    check = staticmethod(require_enough_mics)

    def __call__(
        self, audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator
    ) -> Array:
        def separate(spectra: Array) -> Array:
            self.check(mics=spectra.shape[1], n_sources=n_sources)
            white, whitener = spatial.whiten(spectra)
            first = round(0.4 * self.iterations)
            filters = auxiva(white, spatial.microphones(whitener)[:, :n_sources], iterations=first)
            model = start_from(filters, white, rank=self.rank, rng=rng)
            fastmnmf(white, model, iterations=self.iterations - first)
            return wiener(white, whitener, model)[:, :n_sources]

        return around_pauses(separate, audio, sample_rate=sample_rate, frame=self.frame)
