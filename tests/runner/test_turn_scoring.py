"""How the rows of talkers who take turns are scored, from texts that are known."""

from dataclasses import replace
from types import SimpleNamespace

import pandas as pd
import pytest

from made_up_meetings import make_meeting
from runner.toys import Channels
from sepwer import Instantaneous, Meeting
from sepwer.metrics import cp_errors, orc_errors
from sepwer.reporting import summarize
from sepwer.runner.stream_scoring import score_diarization, score_streams
from sepwer.runner.turn_taking import turn_taking
from sepwer.types import Segment, talker_texts

EDITS = ["substitutions", "deletions", "insertions"]


def turn(speaker, start, end, text=None):
    return Segment(speaker=speaker, start=start, end=end, text=text)


def scored(reference, streams, **options):
    options = {"label": "", "language": "en", "turn_taking": "timed", "is_meeting": True} | options
    rows = pd.DataFrame(score_streams(reference, streams, None, **options))
    return rows.assign(errors=rows[EDITS].sum(axis=1))


TALK = [
    turn("a", 0, 3, "The boat left early."),
    turn("b", 3, 6, "Nobody saw it go!"),
    turn("a", 20, 23, "We rowed after it."),
]


@pytest.mark.parametrize("outputs", [0, 2, 4, 6])
def test_rows_add_up_to_the_four_measures_for_any_number_of_outputs(outputs):
    reference, streams = make_meeting(120, 4, confused=0.2, leaked=0.05)
    streams = (streams * 2)[:outputs]
    sums = scored(reference, streams).sum(numeric_only=True)
    assert sums["words"] == sum(len(each.text.split()) for each in reference)
    assert sums["errors"] == cp_errors(reference, streams)
    assert sums["tcp_errors"] == cp_errors(reference, streams, collar=5)
    assert sums["orc_errors"] == orc_errors(reference, streams).errors
    assert sums["tcorc_errors"] == orc_errors(reference, streams, collar=5).errors


def test_a_turn_in_the_wrong_stream_is_an_error_of_attribution_only():
    rows = scored(TALK, [TALK[:1], TALK[1:]])
    assert rows[["errors", "orc_errors", "tcorc_errors"]].sum().tolist() == [8, 0, 0]


def test_words_at_the_wrong_time_count_only_in_the_timed_measures():
    rows = scored(TALK, [[TALK[0], replace(TALK[2], start=40, end=43)], [TALK[1]]])
    sums = rows[["errors", "orc_errors", "tcp_errors", "tcorc_errors"]].sum()
    assert sums.tolist() == [0, 0, 8, 8]


@pytest.mark.parametrize("how", ["timed", "estimated"])
def test_each_talker_gets_their_part_of_the_mixture(how):
    heard = [turn("", 0, 23, "the boat left early nobody saw him go we rowed after it then")]
    joined = [turn(str(n), 0, 23, text) for n, text in enumerate(talker_texts(TALK))]
    reference = TALK if how == "timed" else joined
    rows = scored(reference, [heard] * 2, label="mixture", turn_taking=how, is_meeting=False)
    assert rows[EDITS].to_numpy().tolist() == [[0, 0, 1], [1, 0, 0]]
    assert rows["orc_errors"].tolist() == [1, 1]
    assert rows["hypothesis_normalized"][1] == "nobody saw him go"


def test_the_mixture_of_talkers_at_once_stays_against_each():
    heard = [turn("", 0, 6, "the boat left early")]
    rows = scored(TALK[:2], [heard] * 2, label="mixture", turn_taking="", is_meeting=False)
    assert rows[EDITS].to_numpy().tolist() == [[0, 0, 0], [4, 0, 0]]
    assert rows["orc_errors"].tolist() == [0, 4]


def test_characters_are_counted_in_languages_without_spaces():
    reference = [turn("a", 0, 2, "今天下雨"), turn("b", 2, 4, "我们回家")]
    heard = [turn("", 0, 4, "今天下雪我们回家")]
    rows = scored(reference, [heard] * 2, label="mixture", language="zh")
    assert rows["character_errors"].tolist() == rows["orc_errors"].tolist() == [1, 0]


def test_the_output_of_music_is_left_out():
    streams = [[turn("", 0, 3, "la la la")], TALK[:1]]
    rows = scored([TALK[0], turn("b", 0, 3)], streams, turn_taking="", is_meeting=False)
    assert rows[["errors", "orc_errors"]].sum().tolist() == [0, 0]


def test_a_loop_is_within_one_piece():
    again = [turn("", start, start + 1, "thank you all") for start in range(30, 70, 10)]
    loop = turn("", 30, 35, "thank you all " * 4)
    rows = scored(TALK, [[TALK[0], TALK[2], *again], [TALK[1], loop]])
    assert rows["looping"].tolist() == [False, True]


def test_diarization_errors_add_up_over_the_rows():
    rows = pd.DataFrame(score_diarization(TALK, [turn("x", 0, 6), turn("x", 10, 12)]))
    assert rows["talkers_found"].tolist() == [1, 1]
    assert rows.drop(columns="talkers_found").sum().to_dict() == pytest.approx(
        {"speech_time": 7.5, "missed_time": 2.5, "false_alarm_time": 2, "confusion_time": 2.5}
    )


@pytest.mark.parametrize(
    ("seconds", "words", "durations", "expected"),
    [
        (180, (200, 150, 120), (), "estimated"),
        (20, (26, 24), (), "estimated"),
        (180, (480, 470), (), ""),  # two who read at once
        (15, (40, 6), (), ""),  # a long utterance over a short one
        (10, (12, 12), (5.2, 5.1), "estimated"),
        (6, (12, 12), (5.2, 5.1), ""),
    ],
)
def test_texts_without_times_take_turns_if_the_recording_has_room(
    seconds, words, durations, expected
):
    turns = [turn(str(n), 0, seconds, "word " * count) for n, count in enumerate(words)]
    scene = SimpleNamespace(
        takes_turns=False, point=dict, utterances=[SimpleNamespace(language="en")]
    )
    rendered = SimpleNamespace(turns=lambda: turns, seconds=seconds, durations=durations)
    assert turn_taking(scene, rendered) == expected


@pytest.mark.parametrize(("overlap", "measure"), [(None, "wer"), (0.1, "orc_wer")])
def test_short_scenes_are_ranked_by_orc_wer_where_they_take_turns(run, overlap, measure):
    rows = run({"channels": Channels()}, setting=Instantaneous(mics=4, overlap=overlap))
    summary = summarize(rows).set_index("method")
    assert set(summary["ranked_by"]) == {measure}
    assert summary["orc_wer"].notna().all() and "der" not in summary


class FirstMicrophone:
    def from_turns(self, audio, turns, *, sample_rate, rng):
        return [audio[0, round(t.start * sample_rate) : round(t.end * sample_rate)] for t in turns]


def one_stream(audio, *, sample_rate, n_sources, rng):
    return audio[:1]


def test_a_meeting_has_every_measure_and_the_same_rows_from_the_store(run):
    methods = {"guided": FirstMicrophone(), "one": one_stream}
    first, again = (run(methods, count=1, setting=Meeting(seconds=20, rt60=0.2)) for _ in "12")
    pd.testing.assert_frame_equal(first.drop(columns="seconds"), again.drop(columns="seconds"))
    assert set(first["status"]) == {"ok"}
    summary = summarize(first).set_index("method")
    assert summary.loc["guided", ["rank", "der", "count_error"]].tolist() == [1, 0, 0]
    assert summary.loc["one", ["rank", "count_error", "counted_right"]].tolist() == [1, 1, 0]
    assert summary.loc["mixture", "wer"] == summary.loc["one", "orc_wer"]
    assert summary.loc["mixture", ["tcp_wer", "der", "attribution"]].isna().all()
