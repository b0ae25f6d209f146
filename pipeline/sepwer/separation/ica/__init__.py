"""Independent component analysis and complexity pursuit, for instantaneous mixtures."""

from sepwer.separation.ica.fixed_point import ComplexityPursuit, FastICA
from sepwer.separation.ica.gradient import KurtosisICA, NegentropyICA
from sepwer.separation.ica.likelihood import Infomax
from sepwer.separation.ica.measures import (
    kurtosis,
    mutual_information,
    negentropy_by_contrast,
    negentropy_by_moments,
    performance_index,
)
from sepwer.separation.ica.methods import (
    METHODS,
    KnownNoise,
    complexity_pursuit,
    fastica,
    fpcp,
    infomax,
    kurtosis_ica,
    negentropy_ica,
    noisy_cp,
    noisy_fpcp,
    noisy_ica,
)
from sepwer.separation.ica.search import Unmixing
from sepwer.separation.ica.whitening import whiten

__all__ = [
    "METHODS",
    "ComplexityPursuit",
    "FastICA",
    "Infomax",
    "KnownNoise",
    "KurtosisICA",
    "NegentropyICA",
    "Unmixing",
    "complexity_pursuit",
    "fastica",
    "fpcp",
    "infomax",
    "kurtosis",
    "kurtosis_ica",
    "mutual_information",
    "negentropy_by_contrast",
    "negentropy_by_moments",
    "negentropy_ica",
    "noisy_cp",
    "noisy_fpcp",
    "noisy_ica",
    "performance_index",
    "whiten",
]
