"""Text with a slanting, wavy or hand-drawn line through it, as an old price has.

MuPDF lists only a box around such a line, with a wide margin. Where one is centred on text, the drawing is rendered.
"""

from collections.abc import Sequence
from itertools import islice, pairwise

import numpy as np
import pymupdf

from pagemill.pdf.content import Graphic
from pagemill.pdf.glyphs import Glyph, extent
from pagemill.pdf.index import RunIndex
from pagemill.pdf.pixels import render_patch
from pagemill.rect import Rect

_LEAST_WIDTH = 8
"""In points: two digits of small type."""
_TALLEST, _OVERHANG, _THICKEST = 1.6, 0.8, 0.35
"""In ems: how much the line may rise, how far it may go beyond its text, and how thick it may be."""
_MIDDLE = (0.1, 0.6)
"""In ems above the baseline: where it passes the middle of the text. A wavy underline is lower."""
_WAVE = 0.45
"""In ems, from trough to crest, apart from its slant. A strike stays within the small letters; a signature does not."""
_LONGEST = 60
"""In ems: a line of text."""
_PIXELS_PER_EM = 24
_CONTRAST = 60
"""In levels of 255, against the usual colour of the place."""
_MOST_RENDERED = 50
"""On one page. A map has thousands of curves, and many pass a label."""


def mark_slashed(graphics: Sequence[Graphic], index: RunIndex, drawing: pymupdf.DisplayList) -> None:
    """On level text only."""
    boxes = (each.rect for each in graphics if not each.is_rectangle)
    wide = (box for box in boxes if box.width > box.height + _LEAST_WIDTH / 2 and box.width > _LEAST_WIDTH)
    on_text = ((box, em) for box in wide if box.width < _LONGEST * (em := _size_of_text_at(box, index)))
    for box, em in islice(on_text, _MOST_RENDERED):
        if line := _thin_line(box, em, drawing):
            for glyph in _words_under(line, index):
                glyph.is_struck = True


def _size_of_text_at(box: Rect, index: RunIndex) -> float:
    """0 unless the middle of the box is at the middle of a line of text."""
    runs = index.touching(Rect(box.x, box.y, box.x, box.y))
    return next((run.size for run in runs if run.glyphs and _is_at_middle(box.y, run.glyphs[0])), 0)


def _is_at_middle(y: float, glyph: Glyph) -> bool:
    return _MIDDLE[0] * glyph.style.size < glyph.baseline - y < _MIDDLE[1] * glyph.style.size


def _thin_line(box: Rect, em: float, drawing: pymupdf.DisplayList) -> Rect | None:
    """The extent of what the box holds, if that is one thin and nearly straight line.

    A ring around the text crosses each column of pixels twice, and a badge under it fills them.
    """
    place, zoom = Rect(box.x0, box.y, box.x1, box.y).grown(_THICKEST * em, _TALLEST * em / 2), _PIXELS_PER_EM / em
    pixels = render_patch(drawing, place, zoom, zoom, with_text=False).pixels
    ink = np.abs(pixels - np.median(pixels[[0, -1]], axis=(0, 1))).max(axis=2) > _CONTRAST
    rows, columns = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    if not len(rows) or ink[[0, -1]].any() or len(columns) <= columns[-1] - columns[0]:
        return None
    thickness = (len(ink) - ink[::-1].argmax(axis=0) - ink.argmax(axis=0))[columns]
    if thickness.max() > _THICKEST * _PIXELS_PER_EM:
        return None
    tops = ink.argmax(axis=0)[columns]
    if len(columns) < 2 or np.ptp(tops - np.polyval(np.polyfit(columns, tops, 1), columns)) > _WAVE * _PIXELS_PER_EM:
        return None
    line = Rect(*map(float, (columns[0], rows[0], columns[-1] + 1, rows[-1] + 1)))
    return line.scaled(1 / zoom, 1 / zoom).moved(place.x0, place.y0)


def _words_under(line: Rect, index: RunIndex) -> list[Glyph]:
    """None unless it crosses whole words, and reaches little beyond them."""
    glyphs: list[Glyph] = []
    for run in index.touching(line):
        crossed = {glyph for glyph in run.glyphs if line.x0 <= glyph.rect.x <= line.x1 and _is_at_middle(line.y, glyph)}
        ends = (left.text + right.text for left, right in pairwise(run.glyphs) if len(crossed & {left, right}) == 1)
        if any(map(str.isalnum, ends)):
            return []
        glyphs += (glyph for glyph in crossed if glyph.text.strip())
    if sum(glyph.text.isalnum() for glyph in glyphs) < 2 or any(each.style.font.is_mathematical for each in glyphs):
        return []
    text, em = extent(glyphs), max(glyph.style.size for glyph in glyphs)
    return glyphs if max(text.x0 - line.x0, line.x1 - text.x1) < _OVERHANG * em else []
