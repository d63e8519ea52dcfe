"""Marks that change what text means: raised, lowered and struck-out characters.

While a page is read, a struck-out character is followed by U+0336, so the mark stays with it however lines are cut and
joined. A finished block has plain text, and its marks in a field of their own.
"""

import re
from collections.abc import Iterable
from typing import Literal

from pagemill.blocks import Mark, MarkKind

STROKE = "\u0336"
STRUCK_RUN = re.compile(f"\\S{STROKE}(?:\\s*\\S{STROKE})*")

_SCRIPTS = {
    "sup": ("^", dict(zip("0123456789+-−–=()n*†‡§,[]®™©°′″", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ*†‡§,[]®™©°′″", strict=True))),
    "sub": ("_", dict(zip("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True))),
}
_ORDINAL_ENDING = re.compile("st|nd|rd|th", re.IGNORECASE)
"""Word raises these by itself, and "1st" is what people search for."""
_SCRIPT_TAGS = re.compile(r"<(su[pb])>\s*([^<>]+?)\s*</\1>")
_ONE_TERM = re.compile(r"[^\W_]+|\([^()]*\)")


def scripted(position: Literal["sup", "sub"], text: str) -> str:
    """A superscript or subscript in plain text, so that 10³ never becomes 103."""
    sign, glyphs = _SCRIPTS[position]
    if all(character in glyphs for character in text):
        return "".join(glyphs[character] for character in text)
    if position == "sup" and _ORDINAL_ENDING.fullmatch(text):
        return text
    return sign + (text if _ONE_TERM.fullmatch(text) else f"({text})")


def with_scripts(text: str) -> str:
    """A model may write them as HTML."""
    return _SCRIPT_TAGS.sub(lambda found: scripted("sup" if found[1] == "sup" else "sub", found[2]), text)


def struck(text: str) -> str:
    return re.sub(r"\S", f"\\g<0>{STROKE}", text.replace(STROKE, ""))


def split_marks(text: str) -> tuple[str, tuple[Mark, ...]]:
    """The plain text, and where in it the struck-out runs lie."""
    marks = []
    for run in STRUCK_RUN.finditer(text):
        start = run.start() - text.count(STROKE, 0, run.start())
        marks.append(Mark(kind=MarkKind.STRIKETHROUGH, start=start, end=start + len(run[0].replace(STROKE, ""))))
    return text.replace(STROKE, ""), tuple(marks)


def merge_marks(text: str, marks: Iterable[Mark]) -> str:
    """The reverse of `split_marks`."""
    for mark in sorted(marks, key=lambda mark: -mark.start):
        if mark.kind is MarkKind.STRIKETHROUGH:
            text = text[: mark.start] + struck(text[mark.start : mark.end]) + text[mark.end :]
    return text
