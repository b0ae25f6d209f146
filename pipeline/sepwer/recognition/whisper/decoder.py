"""Whisper's decoder, which holds several clips at once, each in a slot and at its own token."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from sepwer.recognition.whisper.arithmetic import Memory
from sepwer.recognition.whisper.layers import Block, Layers
from sepwer.types import Array

_RESCORED = 4  # rounding never puts the likeliest token further down than this


@dataclass(frozen=True)
class Slots:
    """For each layer, what its clips sound like and what has been written of them."""

    heard: list[Memory]
    written: list[Memory]
    lengths: Array  # of each slot's audio, in positions
    rows: int  # the most tokens that a step takes


class Decoder:
    def __init__(self, layers: Layers, depth: int) -> None:
        self._arithmetic, self._heads = layers.arithmetic, layers.heads
        self._tokens = layers.tensor("decoder.token_embedding.weight")
        self._places = layers.tensor("decoder.positional_embedding")
        self._blocks = [_Block(layers, f"decoder.blocks.{index}") for index in range(depth)]
        self._norm = layers.norm("decoder.ln")
        is_tied = "proj_out.weight" not in layers.tensors
        self._vocabulary = self._tokens if is_tied else layers.tensor("proj_out.weight")
        self._score = self._arithmetic.linear(self._vocabulary)

    def slots(self, count: int, *, positions: int, tokens: int, rows: int) -> Slots:
        """Room for so many clips, each of up to so many positions and tokens."""

        def memories(length: int) -> list[Memory]:
            shape = (count, length, self._heads, self._tokens.shape[1] // self._heads)
            bias, dtype = self._tokens.new_zeros(count, length), self._arithmetic.dtype
            zeros = partial(bias.new_zeros, shape, dtype=dtype)
            return [Memory(zeros(), zeros(), bias) for _ in self._blocks]

        return Slots(memories(positions), memories(tokens), np.zeros(count, np.int64), rows)

    def hear(self, slots: Slots, chosen: list[int], encoded: Tensor, bias: Tensor) -> None:
        """Put what the encoder gave for some clips into these slots."""
        length, encoded = bias.shape[1], encoded.to(self._arithmetic.dtype)
        for block, memory in zip(self._blocks, slots.heard, strict=True):
            memory.keys[chosen, :length], memory.values[chosen, :length] = block.hear(encoded)
        slots.heard[0].bias[chosen, :length] = bias  # the layers share it
        slots.lengths[chosen] = length

    def step(self, slots: Slots, chosen: Array, places: Array, tokens: Array) -> Tensor:
        """Write each token at its place in its slot, and give the state after each.

        `chosen` ascends. A slot may take several tokens that follow each other.
        """
        recall, count = self._arithmetic.recall, len(chosen)
        x = self._tokens.new_zeros(slots.rows, self._tokens.shape[1])
        x[:count] = self._tokens[tokens] + self._places[places]
        cells = tuple(torch.as_tensor(index, device=x.device) for index in (chosen, places))
        for block, heard, written in zip(self._blocks, slots.heard, slots.written, strict=True):
            queries, keys, values = block.project(block.norm(x))
            written.keys[cells], written.values[cells] = keys[:count], values[:count]
            x += block.out(recall(queries, written, chosen, places + 1).flatten(1))
            queries = block.ask(block.cross_norm(x))[0]
            x += block.cross_out(recall(queries, heard, chosen, slots.lengths[chosen]).flatten(1))
            x += block.feed_forward(x)
        return self._norm(x)

    def logits(self, states: Tensor, banned: Tensor) -> Tensor:
        """Of every next token. Those near the top are exact, since 16 bits cannot rank them."""
        logits = self._score(states).float().index_fill_(1, banned, -torch.inf)
        if self._arithmetic.dtype != torch.float32:
            top = logits.topk(_RESCORED).indices
            logits.scatter_(1, top, (self._vocabulary[top] * states[:, None]).sum(dim=-1))
        return logits


class _Block(Block):
    """It also attends to the audio."""

    def __init__(self, layers: Layers, name: str) -> None:
        super().__init__(layers, name)
        self.cross_norm = layers.norm(f"{name}.cross_attn_ln")
        self.ask = layers.projections(f"{name}.cross_attn", "query")
        self.hear = layers.projections(f"{name}.cross_attn", "key", "value")
        self.cross_out = layers.linear(f"{name}.cross_attn.out")
