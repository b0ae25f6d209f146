"""Reports and the gate, where talkers take turns."""

import json

import numpy as np
import pytest

from made_up_runs import hiss, make_run, save
from sepwer.gate import judge, update_baseline
from sepwer.reporting import compare, read_runs, summarize
from sepwer.reporting.display import format_summary
from sepwer.reporting.examples import from_its_loop
from sepwer.reporting.findings import find
from sepwer.reporting.notes import caveats
from sepwer.reporting.terminal import print_comparison
from sepwer.reporting.writing import write_run
from sepwer.results.columns import tidy

RATES = {"clean": 0.02, "mixture": 0.3, "streams": 0.1, "blind": 0.2, "gss": 0.03, "mvdr": 0.5}


def meetings(scenes=12):
    """`streams` has the words right, but gives half of them to the wrong talker."""
    rows, description = make_run(scenes, RATES)
    method, unattributed = rows["method"], rows["method"] == "mixture"
    rows = rows.assign(
        turn_taking="timed",
        kind=rows["kind"].mask(method.isin(["gss", "mvdr"]), "guided"),
        orc_errors=rows["substitutions"],
        orc_margin=0,
        tcorc_errors=rows["substitutions"],
        insertions=rows["words"] // 2 * (method == "streams"),
        tcp_errors=rows["substitutions"].mask(unattributed),
        clip=rows["clip"].where(method.isin(["mixture", "streams"])),
        **dict.fromkeys(["sdr", "sir", "sar", "si_sdr", "psnr", "delay", "signal_errors"], np.nan),
    )
    own = rows["kind"] != "condition"
    rows.loc[own, ["speech_time", "missed_time", "false_alarm_time", "confusion_time"]] = (
        50,
        1,
        2,
        3,
    )
    rows.loc[own, "talkers_found"] = 2 + 2 * (rows["draw"] < "d003")
    return rows, description


def test_each_kind_is_ranked_apart_and_by_orc_wer():
    rows = tidy(meetings()[0])
    (finding,) = find(rows)
    ranks = finding.summary.set_index("method")["rank"].dropna().to_dict()
    assert ranks == {"streams": 1, "blind": 2, "gss": 1, "mvdr": 2}
    assert finding.headline.startswith("streams wins") and finding.headline.endswith("ORC-WER")
    assert "Among guided methods: gss (guided) wins" in finding.detail
    pairs = {frozenset(pair) for pair in finding.pairs[["method", "against"]].to_numpy()}
    assert len(pairs) == 6 and {"gss", "blind"} not in pairs
    assert "by cpWER, blind goes ahead of streams" in " ".join(caveats(rows, [finding]))


def test_the_measures_of_who_spoke_are_pooled():
    rows = meetings()[0]
    own = summarize(rows).set_index("method").loc["streams"]
    assert own["attribution"] == pytest.approx(own["wer"] - own["orc_wer"])
    found = own[["der", "missed", "false_alarm", "confusion", "count_error", "counted_right"]]
    assert found.tolist() == pytest.approx([0.12, 0.02, 0.04, 0.06, 0.5, 0.75])
    assert compare(rows, against="mixture", measure="tcp_wer").empty  # it has none


def test_an_unproven_orc_wer_says_so():
    rows = meetings()[0]
    rows.loc[rows["method"].eq("blind").idxmax(), "orc_margin"] = 3
    table = format_summary(summarize(rows)).set_index("Method")
    assert table["ORC-WER (%)"].str.startswith("<=").loc[lambda x: x].index.tolist() == ["blind"]
    assert "up to 3 errors too many" in " ".join(caveats(tidy(rows), find(tidy(rows))))


def test_the_terminal_and_the_page_show_what_a_meeting_has(tmp_path, capsys):
    rows, description = meetings(4)
    print_comparison(rows, description)
    printed = capsys.readouterr().out
    write_run(tmp_path, rows, description, load_clip=hiss)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for text in (printed, page):
        assert all(part in text for part in ("cpWER", "DER", "gss (guided)", "whole meetings"))
        assert "With 4 meetings there are no intervals" in text
    assert "SDR" not in printed and ">SDR" not in page


def test_a_loop_is_found_in_a_long_transcript():
    talk = " ".join(f"w{n}" for n in range(2000))
    assert "so it goes so it goes" in from_its_loop(f"{talk} {'so it goes ' * 9} {talk}")[:150]


def outcomes(folder, baseline, **limits):
    return {check.name: check.outcome for check in judge(folder, baseline, **limits).checks}


def test_the_gate_judges_words_and_attribution(tmp_path):
    rows, description = meetings()
    baseline = tmp_path / "baseline.json"
    update_baseline(save(tmp_path / "run", rows, description), baseline)
    assert "FAILS" not in outcomes(tmp_path / "run", baseline, ceiling={"streams": 20}).values()
    assert outcomes(tmp_path / "run", baseline, ceiling=5)["streams by ORC-WER"] == "FAILS"
    rows["orc_errors"] += 5 * (rows["method"] == "streams")
    rows["insertions"] += 5 * (rows["method"] == "blind")
    found = outcomes(save(tmp_path / "worse", rows, description), baseline)
    assert [name for name in found if found[name] == "FAILS"] == ["streams by ORC-WER", "blind"]


def test_a_baseline_of_format_1_meets_the_mixture_as_it_was_counted_then(tmp_path):
    old, description = make_run()
    mixture = old["method"] == "mixture"
    old.loc[mixture, ["hypothesis", "hypothesis_normalized"]] = ""
    old.loc[mixture, "substitutions"], old.loc[mixture, "deletions"] = 0, old["words"]
    baseline = tmp_path / "baseline.json"
    update_baseline(save(tmp_path / "old", old.assign(overlap=0.1), description), baseline)
    baseline.write_text(json.dumps(json.loads(baseline.read_text()) | {"format": 1}))
    new = old.assign(turn_taking="timed", deletions=0, orc_errors=old["substitutions"])
    checks = judge(save(tmp_path / "new", new, description), baseline).checks
    assert len(checks) == 5 and all(check.before == check.after for check in checks)
    rows = read_runs(tmp_path / "old").rows
    assert "and so too high: run it again" in " ".join(caveats(rows, find(rows)))
