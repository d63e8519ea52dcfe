"""Symbol fonts store a tick or a Greek letter under the code of another character."""

_PRIVATE_USE = 0xF000
"""Office also stores each code with this added."""
_AS_IN_LATIN = " !#%&()+,./0123456789:;<=>?[]_{|}°"
"""The font Symbol has these under their usual codes."""
_FONTS = {
    "wingdings": ("þýx¨opqrüû¡¤lnàßèçáâéêJKL", "☑☒☒☐☐☐☐☐✓✗○◉●■→←→←↑↓↑↓☺😐☹"),
    "wingdings 2": ("RSTQ£*PO", "☑☒☒☒☐☐✓✗"),
    "wingdings 3": ("pqtu", "▲▼◀▶"),
    "webdings": ("ar56", "✓✗▲▼"),
    "symbol": (
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-£³±´¸¹»¥®¬·ÖåÒÓÔ¢²º«¯\xadÞ" + _AS_IN_LATIN,
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−≤≥±×÷≠≈∞→←•√∑®©™′″≡↔↓↑⇒" + _AS_IN_LATIN,
    ),
}
_TABLES = {
    font: {ord(code) + offset: sign for code, sign in zip(codes, signs, strict=True) for offset in (0, _PRIVATE_USE)}
    for font, (codes, signs) in _FONTS.items()
}
BOXES = frozenset("☐☑☒")


def box(*, is_ticked: bool, is_round: bool = False) -> str:
    """A check box, or a radio button."""
    return ("○◉" if is_round else "☐☒")[is_ticked]


def is_symbol_font(font: str) -> bool:
    return font.lower() in _TABLES


def in_unicode(text: str, font: str | None) -> str:
    table = _TABLES.get((font or "").lower())
    return text.translate(table) if table else text
