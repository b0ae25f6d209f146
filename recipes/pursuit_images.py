"""Noisy complexity pursuit on four photographs of 128 x 128, read row by row (Chen et al.)."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
from _pursuit import compare

from sepwer.cli.recipe import run_recipe
from sepwer.errors import require
from sepwer.types import Array

PAPER = {"noisy-fpcp": 0.1409, "noisy-cp": 0.1469, "fpcp": 0.2124, "noisy-ica": 0.2187}


def photographs() -> Array:
    require(find_spec("skimage"), "the pictures come with scikit-image: pip install scikit-image")
    from skimage import color, data, transform

    pictures = [
        data.camera(),
        *map(color.rgb2gray, (data.astronaut(), data.coffee(), data.chelsea())),
    ]
    return np.array([transform.resize(picture, (128, 128)).ravel() for picture in pictures])


def reproduce(out: Path, scenes: int, seed: int) -> None:
    sources = photographs()
    compare(lambda _: sources, PAPER, scenes, seed, out)


if __name__ == "__main__":
    run_recipe(reproduce, scenes=200)
