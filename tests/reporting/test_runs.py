import csv
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from made_up_runs import RATES, hiss, make_run, save
from sepwer import SepwerError, load_runs
from sepwer.reporting import summarize, to_csv, write_run
from sepwer.results.files import unguard
from sepwer.results.folder import check_run_folder

AWKWARD = ["NA", "null", "=1+1", "'=1", "'tis", "- so", "@me", "007", "True", 'a,"b"\nc\rd', "東京"]


def test_rows_survive_the_folder(tmp_path):
    rows, description = make_run(scenes=3, rt60s=(0.2, 0.4))
    rows.loc[: len(AWKWARD) - 1, "hypothesis"] = AWKWARD
    write_run(tmp_path, rows, description, load_clip=hiss)
    pd.testing.assert_frame_equal(load_runs(tmp_path)[rows.columns], rows, check_dtype=False)
    with (tmp_path / "results.csv").open(newline="", encoding="utf-8") as file:
        assert not any(row["hypothesis"].startswith(tuple("=+-@")) for row in csv.DictReader(file))
    summary = pd.read_csv(tmp_path / "summary.csv")
    assert list(summary["wer"]) == pytest.approx(list(summarize(rows)["wer"]))
    assert list(summary["rt60"].unique()) == [0.2, 0.4]
    assert json.loads((tmp_path / "run.json").read_text())["format"] == 3
    assert len(list(tmp_path.iterdir())) == 5


@given(st.text("'=+-@\t\r\n,\" a", min_size=1))
def test_any_text_is_guarded_reversibly(text):
    lines = to_csv(pd.DataFrame({"text": [text], "number": [-1.5]})).splitlines(keepends=True)
    [_, (cell, number)] = csv.reader(lines)
    assert cell[0] not in "=+-@\t\r" and number == "-1.5"
    assert unguard(pd.DataFrame({"text": [cell]})).loc[0, "text"] == text


def test_a_folder_takes_only_its_own_experiment(tmp_path):
    rows, description = make_run(scenes=3)
    check_run_folder(tmp_path / "new" / "deep", description)
    save(tmp_path, rows, description)
    check_run_folder(tmp_path, make_run(scenes=5, rates=RATES | {"more": 0.1})[1])
    [(name, recognizer)] = description["recognizers"].items()
    check_run_folder(tmp_path, description | {"recognizers": {name: recognizer | {"device": "x"}}})
    others = {
        "1 of its 3 scenes": make_run(scenes=2)[1],
        "3 of its 3 scenes": make_run(scenes=3, rt60s=(0.5,))[1],
        "its method good": make_run(scenes=3, rates={"other": 0.1})[1],
        "its good is": description | {"methods": description["methods"] | {"good": "Other()"}},
        "is not in this one": description | {"recognizers": {}},
        "another model": description | {"recognizers": {name: recognizer | {"weights": "x"}}},
        "512 taps": description | {"scoring": {"filter_length": 8}},
    }
    for reason, other in others.items():
        with pytest.raises(SepwerError, match=f"another experiment .*{reason}"):
            check_run_folder(tmp_path, other)


@pytest.mark.parametrize("name", ["results.csv", "run.json", "report.html"])
def test_a_users_files_are_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("{}")
    for folder in (tmp_path, tmp_path / name, tmp_path / name / "below"):
        with pytest.raises(SepwerError, match=name):
            write_run(folder, *make_run(scenes=1), load_clip=hiss)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["{}"]


def test_runs_of_the_same_scenes_become_one_comparison(tmp_path):
    rows, description = make_run()
    first = save(tmp_path / "a", rows, description)
    rows.loc[rows["method"] == "good", "insertions"] = 1
    summary = summarize(load_runs(first, save(tmp_path / "b", rows, description), first))
    assert list(summary["method"])[3:] == ["good (a)", "poor", "good (b)"]
    assert set(summary["scenes"]) == {20}


def test_runs_of_other_scenes_stay_apart(tmp_path):
    folders = [save(tmp_path / f"r{t}", *make_run(rt60s=(t,))) for t in (2, 4)]
    summary = summarize(load_runs(*folders))
    assert list(summary["point"]) == ["run=r2"] * len(RATES) + ["run=r4"] * len(RATES)


def test_one_name_for_two_recognizers_is_not_pooled(tmp_path):
    rows, description = make_run()
    first = save(tmp_path / "a", rows, description)
    description["recognizers"]["base.en"]["weights"] = "retrained"
    rows = load_runs(first, save(tmp_path / "b", rows, description))
    assert set(rows["recognizer"]) == {"base.en (a)", "base.en (b)"}


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ({"sep": ";", "decimal": ","}, "starts with 'rt60;method;"),
        ({"sep": "\t"}, r"starts with 'rt60\\tmethod"),
        ({"decimal": ","}, r"holds '\d+,\d+', which is no number"),
        ({"encoding": "cp1252"}, "is not UTF-8"),
        ({"encoding": "utf-16"}, "is not UTF-8"),
    ],
)
def test_results_saved_in_another_dialect_are_refused_with_the_cause(tmp_path, form, cause):
    rows, description = make_run(scenes=2)
    save(tmp_path, rows, description)
    rows.assign(hypothesis="café").to_csv(tmp_path / "results.csv", index=False, **form)
    with pytest.raises(SepwerError, match=f"results.csv.*{cause}.*if a spreadsheet saved it"):
        load_runs(tmp_path)


def test_results_saved_as_a_spreadsheets_utf8_csv_read_the_same(tmp_path):
    expected = load_runs(save(tmp_path, *make_run(scenes=2)))
    text = (path := tmp_path / "results.csv").read_text(encoding="utf-8")
    path.write_text(text.replace("False", "FALSE") + ",,,\n", encoding="utf-8-sig")
    pd.testing.assert_frame_equal(load_runs(tmp_path), expected, check_dtype=False)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("results.csv", lambda text: "", "cannot read"),
        ("results.csv", lambda text: text.replace("words", "wrds", 1), "lacks words"),
        ("results.csv", lambda text: text.replace(",18,", ",many,"), "column words holds 'many'"),
        ("results.csv", lambda text: text.replace(",18,", ",,"), "row 1 lacks a count"),
        ("results.csv", lambda text: text + text.splitlines()[1], "row 21 repeats"),
        ("results.csv", lambda text: text.replace(",sdr,", ",SDR,"), "'SDR' must be named sdr"),
        ("results.csv", lambda text: text.replace(",False,", ",FALSCH,"), "holds 'FALSCH'"),
        ("results.csv", lambda text: text.replace("\n", "\nx,"), "more cells"),
        ("results.csv", lambda text: text + "Total\n", "row 21 lacks its scene"),
        ("run.json", lambda text: text[:50], "not a sepwer run"),
        ("run.json", lambda text: text.replace('"format": 1', '"format": 4'), "format 4"),
        ("run.json", lambda text: text.replace('"format": 1', '"format": 2'), "its points"),
    ],
)
def test_damage_is_named(tmp_path, name, damage, message):
    save(tmp_path, *make_run(scenes=2))
    (tmp_path / name).write_text(damage((tmp_path / name).read_text()))
    with pytest.raises(SepwerError, match=f"{name}.*{message}"):
        load_runs(tmp_path)
