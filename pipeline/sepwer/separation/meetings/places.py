"""The places that people speak from, found by clustering the cells of a survey.

Cells and places alike are `(bins, count, channels)` directions.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import nnls
from scipy.spatial.distance import squareform

from sepwer.separation.meetings.survey import principal
from sepwer.types import Array

_AUDIBLE = 0.1  # the share of a cell's bins that must be above the noise
_MOST_CELLS = 3000  # that are clustered, so that the cost stops growing
_FEWEST_CELLS = 3  # that make a place
_CELLS_PER_GROUP, _MOST_GROUPS = 4, 120
_ALIKE = 0.87  # the correlation from which two groups are one place
# A blend correlates this well with the others together, and this much better than with any one.
_MIXED, _BETTER_MIXED = 0.9, 0.04
# Less will do if the others are so many times larger, and its cells are less alike than theirs.
_MIXED_IF_SLIGHT, _RARE = 0.78, 6
_STAYS = 0.85  # about 0.95 is usual in meetings, and 0.7 where everybody speaks at once
_COHERENT = 0.1  # the mean likeness of a place's cells, at least


def likeness(these: Array, those: Array) -> Array:
    """`(these, those)`: 1 for the same directions and 0 for unrelated ones, in bins with sound."""
    bins, _, channels = these.shape
    overlap = np.zeros((these.shape[1], those.shape[1]), np.float32)
    for band in np.array_split(np.arange(bins), -(-bins // 16)):
        overlap += _outer_products(these[band]) @ _outer_products(those[band]).T
    shared = presence(these).T @ presence(those)
    return np.asarray((channels * overlap - shared) / (channels - 1) / (shared + 0.02 * bins))


def presence(cells: Array) -> Array:
    """`(bins, count)`: 1 well above the noise floor, and 0 at it."""
    return np.asarray(np.vecdot(cells, cells).real)


def _outer_products(directions: Array) -> Array:
    """A real row for each, such that two rows' product is the sum over bins of |a^H b|^2."""
    vectors = directions.swapaxes(0, 1)
    products = vectors[..., None] * vectors[..., None, :].conj()
    return np.asarray(products.real + products.imag).reshape(len(vectors), -1)


def find_places(cells: Array, *, at_least: int = 1) -> Array:
    """Too many groups are made, and those that the others explain are dropped."""
    audible = _audible(cells)
    if len(audible) < _FEWEST_CELLS:
        return cells[:, :0]
    cells = cells[:, audible[:: -(-len(audible) // _MOST_CELLS)]]
    alike = likeness(cells, cells)
    groups = _distinct(_groups(alike), alike, at_least)
    return np.stack([principal(cells[:, group].swapaxes(1, 2)) for group in groups], axis=1)


def one_at_a_time(cells: Array) -> bool:
    """Whether people take turns. Then most cells are as like the next one as they are like any."""
    audible = _audible(cells)
    if len(audible) <= _FEWEST_CELLS:
        return False
    firsts = audible[: -1 : -(-2 * len(audible) // _MOST_CELLS)]
    chosen = np.union1d(firsts, audible[np.searchsorted(audible, firsts) + 1])
    alike = likeness(cells[:, chosen], cells[:, chosen])
    np.fill_diagonal(alike, -1)
    nearest = np.sort(alike, axis=1)[:, -_FEWEST_CELLS:].mean(axis=1)
    at = np.searchsorted(chosen, firsts)
    return bool(np.mean(alike[at, at + 1] > _STAYS * nearest[at]) > 0.5)


def _audible(cells: Array) -> Array:
    return np.flatnonzero(presence(cells).mean(axis=0) > _AUDIBLE)


def _groups(alike: Array) -> list[Array]:
    tree = linkage(np.maximum(1 - squareform(alike, checks=False), 0), "average")
    labels = fcluster(tree, min(-(-len(alike) // _CELLS_PER_GROUP), _MOST_GROUPS), "maxclust")
    groups = sorted((np.flatnonzero(labels == k) for k in np.unique(labels)), key=len, reverse=True)
    within = _between(groups, alike).diagonal()
    kept = zip(groups, within, strict=True)
    return [g for g, own in kept if len(g) >= _FEWEST_CELLS and own > _COHERENT] or groups[:1]


def _between(groups: list[Array], alike: Array) -> Array:
    """The mean likeness of two groups' cells. Leaving out each cell's own removes the bias."""
    members = np.zeros((len(groups), len(alike)), np.float32)
    for row, group in zip(members, groups, strict=True):
        row[group] = 1
    sizes = members.sum(axis=1)
    totals = members @ alike @ members.T - np.diag(members @ alike.diagonal())
    return np.asarray(totals / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1), float)


def _distinct(groups: list[Array], alike: Array, at_least: int) -> list[Array]:
    """The largest group of each place. The groups come from the largest to the smallest."""
    between = _between(groups, alike)
    purity, sizes = between.diagonal().clip(_COHERENT), np.array([len(group) for group in groups])
    correlations = between / np.sqrt(np.outer(purity, purity))

    def is_blend(k: int, parts: list[int]) -> bool:
        """Whether a group is overlapped speech from these places."""
        with_parts = correlations[k, parts]
        (weights,) = blends(correlations[np.ix_(parts, parts)], with_parts[None])
        explained = np.sqrt(max(weights @ with_parts, 0))
        if explained > max(_MIXED, with_parts.max() + _BETTER_MIXED):
            return True
        if explained < _MIXED_IF_SLIGHT:
            return False
        is_rare = _RARE * sizes[k] < np.average(sizes[parts], weights=weights)
        is_impure = purity[k] < np.average(purity[parts], weights=weights)
        return bool(is_rare and is_impure)

    kept = [0]
    for k in range(1, len(groups)):
        nearest = kept[correlations[k, kept].argmax()]
        if correlations[k, nearest] > _ALIKE:
            sizes[nearest] += sizes[k]
        elif not is_blend(k, kept):
            kept.append(k)
    for k in sorted(kept, key=purity.item):  # a blend may have come before one of its parts
        # Scraps of overlapped speech must not explain away a talker who is in them.
        others = [other for other in kept if other != k and 2 * sizes[other] > sizes[k]]
        if others and is_blend(k, others):
            kept.remove(k)
    while len(kept) < min(at_least, len(groups)):
        nearness = correlations[:, kept].max(axis=1)
        nearness[kept] = np.inf
        kept.append(int(nearness.argmin()))
    return [groups[k] for k in kept]


def blends(among_parts: Array, with_parts: Array) -> Array:
    """For each row of inner products with some parts, the non-negative blend of them nearest it."""
    values, vectors = np.linalg.eigh(among_parts)
    roots = np.sqrt(np.maximum(values, 0.05))  # estimated products need not be definite
    targets = with_parts @ vectors / roots
    return np.array([nnls(roots[:, None] * vectors.T, target)[0] for target in targets])
