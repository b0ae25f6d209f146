"""What every clip goes through before any recogniser hears it."""

from collections.abc import Sequence

import numpy as np

from sepwer.errors import require
from sepwer.types import SAMPLE_RATE, Array, Transcriber

_LEVEL = 0.06  # RMS: that of typical read speech


def listen(transcriber: Transcriber, clips: Sequence[Array]) -> list[str]:
    """Transcribe mono 16 kHz clips at one level. Silent ones, judged first, give no text."""
    audible = [index for index, clip in enumerate(clips) if not is_silent(clip)]
    heard = transcriber([levelled(clips[index]) for index in audible]) if audible else []
    require(
        len(heard) == len(audible) and all(isinstance(text, str) for text in heard),
        "a recogniser must give one string for each clip",
    )
    texts = dict(zip(audible, heard, strict=True))
    return [texts.get(index, "") for index in range(len(clips))]


def is_silent(clip: Array) -> bool:
    """Never above -75 dBFS for 25 ms, or a steady hiss or hum under -50 dBFS."""
    powers = frame_powers(clip, SAMPLE_RATE // 40)
    loudest = powers.max(initial=0)
    return bool(loudest < 10**-7.5 or loudest < min(1e-5, 2.5 * np.median(powers)))


def frame_powers(clip: Array, frame: int) -> Array:
    """The variance of each whole frame."""
    return np.asarray(clip[: len(clip) - len(clip) % frame].reshape(-1, frame).var(axis=1))


def levelled(clip: Array) -> Array:
    centred = clip - clip.mean(dtype=float)
    return np.asarray(centred * (_LEVEL / centred.std()), np.float32)


def split(clip: Array, longest: int) -> list[Array]:
    """Cut a clip at pauses, into pieces of between a third of `longest` and `longest` samples."""
    pieces, frame = [], SAMPLE_RATE // 100
    while len(clip) > longest:
        first, last = longest // 2, min(longest, len(clip) - longest // 3)
        powers = frame_powers(clip[first:last], frame)
        pause = np.hanning(40)  # a longer quiet than the closure before a "t"
        cut = first + frame * (int(np.convolve(powers, pause, "valid").argmin()) + len(pause) // 2)
        pieces.append(clip[:cut])
        clip = clip[cut:]
    return [*pieces, clip]
