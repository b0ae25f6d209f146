"""The PARAFAC recipes at a small size, on synthetic speech and without a recogniser."""

from dataclasses import replace

import pytest

from sepwer import Parafac, load_corpus
from sepwer.points import sweep_points


@pytest.mark.parametrize(
    ("name", "factors", "methods"),
    [
        ("microphones", {"mics"}, 1),
        ("room", {"rt60", "size", "distance", "angle", "spacing"}, 1),
        ("filter_length", {"rt60"}, 6),
        ("signal_length", {"mics"}, 6),
        ("underdetermined", set(), 3),
        ("solvers", set(), 3),
        ("moving", {"turn"}, 2),
    ],
)
def test_each_recipe_varies_what_it_says(recipe, name, factors, methods):
    experiment = recipe(f"parafac_{name}").experiment(load_corpus(), scenes=1, seed=0)
    assert set(sweep_points(experiment.scenes)[0]) == factors
    assert len(experiment.methods) == methods


def test_the_defaults_beat_an_unweighted_or_unwhitened_fit(signal_rows):
    sir = signal_rows("parafac_defaults").groupby("method")["sir"].mean()
    assert sir["defaults"] > max(sir["weighting=0"], sir["whitening=0"]) + 1


@pytest.mark.parametrize("name", ["_parafac", "parafac_moving"])
def test_reports_have_a_table_and_a_plot(recipe, name, tmp_path):
    experiment = recipe("parafac_moving").experiment(load_corpus(), scenes=1, seed=0)
    experiment = replace(experiment, recognizer=None)
    experiment.run(jobs=0, cache=tmp_path / "store", out=tmp_path / "run")
    recipe(name).report(experiment, tmp_path / "run")
    assert "SIR (dB)" in (tmp_path / "run" / "table.md").read_text(encoding="utf-8")
    assert (tmp_path / "run" / "plot.png").stat().st_size < 100_000


@pytest.mark.parametrize(("name", "word"), [("permutation", "log-power"), ("counting", "Too few")])
def test_studies_write_a_table_and_a_plot(recipe, name, word, tmp_path):
    recipe(f"parafac_{name}").reproduce(load_corpus(), tmp_path, scenes=1, seed=0)
    assert word in (tmp_path / "table.md").read_text(encoding="utf-8")
    assert (tmp_path / "plot.png").stat().st_size < 100_000


def test_a_fit_on_more_seconds_than_there_are_is_the_batch_method(recipe, rng):
    first = recipe("parafac_signal_length").FittedOnFirst
    audio = rng.laplace(size=(3, 48_000))
    short, long, batch = (
        method(audio, sample_rate=16_000, n_sources=2, rng=rng)
        for method in (first(1), first(60), Parafac())
    )
    assert abs(long - batch).max() < 1e-3 < abs(short - batch).max()
