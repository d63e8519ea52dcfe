"""What a font's name tells us, and what the glyphs of symbol fonts mean."""

import re
from functools import lru_cache
from typing import NamedTuple

_BOLD = re.compile(r"bold|black|heavy|demi|-medi(?!um)|(?:cm|sf)(?:ss|s)?[bs]x|cmb\d|[a-z]TB$|\.B$|-Bd", re.I)
_MONOSPACED = re.compile(
    r"mono(?!type)|courier|consol|menlo|nimbusmon|typewriter|(?:cm|sf|tx|ec)i?tt|(?<!uni)code", re.I
)
_MATHEMATICAL = re.compile(
    r"math|mth|^(?:cm|lm)(?:mi|b?sy|ex)|^ms[ab]m|^eu[fsre][mbx]|^rsfs|^r?(?:new)?[tp]xb?(?:mi|sy|ex)|^mt(?:mi|sy|ex)|^rmtmi"
    r"|mt-?extra|^stmary|^wasy|^bbm|^dsrom|^esint|^xy|--m-|^line\d|^lcircle|symbol|AdvP4C4E(?:74|51)",
    re.I,
)
JOURNAL_SYMBOLS = re.compile(r"TeXCMMathsSymbols|AdvP4C4E74")
_JOURNAL_ITALIC = re.compile(r"TeXCMMathsItalic|AdvP4C4E51")
"""The copies of TeX's mathematical fonts that many journals are set in. They give their signs as unrelated letters.

Some files give them rightly, so only characters that these fonts cannot show are replaced.
"""
_PICTORIAL = re.compile(r"dings|dingbats", re.I)

_PRIVATE_USE = 0xF000
"""Word puts the codes of the Symbol and Wingdings fonts this far up, in the private use area."""


def _private(codes: str, signs: str) -> dict[str, str]:
    return {chr(_PRIVATE_USE + ord(code)): sign for code, sign in zip(codes, signs, strict=True)}


_SYMBOL = _private(
    "abcdefghiklmnopqrstuwxyzDFGLPQSWXY\xa3\xb3\xb1\xb4\xb0\xae\xb7\xb9\xbb\xa5-+=<>()[] ",
    "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩΞΨ≤≥±×°→•≠≈∞−+=<>()[] ",
)
_BULLETS = {chr(_PRIVATE_USE + code): "•" for code in range(0x21, 0x100)} | _private(" ", " ")
_NUMBERED_DINGBATS = dict(zip(map(chr, [*range(19, 25), *range(71, 76)]), "✓✔✕✖✗✘●○■❏❑", strict=True))
"""The glyphs of Zapf Dingbats have names such as `a20`, and MuPDF may give that number as the character."""


def _pictures(codes: str, signs: str) -> dict[str, str]:
    """Other programs give the codes of these fonts as if they were Latin letters."""
    return _BULLETS | _private(codes, signs) | dict(zip(codes, signs, strict=True))


_SIGNS = (
    (JOURNAL_SYMBOLS, dict(zip("¼þðÞ½!$012689fghijkpr^_", "=+()[→↔′∞∈\u0338∀∃{}⟨⟩|∥√∇∧∨", strict=True))),
    (_JOURNAL_ITALIC, dict(zip(":;=@", ".,/∂", strict=True))),
    (re.compile(r"wingdings[\W_]*2", re.I), _pictures("OPQRST\xa3\x2a\x30\x35\x99\x9e\x9c", "✗✓☒☑☒☒☐☐☐☐○◉◉")),
    (re.compile(r"wingdings[\W_]*3", re.I), _BULLETS),
    (
        re.compile(r"wingdings", re.I),
        _pictures("\xfc\xfb\xfe\xfdx\xa8opqr\xa1\xa4\xe0\xa7\xd8\xb7ln", "✓✗☑☒☒☐☐☐❑❒○◉→•••••"),
    ),
    (re.compile(r"webdings", re.I), _pictures("acr", "✓☐✗")),
    (re.compile(r"dingbats", re.I), _pictures("345678lmnopqr", "✓✔✕✖✗✘●○■❏❐❑❒") | _NUMBERED_DINGBATS),
    (_PICTORIAL, _BULLETS),
    (re.compile(r"awesome", re.I), _private("\x0c\x0d\x46\u014a\x96\u0192\u010c", "✓✗☑☑☐◉○")),
    # LibreOffice shows Symbol and Wingdings in this one font, and keeps the codes of both.
    (re.compile(r"opensymbol", re.I), _SYMBOL | _private("\xfc\xfb\xfe\xfd\xa8\xa7\xd8", "✓✗☑☒☐••")),
    (re.compile(r"symbol", re.I), _SYMBOL),
)
"""By the font's name. The first that matches counts."""


class Font(NamedTuple):
    name: str
    is_bold: bool
    is_monospaced: bool
    """By name alone: many Chinese fonts and OCR layers set the flag."""
    is_mathematical: bool
    is_pictorial: bool
    signs: dict[str, str]
    """What its characters really show."""


@lru_cache(maxsize=4096)
def font_named(name: str) -> Font:
    kinds = (bool(kind.search(name)) for kind in (_BOLD, _MONOSPACED, _MATHEMATICAL, _PICTORIAL))
    signs = next((signs for pattern, signs in _SIGNS if pattern.search(name)), {})
    is_bold, is_monospaced, is_mathematical, is_pictorial = kinds
    return Font(name, is_bold, is_monospaced, is_mathematical, is_pictorial, signs)
