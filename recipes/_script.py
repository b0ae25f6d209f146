"""The command line and the output of recipes that score matrices, and so need no `Experiment`."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from matplotlib.figure import Figure
from typer import Option

from sepwer import load_corpus
from sepwer.cli import options
from sepwer.cli.exits import invoke
from sepwer.digest import digest
from sepwer.reporting import save_plot
from sepwer.reporting.statistics import ratio_interval
from sepwer.results.folder import refuse_foreign_report
from sepwer.types import Array


def run_script(reproduce: Callable[..., None], *, trials: int = 1) -> None:
    """Call it with those of `speech`, `trials`, `seed` and `out` that it names."""
    wanted = inspect.signature(reproduce).parameters

    def script(
        corpus: Annotated[
            Path | None, Option(metavar="PATH", help="Clean speech.", hidden="speech" not in wanted)
        ] = None,
        scenes: Annotated[
            int, Option(metavar="N", min=1, help="Trials.", hidden="trials" not in wanted)
        ] = trials,
        seed: options.Seed = 0,
        out: options.Out = None,
    ) -> None:
        given: dict[str, object] = {"trials": scenes, "seed": seed}
        if "speech" in wanted:
            given["speech"] = load_corpus(corpus).for_benchmark()
        elif corpus:
            typer.echo("This experiment has no speech, so --corpus changes nothing.", err=True)
        asked = digest(str(corpus and corpus.resolve()), scenes, seed)
        identity = f"{Path(inspect.getfile(reproduce)).stem}-{asked[:8]}"
        out = out or Path("runs", identity)
        claim(out, identity)
        reproduce(out=out, **{name: given[name] for name in given if name in wanted})

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.command(help=inspect.getdoc(inspect.getmodule(reproduce)))(script)
    invoke(app)


def claim(out: Path, identity: str) -> None:
    """Mark the folder as this experiment's, unless it holds a table or plot of another."""
    mark = out / ".experiment"
    if not mark.exists() or mark.read_text(encoding="utf-8") != identity:
        refuse_foreign_report(out)
    out.mkdir(parents=True, exist_ok=True)
    mark.write_text(identity, encoding="utf-8")


def publish(out: Path, table: str, plot: Figure) -> None:
    (out / "table.md").write_text(table, encoding="utf-8")
    save_plot(plot, out / "plot.png")
    typer.echo(f"{table}\nWrote {out}")


def mean_and_interval(values: Array) -> tuple[str, str]:
    """The mean of one value a trial, and its 95 % interval."""
    low, high = ratio_interval(values, np.ones(len(values)))
    return f"{values.mean():.4f}", "" if np.isnan(low) else f"[{low:.4f}, {high:.4f}]"
