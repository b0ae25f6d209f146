"""An array's recording: one multichannel file, or a mono file for each microphone."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from sepwer.audio import MAX_SAMPLES, AudioInfo, check_mixture, fit_length, read_audio
from sepwer.corpora.listing import AUDIO_SUFFIXES, is_file
from sepwer.errors import require
from sepwer.mixtures.spans import Span
from sepwer.types import MAX_MICS, Array

_SLACK = 0.1  # seconds: a recorder may close its files a buffer apart
_CHANNEL_LABEL = re.compile(r"(^|[-_. ]+)(ch|chan|channel|mic)?[-_. ]?0*$", re.IGNORECASE)
_WILDCARD = re.compile(r"[*?\[]")


def channel_files(paths: Sequence[Path]) -> list[Path]:
    """The files that these name: each is a file, a folder, or a pattern such as `talk.CH*.wav`."""
    return [file for path in paths for file in _expanded(path)]


def _expanded(path: Path) -> list[Path]:
    if is_file(path):
        return [path]
    if path.is_dir():
        found = path.glob("*")
    elif _WILDCARD.search(path.name):
        found = path.parent.glob(path.name)
    else:
        return [path]
    files = [f for f in found if f.suffix.lower() in AUDIO_SUFFIXES and not f.name.startswith(".")]
    require(files, f"{path}: names no audio file")
    return sorted(files, key=_by_number)


def _by_number(path: Path) -> str:
    """So that CH2 comes before CH10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)


def recording_name(files: Sequence[Path]) -> str:
    """The file's stem, or what the microphones' files have in common: `talk` for `talk.CH1.wav`."""
    if len(files) == 1:
        return files[0].stem
    shared = os.path.commonprefix([file.stem for file in files])  # noqa: RUF071
    return _CHANNEL_LABEL.sub("", shared) or files[0].parent.name


def check_channels(files: Sequence[Path], span: Span | None = None) -> AudioInfo:
    """The header that the files have together, if their `span` is within a mixture's limits."""
    header = joint_header(files, lambda file: check_mixture(file, span))
    start, end = span or (0, header.seconds)
    require(
        (min(end, header.seconds) - start) * header.sample_rate * header.channels <= MAX_SAMPLES,
        f"{files[0]}: its recording has more than {MAX_SAMPLES:,} samples, which is the limit",
    )
    return header


def joint_header(files: Sequence[Path], inspect: Callable[[Path], AudioInfo]) -> AudioInfo:
    """The header that the files have together, if they are one recording."""
    require(
        len(files) <= MAX_MICS,
        f"{files[0]}: is one of {len(files)} files for microphones; the limit is {MAX_MICS}",
    )
    headers = [inspect(file) for file in files]
    first, channels = headers[0], sum(header.channels for header in headers)
    for file, header in zip(files, headers, strict=True):
        require(
            len(files) == 1 or header.channels == 1,
            f"{file}: has {header.channels} channels, but a file for one microphone must be mono",
        )
        require(
            header.sample_rate == first.sample_rate
            and abs(header.seconds - first.seconds) <= _SLACK,
            f"{file} ({_described(header)}) and {files[0]} ({_described(first)}) "
            "are not microphones of one recording",
        )
        require(sum(map(file.samefile, files)) == 1, f"{file}: is given twice")
    return AudioInfo(channels, first.sample_rate, max(header.seconds for header in headers))


def _described(header: AudioInfo) -> str:
    return f"{header.seconds:.2f} s at {header.sample_rate} Hz"


def read_channels(
    files: Sequence[Path],
    *,
    sample_rate: int | None = None,
    span: Span | None = None,
) -> tuple[Array, int]:
    """As `read_audio`, with the files' channels one after another."""
    parts = [read_audio(file, sample_rate=sample_rate, span=span) for file in files]
    if len(parts) == 1:
        return parts[0]
    samples = max(audio.shape[1] for audio, _ in parts)
    return np.concatenate([fit_length(audio, samples) for audio, _ in parts]), parts[0][1]
