"""The ICA methods by name, and as functions of any `(channels, samples)` array."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from sepwer.errors import SepwerError
from sepwer.separation.ica.fixed_point import ComplexityPursuit, FastICA
from sepwer.separation.ica.gradient import KurtosisICA, NegentropyICA
from sepwer.separation.ica.likelihood import Infomax
from sepwer.separation.ica.options import check_shape
from sepwer.separation.ica.search import Start, Unmixing
from sepwer.separation.ica.whitening import Band
from sepwer.types import Array, Mixture

METHODS: dict[str, Callable[..., Any]] = {
    "fastica": FastICA,
    "infomax": Infomax,
    "kurtosis-ica": KurtosisICA,
    "negentropy-ica": NegentropyICA,
    "noisy-ica": partial(ComplexityPursuit, order=0),
    "fpcp": partial(ComplexityPursuit, noise=0.0),
    "noisy-cp": partial(ComplexityPursuit, step="gradient"),
    "noisy-fpcp": ComplexityPursuit,
}


def _function(name: str) -> Callable[..., Unmixing]:
    """The named method as a function with the same options, but for `band` in cycles a sample."""
    method = METHODS[name]

    def unmix(
        x: Array,
        n_sources: int | None = None,
        *,
        band: Band | None = None,
        start: Start = 0,
        **options: Any,
    ) -> Unmixing:
        fit: Unmixing = method(**options).unmix(x, n_sources, band, start)
        return fit

    # For help() and pickle, it has the name, the description and the options of a written function.
    unmix.__name__ = unmix.__qualname__ = name.replace("-", "_")
    unmix.__doc__ = method().unmix.__doc__
    own = inspect.signature(unmix)
    parameters = {**own.parameters, **inspect.signature(method).parameters}
    del parameters["options"]
    unmix.__signature__ = own.replace(parameters=[*parameters.values()])  # type: ignore[attr-defined]
    return unmix


fastica = _function("fastica")
infomax = _function("infomax")
kurtosis_ica = _function("kurtosis-ica")
negentropy_ica = _function("negentropy-ica")
noisy_ica = _function("noisy-ica")
fpcp = _function("fpcp")
noisy_cp = _function("noisy-cp")
noisy_fpcp = complexity_pursuit = _function("noisy-fpcp")


@dataclass(frozen=True)
class KnownNoise:
    """An oracle: complexity pursuit that is told the scene's true noise level."""

    method: ComplexityPursuit

    check = check_shape

    def from_references(self, mixture: Mixture, *, rng: np.random.Generator) -> Array:
        if mixture.images is None:
            raise SepwerError("the true noise level is known only where the talkers' images are")
        variance = np.var(mixture.observed - mixture.images.sum(axis=0), dtype=np.float64)
        return replace(self.method, noise=float(variance))(
            mixture.observed, sample_rate=mixture.sample_rate, n_sources=mixture.n_sources, rng=rng
        )
