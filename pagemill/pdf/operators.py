"""TeX's large operators and roots. Its older fonts give them no Unicode, but always keep them at the same codes."""

import re
from collections.abc import Iterable

import pymupdf

from pagemill.pdf.spans import Span, is_math_font

_EXTENSION_FONT = re.compile(r"(?:cm|lm|[tp]x|mt)ex|MathExtension|-Ex\b", re.I)
_SIGNS = dict(zip("FGHIJKLMNOPQRSTUVWXYZ[\\]^_`apqrst", "⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐√√√√√", strict=True))


def name_operators(spans: Iterable[Span], drawing: pymupdf.DisplayList) -> None:
    """Put them into the spans' text, in place of the replacement character."""
    unnamed = [
        span
        for span in spans
        if "\ufffd" in span["text"] and is_math_font(span["font"]) and _EXTENSION_FONT.search(span["font"])
    ]
    if not unnamed:
        return
    # A pass of its own, because with this flag MuPDF gives every unmapped glyph of every font as a letter.
    text = pymupdf.TextPage(drawing.get_textpage(pymupdf.TEXT_CID_FOR_UNKNOWN_UNICODE))
    lines = (line for block in text.extractDICT()["blocks"] for line in block["lines"])
    codes = {span["origin"]: span["text"].replace(" ", "") for line in lines for span in line["spans"]}
    for span in unnamed:
        if len(coded := codes.get(span["origin"], "")) == span["text"].count("\ufffd"):
            first, *rest = span["text"].split("\ufffd")
            signs = (_SIGNS.get(code, "\ufffd") for code in coded)
            span["text"] = first + "".join(sign + after for sign, after in zip(signs, rest, strict=True))
