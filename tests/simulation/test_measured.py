import h5py
import numpy as np
import pytest
import soundfile
from scipy.signal import fftconvolve

from sepwer import Measured, Noise, SepwerError, bss_eval, draw_scenes, load_corpus
from sepwer.digest import digest
from sepwer.simulation.response_files import find_responses

SPEECH = load_corpus()


@pytest.fixture
def responses(rng):
    """Four positions, three channels, each decaying by 60 dB in 0.25 s."""
    taps = 0.05 * rng.standard_normal((4, 3, 4000)) * 10 ** (-3 * np.arange(4000) / 4000)
    taps[..., 0] = 0.3
    return taps


def write_sofa(path, responses, rate=16_000, delays=(0, 0, 0)):
    with h5py.File(path, "w") as sofa:
        sofa["Data.IR"], sofa["Data.SamplingRate"], sofa["Data.Delay"] = responses, [rate], [delays]
        sofa["SourcePosition"] = [[azimuth, 0, 2] for azimuth in (350, 20, 60, 170)]
        sofa["SourcePosition"].attrs["Type"] = np.bytes_(b"spherical")
    return path


def write_wavs(folder, responses):
    for position, response in enumerate(responses):
        soundfile.write(folder / f"{position}.wav", response.T, 16_000, "FLOAT")
    return folder


def scene(setting):
    return draw_scenes(SPEECH, setting, count=1)[0]


@pytest.mark.parametrize("kind", ["sofa", "wav"])
def test_images_are_the_sources_through_the_files_responses(tmp_path, responses, kind):
    path = write_sofa(tmp_path / "a.sofa", responses)
    drawn = scene(Measured(path if kind == "sofa" else write_wavs(tmp_path, responses), mics=2))
    mixture = drawn.render()
    for talker, position in enumerate(drawn.acoustics.positions):
        response = responses[position] / np.sqrt(np.sum(responses[position] ** 2) / 3)
        expected = fftconvolve(mixture.dry[talker][None], response[:2])
        np.testing.assert_allclose(mixture.images[talker], expected[:, :-3999], atol=1e-5)
    assert mixture.facts["rt60_measured"] == pytest.approx(0.25, rel=0.05)


def test_sofa_angles_rates_and_delays_are_honoured(tmp_path, responses):
    path = write_sofa(tmp_path / "a.sofa", responses, rate=8000, delays=(5, 15, 5))
    paths = scene(Measured(path, angle=30)).acoustics
    assert sorted(paths.positions) == [0, 1]
    assert paths.responses(sample_rate=16_000).argmax(axis=-1).tolist() == [[0, 20, 0]] * 2


def write_geometry(path, responses, **variables):
    """Each variable is a type and its points."""
    with h5py.File(write_sofa(path, responses), "a") as sofa:
        for name, (kind, points) in variables.items():
            sofa.pop(name, None)
            sofa[name] = np.array(points, float)
            sofa[name].attrs["Type"] = np.bytes_(kind)
    return path


BEARINGS = np.array([350, 20, 60, 170])
AHEAD = np.stack([np.cos(np.radians(BEARINGS)), np.sin(np.radians(BEARINGS)), np.zeros(4)], 1)
ORIGIN, EAST = ("cartesian", [[0, 0, 0]]), ("cartesian", [[2, 0, 0]])


@pytest.mark.parametrize(
    "geometry",
    [
        {"SourcePosition": EAST, "ListenerView": ("cartesian", AHEAD * [1, -1, 1])},
        {"SourcePosition": EAST, "ListenerView": ("spherical", [[-b, 0, 1] for b in BEARINGS])},
        {"SourcePosition": ORIGIN, "ListenerPosition": ("cartesian", -2 * AHEAD)},
        {  # a listener who walks round the source, and turns
            "SourcePosition": ORIGIN,
            "ListenerPosition": ("spherical", [[b, 0, 2] for b in (0, 90, 180, 270)]),
            "ListenerView": ("spherical", np.c_[[180, 270, 0, 90] - BEARINGS, [0] * 4, [1] * 4]),
            "ListenerUp": ("spherical", [[0, 90, 1]]),
        },
    ],
)
def test_sofa_angles_are_those_that_the_listener_sees(tmp_path, responses, geometry):
    path = write_geometry(tmp_path / "a.sofa", responses, **geometry)
    np.testing.assert_allclose(find_responses(path).directions, AHEAD, atol=1e-9)
    assert sorted(scene(Measured(path, angle=40)).acoustics.positions) == [1, 2]


def test_a_scene_is_heard_at_one_place_of_the_listener(tmp_path, responses):
    places = ("cartesian", [[0, 0, 0], [0, 1, 0]] * 2)
    path = write_geometry(tmp_path / "a.sofa", responses, ListenerPosition=places)
    scenes = draw_scenes(SPEECH, Measured(path, noise=Noise()), count=12)
    heard = {frozenset(s.acoustics.positions + s.noise.paths.positions) for s in scenes}
    assert heard == {frozenset({0, 2}), frozenset({1, 3})}


def test_latency_in_the_measurement_does_not_spoil_bss_eval(tmp_path, responses):
    late = np.pad(responses[..., :100], [(0, 0), (0, 0), (3000, 0)])
    mixture = scene(Measured(write_wavs(tmp_path, late))).render()
    assert bss_eval(mixture.dry, mixture.images[:, 0]).sdr.min() > 40


def test_other_responses_make_another_scene(tmp_path, responses):
    first = scene(Measured(write_wavs(tmp_path, responses)))
    second = scene(Measured(write_wavs(tmp_path, -responses)))
    assert first.name != second.name and digest(first) != digest(second)


@pytest.mark.parametrize(("field", "count"), [("point", 1), ("diffuse", 4)])
def test_noise_comes_from_measured_positions(tmp_path, responses, field, count):
    drawn = scene(Measured(write_wavs(tmp_path, responses), noise=Noise(field=field), snr=0))
    assert len({*drawn.noise.paths.positions, *drawn.acoustics.positions}) == min(4, count + 2)
    mixture = drawn.render()
    speech = mixture.images.sum(axis=0)
    assert np.std(mixture.observed - speech) == pytest.approx(np.std(speech), rel=0.01)


def test_unusable_responses_are_named(tmp_path, responses):
    (tmp_path / "text.sofa").write_text("not HDF5")
    for make, message in [
        (lambda: Measured(tmp_path / "text.sofa"), r"text\.sofa: not a SOFA file"),
        (lambda: Measured(write_wavs(tmp_path, responses) / "0.wav"), r"0\.wav has 1"),
        (lambda: Measured(tmp_path, mics=4), "between 1 and 3"),
        (lambda: Measured(tmp_path, angle=30), "does not say its angles"),
    ]:
        with pytest.raises(SepwerError, match=message):
            scene(make())


def test_the_surrey_room_rings_for_its_published_time(data):
    mixture = scene(Measured(data / "rooms/UniS_Room_A_BRIR_16k.sofa")).render()
    assert mixture.facts["rt60_measured"] == pytest.approx(0.32, abs=0.05)
