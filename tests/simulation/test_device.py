import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepwer import (
    Circle,
    Experiment,
    Instantaneous,
    Noise,
    Room,
    SepwerError,
    draw_scenes,
    load_corpus,
)
from sepwer.digest import digest
from sepwer.metrics import delay
from sepwer.simulation import codecs
from sepwer.simulation.device import Device

SPEECH, RATE = load_corpus(), 16_000
FAULTS = [
    {"gain_mismatch": 6},
    {"phase_mismatch": 20},
    {"drift": 100},
    {"dead_mic": 1},
    {"clipping": 12},
    {"codec": "mp3"},
]


def rendered(**options):
    return draw_scenes(SPEECH, Instantaneous(mics=3, **options), count=1)[0].render()


def decibels(signal, error):
    return 10 * np.log10(np.sum(signal**2) / np.sum(error**2))


def tone_errors(device, seed, hertz):
    """Each microphone's dB, degrees at the start and ppm, measured on a tone."""
    time = np.arange(RATE) / RATE
    heard = device.picked_up(np.tile(np.cos(2 * np.pi * hertz * time), (4, 1)), seed=seed)
    blocks = (2 * heard * np.exp(-2j * np.pi * hertz * time)).reshape(4, 40, -1).mean(-1)[:, 4:-4]
    middles = time.reshape(40, -1).mean(-1)[4:-4]
    slope, start = np.polyfit(middles, np.unwrap(np.angle(blocks)).T, 1)
    gains = 20 * np.log10(np.abs(blocks).mean(-1))
    return np.array([gains, np.degrees(start), 1e6 * slope / (2 * np.pi * hertz)])


@given(seed=st.integers(0, 2**63))
def test_mismatch_is_bounded_alike_at_every_frequency_and_paired_between_sizes(seed):
    bounds = np.array([[6], [20], [100]])
    large = Device(gain_mismatch=6, phase_mismatch=20, drift=100)
    small = Device(gain_mismatch=3, phase_mismatch=10, drift=50)
    shares = tone_errors(large, seed, 400) / bounds
    assert np.abs(shares[:, 0]).max() < 1e-6 and np.abs(shares).max() < 1.01
    np.testing.assert_allclose(tone_errors(large, seed, 4000) / bounds, shares, atol=0.01)
    np.testing.assert_allclose(tone_errors(small, seed, 400) / bounds, shares / 2, atol=0.01)


def test_mismatch_fills_its_range():
    device = Device(gain_mismatch=6, phase_mismatch=20, drift=100)
    errors = np.hstack([tone_errors(device, seed, 400) for seed in range(30)])
    np.testing.assert_allclose([errors.max(1), -errors.min(1)], [[6, 20, 100]] * 2, rtol=0.1)


def test_the_images_suffer_the_linear_faults_and_still_add_up():
    mixture = rendered(gain_mismatch=6, phase_mismatch=20, drift=100, dead_mic=1)
    np.testing.assert_allclose(mixture.images.sum(axis=0), mixture.observed, atol=1e-5)
    assert not mixture.observed[0].any() and mixture.observed.dtype == np.float32
    sound = rendered().observed
    likeness = [np.corrcoef(mixture.observed[mic], sound[mic])[0, 1] for mic in (1, 2)]
    assert likeness[0] == pytest.approx(1) and likeness[1] < 0.99  # the first live one is true


def test_clipping_cuts_that_far_below_the_peak_and_leaves_the_images():
    mixture = rendered(clipping=12)
    whole = mixture.images.sum(axis=0)
    limit = np.abs(whole).max() / 10 ** (12 / 20)
    np.testing.assert_allclose(mixture.observed, whole.clip(-limit, limit), atol=1e-6)


@pytest.mark.parametrize("rate", [8000, 16_000])
@pytest.mark.parametrize("names", ["opus:6 opus:24", "mp3:8 mp3:32", "aac:12 aac:32", "mulaw"])
def test_a_codec_distorts_without_delay_and_less_at_more_bits(names, rate):
    speech = rendered(sample_rate=rate).observed[:1, : 3 * rate]
    qualities = []
    for name in names.split():
        coded = codecs.through_codec(speech, name, sample_rate=rate)
        assert coded.shape == speech.shape
        assert abs(delay(speech[0], coded[0], limit=2000)) <= name.startswith("opus")
        qualities.append(decibels(speech, coded - speech))
    assert qualities == sorted(qualities) and 8 < qualities[-1] < 45


def test_a_dead_microphone_stays_silent_behind_noise_and_a_codec():
    observed = rendered(snr=10, dead_mic=2, codec="opus").observed
    assert observed.any(axis=1).tolist() == [True, False, True]


def test_noise_and_faults_leave_the_reverberant_clips_bit_for_bit():
    changes = [{"snr": None}, {"snr": -10}, {"snr": 0, "noise": Noise(field="point")}, *FAULTS]
    rooms = [Room(rt60=0.15, array=Circle(mics=2), **change) for change in changes]
    scenes = draw_scenes(SPEECH, rooms, count=1)
    mixtures = [scene.render() for scene in scenes]
    assert len({digest(mixture.reverberant) for mixture in mixtures}) == 1
    assert len({digest(mixture.observed) for mixture in mixtures}) == len(changes)
    assert len({scene.name for scene in scenes}) == len(changes)
    np.testing.assert_array_equal(mixtures[0].reverberant, mixtures[0].images[:, 0])


def test_the_mixture_row_suffers_the_faults_and_the_other_conditions_do_not(tmp_path):
    settings = [Instantaneous(**fault) for fault in ({}, {"clipping": 20}, {"codec": "opus:6"})]
    scenes = draw_scenes(SPEECH, settings, count=1)
    experiment = Experiment(scenes=scenes, methods=[], recognizer=None, filter_length=8)
    rows = experiment.run(jobs=0, cache=tmp_path).query("talker == 1")
    perfect, *faulty = rows.query("method == 'mixture'").sar
    assert perfect > 60 and max(faulty) < 15
    assert rows.query("method == 'reverberant'").si_sdr.min() > 60
    assert rows.point.iloc[-1] == "clipping=0.0, codec=opus:6"


def test_scenes_without_faults_are_those_of_release_0_1():
    (scene,) = draw_scenes(SPEECH, Room(array=Circle(name="usual"), gain_mismatch=0), count=1)
    assert (scene.name, digest(scene)[:16]) == ("s0000-1ecd12c7", "3c2561b0a951934d")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"dead_mic": 0}, "from 1"),
        ({"dead_mic": 3}, "dead_mic is 3, of 2 microphones"),
        ({"dead_mic": 1, "mics": 1}, "needs a second one"),
        ({"clipping": -3}, "clipping must lie between 0 and 60"),
        ({"codec": "flac"}, "codec must be opus or"),
        ({"codec": "mp3:20"}, r"takes 8, 16, \.\.\. 64 kbit/s"),
        ({"codec": "mulaw:8"}, "no bit rate"),
    ],
)
def test_impossible_faults_are_refused_when_drawn(fault, message):
    with pytest.raises(SepwerError, match=message):
        draw_scenes(SPEECH, Instantaneous(**fault), count=1)
