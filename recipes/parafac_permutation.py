"""Shuffle the true sources at each frequency; how many are put right? (thesis, figure 5.1)"""

import itertools
import time
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd
from _output import publish
from matplotlib.figure import Figure

from sepwer import Corpus, Instantaneous, draw_scenes
from sepwer.cli.recipe import run_recipe
from sepwer.reporting import to_markdown
from sepwer.reporting.style import house_style
from sepwer.separation.alignment import Profile, Strategy, align, reorder
from sepwer.stft import stft
from sepwer.types import SAMPLE_RATE, Array

SECONDS = (2, 2.5, 3, 3.5, 4)
WAYS: dict[str, dict[str, Any]] = {
    f"{profile}, {strategy}": {"profile": profile, "strategy": strategy, "local": False}
    for profile, strategy in itertools.product(get_args(Profile), get_args(Strategy))
} | {f"{profile}, iterative, local": {"profile": profile} for profile in get_args(Profile)}


def trial(dry: Array, rng: np.random.Generator) -> list[tuple[str, float, float]]:
    """For each way, the percentage of frequencies in the commonest order, and milliseconds."""
    power = np.abs(stft(dry, size=2048, hop=512).swapaxes(0, 1)) ** 2
    shuffle = rng.permuted(np.tile(np.arange(len(dry)), (len(power), 1)), axis=1)
    shuffled, results = reorder(power, shuffle), []
    for way, options in WAYS.items():
        start = time.thread_time()
        order = align(shuffled, **options)
        spent = time.thread_time() - start
        counts = np.unique(reorder(shuffle, order), axis=0, return_counts=True)[1]
        results.append((way, 100 * counts.max() / len(power), 1000 * spent))
    return results


@house_style()
def reproduce(speech: Corpus, out: Path, scenes: int, seed: int) -> None:
    rng, rows = np.random.default_rng(seed), []
    for sources in range(2, min(5, len(speech.speakers)) + 1):
        mixing = Instantaneous(mics=sources)
        for scene in draw_scenes(speech, mixing, talkers=sources, count=scenes, seed=seed):
            dry = np.asarray(scene.render().dry)[:, SAMPLE_RATE // 2 :]  # past the opening pause
            for seconds in SECONDS:
                excerpt = dry[:, : round(seconds * SAMPLE_RATE)]
                rows += [(sources, seconds, *result) for result in trial(excerpt, rng)]
    results = pd.DataFrame(rows, columns=["Sources", "seconds", "Way", "right", "ms"])
    right = results.pivot_table("right", ["Sources", "Way"], "seconds")
    table = right.rename(columns="Right at {:g} s (%)".format)
    table["Time (ms)"] = results.groupby(["Sources", "Way"])["ms"].mean()

    figure = Figure(figsize=(10, 2.9))
    groups = right.groupby("Sources")
    panels = figure.subplots(1, groups.ngroups, sharey=True, squeeze=False)[0]
    looks = [f"C{color}{line}" for color in range(3) for line in ("--", "-", ":")]
    for axes, (count, part) in zip(panels, groups, strict=True):
        part.droplevel(0).T.plot(ax=axes, style=looks, legend=False, title=f"{count} sources")
    panels[0].set_ylabel("Frequencies put right (%)")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")
    note = f"\nCorpus: {speech.name}{' (synthetic)' * speech.synthetic}. {scenes} trials a cell.\n"
    publish(out, to_markdown(table.map("{:.1f}".format).reset_index()) + note, figure)


if __name__ == "__main__":
    run_recipe(reproduce, scenes=20)
