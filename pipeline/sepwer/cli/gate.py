"""`sepwer gate`."""

from pathlib import Path
from typing import Annotated

import typer

from sepwer.errors import SepwerError, require


def _limits(option: str, texts: list[str] | None) -> dict[str, float] | None:
    """`1.5` is for every method, and `auxiva=1.5` for one."""
    limits = {}
    for text in texts or []:
        method, _, value = text.rpartition("=")
        try:
            limits[method.strip() or "*"] = float(value.removesuffix("%"))
        except ValueError:
            raise SepwerError(f"{option} takes NUMBER or METHOD=NUMBER, not {text!r}") from None
    return limits or None


def _write(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", errors="backslashreplace")
    except OSError as error:
        raise SepwerError(f"{path}: cannot write it ({error.strerror})") from None


def gate(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder.")],
    baseline: Annotated[Path, typer.Option(metavar="FILE", help="The stored counts.")],
    update: Annotated[
        bool, typer.Option("--update", help="Record the run, and any limits, as the baseline.")
    ] = False,
    tolerance: Annotated[
        list[str] | None,
        typer.Option(metavar="[METHOD=]POINTS", help="How far WER may rise. Repeatable."),
    ] = None,
    ceiling: Annotated[
        list[str] | None,
        typer.Option(metavar="[METHOD=]PERCENT", help="A WER never to exceed. Repeatable."),
    ] = None,
    junit: Annotated[Path | None, typer.Option(help="Write the verdict as JUnit XML.")] = None,
    markdown: Annotated[Path | None, typer.Option(help="Write the verdict as Markdown.")] = None,
) -> None:
    """Hold a run's WER to a baseline. Exit 0: holds, 1: regression, 2: cannot compare."""
    from sepwer.gate import baseline as baselines
    from sepwer.gate import judge, output
    from sepwer.reporting.terminal import print_table, say

    try:
        allowed, highest = _limits("--tolerance", tolerance), _limits("--ceiling", ceiling)
        inputs = {path.resolve() for path in (baseline, run / "results.csv", run / "run.json")}
        for path in filter(None, (junit, markdown)):
            require(path.resolve() not in inputs, f"{path}: the verdict would overwrite its input")
        if update:
            baselines.update_baseline(run, baseline, tolerance=allowed, ceiling=highest)
            say(f"Recorded {run} in {baseline}")
        verdict = judge(run, baseline, tolerance=allowed, ceiling=highest)
        if verdict.checks:
            print_table(output.as_table(verdict))
        for sentence in output.as_sentences(verdict):
            say(sentence)
        for target, render in ((junit, output.as_junit), (markdown, output.as_markdown)):
            if target:
                _write(target, render(verdict))
    except SepwerError as error:  # exit 1 is kept for regressions
        typer.echo(f"error: {error}", err=True)
        raise typer.Exit(2) from None
    raise typer.Exit(verdict.exit_code)
