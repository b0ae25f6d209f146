import struct

import numpy as np
import pytest
import soundfile

from sepwer import SepwerError, Utterance
from sepwer.audio import check_audio, duration, read_audio, read_utterance

FORMATS = [
    ("WAV", "PCM_16"),
    ("WAV", "FLOAT"),
    ("RF64", "PCM_16"),
    ("AIFF", "PCM_16"),
    ("W64", "PCM_16"),
    ("AU", "PCM_16"),
    ("WAV", "GSM610"),
    ("FLAC", "PCM_24"),
    ("MP3", "MPEG_LAYER_III"),
    ("OGG", "VORBIS"),
    ("OGG", "OPUS"),
    ("NIST", "PCM_16"),
    ("NIST", "ULAW"),
]


@pytest.mark.parametrize(("kind", "subtype"), FORMATS)
def test_a_whole_file_is_read_and_a_truncated_one_is_refused(tmp_path, rng, kind, subtype):
    path = tmp_path / "clip"
    soundfile.write(path, 0.1 * rng.standard_normal(96_000), 48_000, subtype, format=kind)
    check_audio(path, seconds=0.5)
    assert read_audio(path, sample_rate=16_000)[0].shape == (1, 32_000)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    for read in (read_audio, check_audio, lambda path: check_audio(path, seconds=0.5)):
        with pytest.raises(SepwerError, match=r"clip: (is truncated|not readable)"):
            read(path)


def test_a_wav_file_written_to_a_pipe_is_not_truncated(tmp_path):
    soundfile.write(path := tmp_path / "piped.wav", np.zeros(800), 8000)
    content = path.read_bytes()
    path.write_bytes(content[:40] + struct.pack("<I", 0xFFFFFFFF) + content[44:])
    assert read_audio(path)[0].shape == (1, 800)


def test_hours_of_audio_are_refused_from_the_header(tmp_path):
    soundfile.write(path := tmp_path / "slow.wav", np.zeros(20_000), 1)
    with pytest.raises(SepwerError, match="20000 s of 1 channels is too much"):
        read_audio(path, sample_rate=16_000)


def test_an_utterance_is_its_span_of_its_channel(tmp_path, rng):
    audio = rng.uniform(-1, 1, (16_000, 2)).astype(np.float32)
    soundfile.write(path := tmp_path / "call.wav", audio, 8000, "FLOAT")
    said = {"id": "a", "speaker": "", "text": "", "path": path}
    segment = Utterance(**said, span=(0.5, 1.25), channel=1)
    assert duration(segment) == 0.75
    assert np.array_equal(read_utterance(segment, sample_rate=8000), audio[4000:10_000, 1])
    with pytest.raises(SepwerError, match=r"lasts 2\.00 s, but a is at 1-3 s"):
        duration(Utterance(**said, span=(1, 3)))
