"""From a scene's outputs, signal metrics and transcripts to its rows of the results table."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import asdict

from sepwer.digest import digest
from sepwer.metrics import ErrorCounts
from sepwer.plugins.methods import Method
from sepwer.runner.plan import CONDITIONS, Plan
from sepwer.runner.scoring import Row, scoring_digest
from sepwer.runner.stream_scoring import score_diarization, score_streams
from sepwer.runner.turn_taking import turn_taking
from sepwer.runner.work import Work
from sepwer.types import Segment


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
                words = _words(plan, work, label, name, signals)
            else:
                words = [{"output": signal.get("signal_output")} for signal in signals]
            turns = _diarization(plan, work, label, name)
            for talker, signal, word, turn in zip(talkers, signals, words, turns, strict=True):
                row: Row = talker | method | {"seconds": outputs.seconds} | signal | word | turn
                if output := row.get("output"):
                    row["clip"] = clips[output - 1] if outputs.turns is None else None
                elif row["status"] == "ok" and plan.recognizers and not work.scene.takes_turns:
                    row["status"] = "silent"  # in a meeting, outputs need not be talkers
                rows.append(row | {"recognizer": name})
    return rows


def _talkers(work: Work) -> Iterator[Row]:
    scene, rendered = work.scene, work.rendered
    assert rendered
    facts = {"scene": scene.name, "draw": scene.draw, "mics": scene.mics}
    facts |= {"talkers": scene.talkers, **scene.facts(), **rendered.facts}
    facts["turn_taking"] = turn_taking(scene, rendered)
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


def _words(plan: Plan, work: Work, label: str, recognizer: str, signals: list[Row]) -> list[Row]:
    scene, rendered = work.scene, work.rendered
    assert rendered
    pairing = [row["signal_output"] for row in signals] if "signal_output" in signals[0] else None
    score = functools.partial(
        score_streams,
        rendered.turns(),
        work.streams(label, recognizer),
        pairing,
        label=label if label in CONDITIONS else "",
        language=scene.utterances[0].language,
        turn_taking=turn_taking(scene, rendered),
        is_meeting=scene.takes_turns,
    )
    return plan.store.remember(
        "scores", digest(score.args, score.keywords, scoring_digest()), score
    )


def _diarization(plan: Plan, work: Work, label: str, recognizer: str) -> list[Row]:
    """Of the turns that a method gave; or else of its streams, active where they have words."""
    outputs, unscored = work.outputs[label], [Row()] * work.scene.talkers
    assert work.rendered
    if not work.scene.takes_turns or label in CONDITIONS or outputs.status == "skipped":
        return unscored
    if outputs.turns is not None:
        found = [Segment(speaker=name, start=start, end=end) for name, start, end in outputs.turns]
    elif plan.recognizers:
        pieces = itertools.chain(*work.streams(label, recognizer))
        found = [piece for piece in pieces if any(map(str.isalnum, piece.text or ""))]
    else:
        return unscored
    score = functools.partial(score_diarization, work.rendered.turns(), found)
    return plan.store.remember("scores", digest(score.args, scoring_digest()), score)
