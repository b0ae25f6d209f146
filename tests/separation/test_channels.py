"""Faulty microphones are left out, and healthy arrays are left alone."""

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from sepwer import draw_scenes, load_corpus
from sepwer.separation.channels import SoundChannels, sound_channels
from sepwer.simulation import Anechoic, Circle, Instantaneous, Line, Measured, Noise, Room

RATE = 16_000


def recordings(setting, talkers=2, count=2):
    scenes = draw_scenes(load_corpus(), setting, talkers=talkers, count=count)
    return [scene.render().observed for scene in scenes]


def survey(audio):
    return sound_channels(audio, sample_rate=RATE)


@pytest.fixture(scope="module")
def five():
    return recordings(Room(array=Circle(mics=5)), count=1)[0]


def hiss(channel):
    return channel.std() * np.random.default_rng(0).standard_normal(len(channel))


def hum(channel):
    phase = 2 * np.pi * 50 * np.arange(len(channel)) / RATE
    return channel.std() * (np.sin(phase) + 0.5 * np.sin(3 * phase))


FAULTS = {
    "zeros": (lambda x: 0 * x, "silent"),
    "a constant": (lambda x: 0 * x + 0.1, "silent"),
    "dies": (lambda x: x * (np.arange(len(x)) < len(x) // 2), "it drops out"),
    "hiss": (hiss, "only noise"),
    "faint hiss": (lambda x: 1e-3 * hiss(x), "only noise"),
    "hum": (hum, "only noise"),
    "added hiss": (lambda x: x + hiss(x), "much noisier than the others"),
    "overdriven": (lambda x: x.clip(-2 * x.std(), 2 * x.std()), "clipped"),
    "added hum": (lambda x: x + hum(x), "much noisier than the others"),
}


@given(
    st.sampled_from(list(FAULTS)),
    st.integers(0, 4),
    st.lists(st.floats(-3, 1), min_size=5, max_size=5),
    st.sampled_from([0, 0.1]),
)
def test_a_faulty_microphone_is_left_out_at_any_gains(five, fault, index, exponents, offset):
    spoil, reason = FAULTS[fault]
    audio = five.astype(float)
    audio[index] = spoil(audio[index])
    kept = tuple(channel for channel in range(5) if channel != index)
    note = f"left out microphone {index + 1} ({reason}); the reference is microphone {kept[0] + 1}"
    assert survey(audio * 10 ** np.array(exponents)[:, None] + offset) == SoundChannels(kept, note)


@pytest.mark.parametrize("fault", ["zeros", "hiss", "hum", "added hiss"])
def test_the_sound_one_of_two_is_kept(fault, five):
    assert survey(np.stack([FAULTS[fault][0](five[0]), five[1]])).kept == (1,)


def test_several_faults_at_once(five):
    hums = [hum(five[0]) + 0.03 * np.roll(hiss(five[0]), shift) for shift in (0, 5000)]
    found = survey(np.stack([*hums, 0 * five[0], five[1], five[2], -0.3 * five[1]]))
    assert found.kept == (3, 4)
    assert "microphone 6 (a copy of microphone 4)" in found.note


@pytest.mark.parametrize(
    ("name", "subtype", "gain"),
    [
        ("a.wav", "PCM_16", 1),
        ("a.wav", "PCM_16", -0.3),
        ("a.mp3", None, 1),
        ("a.mp3", None, 0.6),
        ("a.ogg", "VORBIS", 1),
        ("a.ogg", "OPUS", 1),
        ("a.ogg", "OPUS", -1),
    ],
)
def test_mono_saved_as_stereo_is_one_microphone(name, subtype, gain, five, tmp_path):
    def saved(channels):
        soundfile.write(tmp_path / name, channels.T, RATE, subtype)
        return soundfile.read(tmp_path / name)[0].T

    assert survey(saved(five[0] * np.array([[1], [gain]]))).kept == (0,)
    assert survey(saved(five[:2])).kept == (0, 1)


HEALTHY = {
    "a pair": (Room(array=Circle(mics=2)), 2),
    "sixteen": (Room(array=Circle(mics=16), rt60=0.2), 2),
    "cardioids": (Room(array=Circle(mics=4), directivity="cardioid"), 1),
    "sensor noise": (Room(array=Circle(mics=4), snr=-5), 2),
    "diffuse noise": (Room(array=Circle(mics=3), snr=0, noise=Noise()), 1),
    "point noise": (Room(array=Circle(mics=3), snr=0, noise=Noise(field="point")), 2),
    "5 mm apart": (Room(array=Line(mics=3, spacing=0.005), snr=None), 1),
    "no walls": (Room(array=Line(mics=2, spacing=0.01), snr=None, rt60=0), 2),
    "telephone": (Room(array=Circle(mics=3), bandwidth="telephone"), 2),
    "a tall matrix": (Instantaneous(mics=8), 2),
    "one talker": (Instantaneous(mics=3, snr=25), 1),
    "nearly equal rows": (Instantaneous(matrix=[[1, 1], [1, 1.001]]), 2),
    "already apart": (Instantaneous(matrix=[[1, 0], [0, 1]]), 2),
    "anechoic": (Anechoic(array=Circle(mics=6)), 3),
}


def assert_untouched(audio, rng):
    for gains in (1, 10 ** (rng.uniform(-6, 6, (len(audio), 1)) / 20)):
        assert survey(audio * gains) == SoundChannels(tuple(range(len(audio))), "")


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_array_is_untouched(name, rng):
    for audio in recordings(*HEALTHY[name]):
        assert_untouched(audio, rng)


@pytest.mark.parametrize(
    ("rirs", "talkers", "count"),
    [
        ("UniS_Anechoic_BRIR_16k.sofa", 1, 12),
        ("UniS_Room_A_BRIR_16k.sofa", 2, 4),
        ("reverb/LargeRoom1", 2, 1),
    ],
)
def test_measured_rooms_and_a_shadowed_ear_are_untouched(rirs, talkers, count, data, rng):
    for audio in recordings(Measured(data / "rooms" / rirs, snr=(5, 30)), talkers, count):
        assert_untouched(audio, rng)


def test_an_array_that_clips_as_a_whole_is_untouched(five, rng):
    assert_untouched(five.clip(-five.std(), five.std()), rng)


def test_a_steady_source_that_all_hear_is_no_fault(five, rng):
    sources = np.stack([five[0], hiss(five[0])])
    assert_untouched(np.array([[1, 0.2], [0.2, 1]]) @ sources, rng)


@given(st.integers(1, 4), st.integers(4, 9000), st.sampled_from([1000, 8000, 48_000]), st.data())
def test_something_is_always_kept(channels, samples, rate, draws):
    levels = [[draws.draw(st.sampled_from([0, 1e-20, 1, 1e6]))] for _ in range(channels)]
    audio = np.random.default_rng(samples).standard_normal((channels, samples)) * levels
    found = sound_channels(audio.astype(np.float32), sample_rate=rate)
    assert found.kept
    assert bool(found.note) == (len(found.kept) < channels)


def test_a_long_recording_is_judged_from_excerpts(five):
    audio = np.tile(five[:3], 40)
    audio[1] = hiss(audio[1])
    assert survey(audio).kept == (0, 2)
