"""What runs and `separate` do with a faulty array."""

import numpy as np
import pytest

from sepwer import Circle, Room, SepwerError, draw_scenes, load_corpus, separate
from sepwer.audio import write_audio
from sepwer.cli import files
from sepwer.errors import SepwerWarning

QUICK = "auxiva(iterations=10)"


@pytest.fixture(scope="module")
def observed():
    return draw_scenes(load_corpus(), Room(array=Circle(mics=4)), count=1)[0].render().observed


@pytest.mark.parametrize("hiss", [0, 0.003])
def test_separate_leaves_out_a_dead_first_microphone_and_says_so(observed, rng, hiss):
    audio = observed.copy()
    audio[0] = hiss * rng.standard_normal(audio.shape[1])
    with pytest.warns(SepwerWarning, match="left out microphone 1.*reference is microphone 2"):
        talkers = separate(audio, QUICK, sample_rate=16_000)
    np.testing.assert_array_equal(talkers, separate(observed[1:], QUICK, sample_rate=16_000))


@pytest.mark.parametrize("method", ["best", "auxiva", "cacgmm", "parafac", "fastica"])
def test_mono_saved_as_stereo_is_refused_as_one_microphone(observed, method):
    with pytest.raises(SepwerError, match=r"left out microphone 2"):
        separate(observed[[0, 0]], method, sample_rate=16_000)


def test_a_recording_that_is_silent_throughout_is_refused(tmp_path):
    write_audio(tmp_path / "in.wav", np.zeros((4, 16_000)), sample_rate=16_000)
    with pytest.raises(SepwerError, match="every channel is silent"):
        files.separate([tmp_path / "in.wav"], tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_run_takes_a_sound_reference_for_the_mixture_and_built_in_methods(run):
    def plug_in(audio, **_):
        assert len(audio) == 4
        return audio[1:3]

    settings = [Room(array=Circle(mics=4), rt60=0.2, dead_mic=dead) for dead in (None, 1)]
    methods = {"auxiva": QUICK, "oracle": "oracle-mvdr", "mine": plug_in}
    rows = run(methods, count=1, setting=settings, recognizer=None, filter_length=512)
    sound, faulty = (part.set_index("method") for _, part in rows.groupby("scene", sort=False))
    assert set(rows.status) <= {"ok", "late", "early"} and set(faulty.status) == {"ok"}
    noted = faulty[faulty.note.str.contains("left out microphone 1")]
    assert set(noted.index) == {"mixture", "auxiva", "oracle"} and set(sound.note) == {""}
    assert abs(faulty.sdr["mixture"].mean() - sound.sdr["mixture"].mean()) < 1
    assert faulty.sdr["auxiva"].mean() > faulty.sdr["mixture"].mean() + 3
    assert faulty.si_sdr.isna().all()  # its target is at the microphone that is dead


@pytest.mark.parametrize("poor", [{"array": Circle(mics=1)}, {"dead_mic": 2}])
def test_a_method_is_skipped_where_it_cannot_apply(run, poor):
    pair = {"array": Circle(mics=2), "rt60": 0}
    rows = run({"a": QUICK}, count=1, setting=[Room(**pair | poor), Room(**pair)])
    one, two = (part for _, part in rows[rows.method == "a"].groupby("point", sort=False))
    assert set(one.status) == {"skipped"} and "as many microphones" in one.note.iloc[0]
    assert one.words.sum() == 0 < two.words.sum()
