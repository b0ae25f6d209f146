"""Making transcripts comparable, and spotting those that go round in a loop."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable

from sepwer.languages import language_code
from sepwer.metrics.number_words import other_readings, spell_numbers
from sepwer.metrics.spellings import one_spelling
from sepwer.metrics.tags import without_tags
from sepwer.whisper_text import whisper_module

NORMALIZER = "whisper-2"  # raise when `normalize` changes: runs and gate baselines record it
BASIC_NORMALIZER = "whisper-1"  # `basic_form` alone, which stored runs and baselines may have used
_APOSTROPHES = str.maketrans("\u2019\u2018\u02bc", "'''")
# Accents and primes that are typed for an apostrophe. NFKC makes a space and a mark of the first.
_LOOKALIKE = "(?: [\u0301\u0313]|[`\u2032\u201b\u02b9\u02bb\u02ca\u02cb])"
# Whisper's normaliser makes an int of each number, and Python refuses those of over 4300 digits.
_ENDLESS_NUMBER = re.compile(r"(?<![\d,.])([\d,.]{4000})[\d,.]+")


def normalize(text: str, language: str = "en") -> str:
    """The words that were said, in one spelling. docs/languages.md has the rules."""
    language = language_code(language)
    text = without_tags(_plain_characters(text))
    if language == "en":
        return basic_form(text, language)
    return _one_reading(language)(_words(spell_numbers(text, language), language))


def _plain_characters(text: str) -> str:
    """Without invisible characters, such as soft hyphens, and with real apostrophes."""
    if not text.isascii():
        visible = "".join(c for c in text if unicodedata.category(c) != "Cf")
        text = unicodedata.normalize("NFKC", visible).translate(_APOSTROPHES)
    text = re.sub(rf"(?<=\w){_LOOKALIKE}(?=\w)", "'", text)
    return re.sub(_LOOKALIKE, " ", text)  # outside a word, a quotation mark


def _words(text: str, language: str) -> str:
    return one_spelling(basic_form(text, language), language)


@functools.cache
def _one_reading(language: str) -> Callable[[str], str]:
    """A function that gives each number the words that its digits would get."""
    pairs = {pair for pair in other_readings(language) if pair[0] != pair[1]}
    usual = {_words(other, language): _words(words, language) for other, words in sorted(pairs)}
    # A language without words of its own for years gives them in digits.
    others = [other for other in usual if not re.search(r"\d", other)]
    if not others:
        return str
    longest_first = "|".join(map(re.escape, sorted(others, key=len, reverse=True)))
    pattern = re.compile(rf"(?<!\S)(?:{longest_first})(?!\S)")
    return functools.partial(pattern.sub, lambda match: usual[match[0]])


def basic_form(text: str, language: str) -> str:
    """Whisper's normaliser for English. Elsewhere: folded case, no punctuation, marks kept."""
    text = unicodedata.normalize("NFKC", text).translate(_APOSTROPHES)
    if language == "en":
        return " ".join(_english_normalizer()(_ENDLESS_NUMBER.sub(r"\1", text)).split())
    text = re.sub(r"[<\[][^>\]]*[>\]]", " ", text)
    if language in ("tr", "az"):
        text = text.replace("I", "\u0131").replace("\u0130", "i")  # the dot makes another letter
    # Whisper's basic normaliser would split words at combining marks, such as Hindi's vowels.
    kept = (
        " " if category[0] in "PS" else str(unicodedata.decimal(character, character))
        for character in text.casefold()
        if (category := unicodedata.category(character)) != "Cf"
    )
    text = unicodedata.normalize("NFC", "".join(kept))
    return " ".join(_one_script(text, language).split())


def _one_script(text: str, language: str) -> str:
    """Where Unicode has two ways to write the same letters, one of them."""
    if language == "el":
        return re.sub(r"\u03c3\b", "\u03c2", text)  # case folding loses the final sigma
    if language == "vi":  # the tone mark of a final oa, oe or uy may stand on either vowel
        parts = unicodedata.normalize("NFD", text)
        moved = re.sub(r"([ou])([\u0300\u0301\u0303\u0309\u0323])([aey])(?!\S)", _move_tone, parts)
        return unicodedata.normalize("NFC", moved)
    if language in ("zh", "yue"):  # Whisper writes either script, whichever the reference has
        return _simplifier()(text)
    return text


def _move_tone(match: re.Match[str]) -> str:
    first, tone, second = match.groups()
    return first + second + tone if first + second in ("oa", "oe", "uy") else match[0]


@functools.cache
def _simplifier() -> Callable[[str], str]:
    import opencc

    convert: Callable[[str], str] = opencc.OpenCC("t2s.json").convert
    return convert


@functools.cache
def _english_normalizer() -> Callable[[str], str]:
    normalizer: Callable[[str], str] = whisper_module("normalizers").EnglishTextNormalizer()
    return normalizer


def is_looping(hypothesis: str, reference: str) -> bool:
    """Whether a run of three words comes at least three times more often than in the reference."""

    def runs(text: str) -> Counter[tuple[str, ...]]:
        words = text.split()
        return Counter(zip(words, words[1:], words[2:], strict=False))

    return max((runs(hypothesis) - runs(reference)).values(), default=0) >= 3
