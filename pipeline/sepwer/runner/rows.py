"""From a scene's outputs, signal metrics and transcripts to its rows of the results table."""

from collections.abc import Iterator
from dataclasses import asdict

from sepwer.digest import digest
from sepwer.metrics import ErrorCounts
from sepwer.plugins.methods import Method
from sepwer.runner.plan import CONDITIONS, Plan
from sepwer.runner.scoring import Row, score_words, scoring_digest
from sepwer.runner.work import Work
from sepwer.types import talker_texts


def scene_rows(plan: Plan, work: Work) -> list[Row]:
    """One for each condition or method, recogniser and talker."""
    assert work.signals is not None
    talkers, rows = list(_talkers(work)), []
    for label, outputs in work.outputs.items():
        method = {"method": label, "kind": _kind(plan, label)}
        method |= {"status": outputs.status, "note": outputs.note}
        signals, clips = work.signals[label], [work.audible[clip] for clip in outputs.clips]
        for name in plan.recognizers or [""]:
            if outputs.status == "skipped":
                words = [asdict(ErrorCounts()) if plan.recognizers else {}] * len(talkers)
            elif plan.recognizers:
                streams = work.streams(label, name)
                heard = [" ".join(piece.text or "" for piece in stream) for stream in streams]
                words = _words(plan, work, label, heard, signals)
            else:
                words = [{"output": signal.get("signal_output")} for signal in signals]
            for talker, signal, word in zip(talkers, signals, words, strict=True):
                row: Row = talker | method | {"seconds": outputs.seconds} | signal | word
                if output := row.get("output"):
                    row["clip"] = clips[output - 1] if outputs.turns is None else None
                elif row["status"] == "ok" and plan.recognizers:
                    row["status"] = "silent"
                rows.append(row | {"recognizer": name})
    return rows


def _talkers(work: Work) -> Iterator[Row]:
    scene, rendered = work.scene, work.rendered
    assert rendered
    facts = {"scene": scene.name, "draw": scene.draw, "mics": scene.mics}
    facts |= {"talkers": scene.talkers, **scene.facts(), **rendered.facts}
    for index, utterance in enumerate(scene.utterances):
        yield {
            **utterance.facts,
            **facts,
            "talker": index + 1,
            "speaker": utterance.speaker,
            "utterance": utterance.id,
            "language": utterance.language,
            "duration": rendered.durations[index] if rendered.durations else None,
        }


def _kind(plan: Plan, label: str) -> str:
    if label in CONDITIONS:
        return "condition"
    method = plan.methods[label]
    if not isinstance(method, Method):
        return "method"
    return "oracle" if method.is_oracle else "guided" if method.is_guided else "method"


def _words(
    plan: Plan, work: Work, label: str, hypotheses: list[str], signals: list[Row]
) -> list[Row]:
    assert work.rendered
    references = talker_texts(work.rendered.turns())
    pairing = [row["signal_output"] for row in signals] if "signal_output" in signals[0] else None
    language, in_order = work.scene.utterances[0].language, label in CONDITIONS
    return plan.store.remember(
        "scores",
        digest(references, hypotheses, pairing, language, in_order, scoring_digest()),
        lambda: score_words(references, hypotheses, pairing, language=language, in_order=in_order),
    )
