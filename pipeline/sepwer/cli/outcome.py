"""An experiment's outcome at a terminal: the comparison, where it went, and the exit status."""

from pathlib import Path

import typer

from sepwer.experiment import Experiment

_SYNTHETIC = (
    "This speech is synthetic, and easier than real speech. For real speech, run\n"
    "`sepwer corpus fetch test-clean`, then add `--corpus test-clean`."
)


def run_and_show(
    experiment: Experiment,
    *,
    out: Path,
    jobs: int | None,
    scheduler: str | None,
    cache: Path | None,
) -> None:
    """Print the comparison, and exit with 1 if a method failed on any scene."""
    rows = experiment.run(out=out, jobs=jobs, scheduler=scheduler, cache=cache, show=True)
    if "speech" in experiment.settings:
        typer.echo(f"Speech: {experiment.settings['speech']}.")
    typer.echo(f"\nWrote {out}; open {out / 'report.html'} in a browser.")
    if experiment.settings.get("synthetic"):
        typer.echo(_SYNTHETIC)
    if (rows["status"] == "failed").any():
        raise typer.Exit(1)
