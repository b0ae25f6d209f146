"""Whisper's encoder, on the positions of its window that are kept for each clip."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from whisper import log_mel_spectrogram

from sepwer.audio import fit_length
from sepwer.recognition.whisper.layers import Block, Layers
from sepwer.recognition.whisper.padding import POSITION_SAMPLES, Kept, own_positions
from sepwer.types import Array


class Encoder:
    def __init__(self, layers: Layers, depth: int) -> None:
        self._arithmetic = layers.arithmetic
        self._mels = layers.tensors["encoder.conv1.weight"].shape[1]
        self._convolutions = [layers.linear(f"encoder.conv{n}", gelu=True) for n in (1, 2)]
        self._places = layers.tensor("encoder.positional_embedding")
        self._blocks = [Block(layers, f"encoder.blocks.{index}") for index in range(depth)]
        self._norm = layers.norm("encoder.ln_post")

    def __call__(
        self,
        clips: Sequence[Array],
        kept: Sequence[Kept],
        observe: Callable[[Tensor], None] = lambda keys_or_values: None,
    ) -> tuple[Tensor, Tensor]:
        """`(clips, positions, width)`, and each position's log weight: -inf past a clip's last."""
        x = pad_sequence(list(map(self._embed, clips, kept)), batch_first=True)
        weights = [torch.from_numpy(each.weights).to(x) for each in kept]
        bias = pad_sequence(weights, batch_first=True).log()
        for block in self._blocks:
            queries, keys, values = block.project(block.norm(x))
            observe(keys)
            observe(values)
            x += block.out(self._arithmetic.attend(queries, keys, values, bias[:, None]).flatten(2))
            x += block.feed_forward(x)
        return self._norm(x), bias

    def _embed(self, clip: Array, kept: Kept) -> Tensor:
        """The convolutions give one vector throughout the padding, and another at its very end."""
        window = len(self._places)
        length = min(window, own_positions(len(clip)))
        padded = fit_length(clip.astype(np.float32), length * POSITION_SAMPLES)
        x = log_mel_spectrogram(padded, self._mels, device=self._arithmetic.device).T
        for stride, convolution in enumerate(self._convolutions, 1):
            x = convolution(functional.pad(x, (0, 0, 1, 1)).unfold(0, 3, stride).flatten(1))
        sources = np.where(kept.positions == window - 1, -1, np.minimum(kept.positions, length - 2))
        embedded: Tensor = x[sources] + self._places[kept.positions]
        return embedded
