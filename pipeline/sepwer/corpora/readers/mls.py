"""Multilingual LibriSpeech: SPLIT/transcripts.txt beside audio/SPEAKER/BOOK/SPEAKER_BOOK_N.flac."""

import re
from collections.abc import Sequence
from pathlib import Path

from sepwer.corpora.listing import Listing, audio_named
from sepwer.corpora.readers.librispeech import read_sexes
from sepwer.errors import require
from sepwer.languages import named_language
from sepwer.text_files import read_lines

TRANSCRIPTS = "transcripts.txt"


def is_mls(transcripts: Path) -> bool:
    if transcripts.name != TRANSCRIPTS:
        return False
    return any(transcripts.parent.glob("audio/[0-9]*/[0-9]*/[0-9]*_[0-9]*_[0-9]*"))


def read_mls(transcript_files: Sequence[Path], listing: Listing) -> None:
    listing.layout = "MLS"
    for transcripts in transcript_files:
        root = transcripts.parent.parent
        sexes = read_sexes(root / "metainfo.txt")
        named = re.match("mls_([a-z]+)", root.name.lower())
        language = named_language(named[1]) if named else ""
        for place, line in read_lines(transcripts):
            name, *words = line.split()
            with listing.at(place):
                is_sound = re.fullmatch(r"\d+_\d+_\d+", name) and line.count("\t") < 2
                require(is_sound, "not of the form SPEAKER_BOOK_NUMBER TEXT")
                speaker, book, _ = name.split("_")
                audio = audio_named(transcripts.parent / "audio" / speaker / book, name)
                sex = sexes.get(speaker, "")
                text = " ".join(words)
                listing.add(name, audio, text, speaker=speaker, sex=sex, language=language)
