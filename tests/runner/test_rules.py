import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.toys import Channels
from sepwer import AuxIVA, Instantaneous, Room, SepwerError, Whisper
from sepwer.errors import SepwerWarning
from sepwer.types import Segment, talker_texts


class Perfect:
    """An oracle that returns the talkers' early images, last first, through a function."""

    def __init__(self, change=lambda outputs: outputs):
        self.change = change

    def from_references(self, mixture, *, rng):
        return self.change(mixture.early[::-1])


def test_conditions_and_an_oracle_in_a_room(run):
    rows = run({"perfect": Perfect()}, count=1, setting=Room(rt60=0.3), filter_length=512)
    by = dict(list(rows.groupby("method", sort=False)))
    assert list(by) == ["clean", "reverberant", "mixture", "perfect"]
    assert by["clean"].sdr.isna().all()
    assert by["mixture"]["clip"].nunique() == 1
    assert by["reverberant"].sir.min() > by["mixture"].sir.max() + 10
    assert by["perfect"].signal_output.tolist() == [2, 1]
    assert by["perfect"].si_sdr.tolist() == [100, 100]
    assert set(by["perfect"].kind) == {"oracle"}
    assert set(rows.status) == {"ok"}
    np.testing.assert_allclose(rows.rt60_measured, 0.3, rtol=0.05)


def raises(audio, **_):
    raise RuntimeError("out of\nluck")


@pytest.mark.parametrize(
    ("method", "note"),
    [
        (raises, "RuntimeError: out of luck"),
        (lambda audio, **_: audio * np.nan, "NaN"),
        (lambda audio, **_: audio.T, "shape"),
        (lambda audio, **_: audio[:, :20_000], "shape"),
        (lambda audio, **_: None, "not real samples"),
    ],
)
def test_a_failure_says_why_and_counts_as_all_deleted(run, method, note):
    rows = run({"bad": method, "good": Channels()}, count=1)
    bad = rows[rows.method == "bad"]
    assert set(bad.status) == {"failed"}
    assert all(note in text for text in bad.note)
    assert bad.deletions.tolist() == bad.words.tolist() == rows.words[:2].tolist()
    assert set(rows[rows.method == "good"].status) == {"ok"}


@pytest.mark.parametrize(
    ("change", "statuses"),
    [
        (lambda outputs: outputs * [[1], [0]], ["silent", "ok"]),
        (lambda outputs: np.roll(outputs, 40, axis=1), ["late", "late"]),
        (lambda outputs: np.roll(outputs, -40, axis=1), ["early", "early"]),
    ],
)
def test_silent_and_shifted_outputs_are_marked_and_keep_finite_scores(run, change, statuses):
    rows = run({"a": Perfect(change)}, count=1, filter_length=64).query("method == 'a'")
    assert rows.status.tolist() == statuses
    assert np.isfinite(rows[["sdr", "sir", "sar", "si_sdr"]]).all(axis=None)


@settings(max_examples=8, suppress_health_check=["function_scoped_fixture"])
@given(st.integers(-90, 60), st.integers(-90, 60))
def test_an_outputs_gain_changes_no_word_or_score(run, first, second):
    gains = np.float32(2) ** np.array([[first], [second]], np.float32)
    rows = run({"a": Perfect(), "b": Perfect(lambda outputs: gains * outputs)}, count=1)
    plain, scaled = (rows[rows.method == name].reset_index() for name in "ab")
    assert set(scaled.status) == {"ok"} and scaled.hypothesis.equals(plain.hypothesis)
    np.testing.assert_allclose(scaled[["sdr", "si_sdr"]], plain[["sdr", "si_sdr"]], atol=0.1)


def test_a_talkers_turns_are_joined_in_order_of_time():
    turns = [("a", 5, "three"), ("b", 1, None), ("a", 0, "one two"), ("c", 2, "")]
    segments = [Segment(speaker=who, start=at, end=at + 1, text=text) for who, at, text in turns]
    assert talker_texts(segments) == ["one two three", None, ""]


def test_missing_outputs_are_deletions_and_surplus_ones_insertions(run):
    rows = run(
        {"one": lambda audio, **_: audio[:1], "three": lambda audio, **_: audio[:3]}, count=1
    )
    one, three = (rows[rows.method == name] for name in ("one", "three"))
    (unheard,) = one[one.output.isna()].itertuples()
    assert (unheard.status, unheard.deletions) == ("silent", unheard.words)
    assert three.insertions.sum() == len(three.surplus.iloc[0].split()) == 8


def test_a_warning_is_noted(run):
    def unsure(audio, **_):
        warnings.warn("did not converge", SepwerWarning, stacklevel=1)
        return audio[:2]

    assert set(run({"a": unsure}).query("method == 'a'").note) == {"did not converge"}


@pytest.mark.parametrize(
    ("methods", "options", "message"),
    [
        ({"a": AuxIVA()}, {"setting": Instantaneous(mics=1)}, "a cannot apply: 2 talkers need"),
        ({"clean": AuxIVA()}, {}, "cannot label"),
        ({"a": 3}, {}, "not callable"),
        ({}, {"recognizer": Whisper(language="de")}, "speech is en"),
        ({}, {"bss_engine": "mir_eval"}, "512 taps"),
    ],
)
def test_what_cannot_work_is_refused_before_any_work(run, calls, methods, options, message):
    with pytest.raises(SepwerError, match=message):
        run({"first": Channels(0)} | methods, **options)
    assert calls() == {}


def test_a_sweep_names_its_points(run):
    rows = run({}, setting=[Instantaneous(mics=2, snr=snr) for snr in (0, 20)], recognizer=None)
    assert rows.groupby("point").draw.nunique().to_dict() == {"snr=0": 2, "snr=20": 2}
    assert rows.words.isna().all()
