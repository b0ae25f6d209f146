"""Reading, writing and resampling audio."""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soxr

from sepwer.decoding import AudioFile, open_audio
from sepwer.errors import SepwerError, require
from sepwer.files import write_files
from sepwer.types import (
    MAX_MICS,
    MAX_MIXTURE_SECONDS,
    MAX_UTTERANCE_SECONDS,
    Array,
    Segment,
    Utterance,
)

MAX_SECONDS = 4 * 3600
MAX_SAMPLES = 1_000_000_000
_OVERSHOOT = 0.5  # seconds by which a segment may pass the end of its file, as in Kaldi


@dataclass(frozen=True)
class AudioInfo:
    channels: int
    sample_rate: int
    seconds: float


def _decode(path: Path, file: AudioFile, start: int, stop: int) -> Array:
    """`(samples, channels)`."""
    audio = file.read(start, stop)
    require(np.isfinite(audio).all(), f"{path}: holds NaN or infinite samples")
    return audio


def inspect_audio(path: Path, *, longest: float = math.inf) -> AudioInfo:
    """The file's shape, without decoding it. Of more than `longest` seconds, not all may count."""
    with open_audio(path, longest=longest) as file:
        return AudioInfo(file.channels, file.sample_rate, file.frames / file.sample_rate)


def check_audio(path: Path, *, seconds: float = MAX_UTTERANCE_SECONDS) -> None:
    """Decode the last `seconds`, or all of a file that can hold NaN, to find damage."""
    with open_audio(path) as file:
        frames = file.frames if file.can_hold_nan else seconds * file.sample_rate
        block = 2**22 // file.channels
        for start in range(max(0, file.frames - round(frames)), file.frames, block):
            _decode(path, file, start, min(start + block, file.frames))


def read_blocks(path: Path) -> Iterator[Array]:
    """The whole file, a few megabytes at a time, as float32 `(samples, channels)`."""
    with open_audio(path) as file:
        block = 2**22 // file.channels
        for start in range(0, file.frames, block):
            yield _decode(path, file, start, min(start + block, file.frames))


def read_audio(
    path: Path, *, sample_rate: int | None = None, span: tuple[float, float] | None = None
) -> tuple[Array, int]:
    """Float32 `(channels, samples)` and their rate, which is the file's own unless given.

    `span` reads only from its first to its second time, in seconds.
    """
    with open_audio(path, longest=math.inf if span else MAX_SECONDS) as file:
        own, rate = file.sample_rate, sample_rate or file.sample_rate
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
    seconds = span_seconds(path, info, utterance.span, of=utterance.id)
    require(
        (utterance.channel or 0) < info.channels,
        f"{path}: has {info.channels} channels, too few for {utterance.id}",
    )
    return seconds


def span_seconds(
    path: Path, info: AudioInfo, span: tuple[float, float] | None, *, of: str
) -> float:
    """How much of the file lies in a span, which must fit in it."""
    start, end = span or (0, math.inf)
    require(
        start < info.seconds and (end == math.inf or end <= info.seconds + _OVERSHOOT),
        f"{path}: lasts {info.seconds:.2f} s, but {of} is at {start:g}-{end:g} s",
    )
    return min(end, info.seconds) - start


def read_utterance(utterance: Utterance, *, sample_rate: int) -> Array:
    """Float32 `(samples,)`."""
    if utterance.path is None:
        raise SepwerError(f"utterance {utterance.id} has no audio")
    audio, _ = read_audio(utterance.path, sample_rate=sample_rate, span=utterance.span)
    mono: Array = audio.mean(axis=0) if utterance.channel is None else audio[utterance.channel]
    return mono


def check_mixture(path: Path, span: tuple[float, float] | None = None) -> AudioInfo:
    """The shape of a recording whose `span`, or whole, is within the limits of a mixture."""
    info = inspect_audio(path, longest=math.inf if span else MAX_MIXTURE_SECONDS)
    start, end = span or (0, math.inf)
    require(
        info.channels <= MAX_MICS, f"{path}: has {info.channels} channels; the limit is {MAX_MICS}"
    )
    require(
        min(end, info.seconds) - start <= MAX_MIXTURE_SECONDS,
        f"{path}: lasts too long; the limit for a mixture is {MAX_MIXTURE_SECONDS} s",
    )
    return info


def read_mono(path: Path, *, sample_rate: int, span: tuple[float, float] | None = None) -> Array:
    """Float32 `(samples,)`: the mean of the file's channels."""
    mono: Array = read_audio(path, sample_rate=sample_rate, span=span)[0].mean(axis=0)
    return mono


def save_wav(file: Path | io.BytesIO, audio: Array, *, sample_rate: int) -> None:
    """`(samples,)` or `(channels, samples)` as float WAV, turned down if it would clip."""
    from scipy.io import wavfile  # libsndfile stamps the time on it, which changes its hash

    peak = max(1.0, float(np.abs(audio).max()))
    wavfile.write(file, sample_rate, np.asarray(np.divide(audio.T, peak, order="C"), np.float32))


def wav_bytes(audio: Array, *, sample_rate: int) -> bytes:
    save_wav(file := io.BytesIO(), audio, sample_rate=sample_rate)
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


def speaker_tracks(
    turns: Sequence[Segment], clips: Sequence[Array], *, samples: int, sample_rate: int
) -> Iterator[Array]:
    """Each speaker's clips at their times, with silence between. Speakers come as first listed."""
    for speaker in dict.fromkeys(turn.speaker for turn in turns):
        track = np.zeros(samples, np.float32)
        for turn, clip in zip(turns, clips, strict=True):
            if turn.speaker == speaker:
                rest = track[round(turn.start * sample_rate) :]
                rest[: len(clip)] = clip[: len(rest)]
        yield track
