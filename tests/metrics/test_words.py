import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from meeteval.wer import cp_word_error_rate

from sepwer.metrics import ErrorCounts, count_errors, is_looping, normalize
from sepwer.runner.scoring import score_words

sentences = st.lists(st.sampled_from(["the", "cat", "sat", "on", "mat"]), max_size=6).map(" ".join)


def errors(rows):
    return sum(row["substitutions"] + row["deletions"] + row["insertions"] for row in rows)


def score(references, hypotheses, signal_outputs=None):
    turns, pieces = ([[] if t is None else [t] for t in side] for side in (references, hypotheses))
    return score_words(turns, pieces, signal_outputs, language="en", in_order=False)


@settings(max_examples=150)
@given(st.lists(sentences, min_size=1, max_size=4), st.lists(sentences, min_size=1, max_size=4))
def test_cpwer_equals_meetevals(references, hypotheses):
    rows, expected = score(references, hypotheses), cp_word_error_rate(references, hypotheses)
    assert (errors(rows), sum(row["words"] for row in rows)) == (expected.errors, expected.length)


def test_talkers_are_not_joined_before_aligning():
    assert errors(score(["the cat", "sat on"], ["the cat sat", "on"])) == 2


def test_a_row_has_its_errors_under_both_pairings():
    rows = score(["red green", "cat dog"], ["cat dog", "red green"], [1, 2])
    assert [(row["output"], row["signal_errors"]) for row in rows] == [(2, 2), (1, 2)]
    assert errors(rows) == 0


def test_a_source_without_a_transcript_takes_an_output_for_free():
    rows = score([None, "red green"], ["red", "la la la"])
    assert [(row["output"], row["words"]) for row in rows] == [(2, 0), (1, 2)]
    assert errors(rows) == 1


@pytest.mark.parametrize(
    ("said", "heard"),
    [("FIFTY MEN", "50 men."), ("MISTER GREY'S COLOUR", "Mr. Grey\u2019s color"), ("UM", "")],
)
def test_spelling_is_no_error(said, heard):
    assert normalize(said) == normalize(heard)


def test_a_reference_that_normalises_to_nothing_is_counted():
    assert count_errors("", "two words") == ErrorCounts(insertions=2, character_errors=9)
    assert count_errors("", "") == ErrorCounts()


def test_loops_are_told_from_repeats_in_the_reference():
    assert is_looping("he said " + "i do not " * 5, "he said i do not")
    assert not is_looping("i do not " * 5, "i do not " * 4)
