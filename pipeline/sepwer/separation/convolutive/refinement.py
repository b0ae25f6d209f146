"""Better linear filters from rough estimates of the talkers."""

import numpy as np
from scipy.ndimage import uniform_filter1d

from sepwer.separation import kernels, spatial
from sepwer.separation.alignment import align, reorder
from sepwer.separation.pauses import speech_frames
from sepwer.stft import frame_size
from sepwer.types import Array

_MASK_FRAME = 0.064  # seconds: the frame length at which talkers overlap least
_BAND = 1000  # Hz over which a talker's loudness is averaged
_FLOOR = 0.03


def refit(audio: Array, talkers: Array, *, sample_rate: int, frame: float, rounds: int) -> Array:
    """IVA steps whose source model is each estimate's own loudness in a band, cross-talk masked.

    The masks only weight the fit. Applied to the outputs they would raise SDR and WER alike.
    """
    size, mask_size = frame_size(frame, sample_rate), frame_size(_MASK_FRAME, sample_rate)
    spectra = spatial.analyze(audio, size)
    speech = speech_frames(spectra, frame)
    white, whitener = spatial.whiten(spectra.compress(speech, axis=-1))
    all_white = white if speech.all() else spatial.filtered(whitener, spectra)
    white_transposed = spatial.hermitian(white)
    for _ in range(rounds):
        rough = spatial.analyze(talkers, mask_size)
        masked = spatial.synthesize(rough * shares(spatial.power(rough)) ** 2, audio.shape[1])
        guide = spatial.analyze(masked, size).compress(speech, axis=-1)
        filters = (guide @ white_transposed).astype(complex)
        weights = 1 / _band_loudness(spatial.power(guide), round(_BAND * frame))
        covariances = kernels.weighted_covariances(white, weights)
        for _ in range(2):
            kernels.iterative_projection(filters, covariances)
        images = spatial.project_back(spatial.filtered(filters, all_white), spectra[:, 0])
        talkers = spatial.synthesize(images, audio.shape[1])
    return talkers


def shares(power: Array) -> Array:
    """Each source's share of `(bins, sources, frames)` powers."""
    return np.asarray((power + 1e-20) / (power + 1e-20).sum(axis=1, keepdims=True))


def _band_loudness(power: Array, bins: int) -> Array:
    relative = power / (power.mean(axis=-1, keepdims=True) + 1e-12)
    return np.asarray(uniform_filter1d(relative, bins | 1, axis=0) + _FLOOR)


def realigned(talkers: Array, *, sample_rate: int, frame: float) -> Array:
    """Mend the bands in which two outputs have swapped talkers."""
    spectra = spatial.analyze(talkers, frame_size(frame, sample_rate))
    return spatial.synthesize(reorder(spectra, align(spatial.power(spectra))), talkers.shape[1])
