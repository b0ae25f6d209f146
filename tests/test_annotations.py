import warnings
from dataclasses import astuple, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepwer import Segment, SepwerError
from sepwer.annotations import read_segments, to_ctm, to_rttm, to_seglst, to_stm, turns_for
from sepwer.errors import SepwerWarning

WRITERS = {"stm": to_stm, "rttm": to_rttm, "json": to_seglst}
NAMES = st.text("abcÄ中_-1", min_size=1, max_size=5)
SEGMENTS = st.builds(
    lambda speaker, start, length, words: Segment(
        speaker=speaker, start=start / 1000, end=(start + length) / 1000, text=" ".join(words)
    ),
    NAMES,
    st.integers(0, 3_600_000),
    st.integers(0, 30_000),
    st.lists(st.sampled_from(["it's", "Größe", "<unk>", "12", '"so,"', ";"]), max_size=5),
)
RECORDINGS = st.dictionaries(NAMES, st.lists(SEGMENTS, min_size=1, max_size=5), min_size=1)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    def save(name, text):
        (path := tmp_path_factory.mktemp("annotations") / name).write_text(text, encoding="utf-8")
        return path

    return save


def by_meeteval(path):
    found = {}
    for s in pytest.importorskip("meeteval").io.load(path).to_seglst():
        times = float(s["start_time"]), float(s["end_time"])
        found.setdefault(s["session_id"], []).append((s.get("speaker"), *times, s.get("words")))
    return found


def as_tuples(recordings):
    return {name: list(map(astuple, segments)) for name, segments in recordings.items()}


@pytest.mark.parametrize("ending", WRITERS)
@given(RECORDINGS)
def test_what_is_written_is_read_back_here_and_by_meeteval(saved, ending, recordings):
    path = saved(f"all.{ending}", WRITERS[ending](recordings))
    if ending == "rttm":
        recordings = {k: [replace(s, text=None) for s in v] for k, v in recordings.items()}
    assert read_segments(path) == recordings
    assert by_meeteval(path) == as_tuples(recordings)


def test_ctm_gives_each_word_its_share_of_the_time(saved):
    said = {"talk": [Segment(speaker="ann", start=1, end=3, text="a bcd")]}
    path = saved("talk.ctm", to_ctm(said))
    assert as_tuples(read_segments(path)) == {
        "talk": [("ann", 1, 1.5, "a"), ("ann", 1.5, 3, "bcd")]
    }
    assert [word[1:] for word in by_meeteval(path)["talk"]] == [(1, 1.5, "a"), (1.5, 3, "bcd")]


def test_real_files_are_read_as_meeteval_reads_them(data):
    paths = sorted(data.glob("annotations/*/*"))
    assert {path.suffix for path in paths} == {".stm", ".ctm", ".rttm", ".json"}
    for path in paths:
        ours, theirs = as_tuples(read_segments(path)), by_meeteval(path)
        assert ours.keys() == theirs.keys()
        for name in ours:
            for own, (speaker, start, end, text) in zip(ours[name], theirs[name], strict=True):
                if text and text.startswith("<O,"):  # meeteval takes STM's label for a word
                    text = text.partition(" ")[2]
                assert own[1:] == (start, end, text)
                assert own[0] == speaker or path.suffix == ".ctm"


def test_comments_labels_tabs_and_other_kinds_of_line(saved):
    stm = "\ufeff;; a note\r\n\r\ntalk\t1\tann\t0,5\t2\t<o,f0,female>  Yes  <unk>\r\n"
    assert as_tuples(read_segments(saved("A.STM", stm))) == {"talk": [("ann", 0.5, 2, "Yes <unk>")]}
    rttm = "SPKR-INFO talk 1 <NA> <NA> <NA> unknown ann <NA>\nspeaker talk 1 1 2 <NA> <NA> ann 0.9"
    assert as_tuples(read_segments(saved("a.rttm", rttm))) == {"talk": [("ann", 1, 3, None)]}


def test_a_space_in_a_name_does_not_shift_the_fields(saved):
    said = {"my talk": [Segment(speaker="Ann Lee", start=1, end=2, text="yes\nno")]}
    path = saved("a.stm", to_stm(said))
    assert as_tuples(read_segments(path)) == {"my_talk": [("Ann_Lee", 1, 2, "yes no")]}
    with warnings.catch_warnings(action="error"):
        assert turns_for(path, recording="my talk", seconds=2)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "talk 1 ann 0 1 yes", "must end in .stm"),
        ("a.stm", "\ntalk 1 Ann Lee 0 1 yes", "line 2: the start is 'Lee'"),
        ("a.stm", "talk 1 ann 2 1 yes", "before its start"),
        ("a.stm", "talk 1 ann nan 1 yes", "not a time"),
        ("a.ctm", "talk 1 0 1 two words", "one word"),
        ("a.rttm", "SPEAKER talk 1 0 1 <NA> <NA> Ann Lee <NA>", "no space in a name"),
        ("a.rttm", "SPEAKER talk 1 0 -1 <NA> <NA> ann <NA> <NA>", "the duration is -1"),
        ("a.json", '[{"session_id": "talk", "speaker": "ann", "words": "yes"}]', "start_time"),
    ],
)
def test_a_bad_line_is_named(saved, name, text, message):
    with pytest.raises(SepwerError, match=message):
        read_segments(saved(name, text))


@pytest.fixture
def turns(saved):
    def read(*lines, recording="talk", seconds=10):
        text = "".join(f"SPEAKER {r} 1 {a} {b - a} <NA> <NA> {who}\n" for r, who, a, b in lines)
        found = turns_for(saved("a.rttm", text), recording=recording, seconds=seconds)
        return [astuple(turn)[:3] for turn in found]

    return read


def test_overlapping_turns_of_one_speaker_are_joined(turns):
    lines = [("a", 4, 6), ("b", 2, 5), ("a", 1, 5), ("a", 2, 3), ("b", 7, 7), ("a", 6, 8)]
    assert turns(*(("talk", *line) for line in lines)) == [("a", 1, 6), ("b", 2, 5), ("a", 6, 8)]


def test_turns_past_the_end_are_cut(turns):
    with pytest.warns(SepwerWarning, match="runs to 14 s"):
        assert turns(("talk", "a", 8, 12), ("talk", "b", 13, 14)) == [("a", 8, 10)]


def test_another_recording_is_used_only_if_it_is_alone_and_fits(turns):
    lines = ("Talk", "a", 1, 2), ("talk2", "b", 3, 4)
    with warnings.catch_warnings(action="error"):
        assert turns(*lines, recording="talk.Array1") == [("a", 1, 2)]
    with pytest.warns(SepwerWarning, match="names only the recording talk2"):
        assert turns(lines[1]) == [("b", 3, 4)]
    with pytest.raises(SepwerError, match="has no recording chat, but Talk, talk2"):
        turns(*lines, recording="chat")
    with pytest.raises(SepwerError, match="is of talk2 and runs to 4 s"):
        turns(lines[1], seconds=3)
    with pytest.raises(SepwerError, match="has no turns"):
        turns()
