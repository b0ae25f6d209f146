"""What a real device does to the sound at its microphones."""

from dataclasses import asdict, dataclass

import numpy as np
import soxr

from sepwer.audio import fit_length
from sepwer.digest import seed_from
from sepwer.simulation.codecs import through_codec
from sepwer.types import MAX_MICS, Array, Fact

_CODED_PEAK = 0.9  # of full scale
_BLOCK, _CONTEXT = 2**19, 2**15  # samples


@dataclass(frozen=True, kw_only=True)
class Device:
    """One scene's faults, as `Setting` describes them. The defaults are a perfect device."""

    gain_mismatch: float = 0.0  # dB
    phase_mismatch: float = 0.0  # degrees
    drift: float = 0.0  # parts per million
    dead_mic: int | None = None  # from 1
    clipping: float = 0.0  # dB
    codec: str | None = None

    def facts(self) -> dict[str, Fact]:
        return {name: value for name, value in asdict(self).items() if value}

    def picked_up(self, audio: Array, *, seed: int) -> Array:
        """The linear faults, on `(..., mics, samples)`. One seed gives one set of microphones."""
        heard = np.zeros_like(audio)
        for mic, (decibels, degrees, ppm) in enumerate(self._errors(seed)[: audio.shape[-2]]):
            if mic + 1 != self.dead_mic:
                signal = _drifted(_turned(audio[..., mic, :], degrees), ppm)
                heard[..., mic, :] = signal * 10 ** (decibels / 20)
        return heard

    def recorded(self, audio: Array, *, sample_rate: int) -> Array:
        """The faults that are not linear, on `(mics, samples)`."""
        limit = np.abs(audio).max() * np.float32(10 ** (-self.clipping / 20))
        audio = audio.clip(-limit, limit)
        if self.codec and limit:
            live, gain = audio.any(axis=1), np.float32(_CODED_PEAK) / limit
            coded = through_codec(audio[live] * gain, self.codec, sample_rate=sample_rate)
            audio[live] = coded / gain
        return audio

    def record_in_place(self, audio: Array, *, seed: int, sample_rate: int) -> None:
        """All the faults, on a long `(mics, samples)`, with copies of one channel at a time."""
        if self.dead_mic:
            audio[self.dead_mic - 1] = 0
        for channel, (decibels, degrees, ppm) in zip(audio, self._errors(seed), strict=False):
            channel[:] = _drifted(_turned_in_blocks(channel, degrees), ppm)
            channel *= 10 ** (decibels / 20)
        limit = max(audio.max(), -audio.min()) * np.float32(10 ** (-self.clipping / 20))
        audio.clip(-limit, limit, out=audio)
        for channel in audio:
            if self.codec and channel.any():
                channel *= np.float32(_CODED_PEAK) / limit
                channel[:] = through_codec(channel[None], self.codec, sample_rate=sample_rate)[0]

    def _errors(self, seed: int) -> Array:
        """Each microphone's decibels, degrees and parts per million."""
        # Drawn for any size of array and of fault, so that the points of a sweep stay paired.
        errors = np.random.default_rng(seed_from(seed, "device")).uniform(-1, 1, (MAX_MICS, 3))
        errors *= self.gain_mismatch, self.phase_mismatch, self.drift
        errors[1 if self.dead_mic == 1 else 0] = 0  # the others err against the first live one
        return errors


def _turned_in_blocks(signal: Array, degrees: float) -> Array:
    turned = np.empty_like(signal)
    for start in range(0, len(signal), _BLOCK):
        before = min(start, _CONTEXT)
        block = _turned(signal[start - before : start + _BLOCK + _CONTEXT], degrees)
        turned[start : start + _BLOCK] = block[before : before + _BLOCK]
    return turned


def _turned(signal: Array, degrees: float) -> Array:
    """With the phase of every frequency advanced alike."""
    if not degrees:
        return signal
    from scipy.fft import next_fast_len
    from scipy.signal import hilbert

    samples = signal.shape[-1]
    analytic = hilbert(signal, next_fast_len(2 * samples))[..., :samples]
    return np.asarray((analytic * np.exp(1j * np.radians(degrees))).real, signal.dtype)


def _drifted(signal: Array, ppm: float) -> Array:
    """As sampled by a clock that starts on time and runs this much too fast."""
    if not ppm:
        return signal
    return fit_length(soxr.resample(signal.T, 1e6, 1e6 + ppm).T, signal.shape[-1])
