"""Whisper, as a recogniser."""

import re
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import Any, Literal

from sepwer.digest import code_digest, digest
from sepwer.errors import require
from sepwer.models.devices import (
    check_device,
    choose_device,
    copies_that_fit,
    require_device,
    spare_memory,
)
from sepwer.recognition.whisper.checkpoint import Checkpoint, find_checkpoint
from sepwer.recognition.whisper.conversion import converted
from sepwer.recognition.whisper.decoding import FULL_WINDOW, WhisperTranscriber
from sepwer.recognition.whisper.engines import ctranslate2_engine, openai_engine
from sepwer.types import Transcriber

# The weights on which the fast path is shown equal to full-window float32 (docs/recognition.md).
_FAST_WEIGHTS = {"f8cc7e2332079b1f": "base.en"}
_CPU_BATCH_SECONDS = (
    120  # beyond that, dropping finished clips from a batch costs more than it gains
)
_LIBRARIES = ("ctranslate2", "openai-whisper", "torch")


@dataclass(frozen=True)
class Whisper:
    """Greedy Whisper in one language, without timestamps.

    `model` is a size, a Hugging Face repository or a local checkpoint; by default base.en for
    English and base otherwise. `window="auto"` takes the fast path where it is shown to be
    equivalent; `"full"` always encodes 30 s in float32. `device="auto"` takes a GPU that works.
    """

    model: str | None = None
    engine: Literal["ctranslate2", "openai"] = "ctranslate2"
    window: Literal["auto", "full"] = "auto"
    language: str = "en"
    device: str = "auto"

    def __post_init__(self) -> None:
        require(
            self.engine in ("ctranslate2", "openai"),
            f"engine must be ctranslate2 or openai, not {self.engine!r}",
        )
        require(
            self.window in ("auto", "full"), f"window must be auto or full, not {self.window!r}"
        )
        check_device(self.device)
        require(
            re.fullmatch("[a-z]{2,3}", self.language),
            f"language must be a code such as en or de, not {self.language!r}",
        )

    @property
    def name(self) -> str:
        return str(self.model or ("base.en" if self.language == "en" else "base"))

    @cached_property
    def checkpoint(self) -> Checkpoint:
        checkpoint = find_checkpoint(self.name)
        if self.language != "en":
            require(
                checkpoint.is_multilingual,
                f"model {self.name} knows only English, not {self.language}: use one such as base",
            )
            checkpoint.tokenizer(self.language)  # refuses a language that Whisper lacks
        return checkpoint

    @cached_property
    def chosen_device(self) -> str:
        return choose_device(self)

    @property
    def is_fast(self) -> bool:
        choices = (self.engine, self.window, self.chosen_device)
        return choices == ("ctranslate2", "auto", "cpu") and self.checkpoint.digest in _FAST_WEIGHTS

    @property
    def precision(self) -> str:
        return "int8" if self.is_fast else "float32"

    @property
    def max_workers(self) -> int:
        return copies_that_fit(self.checkpoint.files, self.chosen_device)

    def describe(self) -> dict[str, Any]:
        return {
            "model": self.name,
            "weights": self.checkpoint.digest,
            "language": self.language,
            "engine": self.engine,
            "window": "short" if self.is_fast else "full",
            "precision": self.precision,
            "device": self.chosen_device,
        }

    @property
    def fingerprint(self) -> str:
        settings = self.describe() | {"model": None}  # the weights count, not where they lie
        return digest(settings, code_digest("recognition/whisper", libraries=_LIBRARIES))

    def prepare(self) -> None:
        """Download and convert, so that a problem shows before any other work."""
        self.__dict__.pop("checkpoint", None)  # a local one may have been retrained since
        checkpoint = self.checkpoint
        if self.engine == "ctranslate2":
            for precision in {self.precision, "float32"}:
                converted(checkpoint, precision)

    def load(self) -> Transcriber:
        """It uses as many threads as PyTorch is set to."""
        import torch

        require_device(self.chosen_device)
        tokenizer = self.checkpoint.tokenizer(self.language)
        engine = partial(
            ctranslate2_engine,
            self.checkpoint,
            tokenizer,
            device=self.chosen_device,
            threads=torch.get_num_threads(),
        )
        if self.engine == "openai":
            full = partial(openai_engine, self.checkpoint, self.language, device=self.chosen_device)
        else:
            full = partial(engine, precision="float32")
        fast = engine(precision="int8") if self.is_fast else None
        mels = self.checkpoint.dimensions["n_mels"]
        return WhisperTranscriber(
            cache(full), fast, tokenizer, mels, self.language, self._batch_seconds()
        )

    def _batch_seconds(self) -> int:
        """On a GPU, as many full windows as fit: two attention maps and the decoder's keys each."""
        if self.chosen_device == "cpu":
            return _CPU_BATCH_SECONDS
        sizes = self.checkpoint.dimensions
        frames, heads = sizes["n_audio_ctx"], sizes["n_audio_head"]
        each = 8 * frames * (heads * frames + sizes["n_text_layer"] * sizes["n_text_state"])
        spare = spare_memory(self.checkpoint.files, self.chosen_device)
        return FULL_WINDOW * max(1, int(spare / each))
