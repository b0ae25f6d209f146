"""Which language a corpus is in, where it does not say so in a column."""

import re
from collections.abc import Iterable, Sequence

from sepwer.languages import language_code, named_language

_ENGLISH = re.compile(r"\b(?:the|and|that|with|you|this|it|of|to|is|was)\b")


def folder_language(name: str, texts: Sequence[str] = ()) -> str:
    """The language of a folder named like `de_de`, `cmn_hans_cn` or `german`, or nothing."""
    import langcodes

    is_locale = re.fullmatch(r"[a-z]{2,3}([-_][A-Za-z]{4})?[-_]([A-Za-z]{2}|419)", name)
    if is_locale and langcodes.tag_is_valid(name):
        return language_code(name)
    # Over English text, a language's name is that of an accent.
    language = named_language(name)
    return language if language == "en" or _count_english(texts) <= len(texts) / 4 else ""


def is_bare_code(name: str) -> bool:
    """Whether it is like `de` or `deu`, which may as well be a person's initials."""
    if not re.fullmatch("[a-z]{2,3}", name) or name == "und":
        return False
    return len(language_code(name)) == 2 or name == "yue"


def is_foreign(texts: Iterable[str]) -> bool:
    """Whether these are plainly not English: letters that it lacks, and few of its own words."""
    sample = [text.lower() for text in texts]
    accented = sum(bool(re.search(r"[^\W\x00-\x7f]", text)) for text in sample)
    english = _count_english(sample)
    return accented >= min(len(sample), 1.5 + len(sample) / 4) and english < len(sample) / 8


def _count_english(texts: Iterable[str]) -> int:
    return sum(len(set(_ENGLISH.findall(text.lower()))) > 1 for text in texts)
