"""The scoring rules: from a method's outputs to each talker's measures."""

import functools
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from sepwer import metrics
from sepwer.digest import code_digest, digest
from sepwer.metrics.metric import Output
from sepwer.metrics.registry import METRICS
from sepwer.recognition import is_silent
from sepwer.types import Array, Mixture

Row = dict[str, Any]
_MISALIGNED_MS = 1.0  # more than sound takes to cross a table-top array
_SOURCES = ("metrics", "runner", "recognition/listening.py", "languages.py", "whisper_text.py")
_LIBRARIES = (
    "jiwer",
    "langcodes",
    "mir_eval",
    "openai-whisper",
    "opencc",
    "rapidfuzz",
    "unicode-rbnf",
)


def scoring_digest() -> str:
    libraries = (*_LIBRARIES, *(name for metric in METRICS.values() for name in metric.libraries))
    return digest(code_digest(*_SOURCES, libraries=libraries), list(METRICS))


def score_signals(
    mixture: Mixture,
    bss: metrics.BssEval | None,
    outputs: Sequence[Array],
    *,
    in_order: bool,
    at_first_mic: bool = True,
) -> list[Row]:
    """Each talker's signal metrics, for the output that BSS-eval pairs with it.

    `bss` is None for a scene without references. Early images are those of the first microphone,
    so with another as the reference, what is measured against them is left out.
    """
    if bss is None:
        return _score_without_references(mixture, outputs, in_order=in_order)
    assert mixture.dry is not None
    targets = mixture.dry if mixture.early is None else mixture.early
    scores = bss.score(np.stack(outputs), in_order=in_order)
    rate, has_targets = mixture.sample_rate, at_first_mic or mixture.early is None
    rows: list[Row] = []
    for talker, (target, number) in enumerate(zip(targets, scores.permutation, strict=True)):
        row: Row = {"signal_output": int(number) + 1 if number >= 0 else None}
        rows.append(row)
        ratios = {"sdr": scores.sdr[talker], "sir": scores.sir[talker], "sar": scores.sar[talker]}
        output = None
        if number >= 0:
            output = Output(audio=outputs[number], sample_rate=rate, reference=target, bss=ratios)
        has_reference = not np.isnan(scores.sdr[talker])
        measured = _measure(output, has_reference=has_reference)
        row |= {
            name: value
            for name, value in measured.items()
            if has_targets or name in ratios or not METRICS[name].needs_reference
        }
        if not has_reference:
            row["status"] = "silent-reference"
            continue
        if output is not None and has_targets:
            row["delay"] = 1000 * metrics.delay(target, output.audio, limit=rate // 2) / rate
        delay = row.get("delay", 0)
        # A dry reference is earlier than any microphone, so only an early image shows lateness.
        is_late = delay >= _MISALIGNED_MS and mixture.early is not None
        if output is None or is_silent(output.audio):
            row["status"] = "silent"
        elif not in_order and (is_late or delay <= -_MISALIGNED_MS):
            row["status"] = "late" if is_late else "early"
    return rows


def _score_without_references(
    mixture: Mixture, outputs: Sequence[Array], *, in_order: bool
) -> list[Row]:
    """Nothing pairs a method's signals with talkers here, so each talker gets their mean."""
    given = [Output(audio=x, sample_rate=mixture.sample_rate, reference=x[:0]) for x in outputs]
    missing = [None] * (mixture.n_sources - len(given))
    rows = [_measure(output, has_reference=False) for output in (*given, *missing)]
    if in_order:
        return rows
    means = {name: float(np.mean([row[name] for row in rows])) for name in rows[0]}
    return [dict(means) for _ in range(mixture.n_sources)]


def _measure(output: Output | None, *, has_reference: bool) -> Row:
    return {
        name: metric.worst if output is None else float(metric.function(output))
        for name, metric in METRICS.items()
        if has_reference or not metric.needs_reference
    }


@functools.lru_cache(maxsize=4096)
def normalized(text: str, language: str) -> str:
    """Every method of a scene is scored against the same turns."""
    return metrics.normalize(text, language)


def score_words(
    turns: Sequence[Sequence[str]],
    pieces: Sequence[Sequence[str]],
    signal_outputs: Sequence[int | None] | None,
    *,
    language: str,
    in_order: bool,
) -> list[Row]:
    """Each talker's error counts, from the texts of their turns and of each output's pieces.

    A source without a transcript has no turns. `signal_outputs` is BSS-eval's pairing, from 1.
    """

    def as_scored(texts: Sequence[str]) -> str:
        return " ".join(filter(None, (normalized(text, language) for text in texts)))

    references, hypotheses = (list(map(" ".join, texts)) for texts in (turns, pieces))
    said = [as_scored(texts) if texts else None for texts in turns]
    heard = list(map(as_scored, pieces))

    def count(pairing: Sequence[int | None]) -> list[metrics.ErrorCounts]:
        counts = [
            metrics.ErrorCounts()
            if text is None
            else metrics.count_errors(text, "" if output is None else heard[output], language)
            for text, output in zip(said, pairing, strict=True)
        ]
        for output in set(range(len(heard))) - set(pairing):
            counts[first] += metrics.count_errors("", heard[output], language)
        return counts

    first = next((talker for talker, text in enumerate(said) if text is not None), 0)
    pairing = list(range(len(said))) if in_order else metrics.pair_by_words(said, heard, language)
    rows: list[Row] = []
    for reference, text, output, counts in zip(
        references, said, pairing, count(pairing), strict=True
    ):
        raw, scored = ("", "") if None in (text, output) else (hypotheses[output], heard[output])  # type: ignore[index]
        rows.append(
            asdict(counts)
            | {
                "output": None if output is None else output + 1,
                "reference": reference,
                "reference_normalized": text or "",
                "hypothesis": raw,
                "hypothesis_normalized": scored,
                "looping": metrics.is_looping(scored, text or ""),
            }
        )
    rows[first]["surplus"] = " ".join(t for i, t in enumerate(hypotheses) if i not in pairing)
    if signal_outputs is not None:
        by_signal = count([output and output - 1 for output in signal_outputs])
        for row, counts in zip(rows, by_signal, strict=True):
            row["signal_errors"] = counts.errors
    return rows
