# ruff: noqa: RUF001
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sepwer import SepwerError
from sepwer.languages import language_code
from sepwer.metrics import count_errors, normalize


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("el", "Πού είναι Ο ΔΡΌΜΟΣ; Το Μαΐου!", "πού είναι ο δρόμος το μαΐου"),
        ("vi", "Tiếng VIỆT, Đà Nẵng: hòa thủy, của", "tiếng việt đà nẵng hoà thuỷ của"),
        ("de", "„Die STRASSE“, die Straße: Übel.", "die strasse die strasse übel"),
        ("hi", "यह हिन्दी किताब है। १२ क्\u200dया?", "यह हिन्दी किताब है बारह क्या"),
        ("tr", "IŞIK İzmir", "ışık izmir"),
        ("zh", "這是橋。", "这是桥"),
        ("ja", "ｺｰﾋｰが、好き。", "コーヒーが 好き"),
    ],
)
def test_words_keep_their_marks_in_either_unicode_form(form, language, text, expected):
    assert normalize(unicodedata.normalize(form, text), language) == expected


@given(
    st.text(st.characters(min_codepoint=32, max_codepoint=0x1FFF)), st.sampled_from(["el", "vi"])
)
def test_the_unicode_form_never_matters(text, language):
    composed, decomposed = (unicodedata.normalize(form, text) for form in ("NFC", "NFD"))
    assert normalize(composed, language) == normalize(decomposed, language)


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "I don´t, don`t and don′t", "i do not do not and do not"),
        ("en", "the dogs´ bowls, marked `m'", "the dogs bowls marked m"),
        ("fr", "l´homme, l`eau, l’air", "l homme l eau l air"),
        ("en", "she (my old aunt) came home", "she my old aunt came home"),
        ("en", "Smith (the music teacher) left", "smith the music teacher left"),
        ("en", "Smith (Oswald) left (as he (alone) knew", "smith oswald left as he alone knew"),
        ("en", "well (laughs) no (Audience Laughing) [noise] (clears throat)", "well no"),
        ("en", "(upbeat music) (door slams) (speaking in foreign language)", ""),
        ("en", "your friend(s)", "your friend"),
        ("de", "Sie (meine Tante) kam (lacht) heim", "sie meine tante kam heim"),
        ("en", "sepa\xadration of\ufeff spe\u2060ech", "separation of speech"),
        ("de", "Tren\xadnung", "trennung"),
        ("ar", "كَتَبَ الـــوَلَدُ دَرْسًا", "كتب الولد درسا"),
        ("ar", "\u06a9تاب جم\u06ccل", "\u0643تاب جم\u064aل"),
        ("fa", "\u0643تاب عل\u064a", "\u06a9تاب عل\u06cc"),
        ("he", "שָׁלוֹם", "שלום"),
        ("ro", "Ştiinţă şi ţară", "știință și țară"),
        ("ru", "Ещё за\u0301мок", "еще замок"),
        ("de", "Ein Mann, eine Frau, ein MP3", "ein mann eine frau ein mp3"),
        ("fr", "une femme", "une femme"),
        ("sw", "watu 12", "watu 12"),
    ],
)
def test_correct_text_has_one_form(language, text, expected):
    assert normalize(text, language) == expected


@pytest.mark.parametrize(
    ("language", "digits", "words"),
    [
        ("de", "25 oder 100", "fünfundzwanzig oder hundert"),
        ("de", "100 oder 2.500", "einhundert oder zweitausendfünfhundert"),
        ("de", "1963 um 3,5 %", "neunzehnhundertdreiundsechzig um drei Komma fünf Prozent"),
        ("fr", "97 ou 21 femmes", "quatre-vingt-dix-sept ou vingt et une femmes"),
        ("fr", "10\u202f000 en 1963", "dix mille en dix-neuf cent soixante-trois"),
        ("es", "200 casas y 21 años", "doscientas casas y veintiún años"),
        ("pt", "2 espécies e 70 dentes", "duas espécies e setenta dentes"),
        ("it", "nel 2011, 23", "nel duemilaundici, ventitré"),
        ("nl", "42 jaar", "tweeënveertig jaar"),
        ("pl", "15 lat", "piętnaście lat"),
        ("ru", "около 2 лет, 1500", "около двух лет, тысяча пятьсот"),
        ("ru", "21 000", "двадцать одна тысяча"),
        ("tr", "%20 ve 45", "yüzde yirmi ve kırk beş"),
        ("ro", "60 de ani", "şaizeci de ani"),
        ("ar", "٥ كتب", "خمسة كتب"),
        ("fa", "۲۱ سال", "بیست و یک سال"),
        ("vi", "25 năm", "hai mươi lăm năm"),
        ("ko", "2011년", "이천십일년"),
        ("ja", "15メートル、3.5", "十五メートル、三点五"),
        ("zh", "2011年8月2个105米", "二零一一年八月两个一百零五米"),
    ],
)
def test_digits_are_their_number_words(language, digits, words):
    assert normalize(digits, language) == normalize(words, language)


@given(
    st.lists(st.integers(0, 10**7) | st.integers(0, 2100), min_size=2, max_size=2, unique=True),
    st.sampled_from(["de", "es", "fr", "it", "pl", "pt", "ru", "zh"]),
)
def test_different_numbers_stay_different(numbers, language):
    first, second = (normalize(str(number), language) for number in numbers)
    assert first != second and first.replace(" ", "").isalpha()


@pytest.mark.parametrize("language", ["en", "de"])
@pytest.mark.parametrize("number", ["7" * 5000, "1" + ",000" * 5000, "0." + "3" * 5000], ids=len)
def test_an_endless_number_is_an_error_not_a_crash(language, number):
    counts = count_errors("hello", normalize(f"hello {number}", language), language)
    assert counts.errors == counts.insertions >= 1
    assert counts.errors == 1 or not number.isdigit()


def test_english_without_these_cases_is_whispers():
    from whisper.normalizers import EnglishTextNormalizer

    text = "Mr. O'Neil's twenty-one colours cost $5.50, and he won't [sic] say 'why'."
    assert normalize(text) == " ".join(EnglishTextNormalizer()(text).split())


def test_normalising_does_not_import_torch():
    code = "from sepwer.metrics import normalize; import sys; print(normalize('Ten', 'English'))"
    code += "; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"10", b"False"]


@pytest.mark.parametrize(
    ("code", "spellings"),
    {
        "tl": ["fil_ph", "fil", "tgl", "Filipino", "Tagalog"],
        "pl": ["pol"],
        "tr": ["tur"],
        "th": ["tha", "th_TH"],
        "no": ["nb", "nb_no", "nob", "Norwegian"],
        "lo": ["Lao", "lo_la"],
        "zh": ["cmn_hans_cn", "zh-TW", "Mandarin Chinese"],
        "yue": ["yue_hant_hk", "zh-yue", "Cantonese Chinese"],
        "de": ["ger", "deu", " DE-at", "de_DE.UTF-8"],
        "he": ["iw"],
        "jw": ["jv_id", "jw"],
        "es": ["es_419"],
    }.items(),
)
def test_a_language_has_one_code(code, spellings):
    assert set(map(language_code, spellings)) == {code}


def test_every_language_of_whisper_keeps_its_code():
    from whisper.tokenizer import LANGUAGES

    assert all(language_code(c) == language_code(name) == c for c, name in LANGUAGES.items())


@pytest.mark.parametrize("text", ["", "Klingon", "42", "und"])
def test_no_language_is_refused(text):
    with pytest.raises(SepwerError, match="no language"):
        language_code(text)
