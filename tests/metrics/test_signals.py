import fast_bss_eval
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mir_eval.separation import bss_eval_sources

from sepwer import SepwerError, bss_eval, draw_scenes, load_corpus
from sepwer.metrics import delay, psnr, si_sdr

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")


@pytest.mark.parametrize("talkers", [2, 3])
def test_both_engines_agree_with_mir_eval_on_speech(talkers, rng):
    mixture = draw_scenes(load_corpus(), talkers=talkers, count=1)[0].render()
    references = mixture.dry[:, :32_000].astype(float)
    estimates = np.roll(mixture.images[:, 0] + 0.2 * mixture.observed[1], 1, axis=0)[:, :32_000]
    *expected, permutation = bss_eval_sources(references, estimates.astype(float))
    for engine in ("sepwer", "mir_eval")[: 4 - talkers]:
        scores = bss_eval(references, estimates, engine=engine)
        np.testing.assert_allclose([scores.sdr, scores.sir, scores.sar], expected, atol=0.01)
        np.testing.assert_array_equal(scores.permutation, permutation)


@given(st.integers(0, 1000), st.floats(-6, 6), st.permutations(range(3)))
def test_order_and_scale_do_not_matter_at_any_filter_length(seed, exponent, order):
    rng = np.random.default_rng(seed)
    references = rng.standard_normal((3, 2000))
    estimates = references + 0.2 * references[::-1] + 0.1 * rng.standard_normal((3, 2000))
    references, estimates = (x - x.mean(axis=1, keepdims=True) for x in (references, estimates))
    scores = bss_eval(references, 10**exponent * estimates[order], 16)
    expected = fast_bss_eval.bss_eval_sources(references, estimates, filter_length=16)
    np.testing.assert_allclose([scores.sdr, scores.sir, scores.sar], expected[:3], atol=1e-5)
    np.testing.assert_array_equal(np.array(order)[scores.permutation], range(3))


def test_degenerate_signals_have_defined_scores(rng):
    a, b = rng.standard_normal((2, 4000))
    assert bss_eval([a], [a + 0.1 * b]).sir[0] == 100
    assert bss_eval([a, b], [0 * a, a], 8).sdr.tolist() == [100, -100]
    assert bss_eval([a, b], [b], 8).permutation.tolist() == [-1, 0]
    assert bss_eval([a, a], [a, a], 8).sdr.min() > 70
    silent_first = bss_eval([0 * a, b], [b, a], 8)
    assert np.isnan(silent_first.sdr[0])
    assert silent_first.sdr[1] == 100


@pytest.mark.parametrize(
    ("estimates", "message"),
    [
        (np.ones((2, 99)), "99"),
        (np.ones((100, 2)), "sources, samples"),
        (np.full(100, np.nan), "NaN"),
    ],
)
def test_bad_estimates_are_refused(estimates, message, rng):
    with pytest.raises(SepwerError, match=message):
        bss_eval(rng.standard_normal((2, 100)), estimates)


def test_si_sdr_and_psnr_of_a_known_error():
    time = np.arange(1000) * 2 * np.pi / 100
    estimate = -7 * (np.sin(time) + 0.01 * np.cos(time))
    assert si_sdr(np.sin(time), estimate) == pytest.approx(40)
    assert psnr(np.sin(time), estimate) == pytest.approx(43.01, abs=0.01)
    assert si_sdr(np.sin(time), 0 * time) == -100


@pytest.mark.parametrize("lag", [-300, 0, 1, 40])
def test_delay_is_recovered(lag, rng):
    reference, other = rng.standard_normal((2, 8000))
    assert delay(reference, np.roll(reference, lag) + 0.3 * other, limit=500) == lag
    assert delay(reference, other, limit=500) == 0


@pytest.mark.parametrize("engine", ["sepwer", "mir_eval"])
def test_an_offset_changes_no_measure(engine, rng):
    references = 0.05 * rng.standard_normal((2, 3000))
    estimates = references + 0.1 * references[::-1] + 0.005 * rng.standard_normal((2, 3000))

    def measures(references, estimates):
        scores = bss_eval(references, estimates, engine=engine)
        lags = [delay(references[0], np.roll(estimates[0], 40), limit=500)] * 2
        ratios = si_sdr(references, estimates), psnr(references, estimates)
        return [scores.sdr, scores.sir, scores.sar, *ratios, lags]

    expected = measures(references, estimates)
    np.testing.assert_allclose(expected[3], 17, atol=0.3)  # two errors of -20 dB
    np.testing.assert_allclose(measures(references, estimates + 0.1), expected, atol=1e-6)
    np.testing.assert_allclose(measures(references - 0.1, estimates + 0.3), expected, atol=1e-6)


def test_a_constant_counts_as_silence(rng):
    sound, constant = rng.standard_normal(4001), np.full(4001, 0.1)
    assert bss_eval([sound], [constant], 8).sdr[0] == si_sdr(sound, constant) == -100
    assert np.isnan(bss_eval([constant, sound], [sound, sound], 8).sdr[0])
