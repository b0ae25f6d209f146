import jiwer
import numpy as np
import pandas as pd
import pytest
import scipy.stats

from made_up_runs import RATES, fail, make_run
from sepwer import SepwerError
from sepwer.reporting import compare, predictors, summarize
from sepwer.results.columns import tidy


def by_method(rows, **options):
    return summarize(rows, **options).set_index("method")


def test_wer_is_pooled_as_jiwer_pools_it():
    rows = make_run()[0]
    for method, wer in by_method(rows)["wer"].items():
        own = rows[rows["method"] == method]
        assert wer == pytest.approx(jiwer.wer(list(own["reference"]), list(own["hypothesis"])))


def test_each_measure_by_hand():
    rows = make_run(scenes=1, rates={"mixture": 1, "a": 0})[0]
    rows[["words", "substitutions", "deletions", "insertions", "sdr"]] = [
        [10, 9, 0, 0, -1],
        [30, 9, 0, 0, 1],
        [10, 1, 1, 20, 9],
        [30, 2, 0, 0, 15],
    ]
    a = by_method(rows).loc[
        "a", ["wer", "capped_wer", "correct", "accuracy", "sdr_gain", "seconds"]
    ]
    assert list(a) == pytest.approx([24 / 40, 12 / 40, 36 / 40, 16 / 40, 12, 0.5])


def test_points_and_recognizers_are_never_pooled():
    rows = pd.concat(make_run(rt60s=(0.4, 0.2), recognizer=name)[0] for name in "ab")
    assert list(summarize(rows)["scenes"]) == [20] * 2 * 2 * len(RATES)
    assert list(summarize(rows, by=[])["scenes"]) == [40] * 2 * len(RATES)


def test_repeating_a_draw_at_more_points_does_not_narrow_the_interval():
    rows = make_run()[0]
    repeated = pd.concat(rows.assign(scene=rows["scene"] + point, point=point) for point in "abcd")
    ends = ["wer_low", "wer_high"]
    np.testing.assert_allclose(summarize(repeated, by=[])[ends], summarize(rows)[ends])
    np.testing.assert_allclose(compare(repeated, by=[])["p"], compare(rows)["p"])


def test_row_order_changes_nothing():
    rows = make_run()[0]
    shuffled = by_method(rows.sample(frac=1, random_state=0))
    pd.testing.assert_frame_equal(shuffled.loc[list(RATES)], by_method(rows))


def test_failed_incomplete_and_oracle_methods_are_unranked():
    rows = make_run(rates=RATES | {"oracle": 0, "broken": 0, "partial": 0})[0]
    fail(rows, "broken", "d000-0.3")
    summary = by_method(rows[(rows["method"] != "partial") | (rows["draw"] != "d001")])
    assert summary["rank"].dropna().to_dict() == {"good": 1, "poor": 2}
    assert list(summary.loc[["broken", "partial", "good"], "coverage"]) == [0.95, 0.95, 1]
    assert summary.loc["broken", "deletions"] == 18 + 21


def test_without_a_recognizer_sdr_ranks_and_a_silent_output_cannot_help():
    rows = make_run(recognizer="", rates=RATES | {"quiet": 0})[0]
    rows.loc[rows.index[rows["method"] == "quiet"][0], ["status", "sdr"]] = "silent", np.nan
    summary = by_method(rows)
    assert summary["rank"].dropna().to_dict() == {"good": 1, "poor": 2}
    assert summary["wer"].isna().all()


def test_chinese_is_ranked_by_characters():
    rows = make_run()[0].assign(language="zh")
    rows.loc[rows["method"] == "poor", "character_errors"] = 0
    assert by_method(rows).loc["poor", "rank"] == 1


def test_no_errors_still_leave_room_for_some():
    perfect = by_method(make_run(rates={"a": 0})[0]).loc["a"]
    assert (perfect["wer_low"], perfect["wer_high"]) == (0, 3 / perfect["words"])


@pytest.mark.parametrize(("fact", "groups"), [("sexes", 3), ("angle", 4), ("speaking_rate", 4)])
def test_grouping_by_a_fact_loses_no_words(fact, groups):
    rows = make_run()[0]
    summary = summarize(rows, by=fact)
    assert summary[fact].nunique() == groups
    assert summary["words"].sum() == rows["words"].sum()


def test_rows_without_the_fact_form_a_group():
    rows = make_run()[0]
    rows.loc[rows["draw"] == "d003", "angle"] = np.nan
    assert summarize(rows, by="angle")["words"].sum() == rows["words"].sum()


def test_edited_counts_are_summed_afresh():
    assert (summarize(tidy(make_run()[0]).assign(substitutions=0))["wer"] == 0).all()


def test_unknown_names_are_refused():
    rows = make_run()[0]
    for options in ({"by": "colour"}, {"against": "colour"}, {"measure": "colour"}):
        with pytest.raises(SepwerError, match="colour"):
            compare(rows, **options)


def test_paired_differences_recover_the_model():
    rows = make_run(scenes=100, rates=RATES | {"twin": 0.1})[0]
    pairs = compare(rows, against="good").set_index("method")
    wer = by_method(rows)["wer"]
    np.testing.assert_allclose(pairs["difference"], (wer - wer["good"]).drop("good"))
    assert pairs.loc["poor", "low"] < 0.2 < pairs.loc["poor", "high"]
    assert pairs.loc["poor", "p_holm"] < 0.001 < 0.05 < pairs.loc["twin", "p_holm"]
    assert len(compare(rows)) == 6  # three methods and the mixture


def test_pairs_use_only_shared_scenes():
    rows = make_run()[0]
    shared = rows["draw"] > "d007"
    partial = compare(rows[shared | (rows["method"] != "poor")], against="poor")
    pd.testing.assert_frame_equal(partial, compare(rows[shared], against="poor"))


def test_predictors_match_scipy():
    rows = make_run()[0]
    used = rows[~rows["method"].isin(["clean", "reverberant"])]
    expected = scipy.stats.spearmanr(used["sdr"], used["signal_errors"] / used["words"]).statistic
    sdr = predictors(rows).set_index("metric").loc["sdr"]
    assert sdr["overall"] == pytest.approx(expected)
    assert abs(sdr["within"]) < 0.25  # the model ties SDR to the method alone
