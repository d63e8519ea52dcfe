"""Raised and lowered characters, written so that plain text keeps them apart from their neighbours."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Literal, NamedTuple

from pagemill.pdf.glyphs import Glyph, Run
from pagemill.text.marks import scripted

Position = Literal["sup", "sub"]

_SMALLER = 0.9
"""Of the size of the line's type."""
_RISE, _DROP, _FURTHEST = 0.1, 0.07, 0.8
"""In ems from the baseline: where a superscript and a subscript begin, and where both end."""
_FULL_SIZE_RISE = 0.25
"""In ems, for a number that is raised and not made smaller."""
_MIDDLE = 0.36
"""In ems: half the height of a capital."""
_NOTE_NUMBER_SIZE = 0.75
"""Of the size of the line's type. A footnote's own number is this small even where it is not raised."""
_TOUCHING = (-0.25, 0.25)
"""In ems: the gap between a script and what it belongs to. Letters that overlap more are a logo."""
_SCRIPT_SIZE = 0.6
"""Of the size of the line's type: how large a font's own raised digits look."""
_INK_HEIGHT, _LOW_TOP, _RAISED_DASH = (0.2, 0.5), 0.35, 0.4
"""In ems: the height of such a digit, the top of a lowered one, and the foot of a raised minus sign."""
_DIGIT, _DIGITS = re.compile("[0-9]"), frozenset("0123456789")
_NUMBER = re.compile(r"[-+−(\[]?\d[\d,–-]*[)\]]?,?")
_NOTE_LETTER = re.compile(r"[(\[]?[^\W\d_][)\]]?,?")
_MEANINGFUL = re.compile(r"[^\W_]|[-+−–]")
"""Other signs, such as * or ®, read the same at any height."""


class _Script(NamedTuple):
    position: Position
    glyphs: list[Glyph]
    text: str
    base: Glyph | None
    """The glyph before it, unless it begins a word."""

    @property
    def is_in_formula(self) -> bool:
        glyphs = [*self.glyphs, self.base] if self.base else self.glyphs
        return any(glyph.style.font.is_mathematical and glyph.text.isalpha() for glyph in glyphs)


def write_scripts(run: Run, main: Glyph) -> bool:
    """Whether one of them is an index that only LaTeX writes well. `main` stands on the baseline."""
    if run.glyphs[0].style is main.style and {glyph.baseline for glyph in run.glyphs} == {main.baseline}:
        return False
    scripts = list(_scripts(run, main))
    is_lossy = any(each.position == "sub" and (each.is_in_formula or not each.text.isdigit()) for each in scripts)
    for script in [script for script in scripts if _is_meant(script, main)]:
        _write(script.position, script.glyphs)
    _raise_note_number(run, main)
    run.set_glyphs([glyph for glyph in run.glyphs if glyph.text])
    return is_lossy


def place_by_ink(run: Run) -> None:
    """A font may have raised and lowered digits of its own, which the file gives as plain ones on the baseline."""
    if not run.is_straight or not _DIGIT.search(run.text):
        return
    small = [glyph for glyph in run.glyphs if glyph.text in _DIGITS and _is_script_shaped(glyph)]
    signs = (glyph for glyph in run.glyphs if glyph.text in "()[],-−" and _is_raised_sign(glyph)) if small else ()
    for glyph in (*small, *signs):
        glyph.baseline = glyph.y1
        glyph.style = replace(glyph.style, size=_SCRIPT_SIZE * glyph.style.size)


def _is_script_shaped(digit: Glyph) -> bool:
    top, bottom = ((digit.baseline - y) / digit.style.size for y in (digit.y0, digit.y1))
    return _INK_HEIGHT[0] < top - bottom < _INK_HEIGHT[1] and (bottom > _RISE or (bottom < -_DROP and top < _LOW_TOP))


def _is_raised_sign(sign: Glyph) -> bool:
    return (sign.baseline - sign.y1) / sign.style.size > (_RAISED_DASH if sign.text in "-−" else _RISE)


def _scripts(run: Run, main: Glyph) -> Iterator[_Script]:
    positions = list(_positions(run, main))
    for place, glyph in enumerate(run.glyphs[1:-1], 1):
        if glyph.is_inferred and positions[place - 1] == positions[place + 1]:
            positions[place] = positions[place - 1]
    base = None
    for position, members in groupby(zip(positions, run.glyphs, strict=True), key=lambda pair: pair[0]):
        glyphs = [glyph for _, glyph in members]
        if position and _MEANINGFUL.search(text := "".join(glyph.text.strip() for glyph in glyphs)):
            yield _Script(position, glyphs, text, base)
        base = glyphs[-1] if glyphs[-1].text.strip() else None


def _positions(run: Run, main: Glyph) -> Iterator[Position | None]:
    """What follows a large digit, as the cents of a price do, is compared with that digit."""
    level = main
    for glyph in run.glyphs:
        yield (position := _position(glyph, level))
        if not position:
            level = glyph if glyph.text.isdigit() and _SMALLER * glyph.style.size > main.style.size else main


def _position(glyph: Glyph, main: Glyph) -> Position | None:
    rise = (main.baseline - glyph.baseline) / main.style.size
    if glyph.text.isspace() or abs(rise) > _FURTHEST:
        return None
    if glyph.style.size < _SMALLER * main.style.size:
        return "sup" if rise > _RISE else "sub" if rise < -_DROP else None
    return "sup" if rise > _FULL_SIZE_RISE and glyph.style.size <= main.style.size else None


def _is_meant(script: _Script, main: Glyph) -> bool:
    """Type off the baseline can also be a label beside a large figure, or part of a fraction."""
    first, base = script.glyphs[0], script.base
    is_small = first.style.size < _SMALLER * main.style.size
    is_raised_number = script.position == "sup" and bool(_NUMBER.fullmatch(script.text))
    if script.is_in_formula and not is_raised_number and not (base and base.text.isdigit()):
        return False  # Its line is marked as mathematics, and no number changes if it stays level.
    if base:
        return _TOUCHING[0] < (first.x0 - base.x1) / main.style.size < _TOUCHING[1] and (is_small or is_raised_number)
    if not is_small or _is_centred(first, main):
        return False
    return is_raised_number or (script.position == "sup" and bool(_NOTE_LETTER.fullmatch(script.text)))


def _is_centred(glyph: Glyph, main: Glyph) -> bool:
    """Whether it is raised only as far as puts the middles of both sizes of type level."""
    centring = _MIDDLE * (main.style.size - glyph.style.size)
    return abs(main.baseline - glyph.baseline - centring) < _DROP * main.style.size


def _write(position: Position, glyphs: list[Glyph]) -> None:
    """The first glyph takes the text and the width of them all."""
    written = scripted(position, "".join(glyph.text.strip() for glyph in glyphs))
    for glyph in glyphs:
        glyph.text = ""
    glyphs[0].text, glyphs[0].x1 = written, max(glyph.x1 for glyph in glyphs)


def _raise_note_number(run: Run, main: Glyph) -> None:
    style, glyphs = next(run.spans())
    is_small = style.size < _NOTE_NUMBER_SIZE * main.style.size
    if is_small and "".join(glyph.text for glyph in glyphs).isdecimal() and _position(glyphs[0], main) != "sub":
        _write("sup", glyphs)
