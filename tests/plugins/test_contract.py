import threading

import numpy as np
import pytest

from sepwer import SepwerError, check_separator


def in_place(audio, **_):
    audio *= 2
    return audio[:2]


class Remembering:
    gain = 1

    def __call__(self, audio, **_):
        self.gain += 1
        return audio[:2] * self.gain


class Locked:
    def __init__(self):
        self.lock = threading.Lock()

    def __call__(self, audio, **_):
        return audio[:2]


def test_a_method_that_draws_from_its_generator_passes():
    heard = []

    def method(audio, *, sample_rate, n_sources, rng):
        heard.append((len(audio), sample_rate))
        return rng.random((n_sources, 1)) * audio

    method.channels, method.sample_rate = 1, 8000
    check_separator(method)
    assert heard == [(1, 8000)] * 3


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (lambda audio, **_: audio[:2].T, "shape"),
        (lambda audio, **_: audio, "6 outputs for 2 sources"),
        (lambda audio, **_: audio[:2] * np.nan, "NaN"),
        (lambda audio, **_: audio[:2] * np.random.default_rng().random(), "not repeatable"),
        (lambda audio: audio[:2], "TypeError.*sample_rate"),
        (Remembering(), "not repeatable"),
        (in_place, "changed its input"),
        (Locked(), "cannot be sent to a worker"),
    ],
)
def test_each_broken_rule_is_named(method, message):
    with pytest.raises(SepwerError, match=message):
        check_separator(method)
