"""A Kaldi data directory: wav.scp and text, and perhaps segments, utt2spk and spk2gender."""

import math
from pathlib import Path

from sepwer.corpora.listing import Listing, Locator, is_file
from sepwer.corpora.readers.commands import Source, decoded_source
from sepwer.errors import require
from sepwer.text_files import number, read_lines


def read_kaldi(folder: Path, listing: Listing) -> None:
    listing.layout, locate = "Kaldi", Locator(folder)
    require((folder / "text").is_file(), f"{folder}: has wav.scp, but no file named text")
    sources, texts, segments, speakers, sexes, languages = (
        _read_pairs(folder / name, listing)
        for name in ("wav.scp", "text", "segments", "utt2spk", "spk2gender", "utt2lang")
    )
    recordings = {}
    for name, (place, written) in sources.items():
        with listing.at(place):
            source = decoded_source(written) if written.endswith("|") else Source(written)
            require(is_file(path := locate(source.file)), f"no file {path}")
            recordings[name] = path, source
    for name, (place, text) in texts.items():
        recording, span, channel = name, None, None
        with listing.at(segments[name][0] if name in segments else place):
            if segments:
                require(name in segments, f"{name} is not in segments")
                recording, span, channel = _segment(segments[name][1])
            require(recording in sources, f"{recording} is not in wav.scp")
            require(name in speakers or not speakers, f"{name} is not in utt2spk")
            if recording in recordings:
                (path, source), speaker = recordings[recording], _value(speakers, name)
                require(not (source.is_mono and channel), f"{recording} has only the channel 0")
                listing.add(
                    name,
                    path,
                    text,
                    speaker="" if speaker == name else speaker,  # Kaldi's way to say unknown
                    sex=_value(sexes, speaker),
                    language=_value(languages, name),
                    span=span,
                    channel=source.channel if source.is_mono else channel,
                )
    listed = (segments or sources).items()
    listing.unpaired += [f"{at}: no transcript" for name, (at, _) in listed if name not in texts]


def _read_pairs(path: Path, listing: Listing) -> dict[str, tuple[str, str]]:
    """Each line's first word -> its place and the rest."""
    pairs: dict[str, tuple[str, str]] = {}
    for place, line in read_lines(path) if path.is_file() else ():
        key, *rest = line.split(maxsplit=1)
        if key in pairs:
            listing.problems.append(f"{place}: {key} is listed twice")
        pairs.setdefault(key, (place, "".join(rest)))
    return pairs


def _value(pairs: dict[str, tuple[str, str]], key: str) -> str:
    return pairs[key][1] if key in pairs else ""


def _segment(text: str) -> tuple[str, tuple[float, float], int | None]:
    cells = text.split()
    require(len(cells) in (3, 4), "not of the form UTTERANCE RECORDING START END [CHANNEL]")
    channel = "".join(cells[3:])
    require(channel.isdecimal() or not channel, f"channel is {channel!r}, not 0, 1, ...")
    start, end = number("start", cells[1]), number("end", cells[2])
    return cells[0], (start, math.inf if end == -1 else end), int(channel) if channel else None
