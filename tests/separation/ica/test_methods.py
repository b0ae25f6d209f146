import inspect
import pickle

import numpy as np
import pytest

from sepwer.corpora import load_corpus
from sepwer.errors import SepwerError, SepwerWarning
from sepwer.separation import ica
from sepwer.separation.ica import METHODS, KnownNoise
from sepwer.simulation import Instantaneous, draw_scenes
from sepwer.types import Mixture, Oracle


@pytest.mark.parametrize("name", METHODS)
def test_outputs_are_the_images_at_the_first_microphone(name, rng):
    sources = rng.laplace(size=(2, 50_000))
    mixing = np.array([[0.5, -0.2], [0.3, 0.6], [0.4, 0.9]])
    outputs = METHODS[name]()(mixing @ sources, sample_rate=16_000, n_sources=2, rng=rng)
    outputs = outputs[np.argsort(-outputs.std(axis=1))]
    assert np.std(outputs - mixing[0, :, None] * sources, axis=1).max() < 0.02


@pytest.mark.parametrize("name", METHODS)
def test_real_talkers_are_separated(name, data, rng):
    scenes = draw_scenes(
        load_corpus(data / "librispeech").split("tuning"), Instantaneous(), count=3
    )
    for mixture in (scene.render() for scene in scenes):
        outputs = METHODS[name]()(mixture.observed, sample_rate=16_000, n_sources=2, rng=rng)
        gains = np.abs(np.linalg.lstsq(mixture.dry.T, outputs.T)[0])
        assert gains.argmax(axis=0).tolist() in ([0, 1], [1, 0])
        assert np.all(gains.max(axis=0) > 10 ** (25 / 20) * gains.min(axis=0))


@pytest.mark.parametrize("name", METHODS)
def test_no_convergence_is_a_warning(name, rng):
    audio = rng.normal(size=(3, 2)) @ rng.laplace(size=(2, 1000))
    with pytest.warns(SepwerWarning, match="did not converge in 1 iterations"):
        METHODS[name](iterations=1)(audio, sample_rate=16_000, n_sources=2, rng=rng)


def test_the_band_is_in_hertz_and_the_outputs_are_unfiltered(rng):
    sources = rng.laplace(size=(2, 80_000))
    sources += 10 * np.sin(2 * np.pi * 50 * np.arange(80_000) / 16_000)  # no longer independent
    images = np.array([[0.5], [0.2]]) * sources
    audio = np.array([[0.5, 0.2], [0.3, 0.6]]) @ sources
    outputs = METHODS["fastica"](band=(300, 9000))(audio, sample_rate=16_000, n_sources=2, rng=rng)
    assert np.std(outputs[np.argsort(-outputs.std(axis=1))] - images) < 0.05 * images.std()


def test_the_oracle_is_told_the_true_noise(rng):
    images = np.array([[1, 0.6], [0.4, 1]]).T[..., None] * rng.laplace(size=(2, 1, 50_000))
    observed = images.sum(axis=0) + 0.5 * rng.normal(size=(2, 50_000))
    mixture = Mixture(observed=observed, sample_rate=16_000, n_sources=2, images=images)
    oracle = KnownNoise(METHODS["noisy-ica"]())
    told = oracle.from_references(mixture, rng=np.random.default_rng(0))
    given = METHODS["noisy-ica"](noise=0.25)(
        observed, sample_rate=16_000, n_sources=2, rng=np.random.default_rng(0)
    )
    assert isinstance(oracle, Oracle)
    assert np.std(told - given) < 0.01


@pytest.mark.parametrize(
    ("name", "option", "value"),
    [
        ("fastica", "contrast", "tanh"),
        ("fastica", "alpha", 3),
        ("fastica", "alpha", "x"),
        ("fastica", "algorithm", "parallel"),
        ("fastica", "band", (3400, 300)),
        ("fastica", "iterations", 0),
        ("infomax", "overdetermined", "svd"),
        ("kurtosis-ica", "tolerance", -1),
        ("negentropy-ica", "band", 300),
        ("noisy-fpcp", "order", 1.5),
        ("noisy-cp", "noise", -1),
        ("infomax", "natural", "no"),
    ],
)
def test_a_bad_option_is_named_at_once(name, option, value):
    with pytest.raises(SepwerError, match=option):
        METHODS[name](**{option: value})


@pytest.mark.parametrize("name", METHODS)
def test_a_function_has_its_methods_options_and_defaults(name):
    function = getattr(ica, name.replace("-", "_"))
    _, *optional = inspect.signature(function).parameters.values()
    defaults = {parameter.name: parameter.default for parameter in optional}
    assert defaults == {"n_sources": None, "start": 0, **vars(METHODS[name]())}
    assert pickle.loads(pickle.dumps(function)) is function


def test_methods_are_described_as_stored_runs_describe_them():
    common = "algorithm='symmetric', overdetermined='pca', band=None"
    assert [repr(METHODS[name]()) for name in list(METHODS)[:5]] == [
        f"FastICA(contrast='logcosh', alpha=1.0, {common}, iterations=200, tolerance=1e-10)",
        "Infomax(natural=True, overdetermined='pca', band=None, iterations=1000, tolerance=1e-10)",
        f"KurtosisICA(running=False, {common}, iterations=1000, tolerance=None)",
        f"NegentropyICA(contrast='logcosh', alpha=1.0, running=False, {common}, "
        "iterations=1000, tolerance=None)",
        "ComplexityPursuit(order=0, noise='estimate', step='fixed-point', band=None, "
        "iterations=1000, tolerance=1e-10)",
    ]


def test_too_few_microphones_are_refused_before_the_run():
    with pytest.raises(SepwerError, match="microphones"):
        METHODS["infomax"]().check(mics=2, n_sources=3)


def test_a_dead_first_microphone_is_named(rng):
    audio = np.vstack([np.zeros(1000), rng.laplace(size=(2, 1000))])
    with pytest.raises(SepwerError, match="first channel"):
        METHODS["fastica"]()(audio, sample_rate=16_000, n_sources=2, rng=rng)
