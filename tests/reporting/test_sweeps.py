"""Sweep points reach the reports as values."""

import json
from types import SimpleNamespace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from made_up_runs import make_run
from sepwer.reporting import (
    compare,
    format_pairs,
    format_summary,
    load_runs,
    plot_summary,
    summarize,
    write_run,
)
from sepwer.reporting.sweeps import factor_table, sweep_lines
from sepwer.results.table import result_table

texts = st.text("ab=, ()[]", min_size=1, max_size=8)


def swept(points, draws=1):
    """A made-up run at these points, put together as the runner does it."""
    rates = {"mixture": 0.8, "good": 0.1}
    made, description = make_run(scenes=draws, rates=rates, rt60s=range(len(points)))
    rows = {name: own.to_dict("records") for name, own in made.groupby("scene", sort=False)}
    scenes = [SimpleNamespace(name=n, point=points[own[0]["rt60"]].copy) for n, own in rows.items()]
    return result_table(scenes, rows), description


def labelled(*labels):
    return pd.DataFrame({"point": labels})


@given(st.lists(texts, min_size=2, max_size=3, unique=True))
def test_any_text_is_a_value(values):
    rows, _ = swept([{"noise": value, "b": number} for number, value in enumerate(values)])
    rows = rows[rows["talker"] == 1]
    assert list(format_summary(summarize(rows))["noise"].unique()) == values
    assert list(format_pairs(compare(rows))["noise"]) == values


def test_points_that_read_the_same_are_not_pooled():
    points = [{"a": "1, b=2", "b": "3"}, {"a": "1", "b": "2, b=3"}]
    assert factor_table(summarize(swept(points)[0])).to_dict("records") == points


def test_values_survive_folders_and_merging(tmp_path):
    values = ["fan, speed=2", "hum (a, b=1"]
    folders = [tmp_path / "one, x=1", tmp_path / "two)"]
    for draws, folder in enumerate(folders, 1):
        write_run(folder, *swept([{"noise": v} for v in values], draws), load_clip={}.get)
    assert list(pd.read_csv(folders[0] / "summary.csv")["noise"].unique()) == values
    stored = json.loads((folders[0] / "run.json").read_text())["points"]
    assert list(stored.values()) == [{"noise": value} for value in values]
    assert '<td class="label">fan, speed=2<' in (folders[0] / "report.html").read_text("utf-8")
    axes = plot_summary(load_runs(folders[0])).axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == values
    table = format_summary(summarize(load_runs(*folders)))
    assert list(table.columns[:3]) == ["run", "noise", "Method"]
    assert list(table["run"].unique()) == [folder.name for folder in folders]
    assert list(table["noise"].unique()) == values


def test_groups_that_release_0_1_exported_plot_as_their_sweep():
    groups = [f"rt60={rt60}, mics={mics}" for rt60 in (0.2, 0.4, 0.6) for mics in (2, 4)]
    axes = plot_summary(swept([{"group": group} for group in groups])[0]).axes[0]
    assert axes.get_xlabel() == "RT60 (s)"
    assert list(axes.get_xticks()) == pytest.approx([0.2, 0.4, 0.6])


def test_other_groups_stay_whole():
    groups = ["near, door=open", "x=1, y=2"]
    assert list(factor_table(swept([{"group": g} for g in groups])[0])["group"]) == groups


def test_a_table_from_elsewhere_is_read_by_its_labels():
    table = factor_table(labelled("size=(4, 3), array=Circle(mics=2, radius=1), group=a, b"))
    assert list(table.iloc[0]) == ["(4, 3)", "Circle(mics=2, radius=1)", "a, b"]


def test_sweep_lines_vary_one_factor_at_a_time():
    lines = sweep_lines(labelled("a=1, b=1", "a=2, b=1", "a=3, b=1", "a=1, b=2"), most=8)
    assert [(each.factor, each.others, len(each.values)) for each in lines] == [
        ("a", "b=1", 3),
        ("b", "a=1", 2),
    ]
    [together] = sweep_lines(labelled("a=1, b=1", "a=2, b=2"), most=8)
    assert list(together.values) == ["a=1, b=1", "a=2, b=2"]
