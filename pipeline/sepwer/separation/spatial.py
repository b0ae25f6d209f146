"""What the frequency-domain methods share. Spectra are `(bins, channels, frames)`, complex64."""

import math
from collections.abc import Callable

import numpy as np

from sepwer.separation.checks import as_channels
from sepwer.stft import frame_size, istft, stft
from sepwer.types import Array

OVERLAP = 4
_MAX_FRAMES = 2000
_HARMLESS_OFFSET = 0.05  # of a channel's RMS


def in_frequency_domain(
    process: Callable[[Array], Array], audio: Array, *, sample_rate: int, frame: float
) -> Array:
    """Apply a function of spectra to audio, at unit peak so that no floor depends on the level."""
    audio = without_offsets(as_channels(audio))
    peak = np.abs(audio).max()
    size = frame_size(frame, sample_rate)
    spectra = process(analyze(audio / (peak or 1), size))
    return np.asarray(synthesize(spectra, audio.shape[1]) * peak)


def without_offsets(audio: Array) -> Array:
    """Less any DC offset, which would be the loudest source of all. Digital silence stays zero."""
    has_sound = audio.any(axis=0)
    count = int(has_sound.sum()) or 1
    offsets = audio.sum(axis=1, dtype=float) / count
    mean_squares = np.einsum("ct,ct->c", audio, audio, dtype=float) / count
    by_chance = 5 / math.sqrt(count)  # five standard errors of the mean of white noise
    if np.all(offsets**2 <= max(_HARMLESS_OFFSET, by_chance) ** 2 * mean_squares):
        return audio
    offsets = offsets.astype(audio.dtype)[:, None]
    return np.asarray(np.subtract(audio, offsets, out=np.zeros_like(audio), where=has_sound))


def analyze(audio: Array, size: int) -> Array:
    """Audio to spectra, a channel at a time: long recordings need little memory beyond them."""
    hop = size // OVERLAP
    frames = -(-audio.shape[1] // hop) + OVERLAP - 1
    spectra = np.empty((size // 2 + 1, len(audio), frames), np.complex64)
    for index, channel in enumerate(audio):
        spectra[:, index] = stft(channel.astype(np.float32), size=size, hop=hop)
    return spectra


def synthesize(spectra: Array, samples: int) -> Array:
    hop = 2 * (len(spectra) - 1) // OVERLAP
    return np.stack([istft(x, hop=hop, samples=samples) for x in spectra.swapaxes(0, 1)])


def thinned(spectra: Array) -> Array:
    """Evenly spaced frames: enough to fit a fixed filter, however long the recording is."""
    return np.ascontiguousarray(spectra[..., :: math.ceil(spectra.shape[-1] / _MAX_FRAMES)])


def hermitian(matrices: Array) -> Array:
    return matrices.conj().swapaxes(-1, -2)


def power(spectra: Array) -> Array:
    return np.asarray(spectra.real**2 + spectra.imag**2)


def floored(variances: Array, share: float) -> Array:
    """At least this share of their mean over time, so that near-silent frames cannot rule a fit."""
    return np.asarray(np.maximum(variances, share * variances.mean(-1, keepdims=True) + 1e-12))


def whitening(spectra: Array) -> Array:
    """Per bin, the matrix that whitens the channels, its rows from strongest to weakest.

    Directions 70 dB under the strongest, as from a dead or repeated channel, stay small.
    """
    blocks = (spectra[start : start + 32].astype(complex) for start in range(0, len(spectra), 32))
    covariances = np.concatenate([block @ hermitian(block) for block in blocks])
    values, vectors = np.linalg.eigh(covariances / spectra.shape[-1])
    values = np.maximum(values, 1e-7 * values[:, -1:] + 1e-12)
    return np.ascontiguousarray(hermitian(vectors / np.sqrt(values)[:, None])[:, ::-1])


def whiten(spectra: Array) -> tuple[Array, Array]:
    """The whitened spectra, and the matrices that made them."""
    whitener = whitening(spectra)
    return filtered(whitener, spectra), whitener


def microphones(whitener: Array) -> Array:
    """The filters that give back each microphone from whitened spectra, at unit power."""
    filters = np.linalg.inv(whitener)
    return np.asarray(filters / np.linalg.norm(filters, axis=-1, keepdims=True))


def filtered(filters: Array, spectra: Array) -> Array:
    return np.asarray(filters.astype(spectra.dtype) @ spectra)


def project_back(sources: Array, reference: Array) -> Array:
    """Scale each source in each bin to fit the `(bins, frames)` reference: minimal distortion."""
    return np.asarray(sources * fitting_gains(sources, reference)[..., None])


def fitting_gains(sources: Array, reference: Array) -> Array:
    energies = np.vecdot(sources, sources).real + 1e-20
    return np.asarray(np.vecdot(sources, reference[:, None]) / energies)


def talkers(sources: Array, spectra: Array, count: int) -> Array:
    """`count` of the sources, as the first microphone hears them."""
    images = project_back(sources, spectra[:, 0])
    return images[:, pick_talkers(images, count)] if images.shape[1] > count else images


def pick_talkers(sources: Array, count: int) -> list[int]:
    """The loudest sources, passing over those whose envelope repeats one already picked."""
    envelopes = np.abs(sources)
    loudness = np.sum(envelopes**2, axis=(0, 2))
    envelopes -= envelopes.mean(axis=-1, keepdims=True)
    overlap = np.sum(envelopes @ envelopes.swapaxes(1, 2), axis=0)
    norms = np.sqrt(overlap.diagonal() + 1e-20)
    novelty, picked = np.ones(len(loudness)), []
    for _ in range(count):
        picked.append(int(np.argmax(loudness * novelty)))
        likeness = overlap[picked[-1]] / norms / norms[picked[-1]]
        novelty = np.minimum(novelty, np.clip(1 - likeness, 0, 1) ** 4)
        loudness[picked[-1]] = -1
        novelty[picked] = 1
    return picked
