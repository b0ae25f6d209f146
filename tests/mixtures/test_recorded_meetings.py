from dataclasses import astuple

import numpy as np
import pytest
import soundfile

from sepwer import (
    Estimates,
    Experiment,
    Meeting,
    SepwerError,
    draw_scenes,
    load_corpus,
    read_mixtures,
)
from sepwer.errors import SepwerWarning
from sepwer.mixtures import write_mixtures

RATE = 16_000
TURNS = [("bob", 0.5, 2, "one two"), ("ann", 1.5, 3, "three"), ("cy", 4, 5, "four five")]


def save(path, audio):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, audio.T, RATE, "FLOAT")


def stm(turns, recording="talk"):
    return "".join(f"{recording} 1 {who} {a} {b} {text}\n" for who, a, b, text in turns)


def listed(segments):
    return list(map(astuple, segments))


@pytest.fixture
def sound(tmp_path, rng):
    audio = rng.uniform(-0.5, 0.5, (2, 6 * RATE)).astype(np.float32)
    save(tmp_path / "talk.wav", audio)
    (tmp_path / "ref.stm").write_text(stm(reversed(TURNS)) + stm(TURNS[:1], "other"))
    (tmp_path / "who.rttm").write_text("SPEAKER talk 1 1 4 <NA> <NA> x <NA> <NA>")
    return audio


@pytest.fixture
def manifest(tmp_path, sound):
    def read(*lines):
        (tmp_path / "list.csv").write_text("\n".join(lines))
        return read_mixtures(tmp_path / "list.csv")

    return read


def test_an_annotation_makes_a_meeting(manifest):
    (scene,) = manifest("mixture,annotation", "talk.wav,ref.stm")
    mixture = scene.render()
    assert scene.takes_turns and mixture.takes_turns and mixture.diarization is None
    assert listed(mixture.segments) == TURNS
    assert [(u.speaker, u.text) for u in scene.utterances] == [(t[0], t[3]) for t in TURNS]
    assert mixture.facts["overlap"] == round(0.5 / 3.5, 3)


def test_start_and_end_cut_the_turns_too(manifest, sound):
    header = "mixture,annotation,diarization,start,end"
    first, second = manifest(
        header, "talk.wav,ref.stm,who.rttm,0,3", "talk.wav,ref.stm,who.rttm,3,"
    )
    assert listed(first.segments) == TURNS[:2]
    mixture = second.render()
    assert listed(mixture.segments) == [("cy", 1, 2, "four five")]
    assert listed(mixture.diarization) == [("x", 0, 2, None)]
    np.testing.assert_array_equal(mixture.observed, sound[:, 3 * RATE :])
    with pytest.raises(SepwerError, match=r"ann is in the middle of a turn at 2\.5 s.* is 3 s"):
        manifest(header, "talk.wav,ref.stm,,0,2.5")


def test_a_diarization_goes_with_plain_texts_too(manifest):
    (scene,) = manifest("mixture,text_1,diarization", "talk.wav,yes,who.rttm")
    assert not scene.takes_turns and listed(scene.render().diarization) == [("x", 1, 5, None)]


def test_a_talker_listed_twice_at_once_keeps_all_words_and_is_heard_once(manifest, tmp_path):
    (tmp_path / "ref.stm").write_text(stm([("ann", 1, 3, "one"), ("ann", 2, 4, "two")]))
    mixture = manifest("mixture,annotation", "talk.wav,ref.stm")[0].render()
    assert len(mixture.segments) == 2 and listed(mixture.diarization) == [("ann", 1, 4, None)]


def test_another_rows_annotation_is_never_taken(manifest, sound, tmp_path):
    save(tmp_path / "chat.wav", sound)
    (tmp_path / "ref.stm").write_text(stm(TURNS))
    with pytest.warns(SepwerWarning, match="taken to be chat"):
        manifest("mixture,annotation", "chat.wav,ref.stm")
    with pytest.raises(SepwerError, match=r"line 2: .*has no recording chat"):
        manifest("mixture,annotation", "chat.wav,ref.stm", "talk.wav,ref.stm")


@pytest.mark.parametrize(
    ("columns", "cells", "message"),
    [
        ("", "who.rttm", "needs turns with their words"),
        ("", "late.stm", "runs to 9 s, but talk lasts 6.00 s"),
        (",text_1", "ref.stm,something else", "give only one"),
        (",clean_1", "ref.stm,talk.wav", "speaker_1 must give"),
        (",speaker_1,clean_1", "ref.stm,ann,talk.wav", "for every talker or for none"),
    ],
)
def test_what_would_be_scored_wrongly_is_refused(manifest, tmp_path, columns, cells, message):
    (tmp_path / "late.stm").write_text(stm([("ann", 5, 9, "yes")]))
    with pytest.raises(SepwerError, match=message):
        manifest(f"mixture,annotation{columns}", f"talk.wav,{cells}")


def test_libricss_is_read_from_any_level_of_its_folder(tmp_path, sound):
    header = "start_time\tend_time\tspeaker\tutterance_id\ttranscription\n"
    lines = "".join(f"{a}\t{b}\t{who}\t1-2-3\t{text}\n" for who, a, b, text in TURNS)
    for session in "0L/session0", "OV10/session0", "OV10/session1":
        folder = tmp_path / "for_release" / session
        save(folder / "record/raw_recording.wav", sound)
        (folder / "transcription").mkdir()
        (folder / "transcription/meeting_info.txt").write_text(header + lines)
    scenes = read_mixtures(tmp_path)
    assert [scene.name for scene in scenes] == ["0L-session0", "OV10-session0", "OV10-session1"]
    assert [scene.point()["group"] for scene in scenes] == ["0L", "OV10", "OV10"]
    assert all(listed(scene.segments) == TURNS for scene in scenes)
    assert [scene.name for scene in read_mixtures(folder.parent)] == ["session0", "session1"]
    assert len(read_mixtures(folder)) == 1
    (folder / "transcription/meeting_info.txt").write_text(header + "n/a" + lines[3:])
    with pytest.raises(SepwerError, match="line 2: the start is 'n/a'"):
        read_mixtures(folder)
    (folder / "record/raw_recording.wav").unlink()
    with pytest.raises(SepwerError, match=r"session1.*raw_recording"):
        read_mixtures(tmp_path)


def test_a_meeting_takes_any_number_of_streams(manifest, sound, tmp_path):
    scenes = manifest("mixture,annotation", "talk.wav,ref.stm")
    for number, stream in enumerate(sound):
        save(tmp_path / f"css/talk_{number}.wav", stream)
    found = Estimates(tmp_path / "css").found_for(scenes)
    np.testing.assert_array_equal(found.read("talk", samples=6 * RATE, sample_rate=RATE), sound)


def loudness_in_words(audio):
    return "the " * int(np.abs(audio).sum() % 7)


def test_an_export_reads_back_the_same(tmp_path):
    scenes = draw_scenes(load_corpus(), Meeting(seconds=25, rt60=0.2), talkers=3, count=1)
    read_back = read_mixtures(write_mixtures(scenes, tmp_path / "export"))
    original, copy = scenes[0].render(), read_back[0].render()
    assert list(copy.segments) == original.segments and copy.diarization is None
    np.testing.assert_array_equal(copy.observed, original.observed)
    for kind in "clean", "reverberant":
        for own, other in zip(original.by_turn[kind], copy.by_turn[kind], strict=True):
            np.testing.assert_array_equal(own, other)
    rows = [
        Experiment(scenes=chosen, methods=[], recognizer=loudness_in_words).run(
            jobs=0, cache=tmp_path / name
        )
        for name, chosen in {"drawn": scenes, "read": read_back}.items()
    ]
    columns = ["method", "speaker", "substitutions", "deletions", "insertions", "overlap"]
    assert set(rows[0]["method"]) == {"clean", "reverberant", "mixture"}
    assert rows[0][columns].equals(rows[1][columns])
