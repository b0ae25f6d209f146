"""When each talker starts, and how much they overlap."""

from collections.abc import Sequence

import numpy as np


def overlap_share(starts: Sequence[float], lengths: Sequence[float]) -> float:
    """The share of the time with any talker in which two or more talk."""
    times = np.concatenate([starts, np.add(starts, lengths)])
    order = np.argsort(times, kind="stable")
    talking = np.repeat([1, -1], len(starts))[order].cumsum()[:-1]
    spells = np.diff(times[order])
    return float(spells[talking > 1].sum() / spells[talking > 0].sum())


def staggered(lengths: Sequence[int], overlap: float | None) -> list[int]:
    """Start samples, in turn, that overlap by this share, or as nearly as the lengths allow."""
    in_turn = np.cumsum([0, *lengths[:-1]])
    low, high = 0.0, 1.0  # all at once, and one after the other

    def starts(spread: float) -> list[int]:
        return [round(spread * start) for start in in_turn.tolist()]

    if overlap is None or overlap_share(starts(low), lengths) <= overlap:
        return starts(low)
    for _ in range(32):
        middle = (low + high) / 2
        too_much = overlap_share(starts(middle), lengths) > overlap
        low, high = (middle, high) if too_much else (low, middle)
    return starts(high)
