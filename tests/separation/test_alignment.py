import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepwer import SepwerError
from sepwer.separation.alignment import align, assign, reorder

PROFILES = ["log-power", "dominance", "envelope"]
STRATEGIES = ["iterative", "kmeans"]


def shuffled(power, rng):
    bins, sources, _ = power.shape
    shuffle = rng.permuted(np.tile(np.arange(sources), (bins, 1)), axis=1)
    return reorder(power, shuffle), shuffle


def talkers(rng, sources, bins=65, frames=200):
    activity = rng.lognormal(sigma=1.5, size=(sources, frames // 4)).repeat(4, axis=1)
    return activity * rng.exponential(size=(bins, sources, frames))


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("sources", [1, 2, 5])
def test_undoes_a_shuffle(rng, profile, strategy, sources):
    power, shuffle = shuffled(talkers(rng, sources), rng)
    found = reorder(shuffle, align(power, profile=profile, strategy=strategy, local=False))
    assert (found == found[0]).all()


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_local_passes_follow_profiles_that_change_with_frequency(rng, strategy):
    """At the top of the spectrum each talker does what the other does at the bottom."""
    first, second, third, fourth = rng.lognormal(sigma=1.5, size=(4, 300))
    knots = np.log([[first, second], [third, fourth], [second, first]])
    nearness = np.clip(1 - np.abs(np.linspace(0, 2, 513)[:, None] - np.arange(3)), 0, 1)
    activity = np.exp(np.tensordot(nearness, knots, 1))
    power, shuffle = shuffled(activity * rng.exponential(size=activity.shape), rng)
    for local in False, True:
        found = reorder(shuffle, align(power, strategy=strategy, local=local))
        assert (found == found[0]).all() == local


def test_the_level_of_a_frequency_does_not_matter(rng):
    power, _ = shuffled(talkers(rng, 3), rng)
    gains = 10.0 ** rng.uniform(-60, 60, (len(power), 1, 1))
    assert np.array_equal(align(power * gains), align(power))


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("shape", [(1, 2, 1), (3, 4, 2), (40, 3, 10)])
@pytest.mark.filterwarnings("error")
def test_silence_gets_a_valid_order(profile, strategy, shape):
    order = align(np.zeros(shape), profile=profile, strategy=strategy)
    assert (np.sort(order, axis=1) == np.arange(shape[1])).all()


@given(st.integers(1, 5), st.integers(0, 1000))
def test_assignment_is_as_good_as_trying_every_order(sources, seed):
    scores = np.random.default_rng(seed).integers(0, 6, (8, sources, sources)).astype(float)
    places = np.arange(sources)
    for score, order in zip(scores, assign(scores), strict=True):
        assert sorted(order) == list(places)
        best = max(score[places, other].sum() for other in itertools.permutations(places))
        assert score[places, order].sum() == best


@pytest.mark.parametrize(
    ("power", "options", "message"),
    [
        (np.ones((4, 2)), {}, "shape"),
        (np.ones((4, 2, 3), complex), {}, "real"),
        (-np.ones((4, 2, 3)), {}, "negative"),
        (np.full((4, 2, 3), np.nan), {}, "finite"),
        (np.ones((4, 2, 3)), {"profile": "loud"}, "profile"),
        (np.ones((4, 2, 3)), {"strategy": "guess"}, "strategy"),
    ],
)
def test_bad_input_is_named(power, options, message):
    with pytest.raises(SepwerError, match=message):
        align(power, **options)
