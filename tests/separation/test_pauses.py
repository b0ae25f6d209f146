"""Room tone, digital silence and a DC offset do not hurt the convolutive methods."""

import numpy as np
import pytest

from sepwer import Circle, Room, bss_eval, draw_scenes, load_corpus, separate
from sepwer.separation import spatial
from sepwer.separation.pauses import Onset, speech_frames

RATE = 16_000
METHODS = ["auxiva", "ilrma", "fastmnmf", "cacgmm", "t-iss", "parafac", "wpe+parafac", "best"]


@pytest.fixture(scope="module")
def mixture():
    room = Room(rt60=0.2, angle=90, snr=25, array=Circle(mics=3))
    return draw_scenes(load_corpus(), room, count=2)[1].render()


def tone(mixture, seconds=5):
    level = np.std(mixture.observed - mixture.images.sum(axis=0))
    return level * np.random.default_rng(0).standard_normal((3, seconds * RATE), np.float32)


def sdr(name, mixture, audio, start=0):
    talkers = separate(audio, name, sample_rate=RATE)[:, start:][:, : mixture.dry.shape[1]]
    return bss_eval(mixture.dry, talkers).sdr.mean()


def speech_seconds(audio):
    return np.flatnonzero(speech_frames(spatial.analyze(audio, 2048), 0.128)) * 0.032


@pytest.mark.parametrize("name", [*METHODS, "parafac-online"])
def test_room_tone_and_an_offset_cost_less_than_2_db(name, mixture):
    audio = np.hstack([tone(mixture), mixture.observed]) + np.float32(0.1)
    assert sdr(name, mixture, audio, 5 * RATE) > sdr(name, mixture, mixture.observed) - 2


@pytest.mark.parametrize("level", [0, 1])
def test_long_pauses_are_found_and_short_ones_are_not(level, mixture):
    pause, seconds = level * tone(mixture), mixture.observed.shape[1] / RATE
    speech = speech_seconds(np.hstack([pause, mixture.observed, pause]))
    assert 4.3 < speech.min() < 5.3
    assert seconds + 4 < speech.max() < seconds + 5.7
    assert speech_frames(spatial.analyze(mixture.observed, 2048), 0.128).all()
    assert speech_frames(spatial.analyze(pause, 2048), 0.128).all()


def test_a_quiet_talker_is_no_pause(mixture):
    loud, quiet = mixture.images[:, :, RATE : 4 * RATE]
    audio = np.hstack([loud, 0.15 * quiet, 0 * tone(mixture)]) + tone(mixture, 11)
    speech = speech_seconds(audio)
    assert 5.5 < speech.max() < 7
    assert np.ptp(speech) - 0.032 * len(speech) < 0.2  # seconds left out between


def test_a_stray_word_in_a_pause_is_still_separated(mixture):
    word = np.zeros((2, 3, 5 * RATE), np.float32)
    word[0, :, 2 * RATE :][:, :4000] = mixture.images[0, :, RATE:][:, :4000]
    audio = np.hstack([word[0] + tone(mixture), mixture.observed])
    assert speech_seconds(audio).min() > 4
    talkers = separate(audio, "parafac", sample_rate=RATE)
    order = bss_eval(mixture.dry, talkers[:, 5 * RATE :]).permutation
    own, other = talkers[order, 2 * RATE :][:, :4000].std(axis=1)
    assert own == pytest.approx(word[0, 0, 2 * RATE :][:4000].std(), rel=0.3)
    assert other < own / 3


def test_only_the_first_speech_of_a_stream_is_an_onset(mixture):
    pause, onset = tone(mixture, 8), Onset(fewest=6, most=24)
    spectra = spatial.analyze(np.hstack([pause, mixture.observed] * 2), 4096)
    starts = range(0, spectra.shape[-1] - 3, 4)
    found = [start * 0.064 for start in starts if onset(spectra[..., start : start + 4])]
    assert found == [pytest.approx(8.2, abs=0.4)]


def test_an_offset_is_removed_around_digital_silence(rng):
    sound = rng.standard_normal((2, 20_000))
    padded = np.pad(sound + np.array([[0.5], [-2]]), [(0, 0), (9000, 0)])
    removed = spatial.without_offsets(padded)
    assert not removed[:, :9000].any()
    np.testing.assert_allclose(removed[:, 9000:], sound - sound.mean(axis=1, keepdims=True))
    assert spatial.without_offsets(sound) is sound
