"""How alike two voices are, without training: by pitch and by the mean shape of the spectrum."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.fft

from sepwer.separation import spatial
from sepwer.stft import frame_size, stft
from sepwer.types import Array

_MOST_SECONDS = 120  # of a voice that are listened to
_FRAME = 0.064  # seconds
_QUIET = 0.1  # of a clip's mean power: quieter frames are left out
_EDGES = np.geomspace(100 + 700, 7000 + 700, 41) - 700  # Hz: bands on the mel scale
_CEPSTRA = 24
_LOWEST_PITCH, _HIGHEST_PITCH = 65, 350  # Hz
_PER_OCTAVE = 20  # the distance between voices whose pitches are an octave apart


@dataclass(frozen=True)
class Voice:
    cepstra: Array  # (frames, coefficients)
    pitches: Array  # in octaves, for each frame


def voice_of(clips: Sequence[Array], sample_rate: int) -> Voice:
    size = frame_size(_FRAME, sample_rate)
    seconds = np.cumsum([len(clip) for clip in clips]) / sample_rate
    loud = []
    for clip in clips[: int(np.searchsorted(seconds, _MOST_SECONDS)) + 1]:
        heard = clip[: _MOST_SECONDS * sample_rate].astype(float)
        power = spatial.power(stft(heard, size=size, hop=size // 2)).T
        level = power.sum(axis=1)
        power = power[level >= _QUIET * level.mean()]
        loud.append(power / (power.mean(axis=1, keepdims=True) + 1e-300) + 1e-6)
    power = np.concatenate(loud)
    edges = np.unique(np.minimum(_EDGES * size / sample_rate, size // 2).astype(int))
    bands = np.add.reduceat(power, edges, axis=1)[:, :-1]
    cepstra = scipy.fft.dct(np.log(bands), norm="ortho")[:, 1 : 1 + _CEPSTRA]
    shortest, longest = sample_rate // _HIGHEST_PITCH, sample_rate // _LOWEST_PITCH
    periods = shortest + scipy.fft.irfft(np.sqrt(power))[:, shortest:longest].argmax(axis=1)
    return Voice(cepstra, np.log2(sample_rate / periods))


def together(voices: Sequence[Voice]) -> Voice:
    cepstra, pitches = zip(*((voice.cepstra, voice.pitches) for voice in voices), strict=True)
    return Voice(np.concatenate(cepstra), np.concatenate(pitches))


def distance(one: Voice, other: Voice) -> float:
    """Typically 7 for one person at two places, and 40 for two people."""
    varying = np.concatenate([voice.cepstra - voice.cepstra.mean(axis=0) for voice in (one, other)])
    covariance = varying.T @ varying / len(varying) + 1e-3 * np.eye(varying.shape[1])
    gap = one.cepstra.mean(axis=0) - other.cepstra.mean(axis=0)
    octaves = abs(np.median(one.pitches) - np.median(other.pitches))
    return float(gap @ np.linalg.solve(covariance, gap) + _PER_OCTAVE * octaves)
