"""One registry line puts a metric everywhere."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from made_up_runs import make_run
from sepwer import Experiment, Instantaneous, Mixture, draw_scenes, load_corpus, load_runs
from sepwer.metrics.metric import Metric
from sepwer.metrics.registry import METRICS
from sepwer.mixtures import read_mixtures
from sepwer.mixtures.export import write_mixtures
from sepwer.reporting import compare, format_pairs, plot_summary, predictors, summarize, write_run
from sepwer.runner.scoring import score_signals

PEAK = Metric(
    name="peak",
    title="Peak",
    function=lambda output: np.abs(output.audio).max(),
    worst=9,
    unit="V",
    digits=3,
    higher_is_better=False,
    needs_reference=False,
)


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(METRICS, PEAK.name, PEAK)


def at_peak(peak):
    return lambda audio, **_: peak * audio[:2] / np.abs(audio[:2]).max(axis=1, keepdims=True)


def run(scenes, folder, **options):
    methods = {"loud": at_peak(0.5), "soft": at_peak(0.02)}
    experiment = Experiment(scenes=scenes, methods=methods, filter_length=8, **options)
    return experiment.run(jobs=0, cache=folder / "store", out=folder / "run", show=True)


def test_it_reaches_every_table_and_plot(tmp_path, capsys):
    scenes = draw_scenes(load_corpus(), Instantaneous(mics=2), count=5)
    rows = run(scenes, tmp_path, recognizer=lambda audio, **_: "the end")
    stored = pd.read_csv(tmp_path / "run" / "results.csv")
    assert list(stored.columns).index("peak") == list(stored.columns).index("psnr") + 1
    summary = pd.read_csv(tmp_path / "run" / "summary.csv", index_col="method")
    assert list(summary.loc["soft", ["peak", "peak_low"]]) == pytest.approx([0.02, 0.02])
    assert summary.loc["soft", "peak_gain"] == pytest.approx(summary.loc["mixture", "peak"] - 0.02)
    pairs = format_pairs(compare(rows, against="loud", measure="peak")).set_index("Method")
    assert pairs.loc["soft", "Difference (Peak, V)"] == "-0.480"
    assert "Peak (V)" in [axes.get_xlabel() for axes in plot_summary(rows).axes]
    page = (tmp_path / "run" / "report.html").read_text("utf-8")
    for shown in ("Peak gain<small>V", ">0.020<", "Peak 0.500 V", '"label">Peak</td>'):
        assert shown in page
    assert " 0.020 " in capsys.readouterr().out


def test_stored_scores_from_before_it_are_not_used(tmp_path, monkeypatch):
    scenes = draw_scenes(load_corpus(), Instantaneous(mics=2), count=1)
    experiment = Experiment(scenes=scenes, methods="fastica", recognizer=None, filter_length=8)
    with monkeypatch.context() as patch:
        patch.delitem(METRICS, "peak")
        assert "peak" not in experiment.run(jobs=0, cache=tmp_path)
    assert experiment.run(jobs=0, cache=tmp_path).query("kind == 'method'")["peak"].notna().all()


@pytest.mark.parametrize(
    ("peaks", "in_order", "expected"),
    [((1, 2), True, [1, 2]), ((1, 2), False, [1.5, 1.5]), ((1,), False, [5, 5])],
)
def test_it_is_scored_without_references(peaks, in_order, expected):
    mixture = Mixture(observed=np.ones((2, 99)), sample_rate=16_000, n_sources=2)
    rows = score_signals(mixture, None, [np.full(99, peak) for peak in peaks], in_order=in_order)
    assert rows == [{"peak": peak} for peak in expected]


def test_it_is_measured_on_bare_recordings(tmp_path):
    scenes = draw_scenes(load_corpus(), Instantaneous(mics=2), count=1)
    manifest = write_mixtures(scenes, tmp_path / "export")
    pd.read_csv(manifest)[["mixture", "text_1", "text_2"]].to_csv(manifest, index=False)
    rows = run(read_mixtures(manifest), tmp_path, recognizer=lambda audio, **_: "the end")
    assert rows["sdr"].isna().all()
    assert list(rows.loc[rows["method"] == "soft", "peak"]) == pytest.approx([0.02, 0.02])


@pytest.mark.parametrize("recognizer", ["base.en", ""])
def test_its_direction_holds_without_references(tmp_path, recognizer):
    rows, description = make_run(scenes=8, recognizer=recognizer)
    rows["peak"] = (30 - rows["sdr"]) / 100
    rows[["sdr", "sir", "sar", "si_sdr", "psnr", "signal_errors"]] = np.nan
    write_run(tmp_path, rows, description, load_clip={}.get)
    page = (tmp_path / "report.html").read_text("utf-8")
    if recognizer:
        assert predictors(rows).set_index("metric").loc["peak", "overall"] < -0.7
        assert '"label">Peak</td>' in page
    else:
        mean = rows.loc[rows["method"] == "good", "peak"].mean()
        assert f"good wins with {mean:.3f} V Peak" in page


def test_a_folder_without_its_column_opens():
    summary = summarize(load_runs(Path(__file__).parents[1] / "released" / "run"))
    assert summary["peak"].isna().all() and summary["wer"].notna().all()
