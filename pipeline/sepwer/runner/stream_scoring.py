"""The scoring rules for timed text: from a method's streams to each talker's word errors."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import numpy as np

from sepwer import metrics
from sepwer.languages import UNSPACED_LANGUAGES
from sepwer.metrics.blame import Share, shares
from sepwer.metrics.meetings import Streams, in_time
from sepwer.metrics.untimed import estimated_turns
from sepwer.runner.plan import CONDITIONS
from sepwer.runner.scoring import Row, normalized, score_words
from sepwer.runner.turn_taking import TurnTaking
from sepwer.types import Segment

_EDITS = {"substitutions": "replace", "deletions": "delete", "insertions": "insert"}


def score_streams(
    reference: Sequence[Segment],
    streams: Streams,
    signal_outputs: Sequence[int | None] | None,
    *,
    label: str,
    language: str,
    turn_taking: TurnTaking,
    is_meeting: bool,
) -> list[Row]:
    """A row for each talker: the counts of cpWER and ORC-WER; in a meeting, timed ones too."""
    by_piece = is_meeting or turn_taking == "estimated"
    if not by_piece:  # a number may run across two pieces
        streams = [[_as_one(stream)] for stream in streams]
    talkers = {turn.speaker: list[str]() for turn in reference}
    for turn in in_time(reference):
        talkers[turn.speaker] += [] if turn.text is None else [turn.text]
    pieces = [[piece.text or "" for piece in stream] for stream in streams]
    rows = score_words(
        list(talkers.values()),
        pieces,
        signal_outputs,
        language=language,
        in_order=label in CONDITIONS,
    )
    by_speaker = dict(zip(talkers, rows, strict=True))
    for row in rows:
        if by_piece and row["output"]:
            row["looping"] = _loops(streams[row["output"] - 1], reference, language)

    if label == "mixture":
        streams = streams[:1]
    else:  # a source without a transcript, such as music, takes its output out of the count
        spent = {row["output"] for speaker, row in by_speaker.items() if not talkers[speaker]}
        streams = [stream for number, stream in enumerate(streams, 1) if number not in spent]
    said = [_as_scored(turn, language) for turn in reference if turn.text is not None]
    heard = [[_as_scored(piece, language) for piece in stream] for stream in streams]
    if not said:
        return [row | {"orc_errors": 0, "orc_margin": 0} for row in rows]

    found, margin = _combined(said, heard, estimate=turn_taking == "estimated")
    for speaker, row in by_speaker.items():
        row["orc_errors"] = found[speaker].edits.total()
        if turn_taking and label == "mixture" and talkers[speaker]:
            row |= _counts_of_share(row, found[speaker], language)
    totals = {"orc_margin": margin}
    if is_meeting:
        timed = metrics.orc_errors(said, heard, collar=metrics.COLLAR)
        totals = {"tcorc_errors": timed.errors, "orc_margin": max(margin, timed.margin)}
        if label != "mixture":
            totals["tcp_errors"] = metrics.cp_errors(said, heard, collar=metrics.COLLAR)
    sizes = [row["words"] for row in rows]
    for name, total in totals.items():
        for row, part in zip(rows, _shared_out(total, sizes), strict=True):
            row[name] = part
    return rows


def score_diarization(reference: Sequence[Segment], found: Sequence[Segment]) -> list[Row]:
    """A row for each talker, with the meeting's seconds shared out by how long each one talks."""
    talking = {turn.speaker: 0.0 for turn in reference}
    for turn in reference:
        talking[turn.speaker] += turn.end - turn.start
    errors = asdict(metrics.diarization_errors(reference, found))
    count = {"talkers_found": len({turn.speaker for turn in found})}
    return [
        {
            f"{name}_time": total * seconds / (sum(talking.values()) or 1)
            for name, total in errors.items()
        }
        | count
        for seconds in talking.values()
    ]


def _as_one(stream: Sequence[Segment]) -> Segment:
    return Segment(speaker="", start=0, end=0, text=" ".join(piece.text or "" for piece in stream))


def _as_scored(segment: Segment, language: str) -> Segment:
    """Normalised; and where a language has no spaces, with each character as a word."""
    text = normalized(segment.text or "", language)
    return replace(segment, text=" ".join(text) if language in UNSPACED_LANGUAGES else text)


def _combined(
    said: Sequence[Segment], heard: Streams, *, estimate: bool
) -> tuple[dict[str, Share], int]:
    """Each talker's share of the optimal combination, and its margin."""
    # Estimated turns are never let do worse than the whole texts, which true turns could not.
    references = [estimated_turns(said, heard), said] if estimate else [said]
    tried = [(metrics.orc_errors(turns, heard), turns) for turns in references]
    best, turns = min(tried, key=lambda each: each[0].errors)
    return shares(turns, heard, best.streams), best.margin


def _counts_of_share(row: Row, share: Share, language: str) -> Row:
    """A talker's counts against their part of a single stream."""
    is_unspaced = language in UNSPACED_LANGUAGES
    heard = ("" if is_unspaced else " ").join(share.heard)
    counts = metrics.count_errors(row["reference_normalized"], heard, language)
    if is_unspaced:
        counts = replace(counts, character_errors=share.edits.total())
    else:
        counts = replace(counts, **{name: share.edits[edit] for name, edit in _EDITS.items()})
    by_signal = {"signal_errors": counts.errors} if "signal_errors" in row else {}
    return asdict(counts) | by_signal | {"hypothesis_normalized": heard}


def _loops(stream: Sequence[Segment], reference: Sequence[Segment], language: str) -> bool:
    """Piece by piece, beside what was said then: over a long text, any phrase comes again."""

    def loops(piece: Segment) -> bool:
        then = (turn for turn in reference if turn.start < piece.end and turn.end > piece.start)
        heard = normalized(piece.text or "", language)
        return metrics.is_looping(heard, "") and metrics.is_looping(
            heard, " ".join(normalized(turn.text or "", language) for turn in then)
        )

    return any(map(loops, stream))


def _shared_out(total: int, sizes: Sequence[int]) -> list[int]:
    """Whole numbers in proportion to the sizes, whose sum is the total."""
    running = np.cumsum(sizes if any(sizes) else [1] * len(sizes))
    return [int(part) for part in np.diff(total * running // running[-1], prepend=0)]
