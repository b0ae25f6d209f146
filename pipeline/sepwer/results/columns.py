"""The columns of results.csv, and those that follow from them."""

import numpy as np
import pandas as pd

from sepwer.languages import UNSPACED_LANGUAGES
from sepwer.metrics.registry import METRICS

ROW_KEY = ["scene", "method", "recognizer", "talker"]
TEXTS = [
    *("scene", "draw", "point", "method", "kind", "recognizer", "language", "speaker"),
    *("utterance", "sex", "status", "note", "reference", "hypothesis", "reference_normalized"),
    *("hypothesis_normalized", "surplus", "clip"),
]
EDITS = ["substitutions", "deletions", "insertions"]
COUNTS = ["words", *EDITS, "characters", "character_errors"]


def number_columns() -> list[str]:
    return [*COUNTS, *METRICS, "signal_errors", "delay", "seconds", "duration"]


def result_columns() -> list[str]:
    """The columns that every new results.csv starts with, in their order."""
    return [
        *("scene", "draw", "point", "method", "kind", "recognizer", "language", "talker"),
        *("speaker", "utterance", "sex", "duration", "status", "note", "reference", "hypothesis"),
        *("reference_normalized", "hypothesis_normalized", *COUNTS, "surplus", "looping"),
        *("output", "clip", "signal_output", "signal_errors", *METRICS, "delay", "seconds"),
        *("talkers", "mics", "mixing", "rt60", "rt60_measured", "snr", "angle", "overlap"),
    ]


def tidy(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows with plain types, empty strings for missing text, and the derived columns."""
    if "errors" in rows and rows["errors"].equals(rows[EDITS].sum(axis=1, skipna=False)):
        return rows
    rows = rows.reset_index(drop=True)
    texts = rows.reindex(columns=TEXTS).astype(object).fillna("").astype(str)
    numbers = rows.reindex(columns=number_columns()).astype("Float64").astype(float)
    rows = rows.assign(**{str(name): part[name] for part in (texts, numbers) for name in part})
    errors = rows[EDITS].sum(axis=1, skipna=False)
    return rows.assign(
        looping=rows.reindex(columns=["looping"])["looping"].isin([True]),
        errors=errors,
        capped_errors=np.minimum(errors, rows["words"]),
        speaking_rate=rows["words"].where(rows["words"] > 0) / rows["duration"] * 60,
        sexes=_sex_pairing(rows),
        **_gains(rows),
    )


def _gains(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """By how much each signal metric is better than the mixture's."""
    key = [name for name in ("run", "scene", "recognizer", "talker") if name in rows]
    mixture = rows.loc[rows["method"] == "mixture", [*key, *METRICS]].drop_duplicates(key)
    before = rows[key].merge(mixture, how="left", on=key)
    return {
        f"{name}_gain": metric.sign * rows[name] - metric.sign * before[name]
        for name, metric in METRICS.items()
    }


def _sex_pairing(rows: pd.DataFrame) -> pd.Series:
    """Such as `F+M`; empty unless every talker's sex is known."""
    talkers = rows.drop_duplicates(["scene", "talker"])
    sexes: dict[str, list[str]] = {}
    for scene, sex in zip(talkers["scene"], talkers["sex"], strict=True):
        sexes.setdefault(scene, []).append(sex)
    return rows["scene"].map({k: "+".join(sorted(v)) if all(v) else "" for k, v in sexes.items()})


def contestants(rows: pd.DataFrame) -> pd.Series:
    """Which rows are of blind methods, or of the mixture that they have to beat."""
    return (rows["kind"] == "method") | (rows["method"] == "mixture")


def separated(rows: pd.DataFrame) -> pd.DataFrame:
    """The outputs of methods, and the mixtures, that have both an SDR and word errors."""
    heard = (rows["words"] > 0) & rows["signal_errors"].notna() & np.isfinite(rows["sdr"])
    return pd.DataFrame(rows[heard & contestants(rows)])


def headline_measure(rows: pd.DataFrame) -> str:
    """What ranks these rows: `wer`, or `cer` for languages without spaces.

    Without words it is `sdr`, or without references either a metric that needs none.
    """
    languages = rows.loc[rows["words"] > 0, "language"].drop_duplicates()
    if languages.empty:
        blind = [name for name, metric in METRICS.items() if not metric.needs_reference]
        return next((name for name in ("sdr", *blind) if rows[name].notna().any()), "sdr")
    return "cer" if languages.isin(UNSPACED_LANGUAGES).any() else "wer"
