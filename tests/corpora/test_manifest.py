import numpy as np
import pytest

from sepwer import SepwerError, draw_scenes, load_corpus, read_mixtures
from sepwer.audio import write_audio
from sepwer.mixtures import write_mixtures


def test_exported_scenes_come_back_sample_for_sample(tmp_path):
    (scene,) = draw_scenes(load_corpus(), count=1)
    (recorded,) = read_mixtures(write_mixtures([scene], tmp_path))
    before, after = scene.render(), recorded.render()
    for part in ("observed", "images", "reverberant", "early", "dry"):
        np.testing.assert_array_equal(getattr(after, part), getattr(before, part))
    np.testing.assert_array_equal(after.clean[1], before.clean[1])
    assert (recorded.name, recorded.draw, recorded.seed) == (scene.name, scene.draw, scene.seed)
    assert [u.text for u in recorded.utterances] == [u.text for u in scene.utterances]


@pytest.fixture
def read(tmp_path, rng):
    write_audio(tmp_path / "a.wav", rng.uniform(-1, 1, (2, 800)), sample_rate=8000)

    def read(text):
        (tmp_path / "list.csv").write_text(text, "utf-8")
        return read_mixtures(tmp_path / "list.csv")

    return read


@pytest.mark.parametrize(
    "text",
    [
        'mixture,text_1,text_2\na.wav,"Well, NA",null\n',
        "\ufeffMixture;Text 1;TEXT2\r\n\r\na.wav;Well, NA;null\r\n;;\r\n",
        "My recordings\n\ntext_2\tmixture\ttext_1\nnull\t a.wav \tWell, NA",
    ],
)
def test_a_manifest_as_people_save_it(read, text):
    (scene,) = read(text)
    assert [utterance.text for utterance in scene.utterances] == ["Well, NA", "null"]
    mixture = scene.render()
    assert (mixture.observed.shape, mixture.sample_rate) == ((2, 800), 8000)
    assert mixture.dry is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,words\na.wav,x", "mixture and text_1"),
        ("mixture,text_1\nb.wav,x", r"line 2: .*b\.wav"),
        ("mixture,text_1\na.wav,well, yes", "line 2: more cells"),
        ("mixture,text_1,text_2\na.wav,,x", "text_1 is empty"),
        ("mixture,text_1,text_2,reference_1\na.wav,x,y,a.wav", "every talker"),
        ("mixture,text_1\na.wav,x\na.wav,y", "own id"),
    ],
)
def test_a_bad_manifest_names_the_cause(read, text, message):
    with pytest.raises(SepwerError, match=message):
        read(text)
