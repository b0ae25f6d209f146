"""Clustering directions by a mixture of complex angular central Gaussians (Ito et al., 2016)."""

from dataclasses import dataclass

import numpy as np

from sepwer.separation import kernels, spatial
from sepwer.separation.alignment import align, reorder
from sepwer.separation.beamforming import masked_mvdr
from sepwer.separation.checks import check_count, check_frame, require_directions
from sepwer.separation.pauses import around_pauses
from sepwer.types import Array


def directions(spectra: Array) -> Array:
    """Unit vectors, after whitening, which the model ignores and single precision needs."""
    return normalized(spatial.whiten(spectra)[0])


def normalized(white: Array) -> Array:
    return np.asarray(white / np.sqrt(spatial.power(white).sum(axis=1, keepdims=True) + 1e-20))


def cacgmm(
    units: Array, masks: Array, *, iterations: int, shared_over: int, allowed: Array | bool = True
) -> tuple[Array, float]:
    """EM from `(bins, classes, frames)` masks: the new masks, and the mean log-likelihood.

    The classes' weights are shared over axis 2 (time), or over axis 0 (frequency), which
    follows each source's activity and so holds the frequencies in one order. A class has
    no weight outside its `allowed` `(classes, frames)`.
    """
    size, forms = units.shape[1], np.ones_like(masks)
    for _ in range(iterations):
        weights = masks.mean(axis=shared_over, keepdims=True)
        shapes = kernels.weighted_covariances(units, masks / forms)
        shapes *= size / (shapes[..., :: size + 1].sum(axis=-1, keepdims=True) + 1e-20)
        forms, log_determinants = kernels.quadratic_forms(shapes, units)
        np.maximum(forms, 0.5 / size, out=forms)  # reached only by digital silence
        masks = np.log(forms)
        masks *= -size
        masks += np.where(allowed, np.log(weights + 1e-6), -1e4)
        masks -= log_determinants[..., None]
        peak = masks.max(axis=1, keepdims=True)
        masks -= peak
        np.exp(np.maximum(masks, -40, out=masks), out=masks)
        total = masks.sum(axis=1, keepdims=True)
        masks /= total
    return masks, float(np.mean(peak + np.log(total), dtype=float))


def cluster(spectra: Array, classes: int, *, iterations: int, rng: np.random.Generator) -> Array:
    """Masks from a random start: each frequency alone, then aligned, then all together."""
    units = directions(spectra)
    bins, _, frames = spectra.shape
    masks = rng.random((bins, classes, frames), np.float32) ** 2 + np.float32(1e-3)
    masks /= masks.sum(axis=1, keepdims=True)
    masks, _ = cacgmm(units, masks, iterations=-(-iterations // 2), shared_over=2)
    return recluster(units, reorder(masks, align(masks)), iterations=iterations // 2)


def recluster(units: Array, masks: Array, *, iterations: int) -> Array:
    """Better masks from ones that are mostly in order, aligned again half-way and at the end."""
    for count in filter(None, (iterations // 2, iterations - iterations // 2)):
        masks, _ = cacgmm(units, masks, iterations=count, shared_over=0)
        masks = reorder(masks, align(masks))
    return masks


def without_noise(masks: Array, spectra: Array) -> Array:
    """Drop the class that explains the least of the sound."""
    explained = np.einsum("fkt,ft->k", masks, np.abs(spectra[:, 0]))
    return np.delete(masks, explained.argmin(), axis=1)


@dataclass(frozen=True, kw_only=True)
class CACGMM:
    """Masks from clustering directions (cACGMM, with a class for noise) steer MVDR beamformers."""

    iterations: int = 40
    frame: float = 0.064  # seconds

    def __post_init__(self) -> None:
        check_count("iterations", self.iterations)
        check_frame(self.frame)

    def check(self, *, mics: int, n_sources: int) -> None:
        require_directions(mics=mics)

    def __call__(
        self, audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator
    ) -> Array:
        def separate(spectra: Array) -> Array:
            self.check(mics=spectra.shape[1], n_sources=n_sources)
            masks = cluster(spectra, n_sources + 1, iterations=self.iterations, rng=rng)
            return masked_mvdr(spectra, without_noise(masks, spectra))

        return around_pauses(separate, audio, sample_rate=sample_rate, frame=self.frame)
