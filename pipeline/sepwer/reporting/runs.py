"""Several run folders as one run."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from sepwer.errors import require
from sepwer.results.columns import ROW_KEY
from sepwer.results.normalizers import under_one_normalizer
from sepwer.results.run import Run as Run
from sepwer.results.run import read_run
from sepwer.results.sweep import with_points


def load_runs(*folders: str | Path) -> pd.DataFrame:
    """The tidy rows of one or more run folders, with a `run` column."""
    return read_runs(*folders).rows


def read_runs(*folders: str | Path) -> Run:
    """One or more run folders as one run.

    Runs of the same scenes become one comparison; otherwise `run` becomes a swept factor.
    A label that means different things in different runs gets the run's name added.
    """
    require(folders, "name at least one run folder")
    paths = {Path(folder).resolve(): Path(folder) for folder in folders}
    names = [path.name for path in paths]
    if len(set(names)) < len(names):
        names = [str(path) for path in paths.values()]
    runs = {name: read_run(path) for name, path in zip(names, paths.values(), strict=True)}
    rows = pd.concat([run.rows.assign(run=name) for name, run in runs.items()], ignore_index=True)
    descriptions = under_one_normalizer(runs)
    run = _merge(rows, descriptions) if len(runs) > 1 else Run(rows, descriptions[names[0]])
    return Run(with_points(run.rows, run.description["points"]), run.description)


def _merge(rows: pd.DataFrame, runs: Mapping[str, Mapping[str, Any]]) -> Run:
    for key in ("normalizer", "filter_length"):
        values = {str(run.get("scoring", {}).get(key)) for run in runs.values()}
        require(len(values) == 1, f"these runs differ in their {key}: {', '.join(sorted(values))}")
    merged = dict(next(iter(runs.values())))
    merged["scenes"] = {k: v for run in runs.values() for k, v in run["scenes"].items()}
    merged["recognizers"] = _tell_apart(rows, "recognizer", runs, clashing=set())
    scenes = {frozenset(s["fingerprint"] for s in run["scenes"].values()) for run in runs.values()}
    if len(scenes) == 1:
        # The same options give other results once the code has changed.
        methods = rows[rows["kind"] != "condition"].assign(sdr=rows["sdr"].round(2))
        results = methods.drop_duplicates([*ROW_KEY, "errors", "sdr"])
        changed = set(results.loc[results.duplicated(ROW_KEY), "method"])
        merged["methods"] = _tell_apart(rows, "method", runs, clashing=changed)
        merged["points"] = {k: v for run in runs.values() for k, v in run["points"].items()}
        rows = rows.drop_duplicates(ROW_KEY, ignore_index=True)
    else:
        merged["methods"] = _tell_apart(rows, "method", runs, clashing=set())
        rows["point"] = list(map(_label_in_run, rows["run"].tolist(), rows["point"].tolist()))
        merged["points"] = {
            _label_in_run(name, label): {"run": name, **point}
            for name, run in runs.items()
            for label, point in run["points"].items()
        }
    settings = [run.get("settings", {}) for run in runs.values()]
    merged["settings"] = {
        k: v for k, v in settings[0].items() if all(s.get(k) == v for s in settings)
    }
    merged["settings"]["synthetic"] = any(each.get("synthetic") for each in settings)
    return Run(rows, merged)


def _label_in_run(run: str, label: str) -> str:
    return f"run={run}, {label}" if label else f"run={run}"


def _tell_apart(
    rows: pd.DataFrame, column: str, runs: Mapping[str, Mapping[str, Any]], *, clashing: set[str]
) -> dict[str, Any]:
    """Rename, in place, the labels that the runs describe differently; give all descriptions."""
    described = {name: run[f"{column}s"] for name, run in runs.items()}
    merged = {}
    for name, labels in described.items():
        for label, text in labels.items():
            if label in clashing or any(d.get(label, text) != text for d in described.values()):
                own = (rows["run"] == name) & (rows[column] == label)
                label = rows.loc[own, column] = f"{label} ({name})"
            merged[label] = text
    return merged
