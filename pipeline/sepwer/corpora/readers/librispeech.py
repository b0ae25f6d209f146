"""The LibriSpeech layout: SPEAKER/CHAPTER/SPEAKER-CHAPTER.trans.txt beside its FLAC files."""

from collections.abc import Sequence
from pathlib import Path

from sepwer.corpora.listing import Listing, audio_named
from sepwer.text_files import read_lines

LAYOUT = "LibriSpeech"


def read_librispeech(root: Path, transcripts: Sequence[Path], listing: Listing) -> None:
    """`root` is the archive's root, or one subset, speaker or chapter."""
    listing.layout, sexes = LAYOUT, find_sexes(root)
    for transcript in transcripts:
        with listing.at(transcript):
            for place, line in read_lines(transcript):
                name, *words = line.split()
                speaker = name.split("-")[0] if "-" in name else ""
                audio = audio_named(transcript.parent, name)
                sex = sexes.get(speaker, "")
                with listing.at(place):
                    listing.add(name, audio, " ".join(words), speaker=speaker, sex=sex)


def find_sexes(root: Path) -> dict[str, str]:
    """From the list of speakers of LibriSpeech or LibriTTS, in or above this folder."""
    folders = (root / "LibriSpeech", root, *root.parents[:3])
    tables = (folder / name for folder in folders for name in ("SPEAKERS.TXT", "SPEAKERS.txt"))
    return next(filter(None, map(read_sexes, tables)), {})


def read_sexes(table: Path) -> dict[str, str]:
    """From lines of `SPEAKER | SEX | ...`, if the file is there."""
    rows = (line.split("|") for _, line in (read_lines(table) if table.is_file() else ()))
    return {row[0].strip(): row[1] for row in rows if len(row) > 1}
