"""The columns of results.csv, and those that follow from them."""

import numpy as np
import pandas as pd

from sepwer.languages import UNSPACED_LANGUAGES
from sepwer.metrics.registry import METRICS

ROW_KEY = ["scene", "method", "recognizer", "talker"]
TEXTS = [
    *("scene", "draw", "point", "method", "kind", "recognizer", "language", "speaker"),
    *("utterance", "sex", "status", "note", "reference", "hypothesis", "reference_normalized"),
    *("hypothesis_normalized", "surplus", "clip", "turn_taking"),
]
RANKED_KINDS = ("method", "guided")  # each is ranked apart
EDITS = ["substitutions", "deletions", "insertions"]
COUNTS = ["words", *EDITS, "characters", "character_errors"]
DIARIZATION_ERRORS = ["missed_time", "false_alarm_time", "confusion_time"]
# Runs of formats 1 and 2 lack these, and they are read as empty.
_OF_TURNS = [
    *("orc_errors", "orc_margin", "tcp_errors", "tcorc_errors"),
    *("speech_time", *DIARIZATION_ERRORS, "talkers_found"),
]


def number_columns() -> list[str]:
    return [*COUNTS, *_OF_TURNS, *METRICS, "signal_errors", "delay", "seconds", "duration"]


def result_columns() -> list[str]:
    """The columns that every new results.csv starts with, in their order."""
    return [
        *("scene", "draw", "point", "method", "kind", "recognizer", "language", "talker"),
        *("speaker", "utterance", "sex", "duration", "status", "note", "reference", "hypothesis"),
        *("reference_normalized", "hypothesis_normalized", *COUNTS, "surplus", "looping"),
        *("output", "clip", "signal_output", "signal_errors", *METRICS, "delay", "seconds"),
        *("talkers", "mics", "mixing", "rt60", "rt60_measured", "snr", "angle", "overlap"),
        *("turn_taking", *_OF_TURNS),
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
        **_of_turns(rows, errors),
    )


def _of_turns(rows: pd.DataFrame, errors: pd.Series) -> dict[str, pd.Series]:
    """What the measures of turns are pooled from. `units` are words, or else characters."""
    is_spaced = ~rows["language"].isin(UNSPACED_LANGUAGES)
    attribution = errors.where(is_spaced, rows["character_errors"]) - rows["orc_errors"]
    talkers = rows.reindex(columns=["talkers"])["talkers"].astype(float)
    miscount = (rows["talkers_found"] - talkers).abs()
    return {
        "units": rows["words"].where(is_spaced, rows["characters"]),
        "attribution_errors": attribution.where(rows["method"] != "mixture"),
        "diarization_time": rows[DIARIZATION_ERRORS].sum(axis=1, skipna=False),
        "scene_share": 1 / talkers,  # so that each scene counts once
        "miscount_share": miscount / talkers,
        "counted_share": (1 - miscount.clip(upper=1)) / talkers,
    }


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


def contestants(rows: pd.DataFrame, kind: str = "method") -> pd.Series:
    """Which rows are of methods of this kind, or of the mixture that they have to beat."""
    return (rows["kind"] == kind) | (rows["method"] == "mixture")


def separated(rows: pd.DataFrame) -> pd.DataFrame:
    """The outputs of methods, and the mixtures, that have both an SDR and word errors."""
    heard = (rows["words"] > 0) & rows["signal_errors"].notna() & np.isfinite(rows["sdr"])
    return pd.DataFrame(rows[heard & contestants(rows)])


def headline_measure(rows: pd.DataFrame) -> str:
    """What ranks these rows: `orc_wer` where talkers mostly take turns, or else `talker_measure`.

    The mixture does not say who spoke, so only by ORC-WER does it compare with the methods there.
    """
    scored = rows.loc[rows["words"] > 0, ["turn_taking", "orc_errors"]]
    takes_turns = (scored["turn_taking"] != "").mean() > 0.5
    return "orc_wer" if takes_turns and scored["orc_errors"].notna().all() else talker_measure(rows)


def talker_measure(rows: pd.DataFrame) -> str:
    """What judges each talker's output: `wer`, or `cer` for languages without spaces.

    Without words it is `sdr`, or without references either a metric that needs none.
    """
    languages = rows.loc[rows["words"] > 0, "language"].drop_duplicates()
    if languages.empty:
        blind = [name for name, metric in METRICS.items() if not metric.needs_reference]
        return next((name for name in ("sdr", *blind) if rows[name].notna().any()), "sdr")
    return "cer" if languages.isin(UNSPACED_LANGUAGES).any() else "wer"
