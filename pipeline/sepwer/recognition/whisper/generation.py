"""How a checkpoint wants to be decoded: its prompt, its ends, and the tokens that it bans."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sepwer.errors import SepwerError, require
from sepwer.recognition.whisper.checkpoint import Checkpoint
from sepwer.recognition.whisper.vocabulary import ENGLISH_TOKENS, Vocabulary, openai_tokenizer

# The settings that steer a greedy search: the value that does nothing, and transformers' class.
_PENALTIES = {
    "sequence_bias": (None, "SequenceBiasLogitsProcessor"),
    "repetition_penalty": (1, "RepetitionPenaltyLogitsProcessor"),
    "no_repeat_ngram_size": (0, "NoRepeatNGramLogitsProcessor"),
    "bad_words_ids": (None, "NoBadWordsLogitsProcessor"),
}


@dataclass(frozen=True)
class Generation:
    start: int
    languages: dict[str, int]  # empty for a model of English alone, whose prompt names none
    task: list[int]  # what follows the language
    ends: list[int]
    banned: list[int]
    banned_first: list[int]
    penalties: dict[str, Any]

    def prompt(self, language: str) -> list[int]:
        return [self.start, *([self.languages[language]] if self.languages else []), *self.task]

    def processors(self) -> list[Callable[..., Any]]:
        """Its penalties, each as a function of the tokens so far and the logits."""
        if not self.penalties:
            return []
        import transformers

        return [getattr(transformers, _PENALTIES[k][1])(v) for k, v in self.penalties.items()]


def read_generation(checkpoint: Checkpoint, vocabulary: Vocabulary) -> Generation:
    """As transformers reads it. Where the checkpoint names no token, its tokeniser's serves."""
    settings = checkpoint.settings("generation_config.json") or checkpoint.settings("config.json")
    settings = settings or _openai_settings(checkpoint)
    settings = {name: value for name, value in settings.items() if value is not None}
    controls, size = vocabulary.controls, checkpoint.dimensions["n_vocab"]

    def token(name: str, stated: Any) -> Any:
        if stated is None and name not in controls:
            raise SepwerError(f"model {checkpoint.name} names no token for {name}")
        return controls[name] if stated is None else stated

    def known(tokens: list[int]) -> list[int]:
        return sorted(token for token in set(tokens) if 0 <= token < size)

    languages, task = {}, [token("<|notimestamps|>", settings.get("no_timestamps_token_id"))]
    if settings.get("is_multilingual", size != ENGLISH_TOKENS):
        named = (settings.get("lang_to_id") or controls).items()
        languages = {k[2:-2]: v for k, v in named if re.fullmatch(r"<\|[a-z]{2,3}\|>", k)}
        task.insert(0, token("<|transcribe|>", settings.get("task_to_id", {}).get("transcribe")))
    ends = token("<|endoftext|>", settings.get("eos_token_id"))
    generation = Generation(
        start=token("<|startoftranscript|>", settings.get("decoder_start_token_id")),
        languages=languages,
        task=task,
        ends=ends if isinstance(ends, list) else [ends],
        banned=known(settings.get("suppress_tokens", [])),
        banned_first=known(settings.get("begin_suppress_tokens", [])),
        penalties={
            k: settings[k] for k, (no, _) in _PENALTIES.items() if settings.get(k, no) != no
        },
    )
    # A changed tokeniser beside unchanged settings would give fluent text that is not the speech.
    given = {"<|startoftranscript|>": generation.start, "<|notimestamps|>": task[-1]}
    for name, number in (given | {f"<|{code}|>": n for code, n in languages.items()}).items():
        require(
            controls.get(name, number) == number and number < size,
            f"model {checkpoint.name}: its generation settings have {number} for {name}, which "
            "does not fit its tokeniser or its weights",
        )
    return generation


def _openai_settings(checkpoint: Checkpoint) -> dict[str, Any]:
    """What openai-whisper does with a .pt file."""
    tokenizer = openai_tokenizer(checkpoint)
    controls = ("transcribe", "translate", "sot", "sot_prev", "sot_lm", "no_speech")
    return {
        "suppress_tokens": [
            *tokenizer.non_speech_tokens,
            *(getattr(tokenizer, c) for c in controls),
        ],
        "begin_suppress_tokens": [*tokenizer.encode(" "), tokenizer.eot],
    }
