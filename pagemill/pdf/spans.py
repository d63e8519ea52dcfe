"""MuPDF's spans, which are runs of text in one font: what they say, and what their font tells us."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TypedDict

import pymupdf


class Character(TypedDict):
    c: str
    synthetic: bool
    """A space that MuPDF inferred from a gap."""
    bbox: tuple[float, float, float, float]


class Span(TypedDict):
    text: str
    chars: list[Character]
    """Only where the page was extracted glyph by glyph."""
    font: str
    size: float
    flags: int
    char_flags: int
    alpha: int
    origin: tuple[float, float]
    bbox: tuple[float, float, float, float]


_PAINTED = pymupdf.mupdf.FZ_STEXT_FILLED | pymupdf.mupdf.FZ_STEXT_STROKED
_BOLD_FONT = re.compile(r"bold|black|heavy|demi|-medi(?!um)|(?:cm|sf)(?:ss|s)?[bs]x|cmb\d|[a-z]TB$|\.B$|-Bd", re.I)
_MONOSPACED_FONT = re.compile(
    r"mono(?!type)|courier|consol|menlo|nimbusmon|typewriter|(?:cm|sf|tx|ec)i?tt|(?<!uni)code", re.I
)
_MATH_FONT = re.compile(
    r"math|mth|^(?:cm|lm)(?:mi|b?sy|ex)|^ms[ab]m|^eu[fsre][mbx]|^rsfs|^r?(?:new)?[tp]xb?(?:mi|sy|ex)|^mt(?:mi|sy|ex)|^rmtmi"
    r"|mt-?extra|^stmary|^wasy|^bbm|^dsrom|^esint|^xy|--m-|^line\d|^lcircle|symbol",
    re.I,
)
# What prose borrows from a mathematics font, and what plain text writes faithfully.
_PROSE_SIGNS = re.compile(r"[\s\d.,;:/()\[\]{}|\\*∗⋆†‡§¶•◦·∙▪■□●○♦◇△▶►✓©®™⃝°′″%±×−–+=<>≤≥∼~≈→µμ]")
_MATH_SIGNS = re.compile("[∀∂∃∅∇∈∉∏∑√∝∞∧∨∩∪∫∮≠≡⊂⊃⊆⊇⊕⊗⊥\U0001d400-\U0001d7ff]| ¼ |ð[^ ]{1,8}.{0,12}Þ")
"""With what the equals sign and brackets become in the fonts of some journals."""
_RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_NUMBER = re.compile(r"\s*[-+−]?\d[\d,–\s]*")

# Word puts the Symbol and Wingdings fonts in the private use area.
_SYMBOL = {
    0xF000 + ord(code): sign
    for code, sign in zip(
        "abcdefghiklmnopqrstuwxyzDFGLPQSWXY\xa3\xb3\xb1\xb4\xb0\xae\xb7\xb9\xbb\xa5-+=<>()[] ",
        "αβχδεφγηικλμνοπθρστυωξψζΔΦΓΛΠΘΣΩΞΨ≤≥±×°→•≠≈∞−+=<>()[] ",
        strict=True,
    )
}
_WINGDINGS = {0xF0FC: "✓", 0xF0FB: "✗", 0xF0FE: "☑", 0xF0FD: "☒", 0xF0A8: "☐", 0xF06F: "☐", 0xF0E0: "→", 0xF020: " "}
_PRIVATE = re.compile("[\uf020-\uf0ff]")

# TeX's oldest fonts paint an accent, then the letter under it.
_ACCENTS = dict(zip("¨´ˆ˜¯˘˙˚˝ˇ¸", "\u0308\u0301\u0302\u0303\u0304\u0306\u0307\u030a\u030b\u030c\u0327", strict=True))
_LOOSE_ACCENT = re.compile(f"(?!´[st]\\b)([{''.join(_ACCENTS)}])([A-Za-zı])")
_ACCENT_AFTER_LETTER = re.compile(f"[A-Za-zı][{''.join(_ACCENTS)}]")
# TeX also paints the stroke of ≠ or ∉ first. Left there, it would strike out the sign before.
_NEGATED = re.compile(r" ?\u0338 ?([=≡∼≃≅≈<>≤≥∈∋⊂⊃⊆⊇∣∥∃→↔⇒⇔])| /\s?(∈)")
# Ligatures, Arabic letter shapes, and the radicals that some fonts give in place of Chinese characters.
_PRESENTATION = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")
# MuPDF infers no space after these signs.
_CRAMPED = re.compile(r"(?<= )[←-⇿∅∈∉∩∪∧∨−≠≡≤≥≈∼⊂-⊇](?=[^\s,.;)\u0338←-⇿])(?<!−(?=\w))")
_UNSPACED_BY_MUPDF = re.compile("[\u3400-\u9fff\u2100-\u2bff][A-Za-z0-9]")
_UNSEEN = re.compile("[\u200b\ufeff\ud800-\udfff]|\xad(?!$)")


def written(span: Span, main: Span) -> str:
    """What the span says. `main` is the one that sets its line's size and baseline."""
    text = span["text"]
    if _shift(span, main) < -0.2 and _NUMBER.fullmatch(text):
        # Otherwise a footnote's mark or an exponent would become part of the number before it.
        return text.translate(_RAISED)
    if "dings" in span["font"].lower():
        return _PRIVATE.sub("•", text.translate(_WINGDINGS))
    return text.translate(_SYMBOL) if "symbol" in span["font"].lower() else text


def normalised(text: str) -> str:
    if text.isascii():
        return text.rstrip()
    text = _PRESENTATION.sub(lambda match: unicodedata.normalize("NFKC", match[0]), _UNSEEN.sub("", text))
    text = _LOOSE_ACCENT.sub(lambda match: match[2].replace("ı", "i") + _ACCENTS[match[1]], text)
    text = _NEGATED.sub(lambda match: f" {match[1] or match[2]}\u0338", text)
    text = _CRAMPED.sub(r"\g<0> ", text.replace("\ufffd→", "↦"))
    return unicodedata.normalize("NFC", text).replace("\xad", "-").rstrip()


def has_accent_in_doubt(span: Span) -> bool:
    """Some programs paint an accent after its letter. Only the places of the glyphs tell whose it is."""
    return bool(_ACCENT_AFTER_LETTER.search(span["text"]))


def attach_accents(characters: Sequence[Character]) -> None:
    """Make each accent that stands over the letter before it a combining one."""
    for letter, accent in pairwise(characters):
        middle = (accent["bbox"][0] + accent["bbox"][2]) / 2
        if accent["c"] in _ACCENTS and letter["c"].isalpha() and letter["bbox"][0] < middle < letter["bbox"][2]:
            letter["c"], accent["c"] = letter["c"].replace("ı", "i"), _ACCENTS[accent["c"]]


def _shift(span: Span, main: Span) -> float:
    """How far smaller type lies below the baseline, in ems."""
    drop = (span["origin"][1] - main["origin"][1]) / main["size"]
    return drop if span["size"] < 0.85 * main["size"] and abs(drop) < 0.7 else 0.0


def joined(spans: Sequence[Span], main: Span) -> str:
    """What a level line says."""
    text = written(spans[0], main)
    if text.isdigit() and spans[0]["size"] < 0.75 * main["size"] and _shift(spans[0], main) <= 0.1:
        text = text.translate(_RAISED)  # A footnote's mark, though some producers leave it on the baseline.
    for before, span in pairwise(spans):
        # MuPDF infers no space after a Chinese character or a mathematical sign.
        is_apart = span["origin"][0] - before["bbox"][2] > 0.22 * main["size"] and _UNSPACED_BY_MUPDF.match(
            text[-1:] + span["text"]
        )
        text += " " * bool(is_apart) + written(span, main)
    return text


def is_bold(span: Span) -> bool:
    return bool(span["flags"] & pymupdf.TEXT_FONT_BOLD) or _names(span["font"], _BOLD_FONT)


def is_monospaced(span: Span) -> bool:
    """By name alone: many Chinese fonts and OCR layers set the flag."""
    return _names(span["font"], _MONOSPACED_FONT)


def is_painted(span: Span) -> bool:
    return bool(span["char_flags"] & _PAINTED and span["alpha"])


def is_math_font(font: str) -> bool:
    return _names(font, _MATH_FONT)


@lru_cache(maxsize=4096)
def _names(font: str, kind: re.Pattern[str]) -> bool:
    return bool(kind.search(font))


def is_mathematics(span: Span, main: Span) -> bool:
    """Whether plain text would lose something that LaTeX keeps."""
    if is_math_font(span["font"]) and _PROSE_SIGNS.sub("", written(span, main)):
        return True
    return bool(_MATH_SIGNS.search(span["text"])) or (_shift(span, main) > 0.1 and any(map(str.isalnum, span["text"])))
