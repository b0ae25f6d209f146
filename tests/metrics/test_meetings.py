"""The measures of meetings, against meeteval and against plain counting."""

import itertools
from dataclasses import astuple, replace

import meeteval
import numpy as np
import pytest

from made_up_meetings import make_meeting
from sepwer.metrics import combination, cp_errors, diarization_errors, orc_errors
from sepwer.metrics.untimed import estimated_turns
from sepwer.types import Segment, talker_texts


def seglst(segments):
    return meeteval.io.SegLST(
        [
            {"speaker": s.speaker, "start_time": s.start, "end_time": s.end, "words": s.text}
            for s in segments
        ]
    )


def by_meeteval(reference, streams, collar):
    both = seglst(reference), seglst(itertools.chain(*streams))
    return [
        meeteval.wer.cp_word_error_rate(*both).errors,
        meeteval.wer.orc_word_error_rate(*both).errors,
        meeteval.wer.wer.time_constrained.tcp_word_error_rate(*both, collar=collar).errors,
        meeteval.wer.time_constrained_orc_wer(*both, collar=collar).errors,
    ]


def by_sepwer(reference, streams, collar):
    found = []
    for each in (None, collar):
        combined = orc_errors(reference, streams, collar=each)
        assert combined.margin == 0
        found += [cp_errors(reference, streams, collar=each), combined.errors]
    return found


def babble(rng, speakers, turns):
    """Few different words at any times: many assignments are nearly as good as the best."""
    return [
        Segment(
            speaker=str(rng.integers(speakers)),
            start=(start := rng.uniform(0, 20)),
            end=start + rng.uniform(0, 6),
            text=" ".join(rng.choice(["a", "bb", "ccc", "d"], rng.integers(not turn, 6))),
        )
        for turn in range(turns)
    ]


def as_streams(segments):
    speakers = sorted({segment.speaker for segment in segments})
    return [[s for s in segments if s.speaker == speaker] for speaker in speakers]


def drawn(seed):
    rng = np.random.default_rng(seed)
    reference = babble(rng, 3, rng.integers(1, 12))
    return reference, as_streams(babble(rng, rng.integers(1, 5), rng.integers(1, 12)))


@pytest.mark.parametrize("rounds", [1, 12])  # after one round, the search has more to do
def test_all_four_equal_meetevals_on_random_transcripts(rounds, monkeypatch):
    monkeypatch.setattr(combination, "_MOST_ROUNDS", rounds)
    for seed in range(120):
        case = (*drawn(seed), 1 + 4 * (seed % 2))
        assert by_sepwer(*case) == by_meeteval(*case), seed


@pytest.mark.parametrize("seed", range(3))
def test_all_four_equal_meetevals_on_meetings(seed):
    case = (*make_meeting(50, 3, wrong=0.3, confused=0.3, leaked=0.2, seed=seed), 5)
    assert by_sepwer(*case) == by_meeteval(*case)


def recordings(path):
    found = {}
    for line in meeteval.io.load(path).to_seglst():
        times = {"start": float(line["start_time"]), "end": float(line["end_time"])}
        segment = Segment(speaker=str(line.get("speaker")), text=line.get("words"), **times)
        found.setdefault(line["session_id"], []).append(segment)
    return found


@pytest.mark.parametrize(
    ("reference", "hypothesis"),
    [
        ("meeteval/ref.stm", "meeteval/hyp.stm"),
        *((f"libricss/segment_{n}.stm", f"libricss/segment_{n}.ctm") for n in range(3)),
    ],
)
def test_all_four_equal_meetevals_on_real_files(data, reference, hypothesis):
    said, heard = (recordings(data / "annotations" / name) for name in (reference, hypothesis))
    for name, turns in said.items():
        case = (turns, as_streams(heard[name]), 5)
        assert by_sepwer(*case) == by_meeteval(*case)


@pytest.mark.parametrize("limit", [{"_MOST_STATES": 12, "_MOST_ENDS": 1}, {"_MOST_CELLS": 60}])
def test_a_search_that_is_cut_short_says_how_far_off_it_may_be(limit, monkeypatch):
    cases = [drawn(seed) for seed in range(150)]
    fewest = [orc_errors(*case).errors for case in cases]
    for name, value in (limit | {"_MOST_ROUNDS": 1}).items():
        monkeypatch.setattr(combination, name, value)
    found = [orc_errors(*case) for case in cases]
    assert any(each.errors > exact for each, exact in zip(found, fewest, strict=True))
    for each, exact in zip(found, fewest, strict=True):
        assert each.errors - each.margin <= exact <= each.errors


def test_eight_streams_of_ten_minutes_are_exact():
    reference, streams = make_meeting(600, 8, confused=0.2, leaked=0.02)
    free, timed = (orc_errors(reference, streams, collar=collar) for collar in (None, 5))
    assert free.margin == timed.margin == 0
    assert free.errors <= timed.errors < cp_errors(reference, streams)


def test_either_side_may_be_empty():
    turn = Segment(speaker="a", start=0, end=1, text="one two")
    for reference, streams in ([turn], []), ([turn], [[], []]), ([], [[turn], []]):
        assert by_sepwer(reference, streams, 5) == [2] * 4
    assert by_sepwer([], [[turn], [turn]], 5) == [4] * 4


@pytest.mark.parametrize("wrong", [0, 0.1, 0.3])
def test_turns_estimated_from_joined_texts_give_nearly_the_true_orc_wer(wrong):
    reference, streams = make_meeting(600, 5, wrong=wrong)
    single = [list(itertools.chain(*streams))]
    texts = [Segment(speaker="", start=0, end=0, text=text) for text in talker_texts(reference)]
    turns = estimated_turns(texts, single)
    words = sum(len(turn.text.split()) for turn in reference)
    assert sum(len(turn.text.split()) for turn in turns) == words
    change = orc_errors(turns, single).errors - orc_errors(reference, single).errors
    assert abs(change) < 0.03 * words


def counted_in_frames(reference, hypothesis):
    """The definition, for turns on a grid of 50 ms."""
    frames = [
        time
        for time in np.arange(-1, 30, 0.05) + 0.025
        if all(min(abs(time - t.start), abs(time - t.end)) > 0.25 for t in reference)
    ]
    true, found = (
        [{t.speaker for t in turns if t.start < time < t.end} for time in frames]
        for turns in (reference, hypothesis)
    )
    pairs = list(zip(true, found, strict=True))
    right = max(
        sum(len(a & {names[int(speaker)] for speaker in b}) for a, b in pairs)
        for names in itertools.permutations("0123")
    )
    missed = sum(max(0, len(a) - len(b)) for a, b in pairs)
    added = sum(max(0, len(b) - len(a)) for a, b in pairs)
    speech = sum(map(len, true))
    return 0.05 * np.array([speech, missed, added, speech - missed - right])


@pytest.mark.parametrize("seed", range(20))
def test_diarization_errors_equal_a_count_of_frames(seed):
    rng = np.random.default_rng(seed)
    reference, hypothesis = (
        [
            replace(t, start=round(t.start * 20) / 20, end=round(t.end * 20 + 1) / 20)
            for t in babble(rng, speakers, rng.integers(9))
        ]
        for speakers in (3, 4)
    )
    found = astuple(diarization_errors(reference, hypothesis))
    assert found == pytest.approx(counted_in_frames(reference, hypothesis), abs=1e-6)


def test_real_turns_under_other_names_have_no_diarization_error(data):
    (turns,) = recordings(data / "annotations/ami/ES2004a.rttm").values()
    renamed = [replace(turn, speaker=turn.speaker[::-1], start=turn.start + 0.2) for turn in turns]
    assert diarization_errors(turns, renamed).rate == pytest.approx(0, abs=1e-9)
    assert diarization_errors(turns, []).rate == 1
