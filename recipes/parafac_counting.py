"""How often do the singular values of the stacked covariances give the number of talkers?"""

import itertools
from pathlib import Path

import pandas as pd
from _output import publish
from matplotlib.figure import Figure

from sepwer import Circle, Corpus, Room, count_talkers, draw_scenes
from sepwer.cli.recipe import run_recipe
from sepwer.reporting import to_markdown
from sepwer.reporting.style import house_style
from sepwer.separation.parafac import max_sources


@house_style()
def reproduce(speech: Corpus, out: Path, scenes: int, seed: int) -> None:
    rows = []
    for mics, talkers in itertools.product((2, 3, 6), range(1, min(4, len(speech.speakers)) + 1)):
        if talkers > max_sources(mics):
            continue
        array = Circle(mics=mics)
        rooms = {"dry": Room(rt60=0.2, snr=40, array=array), "benchmark": Room(array=array)}
        for name, room in rooms.items():
            for scene in draw_scenes(speech, room, talkers=talkers, count=scenes, seed=seed):
                mixed = scene.render()
                found = count_talkers(mixed.observed, sample_rate=mixed.sample_rate)
                rows.append((name, mics, talkers, found - talkers))
    errors = pd.DataFrame(rows, columns=["Room", "Microphones", "Talkers", "error"])
    error = errors.set_index(["Room", "Microphones", "Talkers"])["error"]
    outcomes = {"Right": error == 0, "Too few": error < 0, "Too many": error > 0}
    shares = 100 * pd.DataFrame(outcomes | {"Within one": error.abs() <= 1}).add_suffix(" (%)")
    table = shares.groupby(level=[0, 1, 2]).mean()

    figure = Figure(figsize=(7, 2.7))
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (room_name, part) in zip(panels, table.groupby("Room"), strict=True):
        part["Right (%)"].droplevel(0).unstack(0).plot(ax=axes, marker="o")
        axes.set(title=f"{room_name} room", ylabel="Right (%)", ylim=(0, 105), xticks=range(1, 5))
    overall = shares.groupby("Room").mean().map("{:.0f}".format).reset_index()
    tables = [overall, table.map("{:.0f}".format).reset_index()]
    note = f"Corpus: {speech.name}{' (synthetic)' * speech.synthetic}. {scenes} scenes a row.\n"
    publish(out, "\n".join([*map(to_markdown, tables), note]), figure)


if __name__ == "__main__":
    run_recipe(reproduce, scenes=20)
