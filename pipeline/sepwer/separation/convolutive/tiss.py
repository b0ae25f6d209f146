"""T-ISS: separation and dereverberation in one, by source steering (Nakashima et al., 2021)."""

from dataclasses import dataclass

import numpy as np

from sepwer.separation import kernels, spatial
from sepwer.separation.checks import check_choice, check_count, check_frame, require_enough_mics
from sepwer.separation.convolutive.iva import SourceModel, frame_weights
from sepwer.separation.convolutive.wpe import usable_taps
from sepwer.types import Array

_HUGE = 1e12


def tiss(white: Array, *, taps: int, delay: int, iterations: int, model: SourceModel) -> Array:
    """As many dry sources as the whitened spectra have channels, at no particular scale."""
    sources, taps = white.copy(), usable_taps(white, taps)
    for _ in range(iterations):
        power = spatial.power(sources)
        levels = power.mean(axis=(0, 2))[:, None]
        if levels.max() > _HUGE:  # the Gaussian model fixes no scale, and silence makes it grow
            sources /= np.sqrt(levels + 1)
            power = spatial.power(sources)
        (weights,) = frame_weights(power, model)
        kernels.source_steering(sources, white, weights, delay, taps)
    return sources


@dataclass(frozen=True, kw_only=True)
class TISS:
    """IVA that dereverberates as it separates (T-ISS), so it needs no wpe+ before it."""

    iterations: int = 50
    taps: int = 5  # frames of the past
    delay: int = 2  # frames of early sound that are kept
    model: SourceModel = "gauss"
    frame: float = 0.128  # seconds

    def __post_init__(self) -> None:
        check_count("iterations", self.iterations)
        check_count("taps", self.taps, 0, 200)
        check_count("delay", self.delay, highest=100)
        check_choice("model", self.model, "laplace", "gauss")
        check_frame(self.frame)

    check = staticmethod(require_enough_mics)

    def __call__(
        self, audio: Array, *, sample_rate: int, n_sources: int, rng: np.random.Generator
    ) -> Array:
        def separate(spectra: Array) -> Array:
            self.check(mics=spectra.shape[1], n_sources=n_sources)
            white, _ = spatial.whiten(spectra)
            sources = tiss(
                white,
                taps=self.taps,
                delay=self.delay,
                iterations=self.iterations,
                model=self.model,
            )
            return spatial.talkers(sources, spectra, n_sources)

        return spatial.in_frequency_domain(
            separate, audio, sample_rate=sample_rate, frame=self.frame
        )
