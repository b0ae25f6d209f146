"""The products that Whisper is made of: for any device, and tuned for x86 CPUs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from sepwer.types import Array

Layer = Callable[[Tensor], Tensor]
# Tokens in a step of the decoder on a CPU. Fewer would wait for the weights to arrive from memory.
# Every step has exactly so many, since a product of another shape may round differently.
CPU_ROWS = 16


class Memory(NamedTuple):
    """What one attention layer sees of the clips that are being decoded, each in its slot."""

    keys: Tensor  # (slots, positions, heads, size), as are the values
    values: Tensor
    bias: Tensor  # (slots, positions): added to the logits


@dataclass(frozen=True)
class Arithmetic:
    """PyTorch's own operations. Queries come scaled."""

    device: torch.device
    dtype: torch.dtype

    def linear(self, weight: Tensor, bias: Tensor | None = None, *, gelu: bool = False) -> Layer:
        weight, bias = self._held(weight), None if bias is None else self._held(bias)

        def layer(x: Tensor) -> Tensor:
            product = functional.linear(x.to(self.dtype), weight, bias)
            return functional.gelu(product) if gelu else product

        return layer

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
        """`(clips, positions, heads, size)` each, but `bias` is `(clips, 1 or queries, keys)`."""
        queries, keys, values = (part.transpose(1, 2) for part in (queries, keys, values))
        mask = bias[:, None].to(self.dtype)
        outputs = functional.scaled_dot_product_attention(queries, keys, values, mask, scale=1)
        return outputs.transpose(1, 2)

    def recall(self, queries: Tensor, memory: Memory, slots: Array, lengths: Array) -> Tensor:
        """Each row of `queries` attends to the first `lengths` positions of its slot."""
        # Rows of one slot stand together. A grid of slots by rows spares copying the memory.
        depths = np.arange(len(slots)) - np.searchsorted(slots, slots)
        shape, longest = (len(memory.keys), int(depths.max()) + 1), int(lengths.max())
        cells = tuple(torch.as_tensor(index, device=self.device) for index in (slots, depths))
        grid = queries.new_zeros(*shape, *queries.shape[1:])
        grid[cells] = queries[: len(slots)]
        seen = torch.ones(shape, dtype=torch.long, device=self.device)
        seen[cells] = torch.as_tensor(lengths, device=self.device)
        unseen = torch.arange(longest, device=self.device) >= seen[..., None]
        keys, values, bias = (part[:, :longest] for part in memory)
        outputs = self.attend(grid, keys, values, torch.where(unseen, -torch.inf, bias[:, None]))
        return torch.cat([outputs[cells], queries[len(slots) :]])

    def _held(self, tensor: Tensor) -> Tensor:
        return tensor.to(self.device, self.dtype)


class X86Arithmetic(Arithmetic):
    """oneDNN's products, which are twice as fast as MKL's on AMD, on weights packed once."""

    def linear(self, weight: Tensor, bias: Tensor | None = None, *, gelu: bool = False) -> Layer:
        packed = torch.ops.mkldnn._reorder_linear_weight(self._held(weight), CPU_ROWS)
        bias = None if bias is None else self._held(bias)
        return lambda x: _product(x.to(self.dtype), packed, bias, gelu=gelu)

    def attend(self, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
        """One clip, and one head at a time so that its attention map stays in the cache."""
        by_head = (part[0].transpose(0, 1).contiguous() for part in (queries, keys, values))
        offsets = bias[0, 0].to(self.dtype)
        outputs = [
            _product(_product(query, key, offsets).softmax(dim=-1), value.T)
            for query, key, value in zip(*by_head, strict=True)
        ]
        return torch.stack(outputs, dim=1)[None]

    def recall(self, queries: Tensor, memory: Memory, slots: Array, lengths: Array) -> Tensor:
        from sepwer.recognition.whisper import kernels

        keys, values, bias = map(_as_array, memory)
        asked = queries.float().contiguous().numpy()
        return torch.from_numpy(kernels.attend(asked, keys, values, bias, slots, lengths))


def arithmetic_for(device: str, precision: str) -> Arithmetic:
    is_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    has_onednn = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]
    if device != "cpu" or not is_x86 or not has_onednn:
        return Arithmetic(torch.device(device), getattr(torch, precision))
    # A cluster's worker may have an older CPU than the machine that chose the precision.
    halved = precision == "bfloat16" and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return X86Arithmetic(torch.device(device), torch.bfloat16 if halved else torch.float32)


def _product(x: Tensor, weight: Tensor, bias: Tensor | None = None, gelu: bool = False) -> Tensor:
    activation, variant = ("gelu", "none") if gelu else ("none", "")
    product: Tensor = torch.ops.mkldnn._linear_pointwise(x, weight, bias, activation, [], variant)
    return product


def _as_array(tensor: Tensor) -> Array:
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()
