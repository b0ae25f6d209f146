"""Plots of result rows. Each function gives a matplotlib Figure."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from sepwer.errors import require
from sepwer.metrics.registry import METRICS
from sepwer.reporting.display import heading, method_labels, skipped
from sepwer.reporting.measures import RATES, measure_named, plotted_metrics
from sepwer.reporting.style import add_legend, house_style, method_styles, scale_rates
from sepwer.reporting.sweeps import Line, sweep_lines
from sepwer.reporting.tables import summarize
from sepwer.results.columns import separated, tidy
from sepwer.types import Array

_AT_THE_LIMIT = 99  # dB
_MOST_LINES = 8
_MOST_DOTS = 1500
_MOST_TICKS = 12
_FACTORS = {
    "rt60": "RT60 (s)",
    "snr": "SNR (dB)",
    "mics": "Microphones",
    "talkers": "Talkers",
    "angle": "Angle between talkers (degrees)",
    "distance": "Distance (m)",
    "spacing": "Microphone spacing (m)",
    "radius": "Array radius (m)",
}
Styles = dict[str, dict[str, Any]]


def _estimates(summary: pd.DataFrame, measure: str) -> Array:
    """`(3, rows)`: the value and its interval's ends, as shown."""
    table = summary.reindex(columns=[measure, f"{measure}_low", f"{measure}_high"])
    values: Array = table.to_numpy(float).T * measure_named(measure).factor
    return np.where(np.isfinite(values), values, np.nan)


def _label(axis: Axis, summary: pd.DataFrame, measure: str) -> None:
    values = _estimates(summary, measure)
    log = measure in RATES and np.isfinite(values).any() and scale_rates(axis, values)
    axis.set_label_text(heading(measure).replace("%", "%, log scale" if log else "%"))


def _short(label: str, width: int = 32) -> str:
    return textwrap.fill(label, width, max_lines=2, placeholder="...")


def _legend_labels(summary: pd.DataFrame) -> dict[str, str]:
    """A method that is unranked anywhere is called so. One that is skipped only leaves a gap."""
    labels = method_labels(summary).mask(skipped(summary), summary["method"])
    labels = labels.groupby(summary["method"], sort=False).max()
    return {str(method): _short(label) for method, label in labels.items()}


def plot_summary(rows: pd.DataFrame, measures: Sequence[str] | None = None) -> Figure:
    """WER and signal metrics with 95 % intervals: against each swept factor, or else by method."""
    return draw_summary(summarize(rows), measures)


@house_style()
def draw_summary(summary: pd.DataFrame, measures: Sequence[str] | None = None) -> Figure:
    if measures is None:
        of_meetings = ["wer", "der"] if "der" in summary else []
        usual = dict.fromkeys([*summary["ranked_by"], *of_meetings, *plotted_metrics()])
        measures = [name for name in usual if np.isfinite(summary[name]).any()] or ["sdr"]
    for name in measures:
        require(name in summary, f"cannot plot {name!r}: it is no column of the summary")
    # Without a room, one talker alone is at the metrics' limit, and would flatten the methods.
    limited = [name for name in measures if name in METRICS and METRICS[name].unit == "dB"]
    alone = summary[limited].ge(_AT_THE_LIMIT).mul(summary["method"] == "reverberant", axis=0)
    summary = summary.assign(
        **{
            column: summary[column].mask(alone[name])
            for name in limited
            for column in summary.columns.intersection([name, f"{name}_low", f"{name}_high"])
        }
    )
    blank = (summary["kind"] == "condition") & summary[list(measures)].isna().all(axis=1)
    summary = summary if blank.all() else summary[~blank]
    styles = method_styles(summary)
    panels = [
        (str(recognizer), line, part)
        for recognizer, part in summary.groupby("recognizer", sort=False)
        for line in sweep_lines(part, most=_MOST_LINES) or [Line("", {}, "")]
    ]
    swept = any(line.values for _, line, _ in panels)
    height = 2.7 if swept else 0.7 + 0.27 * len(styles)
    figure = Figure(
        figsize=(1.5 + 2.8 * len(measures), max(height * len(panels), 0.3 + 0.21 * len(styles)))
    )
    grid = figure.subplots(len(panels), len(measures), squeeze=False)
    for row, (recognizer, line, part) in zip(grid, panels, strict=True):
        for axes, measure in zip(row, measures, strict=True):
            if line.values:
                _draw_line(axes, part[part["point"].isin(line.values)], line, measure, styles)
            else:
                _draw_methods(axes, part, measure, styles, named=axes is row[0])
        shared = [recognizer if summary["recognizer"].nunique() > 1 else "", line.others]
        row[len(row) // 2].set_title(_short(", ".join(filter(None, shared)), 50))
    if swept:
        add_legend(figure, styles, _legend_labels(summary))
    return figure


def _draw_methods(
    axes: Axes, summary: pd.DataFrame, measure: str, styles: Styles, *, named: bool
) -> None:
    places = -np.arange(len(summary))
    values, low, high = _estimates(summary, measure)
    axes.hlines(places, low, high, [styles[method]["color"] for method in summary["method"]])
    for place, value, method in zip(places, values, summary["method"], strict=True):
        axes.plot(value, place, **styles[method])
    axes.set_yticks(places, [_short(label) if named else "" for label in method_labels(summary)])
    axes.set_ylim(places[-1] - 0.6, 0.6)
    axes.tick_params(axis="y", length=0)
    _label(axes.xaxis, summary, measure)


def _draw_line(axes: Axes, summary: pd.DataFrame, line: Line, measure: str, styles: Styles) -> None:
    texts = list(line.values.values())
    numbers = pd.to_numeric(pd.Series(texts), errors="coerce").to_numpy(float)
    # A value such as `none` beside numbers is their limit (no noise, no room): it joins the line.
    ordered = np.isfinite(numbers).sum() >= max(2, len(texts) - 1)
    places = np.argsort(np.argsort(numbers)) if ordered else np.arange(len(texts))
    positions = places.astype(float)
    if np.isfinite(numbers).all():
        gaps = np.diff(np.sort(numbers))
        # To scale, unless the steps are so uneven (1, 10, 100) that points would pile up.
        positions = numbers if 0 < gaps.max() <= 4.01 * gaps.min() else positions
    step = np.diff(np.sort(positions)).min()
    position = dict(zip(line.values, positions, strict=True))
    summary = summary.assign(x=summary["point"].map(position)).sort_values("x", kind="stable")
    shifts = np.linspace(-1, 1, len(styles) + 2)[1:-1] * step * (0.08 if ordered else 0.35)
    for shift, (method, style) in zip(shifts, styles.items(), strict=True):
        own = summary[summary["method"] == method]
        values, low, high = _estimates(own, measure)
        axes.vlines(own["x"] + shift, low, high, style["color"], linewidth=0.9, alpha=0.7)
        look = style if ordered else style | {"linestyle": ""}
        axes.plot(own["x"] + shift, values, **look)
    shown = np.argsort(positions)[:: -(-len(texts) // _MOST_TICKS)]
    labels = [
        _short(texts[i].replace(", ", "\n") if not line.factor else texts[i], 24) for i in shown
    ]
    crowded = len(labels) * max(map(len, labels)) > 32
    tilt: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(positions[shown], labels, **tilt if crowded else {})
    axes.xaxis.grid(ordered)
    axes.set_xlabel(_FACTORS.get(line.factor, line.factor))
    _label(axes.yaxis, summary, measure)


@house_style()
def plot_against_sdr(rows: pd.DataFrame) -> Figure:
    """Each output's word errors against its SDR, and the pooled WER in bands of SDR."""
    rows = tidy(rows)
    styles = method_styles(rows)
    rows = separated(rows)
    require(len(rows), "no output has both an SDR and word errors")
    recognizers = rows.groupby("recognizer", sort=False)
    figure = Figure(figsize=(9.9, max(3.1 * recognizers.ngroups, 0.5 + 0.21 * len(styles))))
    grid = figure.subplots(recognizers.ngroups, squeeze=False)[:, 0]
    for axes, (recognizer, part) in zip(grid, recognizers, strict=True):
        dots = part.sample(min(len(part), _MOST_DOTS // len(grid)), random_state=0)
        for method, own in dots.groupby("method", sort=False):
            percent = np.minimum(100 * own["signal_errors"] / own["words"], 150)
            look = styles[str(method)] | {"linestyle": "", "markersize": 3.5, "alpha": 0.55}
            axes.plot(own["sdr"], percent, **look)
        bands = part.groupby(part["sdr"].rank(pct=True) * min(12, len(part) // 15 + 1) // 1.0001)
        pooled = 100 * bands["signal_errors"].sum() / bands["words"].sum()
        axes.plot(bands["sdr"].median(), np.minimum(pooled, 150), color="black", linewidth=1.8)
        cut = ", cut at 150" * bool((dots["signal_errors"] > 1.5 * dots["words"]).any())
        axes.set(xlabel="SDR (dB)", ylabel=f"WER of one output (%{cut})")
        axes.set_title(str(recognizer) if len(grid) > 1 else "")
    labels = {method: _short(method) for method in rows["method"].unique()}
    styles = {method: styles[method] | {"linestyle": ""} for method in labels}
    add_legend(figure, styles | {"": {"color": "black"}}, labels | {"": "pooled WER"})
    return figure


@house_style()
def plot_cost(rows: pd.DataFrame) -> Figure:
    """Each method's WER against its seconds per scene, one panel per sweep point."""
    summary = summarize(rows)
    styles = method_styles(summary)
    summary = summary[(summary["kind"] != "condition") & (summary["seconds"] > 0)]
    require(len(summary), "no method has a time to plot")
    panels = summary.groupby(["point", "recognizer"], sort=False)
    columns = min(3, panels.ngroups)
    lines = -(-panels.ngroups // columns)
    figure = Figure(figsize=(2.4 + 2.8 * columns, max(3.2 * lines, 0.3 + 0.21 * len(styles))))
    for number, (key, part) in enumerate(panels, 1):
        axes = figure.add_subplot(lines, columns, number, xscale="log")
        measure = part["ranked_by"].iloc[0]
        estimates = _estimates(part, measure).T
        for method, x, (y, low, high) in zip(
            part["method"], part["seconds"], estimates, strict=True
        ):
            axes.vlines(x, low, high, styles[method]["color"], linewidth=0.9, alpha=0.7)
            axes.plot(x, y, **styles[method])
        axes.xaxis.set_major_formatter("{x:g}")
        axes.xaxis.set_minor_formatter("")
        axes.set_xlim(part["seconds"].min() / 3.2, part["seconds"].max() * 3.2)
        axes.set_xlabel("Seconds per scene, one core")
        axes.set_title(_short(", ".join(str(name) for name in key if name), 40))
        _label(axes.yaxis, part, measure)
    styles = {method: style | {"linestyle": ""} for method, style in styles.items()}
    add_legend(figure, styles, _legend_labels(summary))
    return figure
