"""What holds for every built-in method, on audio."""

from functools import partial

import numpy as np
import pytest

from sepwer import Circle, Room, SepwerError, bss_eval, draw_scenes, load_corpus, separate
from sepwer.metrics import delay, si_sdr
from sepwer.plugins import parse_method
from sepwer.separation import ica
from sepwer.separation.registry import METHODS

pytestmark = pytest.mark.filterwarnings("ignore::sepwer.errors.SepwerWarning")
RATE = 16_000
BLIND = [name for name, build in METHODS.items() if callable(build())]
CONVOLUTIVE = ["auxiva", "wpe+auxiva", "ilrma", "fastmnmf", "cacgmm", "t-iss", "best"]


def render(mics, talkers=2):
    room = Room(rt60=0.2, angle=90, array=Circle(mics=mics))
    return draw_scenes(load_corpus(), room, talkers=talkers, count=1)[0].render()


@pytest.fixture(scope="module")
def mixture():
    return render(3)


def awkward(audio):
    speech, audio = audio, audio[:, RATE : 2 * RATE + 77]
    level, click = 1 / audio.std(), np.zeros((3, 4 * RATE))
    click[:, RATE] = 1, 0.5, -0.2
    click[:, RATE + 1] = 0.3, -1, 0.1
    return {
        "digital silence": 0 * audio,
        "a constant": 0 * audio + 0.1,
        "a silent stretch": audio * (np.arange(audio.shape[1]) > RATE // 2),
        "a long silence": np.pad(speech[:, RATE : 3 * RATE], [(0, 0), (2 * RATE, 0)]),
        "a click": click,
        "a dead channel": audio * [[1], [0], [1]],
        "a dead reference": audio * [[0], [1], [1]],
        "a duplicated channel": audio[[0, 0, 2]],
        "identical channels": audio[[0, 0]],
        "half a second": audio[:, : RATE // 2],
        "a few samples": audio[:, :5],
        "-80 dBFS": audio * 1e-4 * level,
        "+40 dBFS": audio * 100 * level,
    }


def refusals(name):
    """The cases that the manual says a method refuses, with the cause that it must give."""
    if name in ica.METHODS:
        constant = dict.fromkeys(["digital silence", "a constant", "a dead reference"], "constant")
        return constant | {"identical channels": "rank-deficient"}
    if "parafac" in name:
        return dict.fromkeys(["half a second", "a few samples"], "too short")
    return {}


@pytest.mark.parametrize("name", [*BLIND, "wpe+auxiva"])
def test_awkward_audio_gives_finite_output_unless_the_manual_refuses_it(name, mixture, rng):
    # The method itself: `separate` would first leave out the faulty channels.
    method = partial(parse_method(name), sample_rate=RATE, n_sources=2, rng=rng)
    for case, audio in awkward(mixture.observed).items():
        if cause := refusals(name).get(case):
            with pytest.raises(SepwerError, match=cause):
                method(audio.astype(np.float32))
            continue
        sources = method(audio.astype(np.float32))
        assert sources.shape == (2, audio.shape[1]), case
        assert np.isfinite(sources).all(), case
        assert abs(sources).max() <= 100 * abs(audio).max(), case


@pytest.mark.parametrize("name", CONVOLUTIVE)
def test_talkers_come_apart_and_line_up_with_the_input(name, mixture):
    sources = separate(mixture.observed, name, sample_rate=RATE)
    scores = bss_eval(mixture.dry, sources)
    # Plain AuxIVA swaps the talkers in one band of this scene, in pyroomacoustics too.
    assert scores.sir.min() > (8 if "auxiva" in name else 10)
    for early, source in zip(mixture.early, sources[scores.permutation], strict=True):
        assert delay(early, source, limit=2000) == 0
        assert si_sdr(early, source) > 3


@pytest.mark.parametrize("name", CONVOLUTIVE)
def test_the_level_changes_only_the_level(name, mixture):
    audio = mixture.observed[:, RATE : 2 * RATE]
    quiet = separate(audio / 2**14, name, sample_rate=RATE)
    np.testing.assert_array_equal(quiet * 2**14, separate(audio, name, sample_rate=RATE))


@pytest.mark.parametrize(("mics", "talkers", "gain"), [(2, 1, 0), (2, 3, 3), (4, 3, 10)])
def test_best_takes_any_numbers_of_talkers_and_microphones(mics, talkers, gain):
    scene = render(mics, talkers)
    sources = separate(scene.observed, "best", sample_rate=RATE, n_sources=talkers)
    before = bss_eval(scene.dry, scene.observed[[0] * talkers]).sdr.mean()
    assert bss_eval(scene.dry, sources).sdr.mean() > before + gain


@pytest.mark.parametrize("name", ["oracle-irm", "oracle-mvdr"])
def test_oracles_separate_but_only_in_a_run(name, mixture, rng):
    scores = bss_eval(mixture.dry, METHODS[name]().from_references(mixture, rng=rng))
    assert scores.sir.min() > 14
    assert scores.permutation.tolist() == [0, 1]
    with pytest.raises(SepwerError, match="references"):
        separate(mixture.observed, name, sample_rate=RATE)
