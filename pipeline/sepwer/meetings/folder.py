"""The files that `sepwer meeting` writes."""

import re
import wave
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from sepwer.annotations import read_segments, to_rttm, to_seglst
from sepwer.errors import SepwerError, require
from sepwer.subtitles import to_srt
from sepwer.types import SAMPLE_RATE, Array, Segment

_TRANSCRIPT, _SUBTITLES, _TURNS = "transcript.json", "transcript.srt", "speakers.rttm"
_TALKER = re.compile(r"talker\d+(-\w+)?\.wav", re.IGNORECASE)
_BLOCK = 60 * SAMPLE_RATE
_PEAK = 30_000  # of 16 bits


def earlier_files(folder: Path, *, inputs: Sequence[Path], force: bool) -> list[Path]:
    """An earlier meeting's WAV files, once it is clear that the folder may be written to."""
    require(folder.is_dir() or not folder.exists(), f"{folder}: is not a folder")
    texts = [folder / name for name in (_TRANSCRIPT, _SUBTITLES, _TURNS)]
    talkers = [path for path in sorted(folder.glob("*")) if _TALKER.fullmatch(path.name)]
    for path in filter(Path.exists, texts + talkers):
        require(
            not any(map(path.samefile, inputs)),
            f"{path}: is an input, and would be replaced: choose another --out",
        )
        require(path.is_file(), f"{path}: is a folder: choose another --out")
    for path in filter(Path.exists, texts + talkers):
        require(force, f"{folder} already has {path.name}: choose another folder, or add --force")
    labels = {""}
    with suppress(SepwerError):  # without it, talker1-edited.wav may be the user's own
        turns = read_segments(folder / _TURNS).values()
        labels |= {_label(turn.speaker) for recording in turns for turn in recording}
    return [path for path in talkers if path.stem.partition("-")[2] in labels and path.exists()]


def write_meeting(
    folder: Path,
    recording: str,
    segments: Sequence[Segment],
    turns: Sequence[Segment],
    clips: Sequence[Array],
    *,
    samples: int,
) -> list[str]:
    """The names of the files written. `clips` has one for each of the `turns`."""
    in_order = sorted(zip(turns, clips, strict=True), key=lambda pair: pair[0].start)
    texts = {
        _TRANSCRIPT: to_seglst({recording: segments}),
        _SUBTITLES: to_srt(segments),
        _TURNS: to_rttm({recording: [turn for turn, _ in in_order]}),
    }
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    talkers: dict[str, list[tuple[int, Array]]] = {}
    peak = max((float(np.abs(clip).max(initial=0)) for clip in clips), default=0) or 1
    for turn, clip in in_order:
        talkers.setdefault(turn.speaker, []).append((round(turn.start * SAMPLE_RATE), clip))
    names = list(texts)
    for number, (speaker, placed) in enumerate(talkers.items(), 1):
        label = "" if speaker == f"talker{number}" else f"-{_label(speaker)}"
        names.append(f"talker{number}{label}.wav")
        _write_talker(folder / names[-1], placed, samples=samples, peak=peak)
    return names


def _label(speaker: str) -> str:
    """What is safe of a name in any file system and shell."""
    return re.sub(r"[\W_]+", "_", speaker)[:40] or "_"


def _write_talker(
    path: Path, placed: Sequence[tuple[int, Array]], *, samples: int, peak: float
) -> None:
    """Clips at their first samples, in silence, a minute at a time."""
    with path.open("wb") as file, wave.open(file, "wb") as wav:
        wav.setparams((1, 2, SAMPLE_RATE, samples, "NONE", ""))
        for start in range(0, samples, _BLOCK):
            block = np.zeros(min(_BLOCK, samples - start))
            for first, clip in placed:
                part = clip[max(0, start - first) : max(0, start + len(block) - first)]
                block[max(0, first - start) :][: len(part)] = part
            wav.writeframes(np.rint(block * (_PEAK / peak)).astype(np.int16).tobytes())
