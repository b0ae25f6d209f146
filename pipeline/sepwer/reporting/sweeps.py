"""The factors of a sweep, and the lines along which each one varies alone."""

from dataclasses import dataclass

import pandas as pd

from sepwer.points import point_label
from sepwer.results.migration import read_label
from sepwer.results.sweep import Points, points_of


@dataclass(frozen=True)
class Line:
    """Sweep points that differ in one factor."""

    factor: str
    values: dict[str, str]  # point -> the factor's value
    others: str  # the settings that they share


def factor_table(table: pd.DataFrame) -> pd.DataFrame:
    """What each of the table's points asked for, as text."""
    return _as_table(_ungrouped(points_of(table)))


def with_factors(summary: pd.DataFrame) -> pd.DataFrame:
    """The summary with a column for each swept factor."""
    points = points_of(summary)
    for factors in map(_as_table, (points, _ungrouped(points))):
        new = factors.columns.difference(summary.columns, sort=False)
        summary = summary.join(factors[new], on="point")
    return summary


def _as_table(points: Points) -> pd.DataFrame:
    texts = [{name: str(value) for name, value in point.items()} for point in points.values()]
    return pd.DataFrame(texts, index=list(points)).fillna("")


def _ungrouped(points: Points) -> Points:
    """Read groups that all spell out the same factors, as exports of release 0.1 do."""
    groups = [str(point["group"]) for point in points.values() if "group" in point]
    factors = {group: read_label(group) for group in groups}
    names = {tuple(point) for point in factors.values()}
    taken = {name for point in points.values() for name in point}
    spelled_out = all(point_label(point) == group for group, point in factors.items())
    if len(names) != 1 or not spelled_out or taken.intersection(*names):
        return points
    return {
        label: factors.get(str(point.get("group")), {})
        | {name: value for name, value in point.items() if name != "group"}
        for label, point in points.items()
    }


def sweep_lines(summary: pd.DataFrame, *, most: int) -> list[Line]:
    """Lines that cover all points; or, where few lines cannot, one line through all of them."""
    table = factor_table(summary)
    if len(table) < 2:
        return []
    lines, covered = [], set[str]()
    # Longest lines first: a grid of 6 x 2 is two lines of six before it is six lines of two.
    for factor in table.nunique().sort_values(ascending=False, kind="stable").index:
        shared: dict[str, dict[str, str]] = {}
        for point, settings in table.to_dict("index").items():
            others = ", ".join(f"{k}={v}" for k, v in settings.items() if k != factor and v)
            shared.setdefault(others, {})[str(point)] = settings[factor] or "none"
        lines += [Line(factor, values, rest) for rest, values in shared.items() if len(values) > 1]
    needed = []
    for line in lines:
        if not covered >= line.values.keys():
            needed.append(line)
            covered |= line.values.keys()
    if len(covered) < len(table) or len(needed) > most:
        return [Line("", {point: point for point in table.index}, "")]
    return lines if len(lines) <= most else needed
