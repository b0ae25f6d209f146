"""Run recipes, and put each one's table and plot into reports/NAME."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from sepwer.errors import SepwerError, require
from sepwer.reporting import (
    format_summary,
    plot_summary,
    provenance,
    read_runs,
    save_plot,
    summarize,
    to_markdown,
)
from sepwer.reporting.exports import escape_markdown
from sepwer.reporting.notes import markdown_notes

ROOT = Path(__file__).resolve().parents[1]


def run_recipe(name: str, folder: Path, options: dict[str, object]) -> bool:
    """Run the recipe into an empty folder, with the options that it takes; say if it worked."""
    command = [sys.executable, str(ROOT / "recipes" / f"{name}.py")]
    usage = subprocess.run([*command, "--help"], capture_output=True, text=True).stdout
    for option, value in options.items():
        if value is not None and f"--{option} " in usage:
            command.append(f"--{option}={value}")
    shutil.rmtree(folder, ignore_errors=True)
    return subprocess.run([*command, f"--out={folder}"]).returncode == 0


def publish(folder: Path, target: Path) -> None:
    """Copy the table and plots that the recipe wrote, and make those that it did not."""
    table, plots = folder / "table.md", sorted(folder.glob("plot*.png"))
    run = read_runs(folder) if (folder / "results.csv").exists() or not table.exists() else None
    text = table.read_text(encoding="utf-8") if table.exists() else ""
    if run:
        if not text:
            text = f"{to_markdown(format_summary(summarize(run.rows)))}\n{markdown_notes(run)}"
        if (source := escape_markdown(provenance(run))) not in text:
            text += f"\n{source}\n"
    target.mkdir(parents=True, exist_ok=True)
    for stale in target.glob("plot*.png"):
        stale.unlink()
    (target / "table.md").write_text(text, encoding="utf-8")
    for plot in plots:
        shutil.copyfile(plot, target / plot.name)
    if run and not plots:
        save_plot(plot_summary(run.rows), target / "plot.png")
    print(f"Wrote {target}")


def regenerate(
    names: Annotated[list[str] | None, typer.Argument(help="Recipes. Default: all.")] = None,
    corpus: Annotated[Path | None, typer.Option(help="Real speech for the recipes.")] = None,
    scenes: Annotated[int | None, typer.Option(help="Default: each recipe's own.")] = None,
    interferer: Annotated[Path | None, typer.Option(help="Real music for the recipes.")] = None,
    noise: Annotated[Path | None, typer.Option(help="Real noise for the recipes.")] = None,
    rirs: Annotated[Path | None, typer.Option(help="A measured room for the recipes.")] = None,
    run: Annotated[Path | None, typer.Option(help="Use this run folder; run nothing.")] = None,
    out: Annotated[Path, typer.Option(help="Where the NAME folders go.")] = ROOT / "reports",
) -> None:
    """Run recipes, and put each one's table and plot into reports/NAME."""
    known = sorted(path.stem for path in (ROOT / "recipes").glob("[!_]*.py"))
    names = [Path(name).stem for name in names or known]
    try:
        for name in names:
            require(name in known, f"no recipe {name!r}: there are {', '.join(known)}")
        require(not run or len(names) == 1, "--run needs the name of one recipe")
        failed, files = [], {"interferer": interferer, "noise": noise, "rirs": rirs}
        for name in names:
            folder = run or ROOT / "runs" / "regenerated" / name
            if run or run_recipe(name, folder, {"corpus": corpus, "scenes": scenes, **files}):
                publish(folder, out / name)
            else:
                failed.append(name)
        require(not failed, f"failed, so their reports are as they were: {', '.join(failed)}")
    except SepwerError as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    typer.run(regenerate)
