"""Pooled measures and paired comparisons, as DataFrames."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sepwer.errors import require
from sepwer.metrics.registry import METRICS
from sepwer.reporting.measures import (
    IN_EVERY_SUMMARY,
    RATES,
    RATIOS,
    means,
    measure_named,
    plotted_metrics,
)
from sepwer.reporting.statistics import holm, ratio_interval, sign_flip_p
from sepwer.results.columns import COUNTS, RANKED_KINDS, contestants, headline_measure, tidy
from sepwer.results.sweep import points_of, with_points
from sepwer.types import Array

_MOST_VALUES = 8
By = str | Sequence[str]


def _keys(rows: pd.DataFrame, by: By) -> list[str]:
    """The columns that set apart the groups in which methods are compared."""
    names = [by] if isinstance(by, str) else list(by)
    for name in names:
        require(
            name in rows, f"cannot group by {name!r}: the columns are {', '.join(rows.columns)}"
        )
    return [*dict.fromkeys(n for n in names if n not in ("method", "recognizer")), "recognizer"]


def groups(rows: pd.DataFrame, by: By = "point") -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """Each group's key and rows. Sweep points keep their order; other facts are sorted."""
    keys = _keys(rows, by)
    rows = rows.assign(**{name: _banded(rows, name) for name in keys})
    sort = keys[0] not in ("point", "run", "recognizer")
    for values, group in rows.groupby(keys, sort=sort, dropna=False, observed=True):
        yield dict(zip(keys, values, strict=True)), group


def _banded(rows: pd.DataFrame, name: str) -> pd.Series:
    """The column; or its quartiles, where it was drawn from a range."""
    values = rows[name]
    if values.dtype.kind != "f" or values.groupby(rows["point"]).nunique().max() <= _MOST_VALUES:
        return values
    bands = pd.qcut(values, 4, duplicates="drop").cat.remove_unused_categories()
    ends = values.groupby(bands, observed=True).agg(["min", "max"]).to_numpy()
    digits = next(
        (n for n in range(3, 17) if len({f"{x:.{n}g}" for x in ends[:, 0]}) == len(ends)), 17
    )
    return bands.cat.rename_categories([f"{a:.{digits}g} to {b:.{digits}g}" for a, b in ends])


def _terms(rows: pd.DataFrame, measure: str) -> tuple[Array, Array]:
    """Each row's share of the measure's numerator and denominator."""
    if measure in RATIOS:
        amounts, sizes = (rows[name].to_numpy() for name in RATIOS[measure])
    else:
        amounts = rows[measure].to_numpy()
        sizes = np.ones(len(rows))
    known = ~np.isnan(amounts)
    return np.where(known, amounts, 0), np.where(known, sizes, 0)


def _sums(draws: Array, *values: Array) -> list[Array]:
    return [np.bincount(draws, weights=value) for value in values]


def summarize(rows: pd.DataFrame, by: By = "point") -> pd.DataFrame:
    """One row per group, recogniser and method, pooled from counts. Rates are fractions.

    `by` names any columns; one that was drawn from a range is cut into quartiles.
    `by=[]` pools all scenes. Recognisers are never pooled.
    """
    require(len(rows), "there are no rows to summarize")
    rows = tidy(rows)
    keys = _keys(rows, by)
    blocks = [_summarize_group(group, key) for key, group in groups(rows, keys)]
    return with_points(pd.DataFrame(itertools.chain(*blocks)), points_of(rows))


def _summarize_group(rows: pd.DataFrame, key: dict[str, Any]) -> list[dict[str, Any]]:
    measure = headline_measure(rows)
    column = {
        name: rows[name].to_numpy()
        for name in ("kind", "status", "looping", "seconds", "orc_margin")
    }
    counts = rows[[*COUNTS, "errors"]].to_numpy()
    ratios = [n for n in RATIOS if n in IN_EVERY_SUMMARY or rows[RATIOS[n][0]].notna().any()]
    terms = {name: _terms(rows, name) for name in (*ratios, *means())}
    draws, scenes = (pd.factorize(rows[name], sort=True)[0] for name in ("draw", "scene"))
    methods, labels = pd.factorize(rows["method"])
    scorable = (terms[measure][1] > 0) | (measure in RATES)
    most_scored = np.bincount(methods, weights=scorable).max()
    tried = column["status"] != "skipped"
    with_interval = ["wer", "cer", "orc_wer", "tcp_wer", "tcorc_wer", "der", *plotted_metrics()]
    records = []
    for number, label in enumerate(labels):
        mine = np.flatnonzero((methods == number) & tried)
        kind = column["kind"][np.argmax(methods == number)]
        failed = column["status"][mine] == "failed"
        own_scenes, first_rows = np.unique(scenes[mine], return_index=True)
        record: dict[str, Any] = key | {"method": label, "kind": kind}
        record["ranked_by"] = measure
        record |= {"rank": None, "scenes": len(own_scenes), "draws": len(np.unique(draws[mine]))}
        record["coverage"] = len(np.setdiff1d(own_scenes, scenes[mine][failed])) / len(set(scenes))
        record |= zip([*COUNTS, "errors"], np.nansum(counts[mine], axis=0).astype(int), strict=True)
        for name, (amounts, sizes) in terms.items():
            record[name] = _ratio(amounts[mine].sum(), sizes[mine].sum())
            if name in with_interval:
                low, high = ratio_interval(*_sums(draws[mine], amounts[mine], sizes[mine]))
                if name in RATES and not np.isnan(low):
                    # No errors at all bound the rate by the rule of three, not by zero.
                    low, high = max(low, 0), max(high, 3 / sizes[mine].sum())
                low = max(low, 0) if name == "der" else low
                record |= {f"{name}_low": low, f"{name}_high": high}
        if "orc_wer" in terms:
            record["orc_margin"] = int(np.nansum(column["orc_margin"][mine]))
        wrong = record["substitutions"] + record["deletions"]
        seconds = column["seconds"][mine[first_rows]]
        record |= {
            "correct": 1 - _ratio(wrong, record["words"]),
            "accuracy": 1 - record["wer"],
            "seconds": _ratio(np.nansum(seconds), np.isfinite(seconds).sum()),
            "failed": int(failed.sum()),
            "looping": int(column["looping"][mine].sum()),
        }
        complete = record["coverage"] == 1 and scorable[mine].sum() == most_scored > 0
        record["rank"] = 0 if complete and kind in RANKED_KINDS else np.nan
        records.append(record)
    ranked = [record for record in records if record["rank"] == 0]
    sign = measure_named(measure).sign
    for record in ranked:
        rivals = [other[measure] for other in ranked if other["kind"] == record["kind"]]
        record["rank"] = 1 + sum(sign * rival > sign * record[measure] for rival in rivals)
    return records


def _ratio(amount: float, size: float) -> float:
    return float(amount / size) if size else np.nan


def compare(
    rows: pd.DataFrame, by: By = "point", *, against: str | None = None, measure: str | None = None
) -> pd.DataFrame:
    """Paired differences `method - against`, on the talkers that both were scored on.

    Without `against`, every pair among the methods of one kind and the mixture. `p_holm` corrects
    the sign-flip p-value for the comparisons in its group.
    """
    rows = tidy(rows)
    known = (*RATIOS, *means())
    require(measure in (None, *known), f"no measure {measure!r}: choose from {', '.join(known)}")
    labels = list(rows["method"].unique())
    require(against in (None, *labels), f"no method {against!r}: there are {', '.join(labels)}")
    records = []
    for key, group in groups(rows, by):
        found = _compare_group(group, against, measure or headline_measure(group))
        corrected = holm(np.array([record["p"] for record in found]))
        records += [key | r | {"p_holm": p} for r, p in zip(found, corrected, strict=True)]
    columns = ["method", "against", "measure", "draws", "difference", "low", "high", "p", "p_holm"]
    pairs = pd.DataFrame(records, columns=[*_keys(rows, by), *columns])
    return with_points(pairs, points_of(rows))


def _compare_group(rows: pd.DataFrame, against: str | None, measure: str) -> list[dict[str, Any]]:
    methods, labels = pd.factorize(rows["method"])
    talkers = rows.groupby(["scene", "talker"]).ngroup().to_numpy()
    amounts, sizes, repeats = np.zeros((3, len(labels), talkers.max() + 1))
    amounts[methods, talkers], sizes[methods, talkers] = _terms(rows, measure)
    np.add.at(repeats, (methods, talkers), 1)
    require(repeats.max() == 1, "a group holds one scene twice: add run to the grouping")
    known = rows[RATIOS[measure][0] if measure in RATIOS else measure].notna()
    scored = np.zeros(repeats.shape, bool)
    scored[methods, talkers] = known & (rows["status"] != "skipped")
    draws = np.zeros(amounts.shape[1], int)
    draws[talkers] = pd.factorize(rows["draw"], sort=True)[0]
    if against is None:
        fields = [np.unique(methods[contestants(rows, kind)]) for kind in RANKED_KINDS]
        pairs = [(b, a) for field in fields for a, b in itertools.combinations(field, 2)]
    else:
        pairs = [(a, b) for b in np.flatnonzero(labels == against) for a in range(len(labels))]
    # Pairs that share their talkers are resampled in one go.
    batches: dict[bytes, list[tuple[int, int]]] = {}
    for a, b in pairs:
        if a != b:
            batches.setdefault((scored[a] & scored[b]).tobytes(), []).append((a, b))
    records = {}
    for batch in batches.values():
        firsts, seconds = np.transpose(batch)
        both = scored[firsts[0]] & scored[seconds[0]]
        size, *sums = _sums(draws[both], sizes[firsts[0], both], *amounts[:, both])
        if not size.sum():
            continue
        totals = np.array(sums)[:, size > 0]
        with np.errstate(invalid="ignore"):  # an SIR is infinite where nothing interferes
            changes, size = totals[firsts] - totals[seconds], size[size > 0]
            estimates = changes.sum(axis=1) / size.sum(), *ratio_interval(changes, size)
        for (a, b), *values in zip(batch, *estimates, sign_flip_p(changes), strict=True):
            record = {"method": labels[a], "against": labels[b], "measure": measure}
            record |= zip(("difference", "low", "high", "p"), values, strict=True)
            records[a, b] = record | {"draws": len(size)}
    return [records[pair] for pair in pairs if pair in records]


def predictors(rows: pd.DataFrame) -> pd.DataFrame:
    """Spearman's correlation of each signal metric with an output's error rate; -1 is perfect.

    `overall` is over all outputs and mixtures. `within` is what remains among the outputs of one
    method at one sweep point: whether the metric tells which scenes went wrong.
    A metric that is better when lower is turned round first.
    """
    rows = tidy(rows)
    heard = rows[(rows["words"] > 0) & contestants(rows)]
    records = []
    for recognizer, part in heard.groupby("recognizer", sort=False):
        # Without references, no output was paired with a talker by its signal.
        part = part.assign(rate=part["signal_errors"].fillna(part["errors"]) / part["words"])
        for name, metric in METRICS.items():
            known = part[np.isfinite(part[name])]
            if len(known):
                ranks = (known[[name, "rate"]] * [metric.sign, 1]).rank()
                cells = ranks.groupby([known["point"], known["method"]])
                records.append(
                    {"recognizer": recognizer, "metric": name, "outputs": len(known)}
                    | {"overall": ranks.corr().iloc[0, 1]}
                    | {"within": (ranks - cells.transform("mean")).corr().iloc[0, 1]}
                )
    return pd.DataFrame(records, columns=["recognizer", "metric", "outputs", "overall", "within"])
