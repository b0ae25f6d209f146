"""Noisy complexity pursuit on six AR(1) sources, two of them Gaussian (Chen et al.)."""

from pathlib import Path

import numpy as np
from _pursuit import compare
from scipy.signal import lfilter

from sepwer.cli.recipe import run_recipe
from sepwer.types import Array

PAPER = {"noisy-fpcp": 0.0856, "noisy-cp": 0.0901, "fpcp": 0.1165, "noisy-ica": 0.1678}


def sources(rng: np.random.Generator) -> Array:
    innovations = [*rng.laplace(size=(4, 5000)), *rng.normal(size=(2, 5000))]
    pairs = zip([0.25, 0.5] * 3, innovations, strict=True)
    return np.array([lfilter([1], [1, -a], innovation) for a, innovation in pairs])


def reproduce(out: Path, scenes: int, seed: int) -> None:
    compare(sources, PAPER, scenes, seed, out)


if __name__ == "__main__":
    run_recipe(reproduce, scenes=200)
