"""Three studio corpora with layouts of their own: CMU ARCTIC, VCTK and LJ Speech."""

import re
from collections.abc import Sequence
from pathlib import Path

from sepwer.corpora.listing import AUDIO_SUFFIXES, Listing
from sepwer.errors import SepwerError, require
from sepwer.text_files import read_lines, read_text

_ARCTIC_SEXES = dict.fromkeys(("axb", "clb", "eey", "ljm", "lnh", "slp", "slt"), "F")
_ARCTIC_SEXES |= dict.fromkeys(("aew", "ahw", "aup", "awb", "bdl", "fem", "gka", "jmk"), "M")
_ARCTIC_SEXES |= dict.fromkeys(("ksp", "rms", "rxr"), "M")


def read_arctic(prompt_files: Sequence[Path], listing: Listing) -> None:
    """cmu_us_NAME_arctic/etc/txt.done.data, beside wav/. Not every speaker read every prompt."""
    listing.layout = "CMU ARCTIC"
    for prompts in prompt_files:
        folder = prompts.parents[1]
        speaker = re.sub(r"^cmu_us_(.+)_arctic$", r"\1", folder.name)
        sex = _ARCTIC_SEXES.get(speaker, "")
        unread = {path.stem: path for path in sorted(folder.glob("wav/[!.]*.wav"))}
        for place, line in read_lines(prompts):
            with listing.at(place):
                if not (prompt := re.fullmatch(r'\(\s*(\S+)\s+"(.*)"\s*\)', line)):
                    raise SepwerError('not a prompt such as ( arctic_a0001 "Text." )')
                name, text = prompt[1], prompt[2].replace('\\"', '"')
                if audio := unread.pop(name, None):
                    listing.add(f"{speaker}_{name}", audio, text, speaker=speaker, sex=sex)
                else:
                    listing.unpaired.append(f"{place}: no file wav/{name}.wav")
        listing.unpaired += [f"{path}: no transcript" for path in unread.values()]


def read_vctk(root: Path, listing: Listing) -> None:
    """txt/SPEAKER/ID.txt, with wav48/SPEAKER/ID.wav or wav48_silence_trimmed/.../ID_mic1.flac."""
    listing.layout = "VCTK"
    table = root / "speaker-info.txt"
    rows = [line.split() for _, line in read_lines(table)] if table.is_file() else []
    sexes = {row[0].removeprefix("p"): row[2] for row in rows if len(row) > 2}
    unread = {
        path.stem.removesuffix("_mic1"): path
        for path in sorted(root.glob("wav*/*/[!.]*"))
        if path.suffix.lower() in AUDIO_SUFFIXES and not path.stem.endswith("_mic2")
    }
    for transcript in sorted(root.glob("txt/*/[!.]*.txt")):
        speaker = transcript.parent.name
        sex = sexes.get(speaker.removeprefix("p"), "")
        if audio := unread.pop(transcript.stem, None):
            with listing.at(transcript):
                listing.add(transcript.stem, audio, read_text(transcript), speaker=speaker, sex=sex)
        else:
            listing.unpaired.append(f"{transcript}: no audio")
    listing.unpaired += [f"{path}: no transcript" for path in unread.values()]


def is_ljspeech(table: Path) -> bool:
    """Whether it starts with `ID|`, where a table with a header names its columns."""
    if table.name != "metadata.csv" or not table.is_file():
        return False
    name, bar, _ = next(read_lines(table), ("", ""))[1].partition("|")
    return bool(bar) and bool(re.search(r"\d", name)) and (table.parent / "wavs").is_dir()


def read_ljspeech(table: Path, listing: Listing) -> None:
    """Lines of `ID|text|text with numbers in words`, without quoting, beside wavs/."""
    listing.layout = "LJ Speech"
    for place, line in read_lines(table):
        name, *texts = (cell.strip() for cell in line.split("|"))
        speaker, sex = ("LJ", "F") if name.startswith("LJ") else (table.parent.name, "")
        with listing.at(place):
            require(len(texts) in (1, 2), "not of the form ID|text or ID|text|normalised text")
            audio = table.parent / "wavs" / f"{name.removesuffix('.wav')}.wav"
            listing.add(name, audio, texts[-1] or texts[0], speaker=speaker, sex=sex)
