"""From `--model` to recognisers."""

import re
from typing import Any

from sepwer.errors import require
from sepwer.languages import language_code
from sepwer.plugins.naming import labelled_items, parse_plug_in
from sepwer.recognition import HuggingFace, Whisper
from sepwer.recognition.huggingface import is_whisper
from sepwer.types import Recognizer


def parse_recognizers(
    models: str | None, *, language: str, device: str, **whisper: Any
) -> dict[str, Recognizer]:
    """Label -> recogniser, from a comma-separated list. `whisper` has Whisper's other options."""
    default = Whisper(language=language, device=device, **whisper)
    recognizers: dict[str, Recognizer] = {}
    for label, model in labelled_items(models or default.name):
        require(label not in recognizers, f"model {label} is listed twice")
        if re.fullmatch(r"[^(]+:[\w.]+\s*(\(.*\))?", model):
            recognizers[label] = parse_plug_in(model)
        elif is_whisper(model):
            recognizers[label] = Whisper(model, language=language, device=device, **whisper)
        else:
            recognizers[label] = HuggingFace(model, language, device)
    require(recognizers, "--model names no model")
    return recognizers


def one_recognizer(model: str | None, language: str | None, **options: Any) -> Recognizer:
    recognizer, *others = parse_recognizers(
        model, language=language_code(language or "en"), **options
    ).values()
    require(not others, "this command takes one --model")
    return recognizer
