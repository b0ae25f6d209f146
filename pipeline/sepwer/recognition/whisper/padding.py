"""A few weighted positions that stand for all the padding in Whisper's window.

In attention, w equal keys and values act exactly like one whose logit is raised by log w. The
padding's positions are nearly equal in groups, so one of each group can stand for the others.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sepwer.types import Array

POSITION_SAMPLES = 320
_STEP = 25  # positions: half a second
_SHORT = 240  # positions


class Kept(NamedTuple):
    positions: Array
    weights: Array  # how many positions each stands for


@dataclass(frozen=True)
class Padding:
    """`groups[n]` has the positions that stand for all after n half seconds, and their weights."""

    window: int
    groups: list[list[list[int]]]  # empty for the full window

    def kept(self, samples: int) -> Kept:
        """A clip's own positions, then those that stand for the rest."""
        own = own_positions(samples)
        if own // _STEP >= len(self.groups):
            return Kept(np.arange(self.window), np.ones(self.window))
        medoids, sizes = self.groups[own // _STEP]
        return Kept(np.r_[:own, medoids], np.r_[np.ones(own), sizes])


def own_positions(samples: int) -> int:
    """A clip's, and at least half a second more, in whole half seconds."""
    return _STEP * (math.ceil(samples / POSITION_SAMPLES / _STEP) + 1)


def group_padding(distances: Array, counts: tuple[int, ...]) -> list[Padding]:
    """For each count, a padding of so many groups. `distances` are those between positions."""
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    window, groups = len(distances), {count: list[list[list[int]]]() for count in counts}
    for start in range(0, window - min(counts), _STEP):
        tree = linkage(squareform(distances[start:, start:], checks=False), "ward")
        for count in counts:
            # A short clip leans more on its padding, and can afford more of it.
            wanted = count * _SHORT // int(np.clip(start, _SHORT // 4, _SHORT))
            if count < window - start:
                labels = fcluster(tree, wanted, "maxclust")
                members = [start + np.flatnonzero(labels == label) for label in np.unique(labels)]
                medoids = sorted((_medoid(group, distances), len(group)) for group in members)
                groups[count].append(np.transpose(medoids).tolist())
    return [Padding(window, found) for found in groups.values()]


def _medoid(group: Array, distances: Array) -> int:
    """The member that is nearest to the group's mean."""
    return int(group[np.square(distances[np.ix_(group, group)]).sum(axis=1).argmin()])
