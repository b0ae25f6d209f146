from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepwer import Circle, Instantaneous, Room, SepwerError, Utterance, draw_scenes, load_corpus
from sepwer.corpora import Corpus

SPEECH = load_corpus()


def decibels(a, b):
    return 10 * np.log10(np.sum(a.astype(float) ** 2) / np.sum(b.astype(float) ** 2))


def voices(*counts):
    path = SPEECH.utterances[0].path
    utterances = [
        Utterance(id=f"{speaker}-{n}", speaker=str(speaker), text=f"{speaker} {n}", path=path)
        for speaker, count in enumerate(counts)
        for n in range(count)
    ]
    return Corpus("voices", tuple(utterances))


@given(st.integers(0, 2**32), st.integers(1, 6))
def test_fewer_scenes_are_the_first_of_more_in_any_order_of_the_corpus(seed, talkers):
    speech = voices(*[3] * 7)
    more = draw_scenes(speech, talkers=talkers, count=10, seed=seed)
    backwards = replace(speech, utterances=speech.utterances[::-1])
    assert draw_scenes(backwards, talkers=talkers, count=4, seed=seed) == more[:4]
    assert all(len({u.speaker for u in scene.utterances}) == talkers for scene in more)


def test_every_possible_scene_can_be_drawn_and_no_more():
    scenes = draw_scenes(voices(5, 1, 2), Instantaneous(), count=17)
    assert len({frozenset(u.id for u in scene.utterances) for scene in scenes}) == 17
    with pytest.raises(SepwerError, match="allows 17"):
        draw_scenes(voices(5, 1, 2), count=18)
    with pytest.raises(SepwerError, match="has 1"):
        draw_scenes(voices(5), count=1)


def test_a_name_in_another_letter_case_is_the_same_speaker():
    named = zip(voices(3).utterances, ("Ann", "ann", "Bo"), strict=True)
    speech = Corpus("typed", tuple(replace(u, speaker=name) for u, name in named))
    scenes = draw_scenes(speech, Instantaneous(), count=3, or_fewer=True)
    pairs = {frozenset(u.speaker for u in scene.utterances) for scene in scenes}
    assert pairs == {frozenset({"Ann", "Bo"}), frozenset({"ann", "Bo"})}


def test_sweep_points_share_utterances_and_positions():
    rooms = [Room(), Room(rt60=0.6), Room(snr=5), Room(array=Circle(mics=2))]
    first, *others = draw_scenes(SPEECH, rooms, count=1)
    for scene in others:
        assert (scene.draw, scene.utterances) == (first.draw, first.utterances)
        assert (scene.gains, scene.geometry()["talkers"]) == (
            first.gains,
            first.geometry()["talkers"],
        )
    assert len({scene.name for scene in (first, *others)}) == 4


def test_a_rendered_room_adds_up_and_cuts_nothing():
    (scene,) = draw_scenes(SPEECH, Room(rt60=0.4, snr=12), talkers=3, count=1)
    mixture = scene.render()
    speech = mixture.images.sum(axis=0)
    assert decibels(speech, mixture.observed - speech) == pytest.approx(12, abs=0.05)
    assert mixture.observed.shape[1] > max(map(len, mixture.clean)) + 0.4 * 16_000
    assert abs(mixture.observed).max() < 1
    assert mixture.facts["rt60_measured"] == pytest.approx(0.4, rel=0.05)
    assert 3 < decibels(mixture.early, mixture.images[:, 0] - mixture.early) < 20
    np.testing.assert_array_equal(scene.render().observed, mixture.observed)


def test_instantaneous_mixing_is_the_matrix_at_the_drawn_levels():
    matrix = [[0.5, 0.2], [0.3, 0.6], [0.4, 0.9]]
    (scene,) = draw_scenes(SPEECH, Instantaneous(matrix=matrix, level=6), count=1)
    mixture = scene.render()
    np.testing.assert_allclose(mixture.observed, matrix @ mixture.dry, atol=1e-6)
    first, second = (dry / len(c) ** 0.5 for dry, c in zip(mixture.dry, mixture.clean, strict=True))
    assert decibels(first, second) == pytest.approx(scene.gains[0] - scene.gains[1], abs=0.01)


def test_six_talkers_on_sixteen_microphones():
    (scene,) = draw_scenes(voices(*[1] * 6), Room(array=Circle(mics=16)), talkers=6, count=1)
    assert scene.render().images.shape[:2] == (6, 16)
