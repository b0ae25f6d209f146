"""Does allowing for noise give a better matrix where two talkers' gains are nearly the same?"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from _output import mean_and_interval, publish
from matplotlib.figure import Figure

from sepwer import Corpus, Instantaneous, draw_scenes
from sepwer.cli.recipe import run_recipe
from sepwer.reporting import to_markdown
from sepwer.reporting.style import house_style
from sepwer.separation import ica

MATRIX = np.array([[1.0, 0.7], [0.7, 1.0], [0.9, 0.7], [0.8, 0.9]])  # its condition number is 7
SNRS = (0, 5, 10)
TWINS = {"noisy-ica": "fastica", "noisy-fpcp": "fpcp", "noisy-cp": "fpcp"}
METHODS: dict[str, Callable[..., ica.Unmixing]] = {
    "fastica": ica.fastica,
    "noisy-ica": ica.noisy_ica,
    "fpcp": ica.fpcp,
    "noisy-fpcp": ica.noisy_fpcp,
    "noisy-cp": ica.noisy_cp,
}


def indices(speech: Corpus, snr: float, trials: int, seed: int) -> pd.DataFrame:
    """A row for each scene and a column for each method."""
    mix, rows = Instantaneous(matrix=MATRIX.tolist(), snr=snr), []
    for scene in draw_scenes(speech, mix, talkers=2, count=trials, seed=seed):
        mixture = scene.render()
        mixing = MATRIX * np.std(np.asarray(mixture.dry), axis=1)
        fits = (unmix(mixture.observed, 2, start=scene.seed) for unmix in METHODS.values())
        rows.append([float(ica.performance_index(fit.matrix @ mixing)) for fit in fits])
    return pd.DataFrame(rows, columns=list(METHODS))


@house_style()
def plot(results: dict[int, pd.DataFrame]) -> Figure:
    figure = Figure(figsize=(6, 3))
    axes = figure.add_subplot(xlabel="SNR (dB)", ylabel="Mean performance index", xticks=SNRS)
    for name, marker in zip(METHODS, "osD^+", strict=True):
        axes.plot(SNRS, [results[snr][name].mean() for snr in SNRS], marker=marker, label=name)
    figure.legend(loc="outside right upper")
    return figure


def reproduce(speech: Corpus, out: Path, scenes: int, seed: int) -> None:
    results = {snr: indices(speech, snr, scenes, seed) for snr in SNRS}
    rows = [
        (
            snr,
            aware,
            f"{index[aware].mean():.4f}",
            blind,
            f"{index[blind].mean():.4f}",
            *mean_and_interval((index[aware] - index[blind]).to_numpy()),
        )
        for snr, index in results.items()
        for aware, blind in TWINS.items()
    ]
    columns = ["SNR (dB)", "Method", "Mean index", "Noise-blind twin", "Its index"]
    table = pd.DataFrame(rows, columns=[*columns, "Paired difference", "95 % interval"])
    source = "synthetic speech" if speech.synthetic else speech.name
    note = f"{scenes} scenes of {source}, on four microphones. The noise level is estimated.\n"
    publish(out, f"{to_markdown(table)}\n{note}", plot(results))


if __name__ == "__main__":
    run_recipe(reproduce, scenes=40)
