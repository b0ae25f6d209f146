"""What every clip goes through before any recogniser hears it."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sepwer.errors import require
from sepwer.types import SAMPLE_RATE, Array, Transcriber

_LEVEL = 0.06  # RMS: that of typical read speech
_FRAME, _BANDS, _AVERAGED = 400, 10, 8  # so a level is that of 800 Hz over 0.2 s
_STEADY = (
    2.5  # noise stays under this many times its usual level; speech that can be heard does not
)


def hear(transcriber: Transcriber, clips: Sequence[Array]) -> list[list[tuple[float, float, str]]]:
    """Each clip's pieces of text, with their starts and ends in seconds."""
    texts = zip(clips, listen(transcriber, clips), strict=True)
    return [[(0.0, len(clip) / SAMPLE_RATE, text)] if text else [] for clip, text in texts]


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
    """Whether it is constant, or as steady as hiss or hum in every band. Its gain plays no part."""
    changes = np.diff(clip.astype(float))  # which also flattens a rumble
    frames = changes[: len(changes) - len(changes) % _FRAME].reshape(-1, _FRAME)
    if not frames.any():
        return True
    if len(frames) < 2 * _AVERAGED:
        return False
    power = np.abs(np.fft.rfft(frames * np.hanning(_FRAME))[:, 1:]) ** 2
    bands = power.reshape(len(frames), _BANDS, -1).sum(axis=2)
    levels = sliding_window_view(bands, _AVERAGED, axis=0).mean(axis=2)
    usual = np.median(levels, axis=0)
    return bool((levels.max(axis=0) < _STEADY * usual + 1e-4 * usual.max()).all())


def frame_powers(clip: Array, frame: int) -> Array:
    """The variance of each whole frame."""
    return np.asarray(clip[: len(clip) - len(clip) % frame].reshape(-1, frame).var(axis=1))


def levelled(clip: Array) -> Array:
    centred = clip - clip.mean(dtype=float)  # in float64, where no gain can underflow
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
