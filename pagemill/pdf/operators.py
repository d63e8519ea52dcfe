"""The signs of TeX's fonts. Older ones give them no Unicode, but always keep them at the same codes."""

import re
from collections.abc import Iterable, Iterator

import pymupdf
from pymupdf import mupdf

from pagemill.pdf.fonts import JOURNAL_SYMBOLS
from pagemill.pdf.glyphs import Run

_EXTENSION_FONT = re.compile(r"(?:cm|lm|[tp]x|mt)ex|MathExtension|-Ex\b", re.I)
_LARGE = dict(zip("FGHIJKLMNOPQRSTUVWXYZ[\\]^_`apqrst", "⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐√√√√√", strict=True))
"""By their codes in an extension font."""
_SYMBOLS = {f"C{code}": sign for code, sign in enumerate("−·×∗÷⋄±∓⊕⊖⊗⊘⊙○∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻")} | {"C138": "]"}
"""By their glyphs' names in the journals' copies of the symbol font, which give each subset codes of its own."""

_Place = tuple[float, float]


def name_operators(runs: Iterable[Run], drawing: pymupdf.DisplayList) -> None:
    """Give them to their glyphs, in place of the replacement character."""
    runs = [run for run in runs if not run.turn and "\ufffd" in run.text]
    unnamed = [
        glyph for run in runs for glyph in run.glyphs if glyph.text == "\ufffd" and glyph.style.font.is_mathematical
    ]
    fonts, signs = {glyph.style.font.name for glyph in unnamed}, dict[_Place, str]()
    if any(map(_EXTENSION_FONT.search, fonts)):
        signs.update(_by_code(drawing))
    if any(map(JOURNAL_SYMBOLS.search, fonts)):
        signs.update(_by_glyph_name(drawing))
    for glyph in unnamed:
        glyph.text = signs.get((glyph.x0, glyph.baseline), glyph.text)
    for run in runs:
        run.set_glyphs(run.glyphs)


def _by_code(drawing: pymupdf.DisplayList) -> Iterator[tuple[_Place, str]]:
    # A pass of its own, because with this flag MuPDF gives every unmapped glyph of every font as a letter.
    text = pymupdf.TextPage(drawing.get_textpage(pymupdf.TEXT_CID_FOR_UNKNOWN_UNICODE))
    spans = (span for block in text.extractRAWDICT()["blocks"] for line in block["lines"] for span in line["spans"])
    for span in (span for span in spans if _EXTENSION_FONT.search(span["font"])):
        yield from ((each["origin"], _LARGE[each["c"]]) for each in span["chars"] if each["c"] in _LARGE)


def _by_glyph_name(drawing: pymupdf.DisplayList) -> Iterator[tuple[_Place, str]]:
    text = pymupdf.TextPage(drawing.get_textpage(mupdf.FZ_STEXT_USE_GID_FOR_UNKNOWN_UNICODE))
    for each in (character.m_internal for block in text.this for line in block for character in line):
        is_unmapped = each.flags & mupdf.FZ_STEXT_UNICODE_IS_GID
        if not (is_unmapped and JOURNAL_SYMBOLS.search(mupdf.ll_fz_font_name(each.font))):
            continue
        if sign := _SYMBOLS.get(mupdf.ll_fz_get_glyph_name2(each.font, each.c)):
            yield (each.origin.x, each.origin.y), sign
