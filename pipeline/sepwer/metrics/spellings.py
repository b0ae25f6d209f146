"""Where a language has two ways to write the same word, one of them. Case is already folded."""
# ruff: noqa: RUF001

import re

_ARABIC_MARKS = "[\u0640\u0610-\u061a\u064b-\u0652\u0656-\u065f\u0670\u06d6-\u06ed]"  # and tatweel
_ARABIC_KAF, _PERSIAN_KAF = "\u0643", "\u06a9"
_ARABIC_YEH, _PERSIAN_YEH, _DOTLESS_YEH = "\u064a", "\u06cc", "\u0649"
_PERSIAN = {
    _ARABIC_MARKS: "",
    _ARABIC_KAF: _PERSIAN_KAF,
    f"[{_ARABIC_YEH}{_DOTLESS_YEH}]": _PERSIAN_YEH,
}
_STRESS = "\u0301"
# "One thousand" is "thousand", but not in "twenty-one thousand".
_LONE_ONE = r"(?<!дц[ая]ть )(?<!сорок )(?<!десят )(?<!ст[аиоі] )(?<!сот )\bодна (?=т[иы]сяча)"
_CHINESE_NUMERALS = {"\u3007": "零", "两": "二"}  # the digits 0 and 2 are read either way
_REPLACEMENTS: dict[str, dict[str, str]] = {
    "ar": {
        _ARABIC_MARKS: "",
        _PERSIAN_KAF: _ARABIC_KAF,
        _PERSIAN_YEH: _ARABIC_YEH,
        "\u0671": "\u0627",  # the alef of vowelled text that is not sounded
    },
    "fa": _PERSIAN,
    "ur": _PERSIAN,
    "ps": {_ARABIC_MARKS: "", _ARABIC_KAF: _PERSIAN_KAF},  # its yehs are different letters
    "sd": {_ARABIC_MARKS: ""},
    "he": {"[\u0591-\u05c7]": ""},  # vowel points
    "ro": {"ş": "ș", "ţ": "ț", "șasezeci": "șaizeci"},  # cedilla and comma; the CLDR's sixty
    "el": {"χίλιάδες": "χιλιάδες"},  # as the CLDR misspells it
    "tr": {"ș": "ş"},
    "de": {r"\bein(?=hundert|tausend)": ""},
    "ru": {_STRESS: "", "ё": "\u0435", _LONE_ONE: ""},
    "uk": {_STRESS: "", _LONE_ONE: ""},
    "zh": _CHINESE_NUMERALS,
    "yue": _CHINESE_NUMERALS,
}


def one_spelling(text: str, language: str) -> str:
    for pattern, replacement in _REPLACEMENTS.get(language, {}).items():
        text = re.sub(pattern, replacement, text)
    return " ".join(text.split())
