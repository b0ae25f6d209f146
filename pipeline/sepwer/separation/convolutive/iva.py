"""Independent vector analysis by auxiliary functions (Ono, 2011)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from sepwer.separation import kernels, spatial
from sepwer.separation.blocks import in_blocks, is_long, sampled_spectra
from sepwer.separation.checks import (
    as_channels,
    check_choice,
    check_count,
    check_frame,
    require_enough_mics,
)
from sepwer.stft import frame_size
from sepwer.types import Array

SourceModel = Literal["laplace", "gauss"]
_FLOOR = 1e-3


def auxiva(white: Array, start: Array, *, iterations: int, model: SourceModel = "gauss") -> Array:
    """Demixing filters `(bins, sources, channels)` for whitened spectra, from these first ones."""
    filters = start.copy()
    for _ in range(iterations):
        weights = frame_weights(kernels.output_power(filters, white), model)
        kernels.iterative_projection(filters, kernels.weighted_covariances(white, weights))
    return filters


def frame_weights(power: Array, model: SourceModel) -> Array:
    """`(1, sources, frames)`: a source's loudness in a frame ties its frequencies together."""
    variances = spatial.floored(power.mean(axis=0, keepdims=True), _FLOOR)
    return np.asarray(1 / (variances if model == "gauss" else np.sqrt(variances)))


def demix(
    audio: Array,
    fit: Callable[[Array, Array], Array],
    sample_rate: int,
    n_sources: int,
    *,
    frame: float,
    full_rank: bool,
) -> Array:
    """Separate audio by the fixed filters that `fit(whitened spectra, first filters)` finds."""

    def fitted(spectra: Array) -> Array:
        require_enough_mics(mics=spectra.shape[1], n_sources=n_sources)
        white, whitener = spatial.whiten(spatial.thinned(spectra))
        first = spatial.microphones(whitener)[:, : None if full_rank else n_sources]
        return np.asarray(fit(white, first) @ whitener)

    def separate(spectra: Array) -> Array:
        return spatial.talkers(spatial.filtered(fitted(spectra), spectra), spectra, n_sources)

    audio = as_channels(audio)
    if not is_long(audio, sample_rate):
        return spatial.in_frequency_domain(separate, audio, sample_rate=sample_rate, frame=frame)
    sample = sampled_spectra(audio, frame_size(frame, sample_rate))
    filters = fitted(sample)
    sources = spatial.filtered(filters, sample)
    filters *= spatial.fitting_gains(sources, sample[:, 0])[..., None]
    if filters.shape[1] > n_sources:
        filters = filters[:, spatial.pick_talkers(spatial.filtered(filters, sample), n_sources)]
    apply = partial(spatial.filtered, filters)
    return in_blocks(apply, audio, sample_rate=sample_rate, frame=frame)


@dataclass(frozen=True, kw_only=True)
class AuxIVA:
    """Independent vector analysis, with a time-varying Gaussian or a Laplace source model."""

    iterations: int = 50
    model: SourceModel = "gauss"
    frame: float = 0.128  # seconds
    full_rank: bool = False  # separate as many sources as microphones, then pick among them

    def __post_init__(self) -> None:
        check_count("iterations", self.iterations)
        check_choice("model", self.model, "laplace", "gauss")
        check_frame(self.frame)
        check_choice("full_rank", self.full_rank, True, False)

    check = staticmethod(require_enough_mics)

    def __call__(
        self, audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator
    ) -> Array:
        fit = partial(auxiva, iterations=self.iterations, model=self.model)
        return demix(audio, fit, sample_rate, n_sources, frame=self.frame, full_rank=self.full_rank)
