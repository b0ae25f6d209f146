"""FLEURS: LANGUAGE/SPLIT.tsv, without a header, beside audio/SPLIT/. It names no speakers."""

import re
from collections.abc import Sequence
from pathlib import Path

from sepwer.corpora.languages import folder_language
from sepwer.corpora.listing import Listing, is_file
from sepwer.errors import SepwerError
from sepwer.text_files import read_lines

# The sentence's number, the file, the text as written and normalised, its letters, samples, sex.
_ROW = re.compile(
    r"\d+\t(?P<file>[^\t]+\.wav)\t[^\t]*\t(?P<text>[^\t]*)\t[^\t]*\t\d+\t(?P<sex>\w+)"
)


def is_fleurs(table: Path) -> bool:
    if table.suffix.lower() != ".tsv" or not table.is_file():
        return False
    with table.open(encoding="utf-8-sig", errors="replace") as file:
        return any(_ROW.fullmatch(line.strip()) for line in file.read(10_000).split("\n"))


def read_fleurs(tables: Sequence[Path], listing: Listing) -> None:
    """Of several splits, those whose audio is unpacked."""
    listing.layout = "FLEURS"
    folders = {table: _audio_folder(table) for table in tables}
    for table, folder in folders.items():
        if not folder:
            missing = f"{table}: found none of its audio; unpack audio/{table.stem}.tar.gz in place"
            (listing.unpaired if any(folders.values()) else listing.problems).append(missing)
            continue
        language = folder_language(table.parent.name)
        for place, line in read_lines(table):
            with listing.at(place):
                if not (row := _ROW.fullmatch(line)):
                    raise SepwerError("not the seven columns of FLEURS, separated by tabs")
                audio = folder / row["file"]
                name = f"{language}/{audio.stem}".lstrip("/")
                listing.add(name, audio, row["text"], sex=row["sex"], language=language)


def _audio_folder(table: Path) -> Path | None:
    files = [row["file"] for _, line in read_lines(table) if (row := _ROW.fullmatch(line))]
    folders = (table.parent / name for name in (f"audio/{table.stem}", table.stem, "audio", ""))
    return next((f for f in folders if any(is_file(f / file) for file in files)), None)
