"""Long recordings in the frequency domain, without all their spectra in memory."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from sepwer.separation import spatial
from sepwer.separation.checks import as_channels
from sepwer.stft import frame_size, hann
from sepwer.types import Array

_LONG = 120  # seconds that are worked on at once
_MARGIN = 32  # frames on each side of a block that are read with it
_SAMPLED_FRAMES = 2000


def is_long(audio: Array, sample_rate: int) -> bool:
    return bool(audio.shape[1] > _LONG * sample_rate)


def in_blocks(
    process: Callable[[Array], Array], audio: Array, *, sample_rate: int, frame: float
) -> Array:
    """`in_frequency_domain` on each block of a long recording, each fading into the next."""
    audio = as_channels(audio)
    samples, size = audio.shape[1], frame_size(frame, sample_rate)
    hop, count = size // spatial.OVERLAP, -(-samples // (_LONG * sample_rate))
    cuts = [samples * k // count // hop * hop for k in range(count)] + [samples]
    for start, end in pairwise(cuts):
        first = max(start - _MARGIN * hop, 0)
        block = audio[:, first : end + _MARGIN * hop]
        part = spatial.in_frequency_domain(process, block, sample_rate=sample_rate, frame=frame)
        if count == 1:
            return part
        if start == 0:
            output = np.empty((len(part), samples), part.dtype)
        lay_over(output, part[:, start - first :], at=start, fade=size)
    return output


def lay_over(output: Array, part: Array, *, at: int, fade: int) -> None:
    """Write `part` from sample `at` on. Unless that is 0, what is there first fades out."""
    fade = min(fade, part.shape[-1]) if at else 0
    fading = np.linspace(1, 0, fade) * (output[..., at : at + fade] - part[..., :fade])
    output[..., at : at + part.shape[-1]] = part
    output[..., at : at + fade] += fading


def sampled_spectra(audio: Array, size: int) -> Array:
    """Evenly spaced frames of a long recording, at unit peak and without offsets."""
    frames = sliding_window_view(audio, size, axis=1)
    step = max(size // spatial.OVERLAP, -(-frames.shape[1] // _SAMPLED_FRAMES))
    joined = frames[:, ::step].astype(np.float32).reshape(len(audio), -1)
    spaced = spatial.without_offsets(joined).reshape(len(audio), -1, size)
    spaced *= hann(size).astype(np.float32) / (np.abs(spaced).max() or 1)
    return np.ascontiguousarray(scipy.fft.rfft(spaced).transpose(2, 0, 1))
