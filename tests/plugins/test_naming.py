import numpy as np
import pytest

from sepwer import WPE, AuxIVA, Chain, FastICA, SepwerError, separate
from sepwer.plugins import parse_methods


def test_names_chains_labels_and_options():
    text = "FastICA, wpe+auxiva,quick=wpe(taps=3)+auxiva(iterations=5, model=laplace)"
    assert parse_methods(text) == {
        "FastICA": FastICA(),
        "wpe+auxiva": Chain(WPE(), AuxIVA()),
        "quick": Chain(WPE(taps=3), AuxIVA(iterations=5, model="laplace")),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("auxia", "did you mean auxiva"),
        ("auxiva(iteration=5)", "no option iteration"),
        ("auxiva(iterations=2.5)", "whole number"),
        ("auxiva(iterations=print(1))", "whole number"),
        ("auxiva(5)", "name=value"),
        ("auxiva(iterations=5", "brackets"),
        ("auxiva,auxiva", "twice"),
        ("auxiva+wpe", "separates nothing"),
        ("fastica+auxiva", "before a"),
        ("no_such_module:f", "ModuleNotFoundError"),
    ],
)
def test_bad_text_names_the_cause(text, message):
    with pytest.raises(SepwerError, match=message):
        parse_methods(text)


def test_a_plug_in_hears_its_own_rate_and_channels_and_cannot_touch_the_input():
    class Model:
        sample_rate, channels = 8000, 1

        def load(self):
            def model(audio, *, sample_rate, n_sources, rng):
                assert (audio.shape, sample_rate) == ((1, 8000), 8000)
                audio *= 2
                return np.repeat(audio[:, :-10], n_sources, axis=0)

            return model

    audio = np.tile(np.sin(np.arange(16_000) / 20), (3, 1))
    outputs = separate(audio, Model(), sample_rate=16_000, n_sources=2)
    assert outputs.shape == (2, 16_000)
    np.testing.assert_allclose(outputs[:, 500:-500], 2 * audio[:2, 500:-500], atol=1e-3)


@pytest.mark.parametrize(
    ("audio", "message"),
    [
        (np.ones((4000, 2)), "transpose"),
        (np.ones(4000), "2 talkers need"),
        (np.full((2, 4000), np.nan), "NaN"),
        (np.ones((2, 0)), "channels, samples"),
    ],
)
def test_bad_audio_is_refused(audio, message):
    with pytest.raises(SepwerError, match=message):
        separate(audio, "auxiva", sample_rate=16_000)
