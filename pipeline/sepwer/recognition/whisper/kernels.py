"""Attention of single tokens over their clips' memories: most of the decoder's time on a CPU."""

import math
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from sepwer.compiled import compiled
from sepwer.types import Array


def _as_float(number: Any) -> Any:
    """A float32 itself, or the bfloat16 whose bits an int16 holds: numba has no such type."""


@overload(_as_float)  # type: ignore[untyped-decorator]
def _compile_as_float(number: Any) -> Any:
    def same(number: Any) -> Any:
        return number

    def widened(number: Any) -> Any:
        return np.int32(np.int32(number) << 16).view(np.float32)

    return same if number == numba.float32 else widened


@compiled
def attend(
    queries: Array,  # (rows, heads, size)
    keys: Array,  # (slots, positions, heads, size), as are the values
    values: Array,
    bias: Array,  # (slots, positions)
    slots: Array,  # each row's; rows beyond them are idle
    lengths: Array,  # how many of its slot's positions each row sees
) -> Array:
    """Keys and values are read once, in order, and only as far as they are filled."""
    _, heads, size = queries.shape
    outputs = np.zeros(queries.shape, np.float32)
    for row in range(len(slots)):
        slot, length = slots[row], lengths[row]
        weights = np.empty((heads, length), np.float32)
        for position in range(length):
            for head in range(heads):
                logit = bias[slot, position]
                for i in range(size):
                    logit += queries[row, head, i] * _as_float(keys[slot, position, head, i])
                weights[head, position] = logit
        for head in range(heads):
            _softmax(weights[head])
        for position in range(length):
            for head in range(heads):
                weight = weights[head, position]
                for i in range(size):
                    outputs[row, head, i] += weight * _as_float(values[slot, position, head, i])
    return outputs


@compiled
def _softmax(logits: Array) -> None:
    highest = logits.max()
    for index in range(len(logits)):
        logits[index] = math.exp(logits[index] - highest)
    logits /= logits.sum()
