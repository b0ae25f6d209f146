"""Manifests with one record for each utterance: CSV, TSV, Common Voice and NeMo's JSON Lines."""

import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from sepwer.corpora.listing import Listing, Locator
from sepwer.errors import require
from sepwer.text_files import Report, column_name, number, read_table

Records = Sequence[tuple[str, Mapping[str, Any]]]
_COLUMNS = {  # what each may be called, in order of preference and without underscores
    "audio": "audiofilepath audiopath audiofile audio wavpath wavfilename wavfile wav path "
    "filepath filename audiofilename file",
    "text": "text transcript transcription sentence normalizedtext textnormalized wrd "
    "rawtranscription",
    "speaker": "speaker speakerid speakername spk spkid clientid talker",
    "sex": "sex gender",
    "language": "language lang locale",
    "id": "id uttid utteranceid",
    "start": "start starttime offset",
    "end": "end endtime stop",
    "duration": "duration",
    "channel": "channel",
}


def find_columns(titles: Collection[str]) -> dict[str, str]:
    """Our name for a column -> its title."""
    plain = {column_name(title).replace("_", ""): title for title in titles}
    return {
        ours: plain[name]
        for ours, names in _COLUMNS.items()
        for name in reversed(names.split())
        if name in plain
    }


def lists_speech(titles: Collection[str]) -> bool:
    return {"audio", "text"} <= find_columns(titles).keys()


def read_rows(path: Path, report: Report) -> Records:
    expected = "a column for the audio (path) and one for its transcript (text)"
    return read_table(path, is_header=lists_speech, expected=expected, report=report)


def read_delimited(path: Path, listing: Listing, prefix: str = "") -> None:
    rows = read_rows(path, listing.problems.append)
    listing.layout = "Common Voice" if "client_id" in rows[0][1] else "table"
    read_records(path, rows, listing, prefix)


def read_records(path: Path, records: Records, listing: Listing, prefix: str = "") -> None:
    """`prefix` starts each utterance's name, where a corpus has several manifests."""
    locate, known = Locator(path.parent), dict[tuple[str, ...], dict[str, str]]()
    rows = []
    for place, record in records:
        if (titles := tuple(record)) not in known:
            known[titles] = find_columns(titles)
        cells = {ours: record[title] for ours, title in known[titles].items()}
        rows.append((place, {key: cell for key, cell in cells.items() if cell is not None}))
    # A duration alone is often rounded, and is no reason to cut a file.
    has_segments = any(row.get("start") or row.get("end") for _, row in rows)
    for place, row in rows:
        with listing.at(place):
            for key, cell in row.items():
                require(isinstance(cell, str), f"{key} is {str(cell)[:80]}, not text or a number")
                row[key] = cell.strip()
            require("text" in row, "has no text")
            audio = locate(row.get("audio", ""))
            span = _span(row) if has_segments else None
            name = str(PurePosixPath(row["audio"].replace("\\", "/"))).removesuffix(audio.suffix)
            name += f"@{span[0]:g}" if span and span[0] else ""
            channel = row.get("channel", "")
            require(channel.isdecimal() or not channel, f"channel is {channel!r}, not 0, 1, ...")
            listing.add(
                prefix + (row.get("id") or name + f"#{channel}" * bool(channel)),
                audio,
                row["text"],
                span=span,
                channel=int(channel) if channel else None,
                **{key: row.get(key, "") for key in ("speaker", "sex", "language")},
            )


def _span(row: Mapping[str, str]) -> tuple[float, float]:
    start = number("start", row.get("start") or 0)
    if row.get("end"):
        return start, number("end", row["end"])
    return start, start + number("duration", row.get("duration") or math.inf)
