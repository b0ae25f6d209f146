"""The comparison, printed."""

from collections.abc import Container, Mapping
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from sepwer.reporting.display import format_summary, holds_figures, split_heading, takes_turns
from sepwer.reporting.findings import Finding, find
from sepwer.reporting.measures import RATES, table_measures
from sepwer.reporting.notes import caveats, definitions
from sepwer.results.columns import tidy

_RULE_UNDER_HEAD = box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)
_SHORT = {"Capped WER": "Capped", "SDR gain": "Gain", "Coverage": "Cover", "Attribution": "Attr"}
_SHORT |= {"ORC-WER": "ORC", "tcORC-WER": "tcORC", "tcpWER": "tcp", "Count error": "Count"}


def print_table(table: pd.DataFrame, *, bold: Container[int] = ()) -> None:
    """Print a table of text. Labels fold in a narrow terminal; figures are never cut."""
    grid = Table(box=_RULE_UNDER_HEAD, padding=0, show_edge=False)
    for title in table:
        name, unit = split_heading(str(title))
        figures = holds_figures(table[title])
        grid.add_column(
            Text(f"{_SHORT.get(name, name)}\n{unit}"),
            justify="right" if figures else "left",
            no_wrap=figures,
            overflow="fold",
        )
    for number, row in enumerate(table.to_numpy()):
        grid.add_row(*map(Text, row), style="bold" if number in bold else None)
    console = Console()
    console.width = max(console.width, 80) if console.is_terminal else 1000
    console.print(grid)


def say(text: str, style: str = "") -> None:
    """Print a sentence, unbroken when piped."""
    console = Console()
    console.print(Text(text, style), soft_wrap=not console.is_terminal)


def print_summary(summary: pd.DataFrame) -> None:
    brief = any(summary["ranked_by"].isin(RATES))
    measures = table_measures(brief=brief, turns=takes_turns(summary))
    if "tcorc_wer" in summary:  # a meeting's columns leave no room for it
        measures.remove("correct")
    print_table(format_summary(summary, measures), bold=summary.index[summary["rank"] == 1])


def print_findings(findings: list[Finding]) -> None:
    for finding in findings:
        say(f"\n{finding.title}", "bold")
        print_summary(finding.summary)
        say(f"{finding.headline}. {finding.detail}".strip())


def print_notes(warnings: list[str], footnotes: list[str]) -> None:
    say("")
    for notes, style in ((warnings, "yellow"), (footnotes, "dim")):
        for note in notes:
            say(note, style)


def print_comparison(rows: pd.DataFrame, description: Mapping[str, Any]) -> None:
    """Print a table and a verdict per sweep point and recogniser, then the notes."""
    rows = tidy(rows)
    findings = find(rows)
    print_findings(findings)
    print_notes(caveats(rows, findings), definitions(rows, description))
