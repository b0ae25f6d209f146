"""What a run found, in sentences: who wins, and whether that is more than noise."""

import math
from collections import Counter
from dataclasses import dataclass

import pandas as pd

from sepwer.reporting.display import format_p, plural, skipped
from sepwer.reporting.measures import measure_named
from sepwer.reporting.tables import compare, groups, summarize
from sepwer.results.columns import RANKED_KINDS, contestants
from sepwer.results.sweep import points_of, with_points

_CONDITIONS = {"mixture": "the mixture", "reverberant": "one talker alone", "clean": "clean speech"}


@dataclass(frozen=True)
class Finding:
    """The comparison at one sweep point, by one recogniser."""

    title: str
    measure: str
    summary: pd.DataFrame
    pairs: pd.DataFrame
    leader: str
    headline: str
    detail: str
    decided: bool


def find(rows: pd.DataFrame) -> list[Finding]:
    """One finding per sweep point and recogniser of these tidy rows."""
    findings = []
    for key, group in groups(rows):
        summary = summarize(group)
        measure = summary["ranked_by"].iloc[0]
        mixture = (summary["method"] == "mixture") & (summary["coverage"] == 1)
        entered = summary[(summary["rank"].notna() | mixture) & summary[measure].notna()]
        pairs = compare(group[group["method"].isin(entered["method"])])
        scenes = plural(group["scene"].nunique(), "scene")
        title = ", ".join(part for part in (key["point"], scenes, key["recognizer"]) if part)
        lowest_first = measure_named(measure).sign < 0
        standing = entered.sort_values(measure, ascending=lowest_first, kind="stable")
        kinds = [kind for kind in RANKED_KINDS if (standing["kind"] == kind).any()] or ["method"]
        (leader, headline, detail, decided), *guided = (
            _verdict(standing[contestants(standing, kind)], pairs, measure) for kind in kinds
        )
        for _, first, second, _ in guided:
            detail = f"{detail} Among guided methods: {first}. {second}".strip()
        findings.append(Finding(title, measure, summary, pairs, leader, headline, detail, decided))
    return findings


def all_summaries(findings: list[Finding]) -> pd.DataFrame:
    return _joined([finding.summary for finding in findings])


def all_pairs(findings: list[Finding]) -> pd.DataFrame:
    return _joined([finding.pairs for finding in findings])


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    points = {label: point for table in tables for label, point in points_of(table).items()}
    return with_points(pd.concat(tables, ignore_index=True), points)


def standings(findings: list[Finding]) -> list[str]:
    """The methods from best to worst by their mean rank; then guided, unranked and oracles."""
    summary = all_summaries(findings)
    methods = summary[(summary["kind"] != "condition") & ~skipped(summary)]
    ranks = methods["rank"] + len(summary) * (methods["kind"] == "guided")
    ranks = ranks.fillna(2 * len(summary) + (methods["kind"] == "oracle"))
    return list(
        ranks.groupby(methods["method"], sort=False).mean().sort_values(kind="stable").index
    )


def overall(findings: list[Finding]) -> tuple[str, str]:
    """A run's headline, and the sentences under it."""
    if len(findings) == 1:
        only = findings[0]
        values = only.summary.set_index("method")[only.measure].dropna()
        measure = measure_named(only.measure)
        scores = [
            f"{name} {measure.amount(values[method], measure.unit)}"
            for method, name in _CONDITIONS.items()
            if method in values
        ]
        context = f" For comparison: {', '.join(scores)}." if scores else ""
        return only.headline, only.detail + context
    leaders = Counter(finding.leader for finding in findings if finding.leader)
    if not leaders:
        return "No method is ahead", ""
    (leader, count), *others = leaders.most_common(2)
    if others and others[0][1] == count:
        return "The best method depends on the setting", ""
    decided = sum(finding.decided for finding in findings if finding.leader == leader)
    share = "all" if count == len(findings) else f"{count} of"
    verb = "wins" if decided == count else "leads"
    return (
        f"{leader} {verb} in {share} {len(findings)} comparisons",
        f"Its lead is more than noise in {decided} of them." if decided else "That could be noise.",
    )


def _verdict(
    standing: pd.DataFrame, pairs: pd.DataFrame, ranked_by: str
) -> tuple[str, str, str, bool]:
    if standing["rank"].isna().all():
        return "", "No method is ranked", "", False
    best, *others = standing.to_dict("records")
    measure = measure_named(ranked_by)
    score = f"{measure.amount(best[ranked_by], measure.unit)} {measure.title}"
    name = "The unprocessed mixture" if best["method"] == "mixture" else best["method"]
    name += " (guided)" * (best["kind"] == "guided")
    if not others or pairs.empty:
        return name, f"{name} has {score}", "", False
    second = others[0]["method"]
    two = [best["method"], second]
    pair = pairs[pairs["method"].isin(two) & pairs["against"].isin(two)].iloc[0]
    sign = (-1 if pair["method"] == second else 1) * measure.sign
    low, high = sorted([sign * pair["low"] + 0.0, sign * pair["high"] + 0.0])
    interval = (
        ""
        if math.isnan(low)
        else f"95 % interval {measure.amount(low)} to {measure.amount(high)}, "
    )
    decided = bool(pair["p_holm"] < 0.05)
    second = "the mixture" if second == "mixture" else second
    evidence = f"({interval}{format_p(pair['p_holm'], prefix='p ')})"
    lead = measure.amount(abs(pair["difference"]), measure.step)
    doubt = "which could be noise"
    if 2 * len(pairs) / 2 ** min(int(pair["draws"]), 64) >= 0.05:  # the least p there can be
        doubt = f"but the test cannot rule out noise with {plural(pair['draws'], 'draw')}"
    if pair["difference"] == 0:
        return "", f"{name} and {second} tie at {score}", "", False
    return (
        name,
        f"{name} {'wins' if decided else 'leads'} with {score}",
        f"It is {lead} ahead of {second} {evidence}, "
        + ("which is more than noise." if decided else f"{doubt}."),
        decided,
    )
