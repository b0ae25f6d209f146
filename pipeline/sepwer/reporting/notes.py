"""What a reader of a table should know: what went wrong, and what the figures mean."""

import itertools
import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from sepwer.languages import UNSPACED_LANGUAGES
from sepwer.metrics.registry import METRICS
from sepwer.reporting.display import plural
from sepwer.reporting.exports import escape_markdown
from sepwer.reporting.findings import Finding, find
from sepwer.reporting.runs import Run
from sepwer.reporting.statistics import MIN_DRAWS
from sepwer.results.columns import RANKED_KINDS, contestants, talker_measure

_ENOUGH_DRAWS = 20
_MOST_NAMED = 3


def markdown_notes(run: Run) -> str:
    """The list that goes under a published table."""
    notes = caveats(run.rows, find(run.rows)) + definitions(run.rows, run.description)
    return "".join(f"- {escape_markdown(note)}\n" for note in notes)


def caveats(rows: pd.DataFrame, findings: list[Finding]) -> list[str]:
    """What went wrong or could mislead in these tidy rows."""
    notes = []
    odd = rows[(rows["status"] != "ok") | rows["looping"] | (rows["note"] != "")]
    for method, own in odd.groupby("method", sort=False):
        notes += _method_caveats(str(method), own, worded=bool(rows["words"].sum()))
    notes += _skips(odd) + _warnings(odd)
    silent = odd[odd["status"] == "silent-reference"]["scene"].nunique()
    if silent:
        notes.append(
            f"A reference is silent in {plural(silent, 'scene')}: no signal metrics there."
        )
    for finding in findings:
        where = f" ({finding.title})" if len(findings) > 1 else ""
        summary = finding.summary
        for method, scenes in summary[["method", "scenes"]].to_numpy():
            if scenes in (0, summary["scenes"].max()):  # with none it is skipped
                continue
            notes.append(
                f"{method} has only {scenes} of the {summary['scenes'].max()} scenes"
                f"{where}: it is not ranked, and its figures do not compare with the others."
            )
        if finding.measure == "wer" and (reversal := _reversal(summary, "wer", "capped_wer")):
            notes.append(
                f"Capping each clip's errors at its word count reverses the ranking{where}: "
                f"{reversal[1]} goes ahead of {reversal[0]}."
            )
        if finding.measure == "orc_wer":
            methods = summary[summary["method"] != "mixture"]
            if reversal := _reversal(methods, "orc_wer", talker_measure(rows)):
                notes.append(
                    f"Asking who spoke reverses the ranking{where}: by cpWER, {reversal[1]} goes "
                    f"ahead of {reversal[0]}."
                )
    notes += _turn_caveats(rows)
    fewest = min(finding.summary["draws"].max() for finding in findings)
    if fewest < _ENOUGH_DRAWS:
        effect = "there are no intervals" if fewest < MIN_DRAWS else "the intervals are rough"
        if _has_meetings(rows):
            notes.append(
                f"With {plural(fewest, 'meeting')} {effect}: each is one draw, however long it is."
            )
        else:
            notes.append(f"With {plural(fewest, 'draw')} {effect}: publish from 100 scenes.")
    return notes


def _has_meetings(rows: pd.DataFrame) -> bool:
    return bool(rows[["tcorc_errors", "speech_time"]].notna().any(axis=None))


def _turn_caveats(rows: pd.DataFrame) -> list[str]:
    notes = []
    for method, own in rows[rows["orc_margin"] > 0].groupby("method", sort=False):
        notes.append(
            f"The ORC-WER of {method} is an upper bound: the search was cut short in "
            f"{plural(own['scene'].nunique(), 'scene')}, and may have found up to "
            f"{own['orc_margin'].sum():,.0f} errors too many."
        )
    if untimed := rows.loc[rows["turn_taking"] == "estimated", "scene"].nunique():
        notes.append(
            f"The talkers of {plural(untimed, 'scene')} take turns, but the texts have no times: "
            "ORC-WER is an estimate there, from where their words were heard. An annotation "
            "makes it exact."
        )
    mixture = rows[(rows["method"] == "mixture") & (rows["turn_taking"] == "")]
    points = mixture[mixture["words"] > 0].groupby("point")
    if any(_seems_in_turn(own) for _, own in points):
        advice = "go by its ORC-WER" if mixture["orc_errors"].count() else "run it again"
        notes.append(
            "The talkers seem to take turns, but the mixture's WER is against each of them, and "
            f"so too high: {advice}."
        )
    return notes


def _seems_in_turn(mixture: pd.DataFrame) -> bool:
    if mixture["orc_errors"].count():
        return bool(mixture["orc_errors"].sum() < mixture["errors"].sum() / 3)
    several = mixture[mixture["talker"] == 2].reindex(columns=["overlap"])
    return bool(pd.to_numeric(several["overlap"], errors="coerce").mean() < 0.4)


def _method_caveats(method: str, odd: pd.DataFrame, *, worded: bool) -> list[str]:
    notes = []
    outputs = odd.drop_duplicates(["scene", "talker"])
    having = {status: outputs[outputs["status"] == status] for status in set(outputs["status"])}
    if (failed := having.get("failed")) is not None:
        effect = "its words there count as deleted, and it" if worded else "it"
        notes.append(
            f"{method} failed on {plural(failed['scene'].nunique(), 'scene')}: {effect} is not "
            f"ranked. First cause: {failed['note'].iloc[0]}"
        )
    if (silent := having.get("silent")) is not None:
        floor = silent["sdr"].min()
        effect = "" if math.isnan(floor) else f", which its mean SDR counts at {floor:.0f} dB"
        notes.append(f"{method} gave {plural(len(silent), 'silent or missing output')}{effect}.")
    for status in ("late", "early"):
        if (shifted := having.get(status)) is not None:
            notes.append(
                f"{method} is {status} in {plural(len(shifted), 'output')}, by up to "
                f"{shifted['delay'].abs().max():.1f} ms, which can lower its signal metrics."
            )
    looping = odd[odd["looping"]].drop_duplicates(["scene", "recognizer", "hypothesis"])
    if len(looping):
        notes.append(
            f"The recogniser looped on {plural(len(looping), 'clip')} of {method}; "
            "capped WER limits the weight of loops."
        )
    return notes


def _skips(odd: pd.DataFrame) -> list[str]:
    """Where each method could not apply, and why."""
    notes = []
    skipped = odd[odd["status"] == "skipped"]
    for (method, reason), own in skipped.groupby(["method", "note"], sort=False):
        points = [point for point in own["point"].unique() if point]
        where = f" (at {_first_few(points, 'point')})" if points else ""
        scenes = plural(own["scene"].nunique(), "scene")
        notes.append(f"{method} is skipped on {scenes}{where}: {reason}")
    return notes


def _warnings(odd: pd.DataFrame) -> list[str]:
    """What methods noted of the scenes that they did separate. Those that agree share a line."""
    warned = odd[(odd["note"] != "") & ~odd["status"].isin(["failed", "skipped"])]
    methods: dict[str, list[str]] = {}
    for method, own in warned.drop_duplicates(["scene", "method"]).groupby("method", sort=False):
        counts = own["note"].value_counts()
        texts = [f"{note} [{plural(count, 'scene')}]" for note, count in counts.items()]
        text = _first_few(texts, "note") if len(counts) > 1 else counts.index[0]
        methods.setdefault(f"warned on {plural(len(own), 'scene')}: {text}", []).append(str(method))
    return [f"{', '.join(names)} {warning}" for warning, names in methods.items()]


def _first_few(texts: list[str], noun: str) -> str:
    others = len(texts) - _MOST_NAMED
    rest = [f"and {plural(others, f'other {noun}')}"] if others > 0 else []
    return " | ".join([*texts[:_MOST_NAMED], *rest])


def _reversal(summary: pd.DataFrame, ranking: str, other: str) -> tuple[str, str] | None:
    """The best two methods of one kind whose order the other measure turns round."""
    entered = summary[summary["rank"].notna() | (summary["method"] == "mixture")]
    for kind in RANKED_KINDS:
        standing = entered[contestants(entered, kind)].sort_values(ranking).to_dict("records")
        for ahead, behind in itertools.combinations(standing, 2):
            if ahead[ranking] < behind[ranking] and ahead[other] > behind[other]:
                return ahead["method"], behind["method"]
    return None


def definitions(rows: pd.DataFrame, description: Mapping[str, Any]) -> list[str]:
    """What the figures mean."""
    notes = []
    if rows["words"].sum():
        notes.append(
            "Error rates are pooled over all words, with outputs paired to talkers for the fewest "
            "errors. Capped WER limits each talker's errors to their word count."
        )
    notes += _turn_definitions(rows)
    if rows["sdr"].notna().any():
        taps = description.get("scoring", {}).get("filter_length", 512)
        notes.append(
            f"SDR, SIR and SAR are BSS-eval 3 against the dry sources ({taps} taps); SI-SDR is "
            "against the early image (50 ms). Gains are over the mixture."
        )
    for name, metric in METRICS.items():
        if not metric.higher_is_better and rows[name].notna().any():
            notes.append(f"A lower {metric.title} is better, and its gain is by how much it fell.")
    unit = "meetings" if _has_meetings(rows) else "draws"
    notes.append(
        f"Intervals (95 %) and tests resample whole {unit}, and hold for these speakers. "
        "P-values are corrected for all pairs of ranked methods and the mixture."
    )
    if (rows["kind"] == "oracle").any():
        notes.append("Oracles are shown the references, and are never ranked.")
    if (rows["kind"] == "guided").any():
        notes.append("Guided methods are shown who speaks when, and are ranked among themselves.")
    return notes


def _turn_definitions(rows: pd.DataFrame) -> list[str]:
    notes = []
    if rows["orc_errors"].notna().any():
        text = "ORC-WER lets each turn be in any output, and so does not ask who spoke."
        if rows["turn_taking"].any():
            text += (
                " Where talkers take turns it ranks, and all the mixture's counts are by it."
                " Attribution is what asking who spoke adds: cpWER less ORC-WER."
            )
        if rows["language"].isin(UNSPACED_LANGUAGES).any():
            text += " It counts characters in languages without spaces."
        notes.append(text)
    if _has_meetings(rows):
        notes.append(
            "tcpWER and tcORC-WER allow a word to be 5 s off. DER has a collar of 0.25 s, and "
            "scores overlap. The count error is the mean number of talkers too many or too few."
        )
    return notes
