"""A checkpoint's tokens: its own tokeniser's, or OpenAI's where it comes without one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sepwer.errors import SepwerError, explain, require
from sepwer.recognition.whisper.checkpoint import Checkpoint

_CONTROL = re.compile(r"<\|[^|]*\|>")
ENGLISH_TOKENS = 51864  # in OpenAI's .en models


@dataclass(frozen=True)
class Vocabulary:
    controls: dict[str, int]  # such as <|de|> or <|0.20|>, which are no part of the text
    decode: Callable[[list[int]], str]

    def text(self, tokens: Sequence[int]) -> str:
        controls = set(self.controls.values())
        return self.decode([token for token in tokens if token not in controls])


def read_vocabulary(checkpoint: Checkpoint) -> Vocabulary:
    folder = checkpoint.folder
    if folder and any((folder / name).exists() for name in ("tokenizer.json", "vocab.json")):
        tokenizer = _own_tokenizer(folder)
        added = {token.content: n for n, token in tokenizer.get_added_tokens_decoder().items()}
        controls = {name: number for name, number in added.items() if _CONTROL.fullmatch(name)}
        return Vocabulary(controls, tokenizer.decode)
    standard = openai_tokenizer(checkpoint)
    return Vocabulary(standard.special_tokens, standard.decode)


def openai_tokenizer(checkpoint: Checkpoint) -> Any:
    """The one that OpenAI's models of this shape have. A checkpoint that differs is refused."""
    from whisper.tokenizer import get_tokenizer

    size, mels = checkpoint.dimensions["n_vocab"], checkpoint.dimensions["n_mels"]
    tokenizer = get_tokenizer(size > ENGLISH_TOKENS, num_languages=100 if mels == 128 else 99)
    start = checkpoint.settings("config.json").get("decoder_start_token_id", tokenizer.sot)
    require(
        (size, start) == (tokenizer.encoding.n_vocab, tokenizer.sot),
        f"model {checkpoint.name} has other tokens than OpenAI's Whisper, so it needs sepwer's "
        "engine and its own tokeniser (tokenizer.json) in its folder",
    )
    return tokenizer


def _own_tokenizer(folder: Path) -> Any:
    from tokenizers import Tokenizer

    try:
        if (folder / "tokenizer.json").exists():
            return Tokenizer.from_file(str(folder / "tokenizer.json"))
        from transformers import (
            WhisperTokenizerFast,  # slow to import, but it reads the older files
        )

        return WhisperTokenizerFast.from_pretrained(folder).backend_tokenizer
    except Exception as error:  # tokenizers raises no class of its own
        raise SepwerError(f"{folder}: its tokeniser cannot be read ({explain(error)})") from None
