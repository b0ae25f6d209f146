"""sepwer's engine: greedy decoding in batches.

A clip that ends gives its slot to the next, so none waits for another.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from sepwer.errors import SepwerError
from sepwer.models.devices import free_gpu_memory
from sepwer.recognition.whisper.arithmetic import CPU_ROWS, Arithmetic, arithmetic_for
from sepwer.recognition.whisper.checkpoint import Checkpoint
from sepwer.recognition.whisper.decoder import Decoder, Slots
from sepwer.recognition.whisper.encoder import Encoder
from sepwer.recognition.whisper.generation import Generation
from sepwer.recognition.whisper.layers import Layers
from sepwer.recognition.whisper.padding import Padding
from sepwer.types import Array

_MOST_ROWS = 256  # on a GPU, where idle rows are computed too


@dataclass
class _Line:
    """One clip's tokens, from its prompt on."""

    index: int
    tokens: list[int]
    longest: int
    written: int = 0  # how many of them the decoder's slot holds


@dataclass(frozen=True)
class Engine:
    encoder: Encoder
    decoder: Decoder
    padding: Padding
    generation: Generation
    prompt: list[int]
    rows: int  # tokens in a step of the decoder, and so the most clips that it holds
    encoded_at_once: int

    @cached_property
    def _penalties(self) -> list[Callable[[Tensor, Tensor], Tensor]]:
        return self.generation.processors()

    @torch.inference_mode()
    def __call__(self, clips: Sequence[Array], limits: Sequence[int]) -> list[list[int]]:
        """Each clip's tokens, up to its limit and without the end of text."""
        prompt = self.prompt
        lines = [_Line(i, [*prompt], len(prompt) + limit) for i, limit in enumerate(limits)]
        waiting = deque(sorted(lines, key=lambda line: -len(clips[line.index])))
        slots = self._slots(clips, tokens=len(prompt) + max(limits))
        active: dict[int, _Line] = {}
        while waiting or active:
            free = [slot for slot in range(len(slots.lengths)) if slot not in active]
            while chosen := free[: min(len(waiting), self.encoded_at_once)]:
                active |= {slot: waiting.popleft() for slot in chosen}
                self._hear(slots, chosen, [clips[active[slot].index] for slot in chosen])
                del free[: len(chosen)]
            for slot in list(self._advance(slots, active)):
                del active[slot]
        return [line.tokens[len(prompt) :] for line in lines]

    @torch.inference_mode()
    def log_probabilities(self, clip: Array, tokens: list[int]) -> Tensor:
        """Of every token that could come first, or after each of these."""
        given = np.array([*self.prompt, *tokens])
        slots = self._slots([clip], tokens=len(given))
        self._hear(slots, [0], [clip])
        logits = []
        for start in range(0, len(given), self.rows):
            places = np.arange(start, min(start + self.rows, len(given)))
            states = self.decoder.step(slots, 0 * places, places, given[places])
            logits.append(self._logits(states)[: len(places)])
        return torch.cat(logits)[-len(tokens) - 1 :].log_softmax(dim=-1)

    def _slots(self, clips: Sequence[Array], *, tokens: int) -> Slots:
        positions = max(len(self.padding.kept(len(clip)).positions) for clip in clips)
        count = min(self.rows, len(clips))
        return self.decoder.slots(count, positions=positions, tokens=tokens, rows=self.rows)

    def _hear(self, slots: Slots, chosen: list[int], clips: list[Array]) -> None:
        kept = [self.padding.kept(len(clip)) for clip in clips]
        self.decoder.hear(slots, chosen, *self.encoder(clips, kept))

    def _logits(self, states: Tensor) -> Tensor:
        banned = torch.tensor(self.generation.banned, dtype=torch.long, device=states.device)
        return self.decoder.logits(states, banned)

    def _advance(self, slots: Slots, active: dict[int, _Line]) -> Iterator[int]:
        """Take one step of the decoder, and give the slots whose lines have ended.

        Rows that no clip needs try a guess at how a line goes on. A guess counts only as far as
        the decoder then chooses the same tokens, so it changes nothing but the number of steps.
        """
        fed, spare = {}, self.rows - len(active)
        for slot, line in sorted(active.items()):
            fed[slot] = [*line.tokens[line.written :], *_guess(line, spare)][: 1 + spare]
            spare -= len(fed[slot]) - 1
        cells = [
            (slot, place, token)
            for slot, tokens in fed.items()
            for place, token in enumerate(tokens, active[slot].written)
        ]
        logits = self._logits(self.decoder.step(slots, *map(np.array, zip(*cells, strict=True))))
        for row, (slot, place, _) in enumerate(cells):
            if place + 1 >= len(self.prompt):
                line = active[slot]
                self._restrict(logits[row], [*line.tokens[: line.written], *fed[slot]][: place + 1])
        choices = _argmax(logits)
        for (slot, place, token), choice in zip(cells, choices, strict=False):
            line = active[slot]
            if place != line.written or line.tokens[place : place + 1] != [token]:
                continue  # the line has ended, or gone another way than was guessed
            line.written += 1
            if line.written == len(line.tokens):
                if choice not in self.generation.ends:
                    line.tokens.append(choice)
                if choice in self.generation.ends or len(line.tokens) == line.longest:
                    yield slot

    def _restrict(self, logits: Tensor, before: list[int]) -> None:
        """Apply, in place, those of the checkpoint's rules that depend on what came before."""
        if len(before) == len(self.prompt):
            logits[self.generation.banned_first] = -torch.inf
        for penalty in self._penalties:
            logits[:] = penalty(torch.tensor([before], device=logits.device), logits[None])[0]


def load_engine(
    checkpoint: Checkpoint,
    generation: Generation,
    padding: Padding,
    *,
    language: str,
    device: str,
    precision: str,
) -> Engine:
    sizes, tensors = checkpoint.dimensions, checkpoint.tensors()
    arithmetic = arithmetic_for(device, precision)
    try:
        encoder = Encoder(
            Layers(tensors, arithmetic, sizes["n_audio_head"]), sizes["n_audio_layer"]
        )
        decoder = Decoder(Layers(tensors, arithmetic, sizes["n_text_head"]), sizes["n_text_layer"])
    except KeyError as error:
        raise SepwerError(f"model {checkpoint.name} lacks Whisper's tensor {error}") from None
    batches = (CPU_ROWS, 1) if device == "cpu" else _batches(sizes, arithmetic)
    return Engine(encoder, decoder, padding, generation, generation.prompt(language), *batches)


def _batches(sizes: dict[str, int], arithmetic: Arithmetic) -> tuple[int, int]:
    """How many full windows to decode in half of a GPU's free memory, and encode in a quarter."""
    numbers = free_gpu_memory(str(arithmetic.device)) // arithmetic.dtype.itemsize
    window, width = sizes["n_audio_ctx"], sizes["n_audio_state"]
    decoding = 2 * sizes["n_text_layer"] * (window + sizes["n_text_ctx"]) * width
    encoding = window * (4 * window * sizes["n_audio_head"] + 20 * width)
    return min(_MOST_ROWS, numbers // 2 // decoding or 1), numbers // 4 // encoding or 1


def _guess(line: _Line, most: int) -> list[int]:
    """If its last two tokens came before, that it goes round in a loop from there."""
    tokens, most = line.tokens, min(most, line.longest - 1 - len(line.tokens))
    for period in range(1, len(tokens) - 1 if most > 0 else 0):
        if tokens[-2 - period : -period] == tokens[-2:]:
            return (tokens[-period:] * most)[:most]
    return []


def _argmax(logits: Tensor) -> list[int]:
    """On a CPU, NumPy's is ten times as fast as PyTorch's."""
    choices: list[int] = (logits.numpy() if logits.is_cpu else logits).argmax(-1).tolist()
    return choices
