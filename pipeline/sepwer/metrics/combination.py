"""The optimal reference combination: which stream each turn goes to, for the fewest errors.

The plain search has a state for every combination of places in the streams, which is out of reach
for long meetings. So each turn gets a price, and each stream buys by itself the turns that are
worth theirs. Whatever the prices, that bounds the gain from above (a Lagrangian relaxation). Good
prices mostly prove an assignment the best; otherwise they tell a search which states it may skip.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from sepwer.metrics.lattice import UNIT, Lattice, Words, advance, joined
from sepwer.types import Array

_MOST_CELLS = 10**8  # turns times the streams' words: the table of bounds, at 4 bytes each
_MOST_TRIED = 256  # so few assignments are simply all tried
_MOST_ROUNDS = 12
_MOST_STATES = 1_000_000  # that the search keeps, over all turns
_MOST_ENDS = 256  # places at which it lets a turn end
_NEVER = -(2**40)


@dataclass(frozen=True)
class Combination:
    streams: list[int]  # of each turn
    errors: int
    margin: int = 0  # 0: proven the fewest. Otherwise the fewest may be lower by up to this.


def best_combination(turns: Sequence[Words], streams: Sequence[Words]) -> Combination:
    """Turns keep their order within a stream. There must be at least one stream."""
    words = sum(map(len, [*turns, *streams]))
    if streams[0].times is None and len(streams) ** min(len(turns), 64) <= _MOST_TRIED:
        return _try_all(turns, streams)
    lattice = Lattice(streams)
    if len(streams) == 1:
        gain = lattice.gains(advance(lattice.empty, joined(turns), lattice.words))[0]
        return Combination([0] * len(turns), words - int(gain))
    if len(turns) > (most := max(1, _MOST_CELLS // len(lattice.empty))):
        return _in_runs(turns, streams, size=-(-len(turns) // most))
    market = _Market(turns, streams)
    gain, chosen, bound = -1, [0] * len(turns), words
    for _ in range(_MOST_ROUNDS):
        bound = market.improve()
        gain, chosen = max((gain, chosen), market.assign())
        if gain == bound:
            break
    if gain < bound:
        found, skipped = _search(market, gain + 1)
        gain, chosen = max((gain, chosen), found)
        bound = max(gain, skipped)
    return Combination(chosen, words - gain, bound - gain)


def _try_all(turns: Sequence[Words], streams: Sequence[Words]) -> Combination:
    said, heard = ([part.ids.tolist() for part in parts] for parts in (turns, streams))

    def combination(chosen: tuple[int, ...]) -> Combination:
        given: list[list[int]] = [[] for _ in streams]
        for turn, stream in zip(said, chosen, strict=True):
            given[stream] += turn
        return Combination(list(chosen), sum(map(Levenshtein.distance, given, heard)))

    choices = itertools.product(range(len(streams)), repeat=len(turns))
    return min(map(combination, choices), key=lambda each: each.errors)


def _in_runs(turns: Sequence[Words], streams: Sequence[Words], *, size: int) -> Combination:
    """Neighbouring turns go together. That is an assignment, but nothing proves it the best."""
    runs = [joined(turns[first : first + size]) for first in range(0, len(turns), size)]
    found = best_combination(runs, streams)
    chosen = [found.streams[number // size] for number in range(len(turns))]
    return Combination(chosen, found.errors, margin=found.errors)


class _Market:
    """The turns' prices, and `ahead[t]`: what each place can still gain from turn t on, net."""

    def __init__(self, turns: Sequence[Words], streams: Sequence[Words]) -> None:
        self.turns, self.lattice = turns, Lattice(streams)
        self._backwards = [turn[::-1] for turn in turns[::-1]]
        self._mirror = Lattice([stream[::-1] for stream in streams[::-1]])
        self.prices = np.array([len(turn) * UNIT * 5 // 4 for turn in turns])
        self.ahead = np.zeros((len(turns) + 1, len(self.lattice.empty)), self.lattice.empty.dtype)
        self._is_filled = False

    def improve(self) -> int:
        """Go through the turns forwards and back. Gives a bound that no assignment can pass."""
        if self._is_filled:
            self._sweep(self.turns, self.lattice, self.ahead, self.prices)
        table = self.ahead[::-1, ::-1]
        self._sweep(self._backwards, self._mirror, table, self.prices[::-1])
        self._is_filled = True
        return int(self.ahead[0, self.lattice.firsts].sum() + self.prices.sum()) // UNIT

    def _sweep(self, turns: Sequence[Words], lattice: Lattice, table: Array, prices: Array) -> None:
        """Price each turn between its two highest bids. The table then looks the other way."""
        row: Array = lattice.empty
        for number, turn in enumerate(turns):
            table[number] = row - lattice.empty
            taken = advance(row, turn, lattice.words)
            if self._is_filled:
                bids = _bids(lattice, row, taken, table[number + 1])
                prices[number] = np.sort(bids)[-2:].sum() // 2
            row = np.maximum(row, taken - int(prices[number]))
        table[-1] = row - lattice.empty

    def assign(self) -> tuple[int, list[int]]:
        """Give each turn in order to the highest bidder: the gain, and the streams."""
        lattice, row, chosen = self.lattice, self.lattice.empty, []
        for turn, ahead in zip(self.turns, self.ahead[1:], strict=True):
            taken = advance(row, turn, lattice.words)
            chosen.append(int(_bids(lattice, row, taken, ahead).argmax()))
            row = np.where(lattice.owners == chosen[-1], taken, row)
        return int(lattice.gains(row).sum()), chosen


def _bids(lattice: Lattice, without: Array, taken: Array, ahead: Array) -> Array:
    """What a turn is worth to each stream."""
    return np.asarray(lattice.best(taken + ahead) - lattice.best(without + ahead))


def _search(market: _Market, least: int) -> tuple[tuple[int, list[int]], int]:
    """The best assignment that gains at least this; and the most that a skipped one could gain.

    A state is a place in each stream. Its promise is its gain so far plus the bound on the rest.
    """
    lattice, width = market.lattice, min(20_000, _MOST_STATES // len(market.turns))
    places = lattice.firsts[None]
    promises = np.array([market.ahead[0, lattice.firsts].sum() + market.prices.sum()])
    steps, skipped = [], 0
    for number in range(len(market.turns)):
        (parents, streams, ends, promises), lost = _moves(
            market, number, places, promises, least * UNIT, width
        )
        places = places[parents]
        places[np.arange(len(places)), streams] = ends
        order = np.lexsort((-promises, *places.T))
        distinct = order[np.diff(places[order], axis=0, prepend=-1).any(axis=1)]
        kept, cut = _highest(promises[distinct], least * UNIT, width)
        kept, skipped = distinct[kept], max(skipped, lost // UNIT, cut // UNIT)
        places, promises = places[kept], promises[kept]
        steps.append((parents[kept], streams[kept]))
        if not len(kept):
            return (-1, []), skipped
    state, chosen = promises.argmax(), []
    for parents, streams in reversed(steps):
        chosen.append(int(streams[state]))
        state = parents[state]
    return (int(promises.max()) // UNIT, chosen[::-1]), skipped


def _moves(
    market: _Market, number: int, places: Array, promises: Array, floor: int, width: int
) -> tuple[Array, int]:
    """The ways to place a turn, as rows: state, stream, end, promise. And the best one left out."""
    lattice, turn = market.lattice, market.turns[number]
    now, then = market.ahead[number : number + 2]
    # The turn is deleted: any stream may be said to have it.
    stay = promises - market.prices[number] + (then[places] - now[places]).sum(axis=1)
    states = np.arange(len(places))
    moves = [np.stack([states, np.zeros_like(states), places[:, 0], stay])]
    others = stay[:, None] - then[places]  # the promise without each stream's own future
    # First the ends that any state can reach with enough promise, in one row.
    row, lift = np.full(len(then), _NEVER), -4 * _NEVER * lattice.owners
    np.maximum.at(row, places, others)
    reached = advance(np.maximum.accumulate(row + lift), turn, lattice.words) - lift
    worthy, lost = _highest(reached + then, floor, _MOST_ENDS)
    for stream in np.unique(lattice.owners[worthy]):
        ends = worthy[lattice.owners[worthy] == stream]
        starts, rank = np.unique(places[:, stream], return_inverse=True)
        first, last = starts[0], ends.max()
        rows = np.where(np.arange(first, last + 1) >= starts[:, None], 0, _NEVER)
        rows = advance(rows, turn, lattice.words[first:last])
        rows[np.diff(rows, prepend=0) <= 0] = _NEVER  # a later end must gain more than an earlier
        new = (rows[:, ends - first] + then[ends])[rank] + others[:, stream, None]
        best, cut = _highest(new.ravel(), floor, 4 * width)
        state, end = np.unravel_index(best, new.shape)
        moves.append(np.stack([state, np.full(len(best), stream), ends[end], new[state, end]]))
        lost = max(lost, cut)
    return np.concatenate(moves, axis=1), lost


def _highest(values: Array, floor: int, most: int) -> tuple[Array, int]:
    """Where the highest values that reach the floor are; and the best that found no room, or 0."""
    places = np.flatnonzero(values >= floor)
    if len(places) <= most:
        return places, 0
    places = places[np.argpartition(-values[places], most)]
    return places[:most], int(values[places[most]])
