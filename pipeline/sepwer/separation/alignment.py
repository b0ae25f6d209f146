"""Permutation alignment: give each source the same place at every frequency.

A method that works one frequency at a time finds its sources in any order. A talker's power rises
and falls at all frequencies together, so its profile over time tells which is which:

    masks = reorder(masks, align(masks))  # (bins, sources, frames)
"""

import warnings
from typing import Literal, get_args

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.optimize import linear_sum_assignment

from sepwer.errors import require
from sepwer.types import Array

Profile = Literal["log-power", "dominance", "envelope"]
Strategy = Literal["iterative", "kmeans"]

ROUNDS = 30  # of any one loop below; they usually settle in under ten
LOCAL_ROUNDS = 6  # fewer, because neighbours may swap to and fro for ever
KMEANS_ROUNDS = 10  # SciPy runs them all, and more put no more frequencies right
SETTLED = 0.002  # the share of places that may still change in a loop's last round
SEEDS = 12  # frequencies tried as the first centroids
FLOOR = 1e-6  # of a frequency's mean power: anything below is silence
BANDS = 48
FADE = 0.6  # of a band's say, with each band of distance
TINY = 1e-30


def align(
    power: Array,
    *,
    profile: Profile = "dominance",
    strategy: Strategy = "iterative",
    local: bool = True,
) -> Array:
    """Powers or masks `(bins, sources, frames)` -> the order `(bins, sources)` for `reorder`.

    `local` goes on to match each frequency with those around it, since a talker's low and high
    frequencies are only loosely alike. It applies from 96 bins up.
    """
    require(power.ndim == 3 and power.size, "power must have the shape (bins, sources, frames)")
    require(
        np.isrealobj(power) and 0 <= power.min() <= power.max() < np.inf,
        "power must be real, finite and not negative",
    )
    require(strategy in get_args(Strategy), f"strategy must be one of {get_args(Strategy)}")
    profiles = time_profiles(power, profile)
    by_correlation = profile != "log-power"
    centroids = _first_centroids(profiles)
    if strategy == "kmeans":
        centroids = _kmeans(profiles.reshape(-1, profiles.shape[-1]), centroids)
    order = match(profiles, _unit(centroids) if by_correlation else centroids)
    if strategy == "iterative":
        order = _alternate(profiles, order, len(power), by_correlation)
    if local and len(power) >= 2 * BANDS:
        order = _alternate(profiles, order, len(power) // 16, by_correlation)
        order = _join_bands(profiles, order)
        order = _alternate(profiles, order, len(power) // 32, by_correlation)
    return order


def reorder(array: Array, order: Array) -> Array:
    """Put `(bins, sources, ...)` in the order that `align` found."""
    reordered: Array = array[np.arange(len(order))[:, None], order]
    return reordered


def time_profiles(power: Array, profile: Profile) -> Array:
    """Centred profiles over time; those compared by correlation have unit length too."""
    require(profile in get_args(Profile), f"profile must be one of {get_args(Profile)}")
    level = power.mean(axis=(1, 2), keepdims=True)
    values = (power / np.where(level > 0, level, 1)).astype(np.float32, order="C") + FLOOR
    if profile == "dominance":
        values /= values.sum(axis=1, keepdims=True)
    else:
        values = np.log(values) if profile == "log-power" else np.sqrt(values)
    values -= values[..., :1].copy()  # so that a constant profile is exactly zero
    values -= values.mean(axis=-1, keepdims=True)
    return values if profile == "log-power" else _unit(values)


def match(profiles: Array, centroids: Array) -> Array:
    """The order that brings each frequency's profiles nearest to the centroids.

    Over whole assignments the least squared distance is the greatest inner product.
    """
    return assign(centroids @ profiles.swapaxes(-1, -2))


def assign(scores: Array) -> Array:
    """For each of `(bins, places, sources)`, the source for each place with the best total."""
    # Centring leaves the best assignment as it is, and lets most places have their first choice.
    order: Array = (scores - scores.mean(axis=1, keepdims=True)).argmax(axis=2)
    contested = (np.sort(order, axis=1) != np.arange(order.shape[1])).any(axis=1)
    if contested.any():
        order[contested] = [linear_sum_assignment(cost)[1] for cost in -scores[contested]]
    return order


def _unit(profiles: Array) -> Array:
    lengths = np.sqrt(np.einsum("...t,...t->...", profiles, profiles))
    scaled: Array = profiles / (lengths[..., None] + TINY)
    return scaled


def _first_centroids(profiles: Array) -> Array:
    """Of a few frequencies, the one whose profiles best tell the others' sources apart."""
    bins, sources, frames = profiles.shape
    spread = profiles.var(axis=1).sum(axis=1)
    seeds = [band[spread[band].argmax()] for band in np.array_split(range(bins), min(SEEDS, bins))]
    scores = _unit(profiles[seeds]).reshape(-1, frames) @ profiles.reshape(-1, frames).T
    scores = scores.reshape(len(seeds), sources, -1)
    margins = (scores.max(axis=1) - scores.mean(axis=1)).sum(axis=1)
    centroids: Array = profiles[seeds[margins.argmax()]]
    return centroids


def _kmeans(points: Array, centroids: Array) -> Array:
    from scipy.cluster.vq import kmeans2

    # SciPy warns of a cluster left empty, as in silence. It keeps its centroid, which will do.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return np.asarray(kmeans2(points, centroids, KMEANS_ROUNDS, minit="matrix")[0])


def _alternate(profiles: Array, order: Array, width: int, by_correlation: bool) -> Array:
    """Alternate centroids, each the mean over `width` frequencies, and assignments."""
    for _ in range(ROUNDS if width == len(profiles) else LOCAL_ROUNDS):
        aligned = reorder(profiles, order)
        if width == len(profiles):
            centroids = aligned.mean(axis=0)
        else:
            centroids = uniform_filter1d(aligned, width, axis=0, mode="constant") - aligned / width
        order, previous = match(profiles, _unit(centroids) if by_correlation else centroids), order
        if np.mean(order != previous) <= SETTLED:
            break
    return order


def _join_bands(profiles: Array, order: Array) -> Array:
    """Mend seams, where all the frequencies above some point have the same wrong order.

    Each is outvoted by its own side, so whole bands are matched with those just below them.
    """
    aligned, order = reorder(profiles, order), order.copy()
    below = np.zeros_like(aligned[0])
    for band in np.array_split(np.arange(len(order)), BANDS):
        centroids = aligned[band].mean(axis=0)
        turn = match(centroids[None], below)[0]
        order[band] = order[band][:, turn]
        below = FADE * below + centroids[turn]
    return order
