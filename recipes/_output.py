"""The table and plot of a recipe that does its own scoring."""

from pathlib import Path

import numpy as np
import typer
from matplotlib.figure import Figure

from sepwer.reporting import save_plot
from sepwer.reporting.statistics import ratio_interval
from sepwer.types import Array


def publish(out: Path, table: str, plot: Figure) -> None:
    (out / "table.md").write_text(table, encoding="utf-8")
    save_plot(plot, out / "plot.png")
    typer.echo(f"{table}\nWrote {out}")


def mean_and_interval(values: Array) -> tuple[str, str]:
    """The mean of one value a trial, and its 95 % interval."""
    low, high = ratio_interval(values, np.ones(len(values)))
    return f"{values.mean():.4f}", "" if np.isnan(low) else f"[{low:.4f}, {high:.4f}]"
