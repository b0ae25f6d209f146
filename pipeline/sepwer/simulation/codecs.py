"""Passing audio through a lossy codec."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sepwer.audio import fit_length, read_audio
from sepwer.errors import require
from sepwer.types import Array


@dataclass(frozen=True)
class _Codec:
    encoder: str  # FFmpeg's name for it
    suffix: str  # of a container that records the encoder's delay, so that reading removes it
    usual: int = 0  # kbit/s
    allowed: Sequence[int] = ()  # the encoder would replace any other by one of these


_CODECS = {
    "opus": _Codec("libopus", ".ogg", 16, range(6, 65)),
    "mp3": _Codec("libmp3lame", ".mp3", 32, range(8, 65, 8)),
    "aac": _Codec("aac", ".m4a", 32, range(12, 41)),
    "mulaw": _Codec("pcm_mulaw", ".wav"),
}


def parse_codec(text: str) -> tuple[_Codec, int]:
    """`opus`, or with its kbit/s for each microphone, `opus:12`."""
    name, _, rate = str(text).partition(":")
    require(name in _CODECS, f"codec must be {' or '.join(_CODECS)}, not {text!r}")
    codec = _CODECS[name]
    if rate:
        require(codec.allowed, f"codec {name} has no bit rate to choose")
        first, second, *_, last = codec.allowed
        require(
            rate in map(str, codec.allowed),
            f"codec {name} takes {first}, {second}, ... {last} kbit/s, not {rate!r}",
        )
    return codec, int(rate or codec.usual)


def through_codec(audio: Array, codec: str, *, sample_rate: int) -> Array:
    """`(channels, samples)` within full scale, each channel coded alone, without delay."""
    chosen, kilobits = parse_codec(codec)
    decoded = []
    with tempfile.TemporaryDirectory() as folder:
        for number, channel in enumerate(audio):
            path = Path(folder, f"{number}{chosen.suffix}")
            _encode(path, channel, chosen.encoder, sample_rate=sample_rate, kilobits=kilobits)
            decoded.append(fit_length(read_audio(path, sample_rate=sample_rate)[0], len(channel)))
    return np.concatenate(decoded)


def _encode(path: Path, signal: Array, encoder: str, *, sample_rate: int, kilobits: int) -> None:
    import av

    frame = av.AudioFrame.from_ndarray(np.array([signal], np.float32), "flt", "mono")
    frame.sample_rate, frame.pts = sample_rate, 0
    with av.open(str(path), "w") as file:
        track = file.add_stream(encoder, sample_rate, layout="mono", bit_rate=1000 * kilobits)
        assert isinstance(track, av.AudioStream)
        file.mux([*track.encode(frame), *track.encode(None)])
