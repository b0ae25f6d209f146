import numpy as np
import pytest
import soundfile

from sepwer import Experiment, Instantaneous, SepwerError, draw_scenes, load_corpus

SPEECH = load_corpus()


def scenes_with(path, count=1, talkers=1):
    return draw_scenes(SPEECH, Instantaneous(), talkers=talkers, interferers=[path], count=count)


@pytest.fixture
def recording(tmp_path):
    def write(samples, rate=16_000):
        soundfile.write(tmp_path / "music.wav", samples, rate, subtype="FLOAT")
        return tmp_path / "music.wav"

    return write


def test_each_draw_has_its_own_excerpt_as_long_as_the_speech(recording):
    ramp = np.arange(1, 10**6, dtype=np.float32) / 2**20
    scenes, starts = scenes_with(recording(ramp), count=3), set()
    for scene in scenes:
        speech, music = scene.render().clean
        start = round(music[0] * 2**20) - 1
        np.testing.assert_array_equal(music, ramp[start : start + len(speech)])
        starts.add(start)
    assert len(starts) == 3
    np.testing.assert_array_equal(scenes[0].render().observed, scenes[0].render().observed)


def test_a_short_stereo_recording_at_another_rate_repeats(recording, rng):
    (scene,) = scenes_with(recording(0.1 * rng.normal(size=(44_100, 2)), 44_100))
    speech, music = scene.render().clean
    assert len(music) == len(speech)
    np.testing.assert_array_equal(music[16_000:32_000], music[:16_000])


def test_it_is_separated_and_scored_without_words(recording, rng, tmp_path):
    scenes = scenes_with(recording(rng.uniform(-0.5, 0.5, 200_000)))
    experiment = Experiment(scenes=scenes, methods="fastica", recognizer=None)
    rows = experiment.run(jobs=0, cache=tmp_path / "store").query("method == 'fastica'")
    assert rows["utterance"].tolist()[1] == "music.wav"
    assert (rows["sir"] > 30).all() and (rows["psnr"] > 30).all()


def test_unusable_recordings_are_named(recording, tmp_path):
    with pytest.raises(SepwerError, match=r"missing\.wav: no such"):
        scenes_with(tmp_path / "missing.wav")
    with pytest.raises(SepwerError, match=r"music\.wav: silent"):
        scenes_with(recording(np.zeros(1000)))[0].render()
    with pytest.raises(SepwerError, match="talkers and interferers"):
        scenes_with(recording(np.ones(1000)), talkers=8)
