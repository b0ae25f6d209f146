"""Which places belong to one person, who shifted in their seat or took another."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from sepwer.separation.meetings import voices
from sepwer.types import Array, Segment

# The likeness of two places within about half a metre, and within less than any two heads.
_NEAR, _VERY_NEAR = 0.4, 0.68
# The distances between two voices under which they are one person's, who ...
_MOVED, _RESEATED = 20, 7  # left one place for good, for a near one or a far one
_LEANING = 8  # goes to and fro between very near places. Neighbours may sound this alike
_IN_ORDER = 0.97  # the share of pairs of moments in which the place that was left comes first
_AT_ONCE = 0.1  # the share of the time for which one person may seem to speak from both


@dataclass(frozen=True)
class _Person:
    places: list[int]
    spans: Array  # (turns, 2), in seconds
    voice: voices.Voice


def people(
    turns: Sequence[Segment],
    clips: Sequence[Array],
    alike: Array,
    *,
    count: int | None,
    sample_rate: int,
) -> list[list[int]]:
    """Each person's places, as they first speak. Turns name places by their index in `alike`.

    A place without a voice is left out, if there are enough others.
    """
    found = []
    for place in dict.fromkeys(turn.speaker for turn in turns):
        own = [k for k, turn in enumerate(turns) if turn.speaker == place]
        spans = np.array([(turns[k].start, turns[k].end) for k in own])
        voice = voices.voice_of([clips[k] for k in own], sample_rate)
        found.append(_Person([int(place)], spans, voice))
    voiced = [person for person in found if person.voice.is_voiced]
    if len(voiced) >= (count or 1):
        found = voiced
    while len(found) > (count or 1):
        pairs = combinations(range(len(found)), 2)
        doubt, i, j = min((_doubt(found[i], found[j], alike), i, j) for i, j in pairs)
        if count is None and doubt >= 1:
            break
        one, other = found[i], found.pop(j)
        found[i] = _Person(
            one.places + other.places,
            np.concatenate([one.spans, other.spans]),
            voices.together([one.voice, other.voice]),
        )
    return [person.places for person in found]


def _doubt(one: _Person, other: _Person, alike: Array) -> float:
    """Under 1 for two who are probably the same."""
    distance = voices.distance(one.voice, other.voice)
    nearness = alike[np.ix_(one.places, other.places)].max()
    if _in_succession(one.spans, other.spans):
        doubt = distance / (_MOVED if nearness > _NEAR else _RESEATED)
    else:
        doubt = distance / _LEANING + (nearness < _VERY_NEAR)
    return max(doubt, min(_at_once(one.spans, other.spans) / _AT_ONCE, doubt + 1))


def _in_succession(these: Array, those: Array) -> bool:
    is_earlier = np.less.outer(these.mean(axis=1), those.mean(axis=1))
    share = np.average(is_earlier, weights=np.outer(np.diff(these), np.diff(those)))
    return bool(max(share, 1 - share) > _IN_ORDER)


def _at_once(these: Array, those: Array) -> float:
    """The share of the briefer one's time in which both speak."""
    both = np.minimum.outer(these[:, 1], those[:, 1]) - np.maximum.outer(these[:, 0], those[:, 0])
    return float(both.clip(0).sum() / min(np.diff(these).sum(), np.diff(those).sum()))
