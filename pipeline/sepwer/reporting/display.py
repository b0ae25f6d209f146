"""Summaries as tables of text, the same in the terminal, the page and the exports."""

import math
import re
from collections.abc import Sequence

import pandas as pd

from sepwer.reporting.measures import RATIOS, measure_named, table_measures
from sepwer.reporting.sweeps import factor_table
from sepwer.results.columns import EDITS, RANKED_KINDS

_FIGURES = re.compile(r"[-+<=\d.,e \[\]]*|-?inf")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def heading(name: str) -> str:
    measure = measure_named(name)
    return f"{measure.title} ({measure.unit})" if measure.unit else measure.title


def split_heading(title: str) -> tuple[str, str]:
    """A column's name and unit, for two lines."""
    if title.endswith("interval"):
        return title.removesuffix(" interval"), "interval"
    name, bracket, unit = title.partition(" (")
    return name, unit.removesuffix(")" if bracket else "")


def number(value: float, spec: str = ".1f") -> str:
    return "" if math.isnan(value) else format(value, "z" + spec)


def interval(low: float, high: float, digits: int = 1) -> str:
    return "" if math.isnan(low) else f"[{low:z.{digits}f}, {high:z.{digits}f}]"


def format_p(p: float, *, prefix: str = "") -> str:
    if p < 0.001:
        return f"{prefix}< 0.001"
    return f"{prefix}{'= ' if prefix else ''}{number(p, '.3f')}"


def skipped(summary: pd.DataFrame) -> pd.Series:
    """Which rows are of a method that could apply to none of their scenes."""
    return summary["scenes"] == 0


def method_labels(summary: pd.DataFrame) -> pd.Series:
    """Each method's label, saying which are oracles, guided, unranked or skipped."""
    labels = summary["method"]
    for kind in ("oracle", "guided"):
        unmarked = (summary["kind"] == kind) & ~labels.str.contains(kind, case=False)
        labels = labels.mask(unmarked, labels + f" ({kind})")
    unranked = summary["kind"].isin(RANKED_KINDS) & summary["rank"].isna()
    unranked &= (summary["failed"] > 0) | bool(summary[summary["ranked_by"].unique()].count().sum())
    marked = labels.mask(unranked, labels + " (unranked)")
    return marked.mask(skipped(summary), summary["method"] + " (skipped)")


def takes_turns(summary: pd.DataFrame) -> bool:
    return bool((summary["ranked_by"] == "orc_wer").all())


def format_summary(summary: pd.DataFrame, measures: Sequence[str] | None = None) -> pd.DataFrame:
    """A summary as text, in each measure's unit, without the columns that are empty.

    Whichever measures are asked for, it shows the coverage where the means cover different scenes.
    """
    table = _group_columns(summary)
    table["Method"] = method_labels(summary)
    ranked_by = list(summary["ranked_by"].unique())
    gaps = ["coverage"] if (summary["coverage"] < 1).any() else []
    turns = takes_turns(summary)
    measures = table_measures(turns=turns) if measures is None else measures
    for name in dict.fromkeys([*ranked_by, *measures, *gaps]):
        if name not in summary and name in RATIOS:
            continue
        measure, title = measure_named(name), heading(name)
        values = summary[name] * measure.factor
        if name in EDITS:
            values /= summary["words"].where(summary["words"] > 0)
        if name == "wer" and turns:
            title = f"cp{title}"
        if name.endswith("_gain") or (name == "wer" and turns):
            values = values.where(summary["method"] != "mixture")
        if name == "coverage":  # never round a gap away
            values = (values + 1e-9) // 1
        if values.notna().any():
            table[title] = values.apply(number, spec=f".{measure.digits}f")
            if name in ("orc_wer", "tcorc_wer"):
                table[title] = table[title].mask(summary["orc_margin"] > 0, "<= " + table[title])
        if name in ranked_by and f"{name}_low" in summary.dropna(axis=1, how="all"):
            ends = summary[[f"{name}_low", f"{name}_high"]].to_numpy() * measure.factor
            title = "95 % interval" if len(ranked_by) == 1 else f"{measure.title} 95 % interval"
            texts = [interval(low, high, measure.digits) for low, high in ends]
            table[title] = pd.Series(texts, summary.index)
    return pd.DataFrame(table)


def format_pairs(pairs: pd.DataFrame) -> pd.DataFrame:
    """Paired differences as text, in points or the metric's unit."""
    measures = list(map(measure_named, pairs["measure"]))
    units = {", ".join(filter(None, [measure.title, measure.step])) for measure in measures}
    differences, intervals = [], []
    for measure, values in zip(
        measures, pairs[["difference", "low", "high"]].to_numpy(), strict=True
    ):
        difference, low, high = values * measure.factor
        differences.append(number(difference, f".{measure.digits}f"))
        intervals.append(interval(low, high, measure.digits))
    table = _group_columns(pairs) | {"Method": pairs["method"], "Against": pairs["against"]}
    table[f"Difference ({' or '.join(sorted(units))})"] = pd.Series(differences, pairs.index)
    table["95 % interval"] = pd.Series(intervals, pairs.index)
    table |= {"p": pairs["p"].map(format_p), "Holm's p": pairs["p_holm"].map(format_p)}
    return pd.DataFrame(table)


def format_predictors(correlations: pd.DataFrame) -> pd.DataFrame:
    titles = correlations["metric"].map(lambda name: measure_named(name).title)
    table = {"Recogniser": correlations["recognizer"], "Metric": titles}
    table["Outputs"] = correlations["outputs"].astype(str)
    for name, title in {"overall": "Overall", "within": "Within methods"}.items():
        table[title] = correlations[name].map(lambda value: number(value, ".2f"))
    return pd.DataFrame(table)


def _group_columns(table: pd.DataFrame) -> dict[str, pd.Series]:
    """The columns before `method` that tell rows apart, with one for each swept factor."""
    keys = table.loc[:, :"method"].drop(columns="method")
    if "point" in keys and not (factors := factor_table(table)).empty:
        swept = factors.loc[keys["point"]].set_axis(keys.index)
        keys = swept.join(keys.drop(columns=["point", *swept.columns], errors="ignore"))
    texts = as_text(keys)
    return {str(name): texts[name] for name in texts if texts[name].nunique() > 1}


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    def text(value: object) -> str:
        return number(value, ".5g") if isinstance(value, float) else str(value)

    return table.astype(object).map(text).rename(columns=str)


def holds_figures(column: pd.Series) -> bool:
    """Whether a column of text is set flush right."""
    return all(_FIGURES.fullmatch(text) for text in column)
