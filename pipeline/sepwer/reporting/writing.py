"""Writing a run folder, and the exports of `sepwer report`."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from sepwer.errors import require
from sepwer.files import write_files
from sepwer.reporting import display, media
from sepwer.reporting.examples import choose_examples, clips_of
from sepwer.reporting.exports import render_plot, to_latex, to_markdown
from sepwer.reporting.findings import Finding, all_summaries, find
from sepwer.reporting.page import render_page
from sepwer.reporting.plots import draw_summary, plot_against_sdr
from sepwer.reporting.runs import Run
from sepwer.reporting.sweeps import with_factors
from sepwer.reporting.tables import predictors
from sepwer.results.columns import separated, tidy
from sepwer.results.files import to_csv
from sepwer.results.folder import (
    DESCRIPTION,
    EXAMPLES,
    FORMAT,
    PAGE,
    RESULTS,
    SUMMARY,
    check_run_folder,
)
from sepwer.results.sweep import points_of
from sepwer.store import Store
from sepwer.types import Array, Fact

_SIGNATURE = b'<meta name="generator" content="sepwer">'


def write_run(
    folder: Path,
    rows: pd.DataFrame,
    description: Mapping[str, Any],
    *,
    load_clip: Callable[[str], Array | None],
    store: Store | None = None,
) -> None:
    """Write the run folder. `load_clip` gives the 16 kHz audio that a row's `clip` names.

    `store` keeps the clips' spectrograms for the next run.
    """
    check_run_folder(folder, description)
    run = Run(tidy(rows), description)
    findings = find(run.rows)
    summary = all_summaries(findings)
    added = {"format": FORMAT, "points": _plain_points(run.rows)}
    described = json.dumps({"format": FORMAT, **description, **added}, indent=1, default=str)
    write_files(
        {
            folder / DESCRIPTION: described + "\n",  # first: it marks the folder as a run's
            folder / RESULTS: to_csv(rows),
            folder / SUMMARY: to_csv(with_factors(summary)),
        }
    )
    # The numbers are safe before the page is drawn, and never stand beside an older page.
    (folder / PAGE).unlink(missing_ok=True)
    examples = choose_examples(run.rows, findings)
    clips = media.pack_clips(clips_of(examples), load_clip, store)
    page = render_page(run, findings, examples, clips)
    write_files({folder / EXAMPLES: media.to_archive(clips), folder / PAGE: page})


def _plain_points(rows: pd.DataFrame) -> dict[str, dict[str, Fact]]:
    def plain(value: Fact) -> Fact:  # JSON has no infinity
        return str(value) if isinstance(value, float) and not math.isfinite(value) else value

    return {
        label: {name: plain(value) for name, value in point.items()}
        for label, point in points_of(rows).items()
    }


def check_report_folder(out: Path, folders: Sequence[Path]) -> None:
    """Refuse a folder in which a report of these runs would replace anything but a report."""
    if {folder.resolve() for folder in folders} == {out.resolve()}:
        return
    advice = "choose another folder with --out"
    require(not (out / DESCRIPTION).exists(), f"{out}: holds a run with its own report; {advice}")
    ours = (out / PAGE).is_file() and _SIGNATURE in (out / PAGE).read_bytes()
    for name in (PAGE, "exports"):
        require(ours or not (out / name).exists(), f"{out / name}: is not sepwer's; {advice}")


def write_report(
    out: Path,
    run: Run,
    findings: list[Finding],
    *,
    folders: Sequence[Path],
    tables: Mapping[str, tuple[pd.DataFrame, pd.DataFrame]],
) -> None:
    """Write the page, and under exports/ the plots and each table, given as numbers and as text."""
    clips = {k: v for folder in folders for k, v in media.read_archive(folder / EXAMPLES).items()}
    examples = choose_examples(run.rows, findings, audible=clips)
    files: dict[Path, str | bytes] = {out / PAGE: render_page(run, findings, examples, clips)}
    summary = all_summaries(findings)
    figures = {"summary": draw_summary(summary)}
    if len(separated(run.rows)):
        figures["wer-against-sdr"] = plot_against_sdr(run.rows)
    if len(correlations := predictors(run.rows)):
        tables = {**tables, "predictors": (correlations, display.format_predictors(correlations))}
    for name, figure in figures.items():
        for kind in ("pdf", "png"):
            files[out / "exports" / f"{name}.{kind}"] = render_plot(figure, kind)
    for name, (numbers, text) in tables.items():
        path = out / "exports" / re.sub(r"\W", "-", name)
        files[path.with_suffix(".csv")] = to_csv(numbers)
        files[path.with_suffix(".md")] = to_markdown(text)
        files[path.with_suffix(".tex")] = to_latex(text)
    write_files(files)
