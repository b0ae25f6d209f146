"""report.html: one file, without scripts or links to anything else."""

import base64
import json
from collections.abc import Mapping
from numbers import Real
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from sepwer.reporting import display, media
from sepwer.reporting.examples import Example, align, clips_of, from_its_loop
from sepwer.reporting.exports import provenance, render_plot
from sepwer.reporting.findings import Finding, all_pairs, all_summaries, overall
from sepwer.reporting.measures import RATES, main_metrics, measure_named, table_measures
from sepwer.reporting.notes import caveats, definitions
from sepwer.reporting.plots import draw_summary, plot_against_sdr
from sepwer.reporting.room import plot_room
from sepwer.reporting.runs import Run
from sepwer.reporting.tables import predictors
from sepwer.results.columns import separated, talker_measure

# Every part of the page is bounded, so that no run can make it heavy.
_MOST_TABLE_ROWS = 600
_MOST_PLOTTED = 1200
_MOST_LISTED = 20
_SCENE_FACTS = {
    "mics": "{:.0f} microphones",
    "rt60_measured": "RT60 {:.2f} s",
    "snr": "SNR {:.0f} dB",
    "angle": "talkers {:.0f}\N{DEGREE SIGN} apart",
    "overlap": "overlap {:.0%}",
}


def render_page(
    run: Run, findings: list[Finding], examples: list[Example], clips: Mapping[str, media.Clip]
) -> str:
    rows = run.rows
    summary = all_summaries(findings)
    pairs = all_pairs(findings)
    wanted = {clip: clips[clip] for clip in clips_of(examples) if clip in clips}
    clips = media.within_budget(wanted)
    plottable = len(summary) <= _MOST_PLOTTED and summary[["wer", *main_metrics()]].count().sum()
    failed = rows[rows["status"] == "failed"].drop_duplicates(["scene", "method"])
    looping = rows[rows["looping"]].drop_duplicates(["scene", "method", "recognizer", "hypothesis"])
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sepwer.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["plural"] = display.plural
    return environment.get_template("report.html").render(
        answer=overall(findings),
        findings=findings,
        provenance=provenance(run),
        caveats=caveats(rows, findings),
        definitions=definitions(rows, run.description),
        summary=_table(
            display.format_summary(
                summary, table_measures(edits=True, turns=display.takes_turns(summary))
            ),
            summary,
            summary["rank"] == 1,
        ),
        pairs=_table(display.format_pairs(pairs), pairs, pairs["p_holm"] < 0.05),
        summary_plot=_picture(draw_summary(summary)) if plottable else "",
        sdr_plot=_picture(plot_against_sdr(rows)) if len(separated(rows)) else "",
        predictors=_table(display.format_predictors(predictors(rows))),
        examples=[_example(example, run, clips) for example in examples[::2] + examples[1::2]],
        failed=_listing(failed),
        looping=_listing(looping.sort_values("errors", ascending=False)),
        from_its_loop=from_its_loop,
        settings=_settings(run.description),
        most_listed=_MOST_LISTED,
        most_seconds=media.MOST_SECONDS,
    )


def _data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _picture(figure: Figure) -> str:
    return _data_uri("image/svg+xml", render_plot(figure, "svg"))


def _table(
    text: pd.DataFrame, source: pd.DataFrame | None = None, strong: pd.Series | None = None
) -> dict[str, Any]:
    styles = pd.Series("", text.index)
    if source is not None and strong is not None:
        group = source["point"] + source["recognizer"]
        styles = styles.mask(strong, "strong").mask(
            source.get("kind", styles) == "condition", "faint"
        )
        styles = styles.mask(group != group.shift(), styles + " first")
    return {
        "head": [display.split_heading(str(name)) for name in text],
        "aligns": ["figure" if display.holds_figures(text[name]) else "label" for name in text],
        "rows": list(zip(styles, text.head(_MOST_TABLE_ROWS).to_numpy(), strict=False)),
        "hidden": max(0, len(text) - _MOST_TABLE_ROWS),
    }


def _listing(rows: pd.DataFrame) -> dict[str, Any]:
    return {"count": len(rows), "rows": rows.head(_MOST_LISTED).to_dict("records")}


def _example(example: Example, run: Run, clips: Mapping[str, media.Clip]) -> dict[str, Any]:
    rows = example.rows
    first = rows.iloc[0]
    own = {clip: clips[clip] for clip in rows["clip"] if clip in clips}
    seconds = max((clip.seconds for clip in own.values()), default=0)
    measure = talker_measure(rows)
    methods: dict[str, list[dict[str, Any]]] = {}
    for row in rows.to_dict("records"):
        cell: dict[str, Any] = {"row": row, "audio": "", "words": [], "scores": []}
        if clip := own.pop(row["clip"], None):  # once: the talkers share the mixture
            cell["audio"] = _data_uri("audio/flac", clip.flac)
            cell["picture"] = _data_uri("image/jpeg", clip.picture or media.spectrogram(clip.flac))
            cell["width"] = 100 * clip.seconds / seconds
        if measure in RATES and row["words"] > 0:
            texts = row["reference_normalized"], row["hypothesis_normalized"]
            cell["words"] = align(*texts, by_character=measure == "cer")
            errors, size = (int(row[name]) for name in RATES[measure])
            unit = RATES[measure][1].removesuffix("s")
            cell["scores"].append(
                f"{display.plural(errors, 'error')} in {display.plural(size, unit)}"
            )
            if row["turn_taking"] and row["orc_errors"] != errors:
                cell["scores"].append(f"{row['orc_errors']:,.0f} if it may be in any output")
        cell["scores"] += _signal_scores(row)
        label = row["method"] + f" ({row['kind']})" * (row["kind"] in ("oracle", "guided"))
        methods.setdefault(label, []).append(cell)
    geometry = run.description["scenes"].get(first["scene"], {}).get("geometry")
    facts = [
        template.format(first[name])
        for name, template in _SCENE_FACTS.items()
        if isinstance(first.get(name), Real) and pd.notna(first[name])
    ]
    return {
        "title": example.title,
        "place": example.place,
        "scene": ", ".join(filter(None, [first["scene"], first["point"], first["recognizer"]])),
        "facts": ", ".join(facts),
        "room": _picture(plot_room(geometry)) if geometry else "",
        "talkers": rows.drop_duplicates("talker").to_dict("records"),
        "methods": methods,
        "seconds": seconds,
        "spacing": "" if measure == "cer" else " ",
    }


def _signal_scores(row: Mapping[Any, Any]) -> list[str]:
    paired_by_both = pd.notna(row["sdr"]) and pd.notna(row.get("output"))
    other = " (of another output)" * (paired_by_both and row.get("signal_output") != row["output"])
    measures = {name: measure_named(name) for name in main_metrics() if pd.notna(row[name])}
    return [f"{m.title} {m.amount(row[name], m.unit)}{other}" for name, m in measures.items()]


def _settings(description: Mapping[str, Any]) -> dict[str, dict[str, str]]:
    return {
        title: {
            name: value if isinstance(value, str) else json.dumps(value, default=str)
            for name, value in description[title].items()
        }
        for title in ("settings", "methods", "recognizers", "scoring", "versions")
        if description.get(title)
    }
