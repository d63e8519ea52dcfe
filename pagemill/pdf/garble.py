"""Telling text from the gibberish that a font with a missing or wrong Unicode map gives."""

import math
import re
import string

UNMAPPED = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff\U000f0000-\U0010ffff]")
"""Control codes, private use and the replacement character."""

# Rough percentages of a to z over the languages that use them. Only the contrast with an even spread matters.
_PERCENT = "9 1.5 3.3 4 12 1.4 1.8 2.5 7.8 .7 1.6 4.7 3 7.3 7 2.4 .3 6.4 6.3 7 3.7 1.5 1.1 .3 1.5 1"
_LOG_ODDS = {
    letter: math.log(float(percent) * 26 / 100)
    for letter, percent in zip(string.ascii_lowercase, _PERCENT.split(), strict=True)
}
_UNMAPPED_RUN = re.compile(UNMAPPED.pattern + "{2,}")
_WORD = re.compile(r"[a-z]{4,}")
_ACCENTED_RUN = re.compile("[\xa1-\xb6\xb8-\xff]{4,}")
_HAN = re.compile("[\u3400-\u9fff]")
_SYMBOL_SOUP = re.compile(r"""[!"#$%&'()*+,/:;<=>?@\[\\\]^`{|}~]""")


def is_garbled(text: str) -> bool:
    """Judge all that one font writes on a page: a single line is too little to go on."""
    sample = text[:3000]
    signs = sample.replace(" ", "")
    # Bullets and icons are unmapped too, but come one at a time.
    if sum(map(len, _UNMAPPED_RUN.findall(sample))) > max(3, 0.2 * len(signs)):
        return True
    return _has_shuffled_letters(sample) or _has_wrong_code_page(signs) or _has_random_han(signs) or _is_symbols(signs)


def _has_shuffled_letters(text: str) -> bool:
    words = _WORD.findall(text.lower())
    letters = "".join(set(words))
    if len(letters) < 20 or sum(map(len, words)) < 0.3 * len(text):
        return False
    odds = sum(letters.count(letter) * weight for letter, weight in _LOG_ODDS.items())
    # Real text averages about +0.3 a letter and shuffled text -0.4. A short sample needs stronger evidence.
    return odds < -0.05 * len(letters) - 8


def _has_wrong_code_page(text: str) -> bool:
    """Cyrillic, Greek or Chinese bytes taken for Latin-1."""
    accented = "".join(_ACCENTED_RUN.findall(text))
    return len(accented) > max(12, 0.4 * len(text)) and len(set(accented)) > 6


def _has_random_han(text: str) -> bool:
    """Glyph numbers taken for Unicode give characters that no national character set thinks common."""
    han = set(_HAN.findall(text))
    return len(han) >= 12 and sum(not _is_common(character) for character in han) > 0.3 * len(han)


def _is_common(character: str) -> bool:
    first_levels = (("gb2312", b"\xd8"), ("big5", b"\xc7"), ("shift_jis", b"\x99"))
    return any(b"" < character.encode(codec, "ignore") < end for codec, end in first_levels)


def _is_symbols(text: str) -> bool:
    """A subset font that numbers its glyphs as it meets them, from `!` on."""
    symbols = _SYMBOL_SOUP.findall(text)
    return len(symbols) > max(15, 0.45 * len(text)) and set("!\"#$%&'") <= set(symbols)
