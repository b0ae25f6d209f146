"""The layers that Whisper's encoder and decoder share, built from a checkpoint's tensors.

Sums along the residual path and normalisations stay in float32, whatever the products use.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from sepwer.recognition.whisper.arithmetic import Arithmetic, Layer


@dataclass(frozen=True)
class Layers:
    """Makes layers from the tensors under a name, such as `encoder.blocks.0.attn`."""

    tensors: Mapping[str, Tensor]
    arithmetic: Arithmetic
    heads: int

    def tensor(self, name: str) -> Tensor:
        return self.tensors[name].to(self.arithmetic.device, torch.float32, copy=True)

    def norm(self, name: str) -> Layer:
        weight, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        return lambda x: functional.layer_norm(x, weight.shape, weight, bias)

    def linear(self, name: str, *, gelu: bool = False) -> Layer:
        weight, bias = self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]
        return self.arithmetic.linear(weight.flatten(1), bias, gelu=gelu)

    def feed_forward(self, block: str) -> Layer:
        norm = self.norm(f"{block}.mlp_ln")
        widen, narrow = self.linear(f"{block}.mlp.0", gelu=True), self.linear(f"{block}.mlp.2")
        return lambda x: narrow(widen(norm(x)))

    def projections(self, attention: str, *roles: str) -> Layer:
        """Query, key or value in one product: `(..., width) -> (roles, ..., heads, size)`."""
        weights, biases = [], []
        for role in roles:
            weight = self.tensors[f"{attention}.{role}.weight"].float()
            bias = self.tensors.get(f"{attention}.{role}.bias", torch.zeros(len(weight))).float()
            scale = (len(weight) // self.heads) ** -0.5 if role == "query" else 1
            weights.append(weight * scale)
            biases.append(bias * scale)
        product = self.arithmetic.linear(torch.cat(weights), torch.cat(biases))
        return lambda x: product(x).view(*x.shape[:-1], len(roles), self.heads, -1).movedim(-3, 0)


class Block:
    """Self-attention, and a feed-forward network."""

    def __init__(self, layers: Layers, name: str) -> None:
        self.norm = layers.norm(f"{name}.attn_ln")
        self.project = layers.projections(f"{name}.attn", "query", "key", "value")
        self.out = layers.linear(f"{name}.attn.out")
        self.feed_forward = layers.feed_forward(name)
