"""Long stretches without speech, which a blind fit would take for one more talker."""

from collections import deque
from collections.abc import Callable

import numpy as np
from scipy.ndimage import maximum_filter1d, median_filter

from sepwer.separation import spatial
from sepwer.types import Array

_BANDS = 64
_WINDOW = 1.5  # seconds, more than half of which are at the noise floor in a pause
_MARGIN = 0.4  # seconds of a pause that stay with the speech beside it
_ABOVE_FLOOR = 2.5  # times the floor, from which a frame counts as speech
_UNSTEADY = 4.5  # dB between the quartiles of a band's level: more than room tone has
_ONSET = 3.0  # dB by which speech lifts the bands, on average


def _band_power(spectra: Array) -> Array:
    """`(bands, frames)`, over all channels."""
    bands = np.array_split(spectra, min(_BANDS, len(spectra)))
    return np.stack([spatial.power(band).sum(axis=(0, 1), dtype=float) for band in bands])


def speech_frames(spectra: Array, frame: float) -> Array:
    """Which frames, of this many seconds, lie outside long stretches of room tone or silence."""
    power, per_second = _band_power(spectra), spatial.OVERLAP / frame
    has_sound, window = power.any(axis=0), round(_WINDOW * per_second) | 1
    if has_sound.sum() < window:
        return np.ones_like(has_sound)
    floors = np.quantile(power[:, has_sound], 0.1, axis=1, keepdims=True)
    loudness = np.mean(power / (floors + 1e-6 * floors.mean() + 1e-30), axis=0)
    floor = np.quantile(loudness[has_sound], 0.1)
    sustained = median_filter(loudness, window, mode="mirror")
    # In loud noise speech rises little above the floor, and steady sound has no pauses at all.
    rise = sustained.max() / floor
    threshold = floor * min(_ABOVE_FLOOR, np.sqrt(rise)) if rise > 2 else 0
    speech = maximum_filter1d(sustained > threshold, 2 * round(_MARGIN * per_second) + 1)
    is_worth_it = window <= speech.sum() <= len(speech) - window
    return np.asarray(speech) if is_worth_it else np.ones_like(has_sound)


def around_pauses(
    separate: Callable[[Array], Array], audio: Array, *, sample_rate: int, frame: float
) -> Array:
    """`in_frequency_domain` for a separator that is to be shown no long pause.

    The pauses go through the fixed filters that best imitate it, so a stray word is not lost.
    """

    def bridged(spectra: Array) -> Array:
        speech = speech_frames(spectra, frame)
        if speech.all():
            return separate(spectra)
        heard = spectra.compress(speech, axis=-1)
        talkers = separate(heard)
        white, whitener = spatial.whiten(heard)
        filters = talkers @ spatial.hermitian(white) / white.shape[-1]
        outputs = spatial.filtered(filters @ whitener, spectra)
        outputs[..., speech] = talkers
        return outputs

    return spatial.in_frequency_domain(bridged, audio, sample_rate=sample_rate, frame=frame)


class Onset:
    """Finds, block by block, where a stream's first speech follows nothing but room tone."""

    def __init__(self, *, fewest: int, most: int) -> None:
        self._fewest = fewest  # blocks that show the tone
        self._levels: deque[Array] = deque(maxlen=most)
        self._has_heard_speech = False

    def __call__(self, spectra: Array) -> bool:
        if self._has_heard_speech:
            return False
        level = 10 * np.log10(_band_power(spectra[: len(spectra) // 2]).sum(axis=1) + 1e-30)
        if len(self._levels) >= self._fewest:
            low, usual, high = np.quantile(np.array(self._levels), [0.25, 0.5, 0.75], axis=0)
            self._has_heard_speech = bool(np.mean(high - low) > _UNSTEADY)
            if not self._has_heard_speech and np.mean(level - usual) > _ONSET:
                self._levels.clear()  # it may be only a clatter, so keep watching
                return True
        self._levels.append(level)
        return False
