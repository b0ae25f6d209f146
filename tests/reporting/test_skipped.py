"""A method that cannot apply at a point, and what methods note of the scenes they separate."""

import numpy as np
import pytest

from made_up_runs import RATES, hiss, make_run, save
from sepwer import assert_wer_holds
from sepwer.gate import judge, update_baseline
from sepwer.reporting import (
    compare,
    format_summary,
    plot_cost,
    print_comparison,
    summarize,
    write_run,
)
from sepwer.results.columns import COUNTS

REASON = "it needs 2 microphones"


def run_with_skips(method="good", rt60s=(0.2,), **options):
    rows, description = make_run(scenes=6, rt60s=(0.2, 0.4), **options)
    hit = (rows["method"] == method) & rows["rt60"].isin(rt60s)
    rows.loc[hit, ["status", "note", "hypothesis", "clip"]] = "skipped", REASON, "", ""
    rows.loc[hit, COUNTS] = 0
    rows.loc[hit, ["sdr", "sir", "sar", "si_sdr", "psnr", "signal_errors", "seconds"]] = np.nan
    return rows, description


@pytest.mark.parametrize("recognizer", ["base.en", ""])
def test_it_has_no_figures_rank_or_test_there(recognizer):
    rows, _ = run_with_skips(recognizer=recognizer)
    summary = summarize(rows).set_index(["point", "method"])
    there = summary.loc["rt60=0.2", "good"]
    assert there[["wer", "sdr", "rank"]].isna().all()
    assert list(there[["scenes", "coverage", "failed"]]) == [0, 0, 0]
    assert summary.loc["rt60=0.2", "poor"]["rank"] == summary.loc["rt60=0.4", "good"]["rank"] == 1
    for against in (None, "good", "mixture"):
        pairs = compare(rows, against=against)
        with_it = pairs[(pairs["method"] == "good") | (pairs["against"] == "good")]
        assert set(with_it["point"]) == {"rt60=0.4"}


@pytest.mark.parametrize("method", ["good", "oracle"])
def test_pooled_means_show_their_coverage(method):
    rows, _ = run_with_skips(method, rates=RATES | {"oracle": 0})
    summary = summarize(rows, by=[])
    own = summary["method"] == method
    assert summary.loc[own, "rank"].isna().all()
    assert list(format_summary(summary, ["wer"]).loc[own, "Coverage (%)"]) == ["50"]
    pooled = compare(rows, by=[], against=method)
    where_it_ran = compare(rows[rows["rt60"] == 0.4], against=method)
    assert list(pooled["difference"]) == list(where_it_ran["difference"])


@pytest.mark.parametrize("rt60s", [(0.2,), (0.2, 0.4)])
def test_it_is_shown_with_its_reason(tmp_path, capsys, rt60s):
    rows, description = run_with_skips(rt60s=rt60s)
    print_comparison(rows, description)
    write_run(tmp_path, rows, description, load_clip=hiss)
    plot_cost(rows)
    for text in (capsys.readouterr().out, (tmp_path / "report.html").read_text("utf-8")):
        assert text.count("good (skipped)") == len(rt60s)
        assert f"good is skipped on {6 * len(rt60s)} scenes (at rt60=0.2" in text and REASON in text
        assert not any(word in text for word in ("failed", "warned", "has only", "(unranked)"))


@pytest.mark.parametrize("rt60s", [(0.2,), (0.2, 0.4)])
def test_the_gate_minds_only_new_skips(tmp_path, rt60s):
    whole = save(tmp_path / "whole", *run_with_skips(rt60s=()))
    skipping = save(tmp_path / "skipping", *run_with_skips(rt60s=rt60s))
    baseline = tmp_path / "baseline.json"
    update_baseline(skipping, baseline)
    assert_wer_holds(skipping, baseline)
    outcomes = {check.name: check.outcome for check in judge(whole, baseline).checks}
    assert outcomes["good (rt60=0.2)"] == "new"
    update_baseline(whole, baseline)
    assert judge(skipping, baseline).exit_code == 1
    with pytest.raises(AssertionError, match=rf"good \(rt60=0.2\) is missing from 6 .*{REASON}"):
        assert_wer_holds(skipping, baseline)


def test_each_note_is_said_once(capsys):
    rows, description = make_run(scenes=6)
    for draws, note in ((["d000", "d001"], "left out microphone 1"), (["d002"], "it is clipped")):
        rows.loc[rows["draw"].isin(draws) & (rows["kind"] == "method"), "note"] = note
    print_comparison(rows, description)
    assert [line for line in capsys.readouterr().out.splitlines() if "microphone" in line] == [
        "good, poor warned on 3 scenes: left out microphone 1 [2 scenes] | it is clipped [1 scene]"
    ]
