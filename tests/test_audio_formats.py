import io
import struct

import av
import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from encoded import chirps, encode
from sepwer import SepwerError, load_corpus, streams
from sepwer.audio import check_audio, check_mixture, duration, inspect_audio, read_audio

SECONDS = 6.01
FRAGMENTS = {"movflags": "empty_moov", "frag_duration": "1000000", "piped": True}
KINDS = {  # rate, channels, container, codec, options, the samples by which it starts late
    "phone.m4a": (44_100, 2, "ipod", "aac", {}, 0),
    "web.m4a": (16_000, 1, "ipod", "aac", {"movflags": "faststart"}, 0),
    "lossless.m4a": (16_000, 8, "ipod", "alac", {}, 0),
    "meeting.mp4": (32_000, 1, "mp4", "aac", {"video": 9}, 0),
    "safari.mp4": (48_000, 1, "mp4", "aac", FRAGMENTS, 1024),
    "meeting.webm": (48_000, 2, "webm", "libopus", {"video": 9}, 0),
    "browser.webm": (48_000, 1, "webm", "libopus", {"piped": True, "live": "1"}, 0),
    "narrow.webm": (48_000, 1, "webm", "libopus", {"bit_rate": 12_000}, 0),
    "screen.mkv": (44_100, 2, "matroska", "aac", {}, 0),
    "radio.aac": (44_100, 1, "adts", "aac", {}, 1024),
    "tagged.mp3": (44_100, 2, "mp3", "libmp3lame", {}, 0),
    "piped.mp3": (16_000, 1, "mp3", "libmp3lame", {"piped": True}, 1105),
    "piped.flac": (16_000, 2, "flac", "flac", {"piped": True}, 0),
    "voice.opus": (48_000, 1, "ogg", "libopus", {"piped": True}, 0),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    for name, (rate, channels, kind, codec, options, _) in KINDS.items():
        sound = chirps(SECONDS, rate, channels)
        encode(folder / name, sound, rate, kind, codec, **options)
    with (folder / "piped.flac").open("r+b") as file:  # FFmpeg finishes a short file's header
        file.seek(22)
        file.write(bytes(4))
    return folder


def decibels(signal, error):
    return 10 * np.log10(np.sum(signal**2) / (np.sum(error**2) + 1e-20))


@pytest.mark.parametrize("name", KINDS)
def test_a_file_gives_the_sound_that_went_into_it(folder, name, capfd):
    rate, channels, *_, late = KINDS[name]
    sound = chirps(SECONDS, rate, channels)
    check_audio(folder / name)
    audio, found = read_audio(folder / name)
    assert (found, len(audio), audio.dtype) == (rate, channels, np.float32)
    assert 0 <= audio.shape[1] - late - sound.shape[1] < 1152  # a codec may fill its last frame
    assert inspect_audio(folder / name).seconds == audio.shape[1] / rate
    step = 6 if name == "narrow.webm" else 1  # Opus's speech mode has a small delay of its own
    shifted = (np.roll(audio, shift - late, 1)[:, : sound.shape[1]] for shift in (-step, 0, step))
    before, in_place, after = (decibels(sound, heard - sound) for heard in shifted)
    assert in_place > max(before, after, 10)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("name", KINDS)
def test_a_span_is_that_part_of_the_whole(folder, name, rng):
    whole, rate = read_audio(folder / name)
    for start in (0, whole.shape[1] - 4000, *rng.integers(0, whole.shape[1] - 4000, 6)):
        part = read_audio(folder / name, span=(start / rate, (start + 4000) / rate))[0]
        assert decibels(part, part - whole[:, start : start + 4000]) > 35  # a sample off gives < 29


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize("share", [0.31, 0.62, 0.9])
def test_a_file_cut_short_is_refused(folder, tmp_path, name, share):
    content = (folder / name).read_bytes()
    (tmp_path / name).write_bytes(content[: round(len(content) * share)])
    for read in (inspect_audio, read_audio, inspect_audio):
        with pytest.raises(SepwerError, match=rf"{name}: (is truncated|not readable)"):
            read(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "channels", "seconds"),
    [
        ("gsm.wav", 1, 5.8),
        ("joined.mp3", 2, 10.66),
        ("size_zero.wav", 2, 5.79),
        ("sox_pipe.aiff", 1, 8.47),
        ("unknown_length.flac", 2, 5.79),
        ("vbr_no_xing.mp3", 2, 5.33),
    ],
)
def test_real_files_with_wrong_headers_are_read_to_their_end(data, name, channels, seconds):
    check_audio(path := data / "audio_formats" / name)
    audio, rate = read_audio(path)
    assert (len(audio), audio.shape[1] / rate) == (channels, pytest.approx(seconds, abs=0.01))
    assert inspect_audio(path).seconds == audio.shape[1] / rate
    with av.open(path) as file:
        assert audio.shape[1] == sum(frame.samples for frame in file.decode(audio=0))
    last = read_audio(path, span=(round(seconds) - 1, 99))[0]
    np.testing.assert_allclose(last, audio[:, (round(seconds) - 1) * rate :], atol=1e-3)
    assert last.std() > 1e-3


def test_two_lossless_streams_of_one_recording_agree(data):
    wav, flac = (data / "audio_formats" / name for name in ("size_zero.wav", "unknown_length.flac"))
    samples = np.frombuffer(wav.read_bytes()[44:], "<i2").reshape(-1, 2).T / 2**15
    np.testing.assert_array_equal(read_audio(wav)[0], samples)
    np.testing.assert_array_equal(read_audio(flac)[0], samples)


def plain(audio, kind="WAV", subtype="PCM_16"):
    soundfile.write(file := io.BytesIO(), audio.T, 16_000, subtype, format=kind)
    return file.getvalue()


@given(claimed=st.sampled_from([0, 4096, 32_000, 0x7FFFF000, 2**31, 2**32 - 40]))
def test_a_wav_file_with_an_unfinished_header_is_read_to_its_end(tmp_path_factory, claimed):
    content = bytearray(plain(sound := chirps(1, 16_000, 2)))
    content[4:8], content[40:44] = struct.pack("<I", claimed + 36), struct.pack("<I", claimed)
    (path := tmp_path_factory.mktemp("wav") / "stopped.wav").write_bytes(content)
    np.testing.assert_allclose(read_audio(path)[0], sound, atol=1e-4)


def test_what_follows_a_wav_file_is_not_taken_for_sound(tmp_path):
    content, path = plain(chirps(1, 16_000)), tmp_path / "a.wav"
    path.write_bytes(content + b"ID3" + bytes(9000))
    assert inspect_audio(path).seconds == 1
    path.write_bytes(content * 2)
    with pytest.raises(SepwerError, match="joined from several files"):
        read_audio(path)


def test_a_wav_file_cut_from_three_gigabytes_is_no_pipe(tmp_path):
    content = plain(chirps(1, 16_000))
    (path := tmp_path / "a.wav").write_bytes(
        content[:40] + struct.pack("<I", 3 * 10**9) + content[44:]
    )
    with pytest.raises(SepwerError, match="is truncated"):
        inspect_audio(path)


@pytest.mark.parametrize("kind", ["VORBIS", "OPUS", "MP3"])
def test_joined_files_are_read_to_the_end_of_the_last(tmp_path, kind):
    first, second = chirps(3, 16_000), chirps(2, 16_000, 3)[2:]
    if kind == "MP3":  # each starts with a tag
        parts = [
            encode(tmp_path / "part", sound, 16_000, "mp3", "libmp3lame")
            for sound in (first, second)
        ]
    else:
        parts = [plain(sound, "OGG", kind) for sound in (first, second)]
    (path := tmp_path / "joined").write_bytes(b"".join(parts))
    assert inspect_audio(path).seconds == pytest.approx(5.1, abs=0.11)
    whole, rate = read_audio(path)
    end = read_audio(path, span=(4, 4.5))[0]
    np.testing.assert_allclose(end, whole[:, 4 * rate : 9 * rate // 2], atol=1e-3)
    assert 2 * np.abs(np.fft.rfft(end[0])).argmax() == pytest.approx(560, abs=30)  # Hz
    path.write_bytes(b"".join(parts)[:-100])
    with pytest.raises(SepwerError, match="is truncated"):
        read_audio(path)


def test_joined_files_of_two_sample_rates_are_refused(tmp_path):
    parts = [
        encode(tmp_path / "part", chirps(2, rate), rate, "mp3", "libmp3lame")
        for rate in (44_100, 32_000)
    ]
    (tmp_path / "a.mp3").write_bytes(b"".join(parts))
    with pytest.raises(SepwerError, match="changes its sample rate"):
        inspect_audio(tmp_path / "a.mp3")


def test_the_end_of_a_vorbis_file_is_where_it_belongs(tmp_path):
    (path := tmp_path / "a.ogg").write_bytes(plain(chirps(8.4, 16_000), "OGG", "VORBIS"))
    whole = soundfile.read(path, dtype="float32")[0]
    for start in np.arange(6, 8.4, 0.125):
        part = read_audio(path, span=(start, 9))[0][0]
        np.testing.assert_array_equal(part, whole[round(start * 16_000) :])


def test_a_pause_in_a_call_keeps_later_speech_at_its_time(tmp_path):
    sound = chirps(4, 48_000)
    encode(path := tmp_path / "call.webm", sound, 48_000, "webm", "libopus", pause=3)
    assert inspect_audio(path).seconds == 7
    assert not read_audio(path, span=(2.1, 4.9))[0].any()
    assert decibels(sound[:, -48_000:], read_audio(path, span=(6, 7))[0] - sound[:, -48_000:]) > 20


def test_a_long_file_is_not_decoded_for_a_span_or_a_refusal(tmp_path, monkeypatch):
    options = {"bit_rate": 8000, "piped": True, "id3v2_version": "0"}
    minute = encode(tmp_path / "part", chirps(60, 8000), 8000, "mp3", "libmp3lame", **options)
    (path := tmp_path / "long.mp3").write_bytes(minute * 61)
    decoded, frames = [], streams._Decoder.frames
    monkeypatch.setattr(streams._Decoder, "frames", lambda *a: decoded.append(1) or frames(*a))
    with pytest.raises(SepwerError, match="the limit for a mixture is 3600 s"):
        check_mixture(path)
    assert read_audio(path, span=(3000, 3002))[0].std() == pytest.approx(0.21, abs=0.02)
    assert len(decoded) < 100  # of 51,000 packets


def test_a_file_that_changes_is_counted_again(tmp_path):
    for seconds in (1, 2):
        encode(tmp_path / "at 10:30.mp3", chirps(seconds, 16_000), 16_000, "mp3", "libmp3lame")
        assert inspect_audio(tmp_path / "at 10:30.mp3").seconds == seconds


def test_a_list_of_other_files_is_not_audio(folder):
    (folder / "list.m4a").write_text("ffconcat version 1.0\nfile phone.m4a\n")
    with pytest.raises(SepwerError, match="not readable as audio"):
        read_audio(folder / "list.m4a")


def test_a_folder_of_phone_recordings_is_a_corpus(folder, tmp_path):
    for name in ("phone.m4a", "meeting.mp4", "browser.webm"):
        (tmp_path / name).write_bytes((folder / name).read_bytes())
        (tmp_path / name).with_suffix(".txt").write_text("the words")
    lengths = [duration(utterance) for utterance in load_corpus(tmp_path).utterances]
    assert lengths == pytest.approx([SECONDS] * 3, abs=0.03)
