"""Numbers as words, outside English, by the rules of the Unicode CLDR.

Digits become words, not the reverse: "un" and "eine" are far more often articles than numbers.
"""

import functools
import re
from collections.abc import Iterator
from decimal import Decimal

from unicode_rbnf import FormatPurpose, RbnfEngine

from sepwer.languages import UNSPACED_LANGUAGES

_LANGUAGES = """ar bg ca cs da de el es fa fi fr he hi hr hu id it ja ko ms nl no pl pt ro ru sk sv
th tr uk vi yue zh""".split()  # noqa: SIM905
_MOST_DIGITS = 15  # nobody reads out a longer one as a number
_NUMBER = re.compile(
    r"""(?P<leading_percent>(?<!\d)%)?(?<!\d)(?<!\d[.,])
    (?P<whole>[1-9]\d{0,2}(?P<separator>[.,' ])\d{3}(?:(?P=separator)\d{3}){0,3}(?!\d) | \d++)
    (?:[.,](?P<fraction>\d++))?(?![.,]\d)
    (?P<percent>[ ]?%)?""",
    re.VERBOSE | re.ASCII,
)
_ARABIC_SIGNS = str.maketrans("\u066a\u066b\u066c", "%.,")
_PERCENT = {
    "de": "{} Prozent",
    "es": "{} por ciento",
    "fr": "{} pour cent",
    "it": "{} per cento",
    "ja": "{}パーセント",
    "pt": "{} por cento",
    "ru": "{} процентов",
    "tr": "yüzde {}",
    **dict.fromkeys(("da", "nl", "pl", "sv"), "{} procent"),
    **dict.fromkeys(("yue", "zh"), "百分之{}"),
}
_JOINED = UNSPACED_LANGUAGES | {"ko"}  # a number runs on into the word that it counts
_CHINESE = ("zh", "yue")


def spell_numbers(text: str, language: str) -> str:
    """Digits that are part of a word, as in "mp3" or "1er", stay."""
    if not re.search(r"\d", text) or not (engine := _engine(language)):
        return text
    text = re.sub(r"\d", lambda digit: str(int(digit[0])), text).translate(_ARABIC_SIGNS)

    def spell(match: re.Match[str]) -> str:
        before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
        whole, fraction = re.sub(r"\D", "", match["whole"]), match["fraction"] or ""
        is_in_word = language not in _JOINED and (before.isalpha() or after.isalpha())
        if is_in_word or len(whole + fraction) > _MOST_DIGITS:
            return match[0]
        if fraction:
            words = engine.format_number(Decimal(f"{whole}.{fraction}")).text.replace("・", "点")
        elif whole[0] == "0" or (language in _CHINESE and len(whole) == 4 and after == "年"):
            space = "" if language in _JOINED else " "
            words = space.join(engine.format_number(int(digit)).text for digit in whole)
        else:
            words = engine.format_number(int(whole)).text
        is_percent = match["percent"] or match["leading_percent"]
        return _PERCENT.get(language, "{} ").format(words) if is_percent else words

    return _NUMBER.sub(spell, text)


def other_readings(language: str) -> Iterator[tuple[str, str]]:
    """Pairs of another reading and the one that `spell_numbers` gives.

    Digits show no gender or case, nor whether they are a year. One is left out, as an article.
    """
    if language in _JOINED or not (engine := _engine(language)):
        return
    for number in (*range(2, 100), *range(100, 1001, 100)):
        readings = engine.format_number(number)
        yield from ((other, readings.text) for other in readings.text_by_ruleset.values())
    if "spellout-numbering-year" in engine.rulesets:
        usual = engine.format_number(1100).text_ruleset
        for year in range(1100, 2000):
            as_year = engine.format_number(year, FormatPurpose.YEAR).text
            yield as_year, engine.format_number(year, ruleset_names=[usual]).text


@functools.cache
def _engine(language: str) -> RbnfEngine | None:
    return RbnfEngine.for_language(language) if language in _LANGUAGES else None
