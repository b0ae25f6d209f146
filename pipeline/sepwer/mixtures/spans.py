"""Scenes that are a part of a longer recording."""

import math
from collections.abc import Mapping
from pathlib import Path

from sepwer.audio import inspect_audio
from sepwer.errors import require
from sepwer.text_files import number

Span = tuple[float, float]  # seconds
_ROUNDING = 0.1  # seconds by which a file that holds just the span may differ from it
_SLACK = 1.0  # seconds by which a file that goes with the recording may differ from it


def read_span(row: Mapping[str, str]) -> Span | None:
    """From the columns that a corpus's manifest has for it. None: the whole recording."""

    def seconds(*columns: str) -> float | None:
        return next((number(column, row[column]) for column in columns if row.get(column)), None)

    start, end = seconds("start", "start_time", "offset"), seconds("end", "end_time", "stop")
    if start is not None and end is None and (duration := seconds("duration")) is not None:
        end = start + duration
    span = start or 0.0, math.inf if end is None else end
    require(0 <= span[0] < span[1], f"starts at {span[0]:g} s and ends at {span[1]:g} s")
    return None if span == (0, math.inf) else span


def span_in(path: Path, span: Span, *, whole: float, may_be_short: bool = False) -> Span | None:
    """The span, if the file goes with the `whole` recording; None if it holds just that span.

    Its length tells. A clean utterance `may_be_short`, as it need not fill its scene.
    """
    own, start, end = inspect_audio(path).seconds, span[0], min(span[1], whole)
    surplus = own - (end - start)
    fits_span = surplus <= _ROUNDING and (may_be_short or surplus >= -_ROUNDING)
    if fits_span and abs(surplus) < abs(own - whole):
        return None
    require(
        not start or (own > start and abs(own - whole) <= _SLACK),
        f"{path}: lasts {own:.2f} s, which is neither the span of {start:g}-{end:g} s "
        f"nor the recording's {whole:.2f} s",
    )
    return span
