"""Lhotse manifests: a cut set, or supervisions beside their recordings."""

from pathlib import Path
from typing import Any

from sepwer.corpora.listing import Listing, Locator
from sepwer.corpora.readers.commands import Source, decoded_source
from sepwer.corpora.readers.records import Records
from sepwer.errors import SepwerError, require
from sepwer.text_files import number, read_json

_KEYS = {"supervisions", "tracks", "recording_id", "sources"}
_ROUNDING = 1e-3  # seconds: Lhotse rounds the times of a cut to samples


def is_lhotse(record: Any) -> bool:
    return "audio_filepath" not in record and not _KEYS.isdisjoint(record)


def read_lhotse(path: Path, records: Records, listing: Listing) -> None:
    listing.layout, locate = "Lhotse", Locator(path.parent)
    recordings, seen = {}, dict[tuple[str, ...], float]()
    if "sources" in records[0][1]:
        recordings = {record.get("id"): record for _, record in records}
        records = _partner(path, "recordings", "supervisions", listing)
    elif "recording_id" in records[0][1]:
        partner = _partner(path, "supervisions", "recordings", listing)
        recordings = {record.get("id"): record for _, record in partner}
    for place, record in records:
        with listing.at(place):
            try:
                if recordings:
                    name = record["recording_id"]
                    require(name in recordings, f"no recording {name}")
                    _add(record, recordings[name], 0.0, locate, listing)
                    continue
                require("recording" in record, "this cut is mixed or has no recording")
                start = number("start", record["start"])
                for supervision in record["supervisions"]:
                    if not _is_repeat(supervision, record["recording"], start, seen):
                        _add(supervision, record["recording"], start, locate, listing)
            except (KeyError, TypeError, AttributeError, IndexError) as error:
                raise SepwerError(f"not as Lhotse writes it ({error!r})") from None


def _partner(path: Path, own: str, other: str, listing: Listing) -> Records:
    partner = path.with_name(path.name.replace(own, other))
    require(own in path.name and partner.is_file(), f"{path}: needs a {other} file beside it")
    return list(read_json(partner, listing.problems.append))


def _is_repeat(
    said: Any, recording: Any, offset: float, seen: dict[tuple[str, ...], float]
) -> bool:
    """Every cut that overlaps a supervision lists the whole of it, timed from its own start."""
    key = said["id"], recording["id"], said["duration"], said.get("text")
    start = offset + number("start", said["start"])
    if key in seen:
        return abs(seen[key] - start) < _ROUNDING
    seen[key] = start
    return False


def _add(said: Any, recording: Any, offset: float, locate: Locator, listing: Listing) -> None:
    changes = {transform["name"] for transform in recording.get("transforms") or ()} - {"Resample"}
    require(not changes, f"its recording is transformed ({', '.join(sorted(changes))})")
    wanted = said.get("channel", "0")
    wanted = wanted[0] if isinstance(wanted, list) else wanted
    source = next((s for s in recording["sources"] if wanted in s["channels"]), None)
    if source is None:
        raise SepwerError(f"its recording has no channel {wanted}")
    require(source["type"] in ("file", "command"), f"its audio is a {source['type']}, not a file")
    is_file = source["type"] == "file"
    file, channel, _ = Source(source["source"]) if is_file else decoded_source(source["source"])
    if len(source["channels"]) > 1:
        channel = source["channels"].index(wanted)
    start = offset + number("start", said["start"])
    start = 0.0 if -_ROUNDING < start < 0 else start
    end = start + number("duration", said["duration"])
    is_whole = start == 0 and abs(end - number("duration", recording["duration"])) < _ROUNDING
    listing.add(
        said["id"],
        locate(file),
        said.get("text") or "",
        speaker=said.get("speaker") or "",
        sex=said.get("gender") or "",
        language=said.get("language") or "",
        span=None if is_whole else (start, end),
        channel=channel,
    )
