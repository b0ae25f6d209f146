"""One code for each language, however it is written. The codes are Whisper's."""

import functools
import re

from sepwer.errors import require
from sepwer.whisper_text import whisper_module

UNSPACED_LANGUAGES = frozenset({"zh", "ja", "yue", "th", "lo", "my", "km", "bo"})
_WHISPER_CODES = {"fil": "tl", "jv": "jw", "nb": "no"}  # where they are not the standard's
_OTHER_NAMES = {"bokmål": "no", "farsi": "fa", "filipino": "tl", "norwegian nynorsk": "nn"}


@functools.cache
def language_code(text: str) -> str:
    """`de`, from DE, de-AT, de_de, deu, ger or German."""
    import langcodes

    tag = text.strip().lower()
    first = re.split(r"[-_ ]", tag)[0]
    if len(first) > 3:
        first = named_language(tag) or named_language(first)
    is_code = re.fullmatch("[a-z]{2,3}", first) and first != "und"
    require(is_code, f"no language {text!r}: give a code such as en or de")
    language = langcodes.Language.get(tag if langcodes.tag_is_valid(tag) else first)
    code = language.prefer_macrolanguage().language or first
    return _WHISPER_CODES.get(code, code)


def named_language(name: str) -> str:
    """The code of a language's English name, or nothing."""
    codes: dict[str, str] = whisper_module("tokenizer").TO_LANGUAGE_CODE | _OTHER_NAMES
    return codes.get(name.lower(), "")
