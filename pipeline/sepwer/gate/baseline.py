"""The baseline file: error counts per scene, and what they were measured on."""

import json
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pandas as pd

from sepwer.errors import SepwerError, require
from sepwer.files import write_files
from sepwer.reporting.measures import RATES
from sepwer.reporting.runs import Run, read_runs
from sepwer.reporting.tables import groups
from sepwer.results.columns import headline_measure, talker_measure
from sepwer.results.files import read_versioned
from sepwer.results.folder import recognizer_identity

FORMAT = 2
EVERY_METHOD = "*"
KEY = ["recognizer", "method", "scene"]
VALUES = ["talkers", "words", "errors", "looped"]  # the last: errors past a looping clip's words
ORC = "orc_errors"  # follows them in a scene whose point is ranked by ORC-WER
Limit = float | Mapping[str, float] | None


@dataclass(frozen=True, kw_only=True)
class Baseline:
    normalizer: str
    recognizers: dict[str, Any]  # name -> what identifies it
    scenes: dict[str, dict[str, str]]  # name -> fingerprint, draw, point
    counts: pd.DataFrame  # VALUES and ORC by KEY; characters stand for words where CER ranks
    format: int = FORMAT  # in format 1, the mixture is always scored against each talker
    tolerance: dict[str, float] = field(default_factory=dict)
    ceiling: dict[str, float] = field(default_factory=dict)

    def with_limits(self, tolerance: Limit, ceiling: Limit, methods: Collection[str]) -> "Baseline":
        """A copy in which these limits replace the stored ones."""
        return replace(
            self,
            tolerance=_limits("tolerance", self.tolerance, tolerance, methods),
            ceiling=_limits("ceiling", self.ceiling, ceiling, methods),
        )


def _limits(
    what: str, stored: dict[str, float], given: Limit, methods: Collection[str]
) -> dict[str, float]:
    if given is None:
        return stored
    limits = dict(given) if isinstance(given, Mapping) else {EVERY_METHOD: given}
    for method, value in limits.items():
        known = method == EVERY_METHOD or method in methods
        require(known, f"{what} for {method!r}: the methods are {', '.join(methods)}")
        usable = isinstance(value, int | float) and 0 <= value < math.inf
        require(usable, f"{what} must be a number, 0 or more, not {value!r}")
    return limits if EVERY_METHOD in limits else stored | limits


def snapshot(run: Run) -> Baseline:
    """The baseline that this run would make."""
    require(run.rows["words"].sum(), "the run has no word counts: it needs a recogniser and texts")
    parts = []
    for _, rows in groups(run.rows):
        errors, words = RATES.get(talker_measure(rows), RATES["wer"])
        looped = (rows[errors] - rows[words]).clip(lower=0) * rows["looping"]
        part = rows[KEY].assign(talkers=1, words=rows[words], errors=rows[errors], looped=looped)
        part[ORC] = rows[ORC] if headline_measure(rows) == "orc_wer" else math.nan
        parts.append(part[rows["status"] != "skipped"].dropna(subset=VALUES))
    sums = pd.concat(parts).groupby(KEY, sort=False).sum(min_count=1)
    counts = sums.astype(dict.fromkeys(VALUES, int))
    places = (
        run.rows.drop_duplicates("scene").set_index("scene")[["draw", "point"]].to_dict("index")
    )
    return Baseline(
        normalizer=run.description.get("scoring", {}).get("normalizer", ""),
        recognizers={
            name: recognizer_identity(s) for name, s in run.description["recognizers"].items()
        },
        scenes={
            name: {"fingerprint": scene["fingerprint"]}
            | {str(key): value for key, value in places.get(name, {}).items()}
            for name, scene in run.description["scenes"].items()
        },
        counts=counts,
    )


def read_baseline(path: Path) -> Baseline:
    require(path.exists(), f"{path}: no such baseline; record one with --update")
    keys = {"normalizer", "recognizers", "scenes", "counts"}
    content = read_versioned(path, what="baseline", newest=FORMAT, keys=keys)
    try:
        lines = [
            (recognizer, method, scene, *values)
            for recognizer, methods in content["counts"].items()
            for method, scenes in methods.items()
            for scene, values in scenes.items()
        ]
        lines = [line + (math.nan,) * (len(line) == len(KEY + VALUES)) for line in lines]
        counts = pd.DataFrame(lines, columns=[*KEY, *VALUES, ORC]).set_index(KEY)
        counts = counts.astype(dict.fromkeys(VALUES, int) | {ORC: float})
        require(len(counts) and not (counts < 0).any(axis=None), "no counts, or negative ones")
        baseline = Baseline(
            normalizer=content["normalizer"],
            recognizers={name: dict(content["recognizers"][name]) for name in content["counts"]},
            scenes={
                name: {
                    key: content["scenes"][name][key] for key in ("fingerprint", "draw", "point")
                }
                for name in counts.index.unique("scene")
            },
            counts=counts,
            format=content["format"],
        )
        methods = counts.index.unique("method")
        return baseline.with_limits(content.get("tolerance"), content.get("ceiling"), methods)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise SepwerError(f"{path}: a damaged baseline ({type(error).__name__}: {error})") from None


def update_baseline(
    folder: Path, path: Path, *, tolerance: Limit = None, ceiling: Limit = None
) -> Baseline:
    """Record the run as the baseline. Limits that are not given stay as they were."""
    run = read_runs(folder)
    failed = run.rows.loc[run.rows["status"] == "failed", "method"].unique()
    require(not len(failed), f"{folder}: cannot be a baseline, since {', '.join(failed)} failed")
    baseline = snapshot(run)
    for problem in gaps(run, baseline).values():
        raise SepwerError(f"{folder}: cannot be a baseline, since {problem}")
    methods = baseline.counts.index.unique("method")
    if path.exists() and path.stat().st_size:
        old = read_baseline(path)  # refuses to replace anything else
        kept = [
            {name: value for name, value in limits.items() if name in (EVERY_METHOD, *methods)}
            for limits in (old.tolerance, old.ceiling)
        ]
        baseline = replace(baseline, tolerance=kept[0], ceiling=kept[1])
    baseline = baseline.with_limits(tolerance, ceiling, methods)
    write_files({path: _as_json(baseline)})
    return baseline


def gaps(run: Run, counted: Baseline) -> dict[str, str]:
    """Each method that lacks rows which its own run should have, and what it lacks."""
    talkers = counted.counts["talkers"]
    expected = talkers.groupby("scene").max().reindex(list(counted.scenes), fill_value=1)
    skipped = run.rows.loc[run.rows["status"] == "skipped", "method"].value_counts()
    found = talkers.groupby("method").sum().add(skipped, fill_value=0).astype(int)
    total = expected.sum() * len(counted.recognizers)
    return {
        method: f"{method} lacks {total - found.get(method, 0)} of its {total} rows"
        for method in ("mixture", *run.description["methods"])
        if found.get(method, 0) < total
    }


def _as_json(baseline: Baseline) -> str:
    counts: dict[str, dict[str, dict[str, list[int]]]] = {}
    for recognizer, method, scene, *values in baseline.counts.reset_index().to_numpy():
        counts.setdefault(recognizer, {}).setdefault(method, {})[scene] = [
            int(value) for value in values if not math.isnan(value)
        ]
    content = {"format": FORMAT, "tolerance": baseline.tolerance, "ceiling": baseline.ceiling}
    content |= {"normalizer": baseline.normalizer, "recognizers": baseline.recognizers}
    content |= {"scenes": baseline.scenes, "columns": [*VALUES, ORC], "counts": counts}
    text = json.dumps(content, indent=1, ensure_ascii=False)
    # One line a scene: a diff then shows just the scenes that changed.
    innermost = r'(?<=": )(\[\n[^\[\]]*\]|\{\n +"fingerprint".*\n.*\n.*\n +\})'
    return re.sub(innermost, lambda match: re.sub(r"\n *", " ", match[0]), text) + "\n"
