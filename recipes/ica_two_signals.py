"""Does every ICA method recover a cosine and a pulse? (thesis, 3.2)"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from _output import publish
from matplotlib.figure import Figure

from sepwer.cli.recipe import run_recipe
from sepwer.metrics import psnr
from sepwer.reporting import to_markdown
from sepwer.reporting.style import house_style
from sepwer.separation import ica
from sepwer.types import Array

N = np.arange(2500)
SOURCES = np.array([10 * np.cos(2 * np.pi * 10 * N / 1000), 4.0 * ((N >= 800) & (N <= 1550))])
MIXING = np.array([[0.2, 0.5], [0.4, 0.1]])
METHODS: dict[str, Callable[..., ica.Unmixing]] = {
    "fastica": ica.fastica,
    "infomax": ica.infomax,
    "kurtosis-ica": ica.kurtosis_ica,
    "negentropy-ica": ica.negentropy_ica,
    "noisy-ica": partial(ica.noisy_ica, noise=0.0),
    "fpcp": ica.fpcp,
    "noisy-cp": partial(ica.noisy_cp, noise=0.0),
    "noisy-fpcp": partial(ica.noisy_fpcp, noise=0.0),
}


@house_style()
def plot(signals: dict[str, Array]) -> Figure:
    figure = Figure(figsize=(9.9, 3.2))
    grid = figure.subplots(2, len(signals), sharex=True)
    for (top, bottom), (title, (first, second)) in zip(grid.T, signals.items(), strict=True):
        top.plot(first)
        bottom.plot(second)
        top.set_title(title)
        bottom.set_xlabel("Sample")
    return figure


def reproduce(out: Path, seed: int) -> None:
    x, rows, outputs = MIXING @ SOURCES, [], {}
    for name, unmix in METHODS.items():
        fit = unmix(x, start=seed)
        outputs[name] = fit.sources(x)
        # ICA cannot tell which source an offset belongs to, so PSNR leaves the means out.
        scores = psnr(SOURCES[:, None] - SOURCES.mean(axis=1)[:, None, None], outputs[name])
        cosine, pulse = max(scores.diagonal(), scores[:, ::-1].diagonal(), key=sum)
        index = ica.performance_index(fit.matrix @ MIXING * SOURCES.std(axis=1))
        rows.append(
            [name, f"{cosine:.1f}", f"{pulse:.1f}", f"{index:.4f}", fit.iterations, fit.converged]
        )
    columns = [
        "Method",
        "Cosine's PSNR (dB)",
        "Pulse's PSNR (dB)",
        "Index",
        "Iterations",
        "Converged",
    ]
    figure = plot({"Sources": SOURCES, "Mixtures": x, "FastICA's outputs": outputs["fastica"]})
    publish(out, to_markdown(pd.DataFrame(rows, columns=columns)), figure)


if __name__ == "__main__":
    run_recipe(reproduce)
