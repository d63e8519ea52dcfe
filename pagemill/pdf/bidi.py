"""Putting a line of Arabic or Hebrew in reading order from where its glyphs stand.

MuPDF reverses such a line character by character, which swaps the letters of a ligature and misplaces the spaces
around Latin words.
"""

import unicodedata
from collections.abc import Sequence
from itertools import groupby, pairwise

from pagemill.pdf.spans import Character


def logical_text(characters: Sequence[Character], size: float) -> str:
    glyphs = _glyphs(characters)
    spaced: list[str] = []
    edge = None
    for left, right, text in sorted(glyphs, key=lambda glyph: -glyph[0] - glyph[1]):
        if edge is not None and edge - right > 0.15 * size:
            spaced.append(" ")
        spaced.append(text)
        edge = left
    # Latin words and numbers run the other way, with whatever stands between two of them.
    kinds = [unicodedata.bidirectional(text[0]) for text in spaced]
    forwards = [kind in ("L", "EN", "AN") for kind in kinds]
    strong = [index for index, kind in enumerate(kinds) if kind in ("L", "EN", "AN", "R", "AL")]
    for before, after in pairwise(strong):
        is_one_run = "L" in (kinds[before], kinds[after]) or " " not in spaced[before:after]
        if forwards[before] and forwards[after] and is_one_run:
            forwards[before:after] = [True] * (after - before)
    runs = groupby(zip(forwards, spaced, strict=True), key=lambda pair: pair[0])
    return "".join("".join([text for _, text in run][:: -1 if is_forward else 1]) for is_forward, run in runs)


def _glyphs(characters: Sequence[Character]) -> list[tuple[float, float, str]]:
    """The left, right and text of each. A ligature's later letters have no width, and were put before its first."""
    glyphs: list[tuple[float, float, str]] = []
    waiting = ""
    for character in characters:
        (left, _, right, _), text = character["bbox"], character["c"]
        if text.isspace():
            continue
        if right - left > 0.01:
            glyphs.append((left, right, text + waiting))
            waiting = ""
        elif unicodedata.bidirectional(text) in ("R", "AL") or not glyphs:
            waiting = text + waiting
        else:
            glyphs[-1] = (*glyphs[-1][:2], glyphs[-1][2] + text)
    return glyphs
