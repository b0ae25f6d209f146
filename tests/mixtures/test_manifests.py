import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from sepwer import Estimates, Instantaneous, SepwerError, Utterance, read_mixtures
from sepwer.digest import digest
from sepwer.mixtures import write_mixtures
from sepwer.points import first_at_each_point, sweep_points
from sepwer.simulation import make_scene

RATE = 16_000


@pytest.fixture
def sound(tmp_path, rng):
    """Twelve channels of six seconds; the first two are in talk.wav, the third in dry.wav."""
    audio = rng.uniform(-0.5, 0.5, (12, 6 * RATE)).astype(np.float32)
    save(tmp_path / "talk.wav", audio[:2])
    save(tmp_path / "dry.wav", audio[2])
    return audio


def save(path, audio, rate=RATE):
    path.parent.mkdir(exist_ok=True)
    soundfile.write(path, audio.T, rate, "FLOAT")


@pytest.fixture
def listed(tmp_path):
    def read(*lines):
        (tmp_path / "list.csv").write_text("\n".join(lines))
        return read_mixtures(tmp_path / "list.csv")

    return read


def test_start_and_end_cut_the_mixture_and_all_that_goes_with_it(sound, listed):
    header = "mixture,text_1,reference_1,image_1,early_1,start,end"
    cells = "talk.wav,yes,dry.wav,talk.wav,dry.wav"
    scenes = listed(header, f"{cells},1.5,3", f"{cells},4,", f"{cells},,1", f"{cells},0.05,6")
    assert [scene.name for scene in scenes[:3]] == ["talk@1.50s", "talk@4.00s", "talk@0.00s"]
    spans = [(24_000, 48_000), (64_000, None), (0, RATE), (800, None)]
    for scene, span in zip(scenes, spans, strict=True):
        mixture, part = scene.render(), sound[:, slice(*span)]
        for found in (mixture.observed, mixture.images[0]):
            np.testing.assert_array_equal(found, part[:2])
        for found in (mixture.dry, mixture.early, mixture.clean):
            np.testing.assert_array_equal(found, part[2:3])


def test_a_reference_may_hold_just_the_span(sound, listed, tmp_path):
    save(tmp_path / "part.wav", sound[2, RATE : 3 * RATE])
    save(tmp_path / "word.wav", sound[3, : RATE // 2])
    header = "mixture,text_1,reference_1,clean_1,offset,duration"
    mixture = listed(header, "talk.wav,yes,part.wav,word.wav,1,2")[0].render()
    np.testing.assert_array_equal(mixture.dry[0], sound[2, RATE : 3 * RATE])
    np.testing.assert_array_equal(mixture.clean[0], sound[3, : RATE // 2])
    with pytest.raises(SepwerError, match=r"part\.wav: lasts 2\.00 s, which is neither"):
        listed(header, "talk.wav,yes,part.wav,word.wav,1,3")


@pytest.mark.parametrize(
    ("times", "message"),
    [
        ("3,2", "starts at 3 s and ends at 2 s"),
        ("nan,2", "starts at nan s"),
        ("16000,32000", r"lasts 6\.00 s, but a is at 16000-32000 s"),
        ("0:01,0:02", "start is '0:01', not a number"),
    ],
)
def test_times_that_do_not_fit_are_refused(sound, listed, times, message):
    with pytest.raises(SepwerError, match=f"line 2: .*{message}"):
        listed("id,mixture,text_1,start,end", f"a,talk.wav,yes,{times}")


def test_the_limit_is_on_the_span_and_not_on_its_recording(listed, tmp_path):
    save(tmp_path / "day.wav", np.zeros(40_000), rate=10)
    assert listed("mixture,text_1,start,end", "day.wav,yes,3900,3902")[0].span == (3900, 3902)
    with pytest.raises(SepwerError, match="the limit for a mixture"):
        listed("mixture,text_1,start,end", "day.wav,yes,1,3902")


def test_estimates_cover_each_span_or_the_whole_recording(sound, listed, tmp_path):
    scenes = listed("id,mixture,text_1,start,end", "a,talk.wav,yes,1,2", "b,talk.wav,no,3,5")
    parts = {"a": sound[5:6, RATE : 2 * RATE], "b": sound[5:6, 3 * RATE : 5 * RATE]}
    save(tmp_path / "whole/talk_1.wav", sound[5])
    for name, part in parts.items():
        save(tmp_path / f"parts/{name}.wav", part)
    for folder in ("whole", "parts"):
        estimates = Estimates(tmp_path / folder).found_for(scenes)
        for name, part in parts.items():
            found = estimates.read(name, samples=part.shape[1], sample_rate=RATE)
            np.testing.assert_array_equal(found, part)


def test_a_whole_recording_keeps_the_fingerprint_of_release_0_1(tmp_path, listed):
    soundfile.write(tmp_path / "a.wav", np.arange(800, dtype=np.int16), 8000)
    for columns, cells in (("", ""), (",start,end", ",0,"), (",duration", ",0.05")):
        header = f"mixture,text_1,reference_1,group{columns}"
        (scene,) = listed(header, f'a.wav,yes,a.wav,"rt60=0.2, mics=4"{cells}')
        assert digest(scene)[:16] == "637f591f157e0a9e"
        assert scene.point() == {"group": "rt60=0.2, mics=4"}


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("mixture", "array/talk.CH*.wav"),
        ("mixture", "array"),
        tuple(
            ",".join(map(form.format, range(12, 0, -1)))
            for form in ("mixture_{}", "array/talk.CH{}.wav")
        ),
    ],
)
def test_an_array_may_have_a_file_for_each_microphone(sound, listed, tmp_path, columns, cells):
    for number, channel in enumerate(sound, 1):
        save(tmp_path / f"array/talk.CH{number}.wav", channel)
    (scene,) = listed(f"{columns},text_1", f"{cells},yes")
    assert (scene.name, scene.mics, len(scene.files())) == ("talk", 12, 12)
    np.testing.assert_array_equal(scene.render().observed, sound)
    before = digest(scene)
    save(tmp_path / "array/talk.CH7.wav", sound[0])
    assert digest(scene) != before


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("talk.wav", "must be mono"),
        ("dry.wav", "is given twice"),
        ("short.wav", "not microphones of one recording"),
        ("slow.wav", "not microphones of one recording"),
        ("gone*.wav", "names no audio file"),
    ],
)
def test_files_that_are_no_array_are_refused(sound, listed, tmp_path, other, message):
    save(tmp_path / "short.wav", sound[0, : 5 * RATE])
    save(tmp_path / "slow.wav", sound[0, ::2], rate=8000)
    with pytest.raises(SepwerError, match=message):
        listed("mixture_1,mixture_2,text_1", f"dry.wav,{other},yes")


def test_a_count_of_scenes_is_kept_at_every_point(sound, listed):
    rows = [f"{room}{number},talk.wav,yes,{room}" for room in "ab" for number in range(3)]
    scenes = listed("id,mixture,text_1,group", *rows)
    assert [scene.name for scene in first_at_each_point(scenes, 2)] == ["a0", "a1", "b0", "b1"]
    assert first_at_each_point(scenes, None) == scenes


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    save(path := tmp_path_factory.mktemp("tiny") / "a.wav", np.sin(np.arange(80)) / 2)
    return make_scene([Utterance(id="a", speaker="", text="yes", path=path)], Instantaneous())


AWKWARD = ["a, b=c.wav", "-5", "007", "=1+1", "'", "", " x ", "None", '"', "1e3", "a\r\nb", "ü;|\t"]
VALUES = (
    st.none()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.sampled_from(AWKWARD)
    | st.text(st.characters(codec="utf-8"))
)
POINTS = st.dictionaries(st.sampled_from(["rt60", "mics", "T60", "noise", "group"]), VALUES)


@given(points=st.lists(POINTS, min_size=2, max_size=4))
def test_sweep_points_survive_export(tiny, tmp_path_factory, points):
    scenes = [replace(tiny, name=f"s{index}", asked=point) for index, point in enumerate(points)]
    recorded = read_mixtures(write_mixtures(scenes, tmp_path_factory.mktemp("export")))
    assert repr(sweep_points(recorded)) == repr(sweep_points(scenes))
    if sweep_points(scenes)[0]:
        assert repr([scene.point() for scene in recorded]) == repr(sweep_points(scenes))


def test_a_group_of_ones_own_is_one_more_factor(tiny, tmp_path):
    scenes = [replace(tiny, name=f"s{snr}", asked={"snr": snr}) for snr in (0, 5)]
    with write_mixtures(scenes, tmp_path).open("r+", newline="") as file:
        rows = [row | {"group": "mine"} for row in csv.DictReader(file)]
        file.seek(0)
        file.truncate()
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    assert read_mixtures(tmp_path)[1].point() == {"snr": 5, "group": "mine"}


def test_the_same_export_has_the_same_fingerprint(tiny, tmp_path):
    first = digest(read_mixtures(write_mixtures([tiny], tmp_path / "out")))
    assert b"PEAK" not in (tmp_path / "out/mixture" / f"{tiny.name}.wav").read_bytes()  # the time
    shutil.rmtree(tmp_path / "out")
    assert digest(read_mixtures(write_mixtures([tiny], tmp_path / "out"))) == first
