"""How plots look."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator

from sepwer.types import Array

# Okabe and Ito's colours, which colour-blind readers tell apart, and one more.
COLORS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5b3a94"]
_CONDITIONS = {
    "clean": {"color": "#222222", "linestyle": ":", "marker": "."},
    "reverberant": {"color": "#666666", "linestyle": "--", "marker": "x"},
    "mixture": {"color": "#999999", "linestyle": "-.", "marker": "+"},
}
_LOG_TICKS = [0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]


@contextmanager
def house_style() -> Iterator[None]:
    settings: Any = {
        "font.size": 9,
        "axes.titlesize": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": "#e8e8e8",
        "legend.frameon": False,
        "lines.markersize": 5,
        "lines.linewidth": 1.3,
        "figure.constrained_layout.use": True,
        "text.parse_math": False,  # labels are users' text
        "svg.hashsalt": "sepwer",
        "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    }
    with matplotlib.rc_context(settings):
        yield


def method_styles(rows: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Each method's colour, line and marker. Conditions are grey and oracles hollow."""
    looks = zip(itertools.cycle(COLORS), itertools.cycle("osD^vP"))
    styles: dict[str, dict[str, Any]] = {}
    for method, kind in rows[["method", "kind"]].drop_duplicates().to_numpy():
        if kind == "condition" and method in _CONDITIONS:
            styles[method] = dict(_CONDITIONS[method])
        else:
            styles[method] = dict(zip(("color", "marker"), next(looks), strict=True))
        if kind == "guided":
            styles[method] |= {"linestyle": "-."}
        if kind == "oracle":
            styles[method] |= {"markerfacecolor": "white", "linestyle": "--"}
    return styles


def add_legend(figure: Figure, styles: dict[str, dict[str, Any]], labels: dict[str, str]) -> None:
    handles = [Line2D([], [], **styles[method]) for method in labels]
    figure.legend(handles, list(labels.values()), loc="outside right upper", handlelength=2.4)


def scale_rates(axis: Axis, percents: Array) -> bool:
    """Use a log scale, linear below 2 %, where the mixture would flatten the methods; say if so."""
    low, high = np.nanmin(percents), np.nanmax(percents)
    if high < 6 * max(low, 2):
        return False
    axes: Any = axis.axes
    name = "x" if axis is axes.xaxis else "y"
    getattr(axes, f"set_{name}scale")("symlog", linthresh=2, linscale=0.3)
    axis.set_ticks(_LOG_TICKS, [str(tick) for tick in _LOG_TICKS])
    axis.set_minor_locator(NullLocator())
    axes.set(**{f"{name}lim": (low * 0.85 if low > 1 else -0.2, high * 1.15)})
    return True
