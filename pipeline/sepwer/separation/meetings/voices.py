"""How alike two voices are, without training: by pitch and by the mean shape of the spectrum."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
import scipy.fft

from sepwer.separation import spatial
from sepwer.stft import frame_size, stft
from sepwer.types import Array

_MOST_SECONDS, _CLIP_SECONDS = 120, 30  # that are listened to, of a voice and of one turn
_FRAME = 0.064  # seconds
_QUIET = 0.1  # of a clip's mean power: quieter frames are left out
_EDGES = np.geomspace(100 + 700, 7000 + 700, 41) - 700  # Hz: bands on the mel scale
_CEPSTRA = 24
_LOWEST_PITCH, _HIGHEST_PITCH = 65, 350  # Hz
_PERIODIC = 0.45
_PER_OCTAVE = 20  # the distance between voices whose pitches are an octave apart


@dataclass(frozen=True)
class Voice:
    cepstra: Array  # (frames, coefficients)
    pitches: Array  # in octaves, for each frame
    periodicity: Array  # for each frame: about 0.8 in a vowel

    @property
    def is_voiced(self) -> bool:
        """A clatter or a rustle is not."""
        return bool(np.quantile(self.periodicity, 0.75) > _PERIODIC)


def voice_of(clips: Sequence[Array], sample_rate: int) -> Voice:
    seconds = np.cumsum([min(len(clip) / sample_rate, _CLIP_SECONDS) for clip in clips])
    heard = clips[: int(np.searchsorted(seconds, _MOST_SECONDS)) + 1]
    return together([_in_clip(clip[: _CLIP_SECONDS * sample_rate], sample_rate) for clip in heard])


def _in_clip(clip: Array, sample_rate: int) -> Voice:
    size = frame_size(_FRAME, sample_rate)
    power = spatial.power(stft(clip / (np.abs(clip).max() or 1), size=size, hop=size // 2)).T
    level = power.mean(axis=1, keepdims=True) + 1e-20
    power = (power / level + 1e-6)[level[:, 0] >= _QUIET * level.mean()]
    edges = np.unique(np.minimum(_EDGES * size / sample_rate, size // 2).astype(int))
    bands = np.add.reduceat(power, edges, axis=1)[:, :-1]
    cepstra = scipy.fft.dct(np.log(bands), norm="ortho")[:, 1 : 1 + _CEPSTRA]
    shortest, longest = sample_rate // _HIGHEST_PITCH, sample_rate // _LOWEST_PITCH
    periods = shortest + scipy.fft.irfft(np.sqrt(power))[:, shortest:longest].argmax(axis=1)
    correlations = scipy.fft.irfft(power)
    periodicity = correlations[:, shortest:longest].max(axis=1) / correlations[:, 0]
    return Voice(cepstra, np.log2(sample_rate / periods), periodicity)


def together(voices: Sequence[Voice]) -> Voice:
    return Voice(*map(np.concatenate, zip(*map(astuple, voices), strict=True)))


def distance(one: Voice, other: Voice) -> float:
    """Typically 7 for one person at two places, and 40 for two people."""
    varying = np.concatenate([voice.cepstra - voice.cepstra.mean(axis=0) for voice in (one, other)])
    covariance = varying.T @ varying / len(varying) + 1e-3 * np.eye(varying.shape[1])
    gap = one.cepstra.mean(axis=0) - other.cepstra.mean(axis=0)
    octaves = abs(np.median(one.pitches) - np.median(other.pitches))
    return float(gap @ np.linalg.solve(covariance, gap) + _PER_OCTAVE * octaves)
