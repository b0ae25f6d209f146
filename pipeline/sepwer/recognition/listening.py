"""What every clip goes through before any recogniser hears it."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sepwer.errors import require
from sepwer.types import SAMPLE_RATE, Array, Transcriber

_LEVEL = 0.06  # RMS: that of typical read speech
FRAME, BANDS, AVERAGED = 400, 10, 8  # so a level is that of 800 Hz over 0.2 s
STEADY = 2.5  # noise stays under this many times its usual level; speech that can be heard does not
_BLOCK = 1000 * FRAME


def transcribe_whole(transcriber: Transcriber, clips: Sequence[Array]) -> list[str]:
    """Transcribe mono 16 kHz clips uncut, at one level."""
    texts = transcriber([levelled(clip) for clip in clips]) if clips else []
    require(
        len(texts) == len(clips) and all(isinstance(text, str) for text in texts),
        "a recogniser must give one string for each clip",
    )
    return list(texts)


def is_silent(clip: Array) -> bool:
    """Whether it is constant, or as steady as hiss or hum in every band. Its gain plays no part."""
    powers = band_powers(clip)
    if len(powers) < 2 * AVERAGED or not powers.any():
        return not powers.any()
    levels = averaged(powers)
    usual = np.median(levels, axis=0)
    return bool((levels.max(axis=0) < STEADY * usual + 1e-4 * usual.max()).all())


def band_powers(clip: Array) -> Array:
    """`(frames, bands)`, of the changes from sample to sample, which flattens a rumble."""
    blocks = [np.empty((0, BANDS))]
    for start in range(0, len(clip), _BLOCK):
        changes = np.diff(clip[start : start + _BLOCK + 1].astype(float))
        frames = changes[: len(changes) - len(changes) % FRAME].reshape(-1, FRAME)
        spectra = np.fft.rfft(frames * np.hanning(FRAME))[:, 1:]
        power = spectra.real**2 + spectra.imag**2
        blocks.append(power.reshape(len(frames), BANDS, FRAME // 2 // BANDS).sum(axis=2))
    return np.concatenate(blocks)


def averaged(powers: Array) -> Array:
    """The mean of each frame and those that follow it."""
    return np.asarray(sliding_window_view(powers, AVERAGED, axis=0).mean(axis=2))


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
