"""Comparing a run with a baseline."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from sepwer.errors import SepwerError, require
from sepwer.gate.baseline import (
    ORC,
    Baseline,
    Limit,
    gaps,
    read_baseline,
    snapshot,
)
from sepwer.gate.checks import CONTROLS, Check, check_method
from sepwer.reporting.runs import Run, read_runs
from sepwer.results.columns import talker_measure
from sepwer.results.folder import same_recognizer
from sepwer.results.migration import against_each_talker
from sepwer.results.normalizers import KNOWN_NORMALIZERS, first_rescored_scene


@dataclass(frozen=True)
class Verdict:
    checks: list[Check]
    obstacle: str = ""  # why the two cannot be compared

    @property
    def exit_code(self) -> int:
        return 2 if self.obstacle else int(any(check.outcome == "FAILS" for check in self.checks))


def judge(folder: Path, path: Path, *, tolerance: Limit = None, ceiling: Limit = None) -> Verdict:
    """Compare a run folder with a baseline file. Bad input is a verdict too."""
    try:
        run, baseline = read_runs(folder), read_baseline(path)
        if baseline.format == 1:
            run = replace(run, rows=against_each_talker(run.rows))
        current = snapshot(run)
        methods = baseline.counts.index.unique("method").union(run.rows["method"].unique())
        baseline = baseline.with_limits(tolerance, ceiling, methods)
        _require_same_material(baseline, current)
        _require_same_scoring(baseline, current, run)
        baseline = _with_names_of(current, baseline)
        checks = _checks(run, baseline, current)
    except SepwerError as error:
        return Verdict([], str(error))
    drifts = [f"{check.name} {check.reason}" for check in checks if check.outcome == "DRIFTED"]
    cause = ". No method touches those rows, so the recogniser or the simulation has changed"
    return Verdict(checks, "; ".join(drifts) + cause if drifts else "")


def _require_same_material(baseline: Baseline, current: Baseline) -> None:
    old, new = baseline.scenes, current.scenes
    differences = {
        "only in the baseline": [name for name in old if name not in new],
        "only in the run": [name for name in new if name not in old],
        "with other audio, text or settings": [
            name
            for name in old
            if name in new and old[name]["fingerprint"] != new[name]["fingerprint"]
        ],
    }
    found = [
        f"{len(names)} {how} (first: {names[0]})" for how, names in differences.items() if names
    ]
    require(not found, f"the scenes differ: {', '.join(found)}")


def _require_same_scoring(baseline: Baseline, current: Baseline, run: Run) -> None:
    """Under another normaliser, the run must have the counts that the baseline's would give it."""
    if baseline.normalizer == current.normalizer:
        return
    differs = f"the normaliser differs: {baseline.normalizer} in the baseline, "
    differs += f"{current.normalizer} now"
    require({str(baseline.normalizer), str(current.normalizer)} == KNOWN_NORMALIZERS, differs)
    scene = first_rescored_scene(run.rows, headline_only=True)
    advice = "record the baseline again with --update"
    require(not scene, f"{differs}, and they count scene {scene} differently; {advice}")


def _with_names_of(current: Baseline, baseline: Baseline) -> Baseline:
    """The baseline under the run's names for its recognisers, which may be paths."""
    names: dict[str, str] = {}
    for old, identity in baseline.recognizers.items():
        free = {n: i for n, i in current.recognizers.items() if n not in names.values()}
        same = [name for name, other in free.items() if same_recognizer(identity, other)]
        require(
            same,
            f"the recogniser differs: {old} {identity} in the baseline, "
            + " and ".join(f"{name} {other}" for name, other in current.recognizers.items())
            + " now",
        )
        names[old] = old if old in same else same[0]
    return replace(baseline, counts=baseline.counts.rename(index=names, level="recognizer"))


def _checks(run: Run, baseline: Baseline, current: Baseline) -> list[Check]:
    before, after = (each.counts.reset_index() for each in (baseline, current))
    key = ["recognizer", "method", "scene"]
    order = pd.concat([before[key], after[key]]).drop_duplicates()
    table = order.merge(before, how="left").merge(after, "left", key, suffixes=("_before", ""))
    table = table.join(pd.DataFrame.from_dict(baseline.scenes, orient="index"), on="scene")
    both = table[table["talkers"] == table["talkers_before"]]
    for row in both[both["words"] != both["words_before"]].head(1).itertuples():
        raise SepwerError(
            f"the reference texts or their normalisation differ: scene {row.scene} has "
            f"{row.words_before:.0f} words in the baseline and {row.words:.0f} now"
        )
    unscored = run.rows[run.rows["status"].isin(["failed", "skipped"])].drop_duplicates(key)
    table = table.merge(unscored[[*key, "status", "note"]], "left", key)
    kinds = dict(run.rows[["method", "kind"]].drop_duplicates().to_numpy())
    measures = {point: talker_measure(rows) for point, rows in run.rows.groupby("point")}
    several = table["recognizer"].nunique() > 1
    untouched = both[both["method"].isin([*CONTROLS, "mixture"])]
    moved = set(untouched.loc[untouched["errors"] != untouched["errors_before"], "recognizer"])
    checks = []
    for _, part in table.groupby(["point", "recognizer", "method"], sort=False):
        first = part.iloc[0]
        where = ", ".join(filter(None, [first["point"], first["recognizer"] * several]))
        kind = kinds.get(first["method"], "method")
        judged = partial(check_method, kind=kind, same_arithmetic=first["recognizer"] not in moved)
        name = first["method"] + f" ({where})" * bool(where)
        by_orc = kind != "condition" and part[[ORC, f"{ORC}_before"]].notna().all(axis=None)
        # A ceiling is on the measure that ranks: streams that are not talkers have a high cpWER.
        check = judged(part, replace(baseline, ceiling={}) if by_orc else baseline)
        checks.append(replace(check, name=name, measure=measures.get(first["point"], "wer")))
        if by_orc:
            check = judged(
                part.assign(errors=part[ORC], errors_before=part[f"{ORC}_before"]), baseline
            )
            checks.append(replace(check, name=f"{name} by ORC-WER", measure="orc_wer"))
    known = set(before["method"])
    for method, problem in gaps(run, current).items():
        if method not in known:
            checks.append(
                Check(name=method, outcome="FAILS", reason=problem.removeprefix(f"{method} "))
            )
    return checks
