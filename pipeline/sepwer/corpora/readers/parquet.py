"""Parquet files, as Hugging Face stores datasets: the audio is a path, or a file's bytes."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from sepwer.corpora.languages import folder_language
from sepwer.corpora.listing import AUDIO_SUFFIXES, Listing, is_file
from sepwer.corpora.readers import records
from sepwer.errors import SepwerError, require
from sepwer.files import write_files
from sepwer.paths import cache_home

Row = dict[str, Any]
_BATCH = 32  # rows, each with its audio, that are in memory at once
_OF_THE_ORIGINAL = ("start", "end", "channel")  # embedded audio is already cut from a recording


def read_parquet(root: Path, files: Sequence[Path], listing: Listing) -> None:
    """Embedded audio is copied to sepwer's cache, since the stages read files."""
    listing.layout = "Parquet"
    tables: dict[Path, list[Row]] = {}
    for path in files:
        with listing.at(path):
            tables[path] = list(_rows(path))
    every_row = [row for rows in tables.values() for row in rows]
    # FLEURS's id numbers the sentence, which several people read.
    key = next((key for key in ("id", "name") if _tells_apart(every_row, key)), "")
    for path, rows in tables.items():
        shard = path.relative_to(root).with_suffix("").as_posix()
        texts = [str(row.get("text")) for row in rows[:1000]]
        named = (folder_language(folder.name, texts) for folder in path.parents[:2])
        language = next(filter(None, named), "")
        placed = [
            (
                f"{path}, row {n}",
                {"language": language} | row | {"id": row.get(key, f"{shard}#{n}")},
            )
            for n, row in enumerate(rows, 1)
        ]
        records.read_records(path, placed, listing)


def _tells_apart(rows: Sequence[Row], key: str) -> bool:
    return len({str(row[key]) for row in rows if row.get(key)}) == len(rows)


def _rows(path: Path) -> Iterator[Row]:
    """Each row's cells that are filled in, by our names for the columns. Numbers become text."""
    try:
        import pyarrow.parquet
    except ImportError:
        raise SepwerError("Parquet files need pyarrow: pip install 'sepwer[parquet]'") from None
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            schema = file.schema_arrow
            require(records.lists_speech(schema.names), "has no columns for audio and its text")
            columns, labels = records.find_columns(schema.names), _class_labels(schema.metadata)
            if "audio" in schema.names:  # the other names are then of paths on another machine
                columns["audio"] = "audio"
            if "lang_id" in labels:  # FLEURS's codes; its names are not all known to Whisper
                columns["language"] = "lang_id"
            for batch in file.iter_batches(_BATCH, columns=list(columns.values())):
                for cells in batch.to_pylist():
                    row = {ours: _cell(cells[c], labels.get(c)) for ours, c in columns.items()}
                    yield _with_audio_file({k: cell for k, cell in row.items() if cell is not None})
    except (pyarrow.ArrowException, OSError) as error:
        raise SepwerError(f"not a whole Parquet file ({error})") from None


def _class_labels(metadata: dict[bytes, bytes] | None) -> dict[str, list[str]]:
    """The names that the numbers in a column stand for, such as male and female."""
    try:
        features = json.loads((metadata or {})[b"huggingface"])["info"]["features"]
        return {title: kind["names"] for title, kind in features.items() if "names" in kind}
    except (KeyError, TypeError, ValueError, AttributeError):
        return {}


def _cell(value: object, labels: list[str] | None) -> object:
    if labels and isinstance(value, int):
        return labels[value] if 0 <= value < len(labels) else None
    return str(value) if isinstance(value, int | float) else value


def _with_audio_file(row: Row) -> Row:
    audio = row.get("audio")
    audio = audio if isinstance(audio, dict) else {"bytes": audio, "path": audio}
    content, written = audio.get("bytes"), audio.get("path")
    original = PurePosixPath(written if isinstance(written, str) else "")
    row = row | {"name": original.stem}
    if not isinstance(content, bytes):
        return row | {"audio": written}
    # Named by its content, a copy can never be out of date.
    name, suffix = hashlib.sha256(content).hexdigest(), original.suffix.lower()
    copy = cache_home().absolute() / "parquet" / name[:2] / name
    copy = copy.with_suffix(suffix if suffix in AUDIO_SUFFIXES else "")
    if not is_file(copy) or copy.stat().st_size != len(content):
        write_files({copy: content})
    return {k: cell for k, cell in row.items() if k not in _OF_THE_ORIGINAL} | {"audio": str(copy)}
