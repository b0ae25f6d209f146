"""Which of an array's microphones are sound, from the recording alone.

The rules are in docs/methods.md. Spectra here are `(channels, bands, bins, frames)`.
"""

from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.lib.stride_tricks import sliding_window_view

from sepwer.separation.checks import as_channels
from sepwer.separation.spatial import hermitian, power
from sepwer.stft import frame_size, hann
from sepwer.types import Array

_EXCERPTS, _EXCERPT = 60, 0.5  # how many are taken from a long recording, and their seconds
_FRAME = 0.032  # seconds
_BANDS, _BINS = 15, 16  # bands at most, and the bins in each: 500 Hz
_LOWEST_BIN = 2  # under 50 Hz even sound microphones differ widely
_TINY = 1e-30

# The difference between two channels, in dB of their level, that each kind of copy may leave.
_EXACT, _ROUNDED, _CODED = -100, -45, -18
# A channel's speech over its noise, in dB.
_NO_SPEECH, _SOME_SPEECH, _NOISY = -5, -2, 15
# By how many dB that ratio is behind the other channels'.
_BEHIND, _BEHIND_IN_A_PAIR, _FAR_BEHIND = 9, 13, 19


@dataclass(frozen=True)
class SoundChannels:
    kept: tuple[int, ...]  # indices from 0, the reference microphone first
    note: str  # which microphones were left out and why; "" for a healthy array


def sound_channels(audio: Array, *, sample_rate: int) -> SoundChannels:
    """The channels of `(channels, samples)` that have no fault of their own: at least one."""
    channels = audio if np.ndim(audio) == 2 else np.atleast_2d(audio)  # it may be on disk
    excerpts = as_channels(_excerpts(channels, sample_rate))
    spectra = _spectra(excerpts, sample_rate)
    kept = list(range(len(spectra)))
    faults: dict[int, str] = {}
    steps = (_silent, spectra), (_copies, spectra), (_noisy, spectra), (_clipped, excerpts)
    for find, signals in steps:
        if len(kept) > 1 and spectra.size:
            found = find(signals[kept] if faults else signals, kept)
            if len(found) < len(kept):
                faults |= found
                kept = [channel for channel in kept if channel not in found]
    left_out = ", ".join(f"microphone {index + 1} ({faults[index]})" for index in sorted(faults))
    note = f"left out {left_out}; the reference is microphone {kept[0] + 1}" if faults else ""
    return SoundChannels(tuple(kept), note)


def _excerpts(audio: Array, sample_rate: int) -> Array:
    length = round(_EXCERPT * sample_rate)
    if audio.shape[1] <= _EXCERPTS * length:
        return audio[:, :]
    starts = np.linspace(0, audio.shape[1] - length, _EXCERPTS).astype(int)
    return np.hstack([audio[:, start : start + length] for start in starts])


def _spectra(audio: Array, sample_rate: int) -> Array:
    """Without offsets, and without the frames in which every channel is digitally silent."""
    size = max(frame_size(_FRAME, sample_rate), 2 * (_LOWEST_BIN + _BINS))
    bands = min(_BANDS, (size // 2 + 1 - _LOWEST_BIN) // _BINS)
    bins = slice(_LOWEST_BIN, _LOWEST_BIN + bands * _BINS)
    if audio.shape[1] < size:
        return np.empty((len(audio), bands, _BINS, 0))
    frames = sliding_window_view(audio, size, axis=1)[:, :: size // 2]
    window = hann(size).astype(np.float32) / (np.abs(audio).max() or 1)
    spectra = np.empty((len(audio), bands * _BINS, frames.shape[1]), np.complex64)
    for spectrum, channel in zip(spectra, frames, strict=True):
        # Less its first sample, a constant frame is exactly zero.
        spectrum[:] = scipy.fft.rfft((channel - channel[:, :1]) * window)[:, bins].T
    if not (has_sound := spectra.any(axis=(0, 1))).all():
        spectra = spectra.compress(has_sound, axis=-1)
    return spectra.reshape(len(audio), bands, _BINS, -1)


def _silent(spectra: Array, channels: list[int]) -> dict[int, str]:
    """Channels that are digitally silent, throughout or while three others hear speech."""
    loudness = power(spectra).sum(axis=(1, 2))
    shares = loudness / (loudness.sum(axis=1, keepdims=True) + _TINY)
    missed = (loudness == 0) @ np.median(shares, axis=0)  # the share of the sound
    dead, gaps = ~loudness.any(axis=1), missed > 0.02
    faulty = dead | gaps if np.sum(~(dead | gaps)) >= 3 else dead
    return {channels[i]: "silent" if dead[i] else "it drops out" for i in np.flatnonzero(faulty)}


def _copies(spectra: Array, channels: list[int]) -> dict[int, str]:
    flat = spectra.reshape(len(spectra), -1).view(np.float32)
    products = (flat @ flat.T).astype(float) + _TINY
    unlike = 1 - products**2 / np.outer(products.diagonal(), products.diagonal())
    copies: dict[int, str] = {}
    for i, j in zip(*np.nonzero(np.triu(_decibels(unlike) < _CODED, 1)), strict=True):
        if not copies.keys() & {channels[i], channels[j]} and _is_copy(spectra[i], spectra[j]):
            copies[channels[j]] = f"a copy of microphone {channels[i] + 1}"
    return copies


def _is_copy(original: Array, other: Array) -> bool:
    """Whether two similar channels differ only by a gain, and by rounding or a codec's noise.

    Two microphones differ by a gain or a delay for each talker, so wherever one talker rules, their
    difference follows the sound: in phase for a gain, and in quadrature for a delay. Or they differ
    by their own noise, which is steady, while a codec's noise rises and falls with the speech.
    """
    original = original.astype(complex)
    scaled = original * (np.vdot(original, other).real / np.vdot(original, original).real)
    difference, loudness = other - scaled, power(scaled).sum(axis=1)
    over_time = power(difference).sum(axis=(0, 1))
    level = _decibels(over_time.sum() / loudness.sum())
    if level < _EXACT:
        return True
    following = np.sum(scaled.conj() * difference, axis=1) / np.sqrt(loudness + _TINY)
    in_phase = np.sum(following.real**2) / over_time.sum()
    in_quadrature = np.sum(following.imag**2) / over_time.sum()
    is_steady = over_time.mean() < 5 * np.quantile(over_time, 0.2)
    return bool(in_phase < 0.38 and in_quadrature < 0.14 and (level < _ROUNDED or not is_steady))


def _noisy(spectra: Array, channels: list[int]) -> dict[int, str]:
    """Channels whose own noise, as heard in the pauses, buries their speech."""
    frames = max(spectra.shape[-1] // 5, 2 * len(channels) + 4)
    if 2 * frames > spectra.shape[-1]:
        return {}
    loudness = power(spectra).sum(axis=2)
    pauses = _covariances_in_pauses(spectra, loudness, frames)
    noise = np.einsum("bfii->i", pauses).real
    speech = loudness.mean(axis=-1).sum(axis=1) - noise
    ratio = _decibels(speech / noise)
    if ratio.max() < _SOME_SPEECH:
        return {}
    is_deaf = ratio < min(_NO_SPEECH, ratio.max() - _BEHIND)
    hearing = np.flatnonzero(~is_deaf).tolist()
    own_noise = noise.copy()
    own_noise[hearing] = _unpredicted(pauses, hearing, frames)
    for i in np.flatnonzero(is_deaf).tolist():  # one at a time, since two may pick up the same hum
        own_noise[i] = _unpredicted(pauses, [i, *hearing], frames)[0]
    own_ratio, noisy = _decibels(speech / own_noise), {}
    # A noise that other microphones hear too is a source, which the methods can cancel.
    for i in np.flatnonzero(own_noise > 0.75 * noise).tolist():
        if is_deaf[i]:
            noisy[channels[i]] = "only noise"
        elif _is_far_noisier(i, hearing, own_ratio, own_noise):
            noisy[channels[i]] = "much noisier than the others"
    return noisy


def _is_far_noisier(index: int, among: list[int], ratio: Array, noise: Array) -> bool:
    """Whether a channel's speech-to-noise ratio is low, and well behind the median of the rest."""
    others = sorted((other for other in among if other != index), key=ratio.item)
    if not others or ratio[index] > _NOISY:
        return False
    peer = others[len(others) // 2]
    behind, louder = ratio[peer] - ratio[index], _decibels(noise[index] / noise[peer])
    # A microphone that faces away, or lies in a head's shadow, has less speech but no more noise.
    limit = _BEHIND if len(others) > 1 else _BEHIND_IN_A_PAIR
    return bool(behind > _FAR_BEHIND or (behind > limit and louder > limit))


def _covariances_in_pauses(spectra: Array, loudness: Array, frames: int) -> Array:
    """`(bands, bins, channels, channels)`, over the frames in which each band is quietest."""
    relative = loudness / (loudness.mean(axis=-1, keepdims=True) + _TINY)
    quietest = np.argsort(np.median(np.log(relative + 1e-3), axis=0))[:, :frames]
    pauses = np.stack([spectra[:, band][..., chosen] for band, chosen in enumerate(quietest)])
    pauses = np.ascontiguousarray(pauses.swapaxes(1, 2), complex)
    covariances = pauses @ hermitian(pauses) / frames
    powers = np.einsum("bfii->bfi", covariances)
    powers += 1e-9 * powers + _TINY  # so that every one has an inverse
    return np.asarray(covariances)


def _unpredicted(covariances: Array, among: list[int], frames: int) -> Array:
    """The power of each of these channels that the rest of them do not predict."""
    inverse = np.linalg.inv(covariances[..., among, :][..., among])
    residual = np.sum(1 / np.einsum("bfii->bfi", inverse).real, axis=(0, 1))
    return np.asarray(residual * frames / (frames - len(among) + 1))  # a fit flatters itself


def _clipped(audio: Array, channels: list[int]) -> dict[int, str]:
    """Channels that stay at their limits far more often than most of the array does."""
    at_limits = (audio == audio.max(axis=1)[:, None]) | (audio == audio.min(axis=1)[:, None])
    shares = at_limits.mean(axis=1)  # of two channels, neither can be ten times the median
    clipped = np.flatnonzero(shares > max(0.02, 10 * np.median(shares)))
    return {channels[i]: "clipped" for i in clipped}


def _decibels(ratio: Array) -> Array:
    return np.asarray(10 * np.log10(np.maximum(ratio, _TINY)))
