"""Who says what and when, in the field's four formats: STM, CTM, RTTM and SegLST."""

import itertools
import json
import math
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from sepwer.errors import SepwerError, SepwerWarning, require
from sepwer.text_files import column_name, number, read_json, read_lines
from sepwer.types import Segment

Recordings = Mapping[str, Sequence[Segment]]
Entry = tuple[str, Segment] | None  # a recording's name and a segment; None: a line without one

OVERSHOOT = 0.5  # seconds by which a turn may pass the end of its recording, unremarked
_STM_LABEL = re.compile(r"<(o?|[^<>]*,[^<>]*)>", re.IGNORECASE)  # but <unk> is a word
_UNSCORED = "ignore_time_segment_in_scoring"
_RTTM_WITHOUT_TURNS = """SEGMENT NOSCORE NO_RT_METADATA LEXEME NON-LEX NON-SPEECH FILLER EDIT IP
SU CB A/P SPKR-INFO""".split()  # noqa: SIM905
_CONFIDENCE = re.compile(r"<NA>|[-+\d.,e]+\*?", re.IGNORECASE)
_SEGLST_KEYS = ("session_id", "speaker", "start_time", "end_time")


def read_segments(path: str | Path) -> dict[str, list[Segment]]:
    """Each recording's segments, in the file's order. The file's ending tells its format.

    RTTM has no text. CTM has a segment for each word, and its channel stands for the speaker.
    """
    path = Path(path).expanduser()
    require(path.is_file(), f"{path}: no such file")
    ending = Path(path.name.lower().removesuffix(".gz")).suffix
    require(ending in _FORMATS, f"{path}: its name must end in {', '.join(_FORMATS)}")
    read, parse = _FORMATS[ending]
    recordings: dict[str, list[Segment]] = {}
    for place, content in read(path):
        try:
            entry = parse(content)
        except SepwerError as error:
            raise SepwerError(f"{place}: {error}") from None
        if entry:
            recordings.setdefault(entry[0], []).append(entry[1])
    return recordings


def _read_fields(path: Path) -> Iterator[tuple[str, list[str]]]:
    for place, line in read_lines(path):
        if not line.startswith((";", "#")):
            yield place, line.split()


def _stm_entry(fields: list[str]) -> Entry:
    require(len(fields) >= 5, "STM has a recording, channel, speaker, start, end and the words")
    recording, _, speaker, start, end, *words = fields
    if words and _STM_LABEL.fullmatch(words[0]):
        words = words[1:]
    text = " ".join(words)
    if text.lower() == _UNSCORED:
        message = f"{recording} has {_UNSCORED}, but words that are heard there count as errors"
        warnings.warn(message, SepwerWarning, stacklevel=3)
        return None
    return recording, timed_segment(speaker, start, end, text)


def _ctm_entry(fields: list[str]) -> Entry:
    require(
        len(fields) in (5, 6, 7, 8) and all(map(_CONFIDENCE.fullmatch, fields[5:6])),
        "CTM has a recording, channel, start, duration, one word and perhaps a confidence",
    )
    recording, channel, start, duration, word = fields[:5]
    speaker = fields[7] if len(fields) == 8 else channel  # NIST's longer form has a speaker
    return recording, _lasting(speaker, start, duration, word)


def _rttm_entry(fields: list[str]) -> Entry:
    if fields[0].upper() in _RTTM_WITHOUT_TURNS:
        return None
    require(
        fields[0].upper() == "SPEAKER"
        and len(fields) in (8, 9, 10)
        and all(map(_CONFIDENCE.fullmatch, fields[8:])),
        "RTTM is like `SPEAKER recording 1 start duration <NA> <NA> speaker <NA> <NA>`, "
        "with no space in a name",
    )
    _, recording, _, start, duration, _, _, speaker = fields[:8]
    require(speaker.upper() != "<NA>", "names no speaker in its eighth field")
    return recording, _lasting(speaker, start, duration, None)


def _seglst_entry(record: dict[str, Any]) -> Entry:
    record = {column_name(key): value for key, value in record.items()}
    for key in _SEGLST_KEYS:
        require(isinstance(record.get(key), str) and record[key].strip(), f"needs a {key}")
    recording, speaker, start, end = (record[key].strip() for key in _SEGLST_KEYS)
    words = record.get("words")
    require(isinstance(words, str | None), "its words must be one string")
    return recording, timed_segment(speaker, start, end, words and " ".join(words.split()))


_Reader = Callable[[Path], Iterable[tuple[str, Any]]]
_FORMATS: dict[str, tuple[_Reader, Callable[[Any], Entry]]] = {
    ".stm": (_read_fields, _stm_entry),
    ".ctm": (_read_fields, _ctm_entry),
    ".rttm": (_read_fields, _rttm_entry),
    ".json": (read_json, _seglst_entry),
    ".jsonl": (read_json, _seglst_entry),
    ".seglst": (read_json, _seglst_entry),
}


def timed_segment(speaker: str, start: str, end: str, text: str | None) -> Segment:
    """From times as a file has them."""
    first, last = _seconds("the start", start), _seconds("the end", end)
    require(first <= last, f"ends at {end} s, before its start at {start} s")
    return Segment(speaker=speaker, start=first, end=last, text=text)


def _lasting(speaker: str, start: str, duration: str, text: str | None) -> Segment:
    first = _seconds("the start", start)
    last = round(first + _seconds("the duration", duration), 9)
    return Segment(speaker=speaker, start=first, end=last, text=text)


def _seconds(name: str, text: str) -> float:
    seconds = number(name, text)
    require(0 <= seconds < math.inf, f"{name} is {text}, not a time from 0 s")
    return seconds


def to_stm(recordings: Recordings) -> str:
    return "".join(
        f"{recording} 1 {s.speaker} {s.start:.3f} {s.end:.3f} {' '.join(_words(s))}".rstrip() + "\n"
        for recording, s in _as_fields(recordings)
    )


def to_rttm(recordings: Recordings) -> str:
    return "".join(
        f"SPEAKER {recording} 1 {_start_and_duration(s)} <NA> <NA> {s.speaker} <NA> <NA>\n"
        for recording, s in _as_fields(recordings)
    )


def to_ctm(recordings: Recordings) -> str:
    """The speaker is the channel. Words share their segment's time by their numbers of letters."""
    words = [(recording, word) for recording, s in _as_fields(recordings) for word in _by_word(s)]
    words.sort(key=lambda entry: (entry[0], entry[1].speaker, entry[1].start))  # as sclite needs
    return "".join(f"{name} {w.speaker} {_start_and_duration(w)} {w.text}\n" for name, w in words)


def to_seglst(recordings: Recordings) -> str:
    records = [
        dict(zip(_SEGLST_KEYS, (name, s.speaker, round(s.start, 3), round(s.end, 3)), strict=True))
        | ({} if s.text is None else {"words": s.text})
        for name, segments in recordings.items()
        for s in segments
    ]
    return json.dumps(records, indent=1, ensure_ascii=False) + "\n"


def _as_fields(recordings: Recordings) -> Iterator[tuple[str, Segment]]:
    """With names that are one field each, in formats that part fields by spaces."""
    names = _field_names(recordings)
    for recording, segments in recordings.items():
        speakers = _field_names({segment.speaker for segment in segments})
        for segment in segments:
            yield names[recording], replace(segment, speaker=speakers[segment.speaker])


def _field_names(names: Collection[str]) -> dict[str, str]:
    fields = {name: _field_name(name) for name in names}
    require(len(set(fields.values())) == len(fields), "two names differ only in their spaces")
    return fields


def _field_name(name: str) -> str:
    return re.sub(r"\s+|^[;#]|^$", "_", name)


def _words(segment: Segment) -> list[str]:
    return (segment.text or "").split()


def _by_word(segment: Segment) -> Iterator[Segment]:
    letters = [0, *itertools.accumulate(map(len, _words(segment)))]
    per_letter = (segment.end - segment.start) / (letters[-1] or 1)
    times = [segment.start + count * per_letter for count in letters]
    for word, (start, end) in zip(_words(segment), itertools.pairwise(times), strict=True):
        yield replace(segment, start=start, end=end, text=word)


def _start_and_duration(segment: Segment) -> str:
    return f"{segment.start:.3f} {round(segment.end, 3) - round(segment.start, 3):.3f}"


def turns_for(path: str | Path, *, recording: str, seconds: float) -> list[Segment]:
    """Who speaks when in a recording of this name and length, in order of time.

    A speaker's overlapping turns are joined, and turns are cut at the recording's end. That, and
    a file whose only recording has another name, each give a `SepwerWarning`; both are an error.
    """
    return choose_turns(read_segments(path), path=path, names=[recording], seconds=seconds)


def choose_turns(
    recordings: Recordings, *, path: str | Path, names: Sequence[str], seconds: float
) -> list[Segment]:
    """`turns_for`, from a file that is already read and for a recording with several names."""
    segments = segments_for(recordings, path=path, names=names, seconds=seconds)
    if (last := max(segment.end for segment in segments)) > seconds + OVERSHOOT:
        message = f"{path}: runs to {last:g} s, and is cut at the recording's {seconds:.2f} s"
        warnings.warn(message, SepwerWarning, stacklevel=2)
    turns = joined_turns(within(segments, 0, seconds))
    require(turns, f"{path}: has no turn in the {seconds:.2f} s of {names[0]}")
    return turns


def segments_for(
    recordings: Recordings, *, path: str | Path, names: Sequence[str], seconds: float
) -> Sequence[Segment]:
    """Those of the recording that has one of these names, or else of the only one, if it fits."""
    require(recordings, f"{path}: has no turns")
    if found := recording_called(recordings, names):
        return recordings[found]
    listed = ", ".join(list(recordings)[:5]) + ", ..." * (len(recordings) > 5)
    require(len(recordings) == 1, f"{path}: has no recording {names[0]}, but {listed}")
    (segments,) = recordings.values()
    last = max(segment.end for segment in segments)
    require(
        last <= seconds + OVERSHOOT,
        f"{path}: is of {listed} and runs to {last:g} s, but {names[0]} lasts {seconds:.2f} s",
    )
    message = f"{path}: names only the recording {listed}, which is taken to be {names[0]}"
    warnings.warn(message, SepwerWarning, stacklevel=3)
    return segments


def recording_called(recordings: Collection[str], names: Sequence[str]) -> str | None:
    """Case and spaces aside. `ES2004a` is also found for the audio `ES2004a.Array1`."""
    plain = {re.sub(r"\.(wav|flac)$", "", _field_name(r).casefold()): r for r in recordings}
    for name in names:
        if name in recordings:
            return name
        parts = _field_name(name).casefold().split(".")
        for count in range(len(parts), 0, -1):
            if found := plain.get(".".join(parts[:count])):
                return found
    return None


def within(segments: Iterable[Segment], start: float, end: float) -> list[Segment]:
    """What lies between these times, counted from the first."""
    return [
        replace(s, start=round(max(s.start - start, 0), 9), end=round(min(s.end, end) - start, 9))
        for s in segments
        if s.start < end and (s.end > start or s.start == start)
    ]


def joined_turns(segments: Iterable[Segment]) -> list[Segment]:
    """A diarization: in order, without text or empty turns, and no speaker twice at once."""
    turns: list[Segment] = []
    latest: dict[str, int] = {}
    for segment in sorted(segments, key=lambda segment: segment.start):
        index = latest.get(segment.speaker)
        if index is not None and segment.start < turns[index].end:
            turns[index] = replace(turns[index], end=max(turns[index].end, segment.end))
        elif segment.end > segment.start:
            latest[segment.speaker] = len(turns)
            turns.append(replace(segment, text=None))
    return turns
