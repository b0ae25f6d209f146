"""Guided source separation as published (Boeddeker et al., 2018), with each turn on its own.

It is written plainly on nara_wpe and shares no code with sepwer: the tests' oracle and timed peer.
"""

import numpy as np
from nara_wpe.utils import istft, stft
from nara_wpe.wpe import wpe_v8

SIZE, SHIFT = 1024, 256
CONTEXT = 15  # seconds on each side


def separate_turn(audio, turns, turn, sample_rate):
    start, end = round(turn.start * sample_rate), round(turn.end * sample_rate)
    first = max(0, start - CONTEXT * sample_rate)
    excerpt = audio[:, first : end + CONTEXT * sample_rate].astype(float)
    spectra = stft(excerpt, size=SIZE, shift=SHIFT).transpose(2, 0, 1)
    spectra = wpe_v8(spectra, taps=10, delay=2, iterations=3)

    frame_ends = first + SHIFT * np.arange(1, spectra.shape[-1] + 1)

    def frames_of(turn):
        return (frame_ends > turn.start * sample_rate) & (
            frame_ends - SIZE < turn.end * sample_rate
        )

    speakers = sorted({other.speaker for other in turns if frames_of(other).any()})
    active = np.zeros((len(speakers) + 1, len(frame_ends)), bool)
    active[-1] = True  # the noise
    for other in turns:
        if other.speaker in speakers:
            active[speakers.index(other.speaker)] |= frames_of(other)

    own, output = frames_of(turn), []
    for observed in spectra:
        mask = guided_cacgmm(observed, active)[speakers.index(turn.speaker)]
        output.append(beamformer(observed[:, own], mask[own]).conj() @ observed)
    return istft(np.transpose(output), size=SIZE, shift=SHIFT)[start - first : end - first]


def guided_cacgmm(observed, active, iterations=20):
    """The `(classes, frames)` masks of one frequency's `(channels, frames)`."""
    size = len(observed)
    units = observed / np.maximum(np.linalg.norm(observed, axis=0), 1e-10)
    masks, forms = active / active.sum(axis=0), np.ones(active.shape)
    for _ in range(iterations):
        weights = masks.mean(axis=1, keepdims=True)
        shapes = np.einsum("kt,it,jt->kij", masks / forms, units, units.conj())
        values, vectors = np.linalg.eigh(shapes)
        values = np.maximum(values / values[:, -1:], 1e-10)
        projections = vectors.conj().swapaxes(1, 2) @ units
        forms = np.maximum(np.einsum("kit,ki->kt", np.abs(projections) ** 2, 1 / values), 1e-10)
        log_densities = -size * np.log(forms) - np.log(values).sum(axis=1, keepdims=True)
        masks = active * weights * np.exp(log_densities - log_densities.max(axis=0))
        masks = np.clip(masks / np.maximum(masks.sum(axis=0), 1e-300), 1e-10, 1 - 1e-10)
    return masks


def beamformer(observed, mask):
    """Souden's MVDR for the first microphone, with blind analytic normalisation."""
    target = (mask * observed) @ observed.conj().T / mask.sum()
    noise = ((1 - mask) * observed) @ observed.conj().T / (1 - mask).sum()
    ratio = np.linalg.lstsq(noise, target)[0]
    weights = ratio[:, 0] / max(np.trace(ratio).real, 1e-10)
    passed = noise @ weights
    return weights * np.linalg.norm(passed) / (abs(weights.conj() @ passed) + 1e-30)
