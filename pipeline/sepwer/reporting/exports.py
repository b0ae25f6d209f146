"""Tables and plots for papers."""

import io
import re
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from sepwer.files import write_files
from sepwer.reporting.display import as_text, holds_figures, plural
from sepwer.reporting.runs import Run
from sepwer.results.files import to_csv as to_csv

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Brackets are harmless without a link's parenthesis, and so is an underscore inside a word.
_MARKDOWN = re.compile(r"[\\`*|~$&@]|<(?! )|(?<=\])\(|(?<![^\W_])_|_(?![^\W_])")
_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after the end of a line, LaTeX reads these two as its options
    "*": "{*}",
}


def escape_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(text.split()))


def to_markdown(table: pd.DataFrame) -> str:
    """A table as GitHub's Markdown, in which text stays text."""
    table = as_text(table)
    rule = ["--:" if holds_figures(table[name]) else "---" for name in table]
    head, *body = ([*map(escape_markdown, row)] for row in (table.columns, *table.to_numpy()))
    return "".join(f"| {' | '.join(row)} |\n" for row in (head, rule, *body))


def to_latex(table: pd.DataFrame) -> str:
    """A table as a LaTeX `tabular` for the booktabs package."""
    table = as_text(table)
    alignment = "".join("r" if holds_figures(table[name]) else "l" for name in table)

    def cell(text: str) -> str:
        escaped = " ".join(text.split()).translate(str.maketrans(_LATEX))
        return re.sub(r"(?<![\w.])-(?=\d)", "$-$", escaped)

    head, *body = (
        " & ".join(map(cell, row)) + r" \\" for row in (table.columns, *table.to_numpy())
    )
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])


def render_plot(figure: "Figure", kind: str) -> bytes:
    """The figure as a `png`, `pdf` or `svg` file, the same each time."""
    from PIL import Image

    from sepwer.reporting.style import house_style

    file = io.BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    with house_style():
        # Tall figures get fewer dots an inch, so that every plot is light enough to commit.
        dpi = min(140, 1100 / (figure.get_figwidth() * figure.get_figheight()) ** 0.5)
        figure.savefig(file, format=kind, metadata=undated, dpi=dpi)
    if kind == "png":
        image, file = Image.open(file).convert("RGB"), io.BytesIO()
        image = image.quantize(128, Image.Quantize.FASTOCTREE)
        image.putpalette([255 if level > 250 else level for level in image.getpalette() or []])
        image.save(file, "png", optimize=True)
    return file.getvalue()


def save_plot(figure: "Figure", path: str | Path) -> None:
    """Save a figure as a small PNG, or as PDF or SVG, by the path's suffix."""
    write_files({Path(path): render_plot(figure, Path(path).suffix[1:].lower())})


def provenance(run: Run) -> str:
    """Where a table comes from: the corpus by name, the scene count and the recognisers."""
    settings = run.description.get("settings", {})
    source = settings.get("corpus") or settings.get("mixtures")
    parts = [f"Corpus: {Path(str(source)).name}"] if source else []
    if settings.get("synthetic"):
        parts.append("The speech is synthetic")
    parts += [f"Interferer: {Path(path).name}" for path in settings.get("interferer", ())]
    counts = run.rows.groupby("point")["scene"].nunique()
    scenes = plural(counts.max(), "scene")
    if len(counts) > 1:
        fewest = f"{counts.min()} to " if counts.min() < counts.max() else ""
        scenes = f"{fewest}{scenes} at each of {len(counts)} sweep points"
    recognizers = ", ".join(filter(None, run.rows["recognizer"].unique()))
    parts += [scenes, f"Recogniser: {recognizers}" if recognizers else "No recogniser"]
    return ". ".join(parts) + "."
