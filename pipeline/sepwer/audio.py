"""Reading, writing and resampling audio."""

import io
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
import soxr

from sepwer.errors import SepwerError, require
from sepwer.files import write_files
from sepwer.types import MAX_MICS, MAX_MIXTURE_SECONDS, MAX_UTTERANCE_SECONDS, Array, Utterance

MAX_SECONDS = 4 * 3600
MAX_SAMPLES = 1_000_000_000
_OVERSHOOT = 0.5  # seconds by which a segment may pass the end of its file, as in Kaldi
_UNKNOWN_SIZE = 0x7FFF0000  # programs that write to a pipe put a size above this in the header
_TRUNCATED = "is truncated: it ends before its header says it should"


@dataclass(frozen=True)
class AudioInfo:
    channels: int
    sample_rate: int
    seconds: float


@contextmanager
def _opened(path: Path) -> Iterator[soundfile.SoundFile]:
    require(path.is_file(), f"{path}: no such audio file")
    require(path.stat().st_size, f"{path}: is empty")
    require(path.suffix.lower() != ".raw", f"{path}: raw audio does not say its sample rate")
    try:
        with soundfile.SoundFile(path) as file:
            require(not _is_truncated(path, file), f"{path}: {_TRUNCATED}")
            require(file.frames > 0, f"{path}: holds no samples")
            yield file
    except soundfile.LibsndfileError as error:
        raise SepwerError(f"{path}: not readable as audio ({error.error_string})") from None


def _is_truncated(path: Path, file: soundfile.SoundFile) -> bool:
    """libsndfile reads what is left of such a file, and says so in its log at most."""
    if file.format == "NIST":
        with path.open("rb") as header:
            count = re.search(rb"sample_count -i (\d+)", header.read(1024))
        return bool(count and int(count[1]) > file.frames)
    if sizes := re.search(r"(?:data|SSND) : (\d+) \(should be (\d+)\)", file.extra_info):
        return int(sizes[2]) + 1 < int(sizes[1]) < _UNKNOWN_SIZE
    return bool(re.search("Junk after the last page|not match value from 'ds64'", file.extra_info))


def _decode(path: Path, file: soundfile.SoundFile, start: int, stop: int) -> Array:
    """`(samples, channels)`."""
    if start != file.tell():
        file.seek(start)
    audio: Array = file.read(stop - start, dtype="float32", always_2d=True)
    # An MP3 file's length is an estimate.
    require(len(audio) >= stop - start - file.samplerate // 10, f"{path}: {_TRUNCATED}")
    require(np.isfinite(audio).all(), f"{path}: holds NaN or infinite samples")
    return audio


def inspect_audio(path: Path) -> AudioInfo:
    """What the file's header says."""
    with _opened(path) as file:
        return AudioInfo(file.channels, file.samplerate, file.frames / file.samplerate)


def check_audio(path: Path, *, seconds: float = MAX_UTTERANCE_SECONDS) -> None:
    """Decode the last `seconds`, or all of a file that can hold NaN, to find damage."""
    with _opened(path) as file:
        frames = file.frames if file.subtype in ("FLOAT", "DOUBLE") else seconds * file.samplerate
        block = 2**22 // file.channels
        for start in range(max(0, file.frames - round(frames)), file.frames, block):
            _decode(path, file, start, min(start + block, file.frames))


def read_audio(
    path: Path, *, sample_rate: int | None = None, span: tuple[float, float] | None = None
) -> tuple[Array, int]:
    """Float32 `(channels, samples)` and their rate, which is the file's own unless given.

    `span` reads only from its first to its second time, in seconds.
    """
    with _opened(path) as file:
        own, rate = file.samplerate, sample_rate or file.samplerate
        start, stop = (round(min(time * own, file.frames)) for time in span or (0, math.inf))
        seconds = (stop - start) / own
        require(
            seconds <= MAX_SECONDS and seconds * max(own, rate) * file.channels <= MAX_SAMPLES,
            f"{path}: {seconds:.0f} s of {file.channels} channels is too much to read at once; "
            f"the limits are {MAX_SECONDS} s and {MAX_SAMPLES:,} samples",
        )
        return resample(np.ascontiguousarray(_decode(path, file, start, stop).T), own, rate), rate


def duration(utterance: Utterance) -> float:
    """Seconds of audio, from the file's header, which must agree with the utterance."""
    if utterance.path is None:
        return 0.0
    path, info = utterance.path, inspect_audio(utterance.path)
    start, end = utterance.span or (0, math.inf)
    require(
        start < info.seconds and (end == math.inf or end <= info.seconds + _OVERSHOOT),
        f"{path}: lasts {info.seconds:.2f} s, but {utterance.id} is at {start:g}-{end:g} s",
    )
    require(
        (utterance.channel or 0) < info.channels,
        f"{path}: has {info.channels} channels, too few for {utterance.id}",
    )
    return min(end, info.seconds) - start


def read_utterance(utterance: Utterance, *, sample_rate: int) -> Array:
    """Float32 `(samples,)`."""
    if utterance.path is None:
        raise SepwerError(f"utterance {utterance.id} has no audio")
    audio, _ = read_audio(utterance.path, sample_rate=sample_rate, span=utterance.span)
    mono: Array = audio.mean(axis=0) if utterance.channel is None else audio[utterance.channel]
    return mono


def check_mixture(path: Path) -> AudioInfo:
    """The header of a recording that is within the limits of a mixture."""
    info = inspect_audio(path)
    require(
        info.channels <= MAX_MICS, f"{path}: has {info.channels} channels; the limit is {MAX_MICS}"
    )
    require(
        info.seconds <= MAX_MIXTURE_SECONDS,
        f"{path}: lasts {info.seconds:.0f} s; the limit for a mixture is {MAX_MIXTURE_SECONDS} s",
    )
    return info


def read_mono(path: Path, *, sample_rate: int, span: tuple[float, float] | None = None) -> Array:
    """Float32 `(samples,)`: the mean of the file's channels."""
    mono: Array = read_audio(path, sample_rate=sample_rate, span=span)[0].mean(axis=0)
    return mono


def wav_bytes(audio: Array, *, sample_rate: int) -> bytes:
    """`(samples,)` or `(channels, samples)` as float WAV, turned down if it would clip."""
    from scipy.io import wavfile  # libsndfile stamps the time on it, which changes its hash

    peak = max(1.0, float(np.abs(audio).max()))
    wavfile.write(file := io.BytesIO(), sample_rate, np.asarray(audio.T / peak, np.float32))
    return file.getvalue()


def write_audio(path: Path, audio: Array, *, sample_rate: int) -> None:
    write_files({path: wav_bytes(audio, sample_rate=sample_rate)})


def resample(audio: Array, source_rate: int, target_rate: int) -> Array:
    """Resample `(samples,)` or `(channels, samples)`, without delay."""
    if source_rate == target_rate:
        return audio
    return np.ascontiguousarray(soxr.resample(audio.T, source_rate, target_rate).T)


def fit_length(audio: Array, samples: int) -> Array:
    """Cut the end, or pad it with zeros."""
    padding = [(0, 0)] * (audio.ndim - 1) + [(0, max(0, samples - audio.shape[-1]))]
    return np.pad(audio[..., :samples], padding)
