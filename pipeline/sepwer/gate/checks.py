"""Judging one method at one sweep point against its tolerance."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal

import pandas as pd

from sepwer.gate.baseline import EVERY_METHOD, Baseline
from sepwer.reporting.display import plural
from sepwer.reporting.statistics import ratio_interval, smallest_change

CONTROLS = ("clean", "reverberant")  # no method touches these, so a change is not a method's
_MOST_BLAMED = 5
Outcome = Literal["holds", "improved", "new", "not judged", "FAILS", "DRIFTED"]


@dataclass(frozen=True, kw_only=True)
class Check:
    """One method at one sweep point. Rates are in percent, and changes in points."""

    name: str
    outcome: Outcome
    reason: str = ""
    measure: str = "wer"
    before: float = math.nan
    after: float = math.nan
    interval: tuple[float, float] = (math.nan, math.nan)
    allowed: float = math.nan  # the tolerance, plus `loops`
    loops: float = 0  # the part of the change that is put down to looping transcripts
    words: int = 0
    smallest_change: float = math.nan
    blamed: dict[str, int] = field(default_factory=dict)  # scene -> added errors


def default_tolerance(errors: float, words: float, *, same_arithmetic: bool) -> float:
    """Points by which an unchanged method can move. docs/gate.md has the measurements.

    Other arithmetic changes the text mostly where it was wrong already, so the noise grows with
    the root of the errors. It halves where only the method's own rounding can differ.
    """
    noise = max(6, 2 * math.sqrt(errors)) / (2 if same_arithmetic else 1)
    return max(1, 100 * noise / max(words, 1))


def check_method(
    counts: pd.DataFrame, baseline: Baseline, kind: str, *, same_arithmetic: bool
) -> Check:
    """Judge one method's counts, one row a scene, beside the baseline's."""
    method = counts["method"].iloc[0]
    check = _measure(counts)
    tolerance, loops = baseline.tolerance.get(method, baseline.tolerance.get(EVERY_METHOD)), 0.0
    if tolerance is None:
        errors, words = counts[["errors_before", "words_before"]].sum()
        tolerance = default_tolerance(errors, words, same_arithmetic=same_arithmetic)
        # One rounding error can start a loop that is worth several points.
        loops = 100 * (counts["looped"] - counts["looped_before"]).sum() / max(words, 1)
    # One ceiling for all is meant for the methods: the mixture would always be above it.
    for_all = baseline.ceiling.get(EVERY_METHOD, math.inf) if kind != "condition" else math.inf
    ceiling = baseline.ceiling.get(method, for_all)
    judged = method != "mixture" or method in baseline.tolerance
    if judged and check.words:
        check = replace(check, allowed=tolerance + loops, loops=loops)
    change = round(check.after - check.before - loops, 9)
    failed = counts[counts["status"] == "failed"]
    missing = counts[counts["talkers"].fillna(0) < counts["talkers_before"]]

    def conclude(outcome: Outcome, reason: str = "") -> Check:
        return replace(check, outcome=outcome, reason=reason)

    if len(missing):
        scenes = f"{len(missing)} of {plural(len(counts), 'scene')}"
        scene, status, note = missing[["scene", "status", "note"]].iloc[0]
        cause = f", skipped: {note}" if status == "skipped" else ""
        return conclude("FAILS", f"is missing from {scenes} (first: {scene}{cause})")
    if len(failed):
        scene, note = failed[["scene", "note"]].iloc[0]
        return conclude("FAILS", f"failed on {plural(len(failed), 'scene')} ({scene}: {note})")
    amount = f"by {abs(change):.2f} points{' apart from loops' if loops else ''}"
    beyond = f"{amount}, past its tolerance of {tolerance:.2f}"
    if method in CONTROLS and abs(change) > tolerance:
        return conclude("DRIFTED", f"drifted {beyond}")
    if judged and change > tolerance:
        return conclude("FAILS", f"rose {beyond}")
    if round(check.after, 9) > ceiling:
        return conclude("FAILS", f"is at {check.after:.2f} %, above its ceiling of {ceiling:g} %")
    if counts["talkers_before"].isna().all():
        return conclude("new", "is not in the baseline")
    if not judged:
        return conclude("not judged")
    clearly_lower = change < -tolerance or (same_arithmetic and not loops and check.interval[1] < 0)
    if kind != "condition" and clearly_lower:
        return conclude("improved", f"improved {amount}")
    return check


def _measure(counts: pd.DataFrame) -> Check:
    paired = counts[counts["talkers"] == counts["talkers_before"]]
    if not paired["words"].sum():
        before, after = (
            100 * counts[f"errors{end}"].sum() / (counts[f"words{end}"].sum() or math.nan)
            for end in ("_before", "")
        )
        return Check(name="", outcome="holds", before=before, after=after)
    paired = paired.assign(added=paired["errors"] - paired["errors_before"])
    added, words = paired.groupby("draw")[["added", "words"]].sum().to_numpy(float).T
    low, high = 100 * ratio_interval(added, words)
    worst = paired[paired["added"] > 0].nlargest(_MOST_BLAMED, "added")
    return Check(
        name="",
        outcome="holds",
        before=100 * paired["errors_before"].sum() / words.sum(),
        after=100 * paired["errors"].sum() / words.sum(),
        interval=(low, high),
        words=int(words.sum()),
        smallest_change=100 * smallest_change(added, words),
        blamed=dict(zip(worst["scene"], worst["added"].astype(int), strict=True)),
    )
