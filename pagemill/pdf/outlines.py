"""Signs that a file draws as curves inside a line of text: inline mathematics, and the ligatures of some printers.

They have no text, so each stands as the replacement character. Without it the line would look complete.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import cv2
import numpy as np
import pymupdf

from pagemill.pdf.content import Graphic, count_letters
from pagemill.pdf.glyphs import Glyph, Run
from pagemill.pdf.index import RunIndex
from pagemill.pdf.pixels import ink_of
from pagemill.rect import Rect
from pagemill.text.line import RIGHT_TO_LEFT, Trait

_HEIGHT = (0.35, 2.5)
"""In ems: from a small letter to a fraction."""
_REACH, _TOUCHING = 0.7, 0.12
"""In ems: the widest gap between signs or words, and between the letters of a word."""
_RAISED, _SCRIPT_HEIGHT = 0.25, 0.3
"""In ems: an exponent is this far above the baseline, and taller than a quotation mark."""
_PHRASE_SHAPE = 6
"""What is this many times as wide as it is tall is long enough for OCR to find."""
_ICON_SIDE, _ICON_SHAPE = 0.4, 1.6
"""An icon's shorter side in ems, and its longer side over that."""
_THICKEST_STROKE = 0.21
"""In ems: of a letter in a bold serif font. An icon has a thicker part."""
_PIXELS_PER_EM = 64
MOST_GRAPHICS = 3000
"""A page with more is a drawing."""


def mark_outlines(graphics: Sequence[Graphic], index: RunIndex, drawing: pymupdf.DisplayList) -> None:
    """On level text only."""
    if len(graphics) > MOST_GRAPHICS:
        return
    for signs in _groups(graphics, index.em):
        rect = Rect.around(sign.rect for sign in signs)
        middle = Rect(rect.x0, rect.y, rect.x1, rect.y).grown(_REACH * index.em, index.em / 4)
        runs = [run for run in index.touching(middle) if _is_painted_with(run, signs[0])]
        beside = [glyph for run in runs for glyph in run.letters if _may_be_beside(glyph, rect, signs[0])]
        if not beside or not _is_in_line(signs, rect, beside) or _is_phrase(signs, rect, beside[0]):
            continue
        if not _is_icon(rect, beside, drawing):
            _insert(signs, runs, beside[0])


def _groups(graphics: Sequence[Graphic], em: float) -> Iterator[list[Graphic]]:
    """Filled curves of one colour that are painted one after another, close together."""
    group: list[Graphic] = []
    for graphic in graphics:
        if graphic.is_rectangle or graphic.is_stroked or graphic.rect.height > _HEIGHT[1] * em:
            continue
        if group and not _follows(graphic, group[-1], em):
            yield group
            group = []
        group.append(graphic)
    if group:
        yield group


def _follows(graphic: Graphic, last: Graphic, em: float) -> bool:
    is_near = min(graphic.rect.shared_width(last.rect), graphic.rect.shared_height(last.rect)) > -1.5 * _REACH * em
    return is_near and (graphic.order, graphic.colour) == (last.order, last.colour)


def _is_painted_with(run: Run, sign: Graphic) -> bool:
    """A drawing that merely lies near text is painted before the page's text, or after it."""
    is_plain = Trait.HIDDEN not in run.traits and not RIGHT_TO_LEFT.search(run.text)
    return is_plain and run.order <= sign.order <= run.order + count_letters(run.text)


def _may_be_beside(glyph: Glyph, rect: Rect, sign: Graphic) -> bool:
    em = glyph.style.size
    is_alike = glyph.style.colour == sign.colour and _HEIGHT[0] * em < rect.height < _HEIGHT[1] * em
    return is_alike and glyph.rect.shared_width(rect) > -_REACH * em


def _is_in_line(signs: Sequence[Graphic], rect: Rect, beside: Sequence[Glyph]) -> bool:
    """It has room of its own, and is no bullet or icon: those stand alone, and apart at one end of a text."""
    if any(rect.x0 < glyph.rect.x < rect.x1 for glyph in beside):
        return False
    is_between = len({glyph.rect.x < rect.x for glyph in beside}) == 2
    return (
        is_between or _is_in_word(rect, beside) or any(left.rect.x < right.rect.x0 for left, right in pairwise(signs))
    )


def _is_in_word(rect: Rect, beside: Sequence[Glyph]) -> bool:
    return any(
        glyph.text.isalpha() and glyph.rect.shared_width(rect) > -_TOUCHING * glyph.style.size for glyph in beside
    )


def _is_phrase(signs: Sequence[Graphic], rect: Rect, like: Glyph) -> bool:
    """Plain words, which are left for OCR. It reads mathematics wrongly, and with no sign of doubt."""
    em = like.style.size
    has_exponent = any(
        sign.rect.height > _SCRIPT_HEIGHT * em and like.baseline - sign.rect.y1 > _RAISED * em for sign in signs
    )
    return rect.width > _PHRASE_SHAPE * rect.height and not has_exponent


def _is_icon(rect: Rect, beside: Sequence[Glyph], drawing: pymupdf.DisplayList) -> bool:
    """One solid shape between words, such as a telephone or a dot. A row of them may be a rating, and is marked."""
    em, (short, long) = beside[0].style.size, sorted((rect.width, rect.height))
    if short < _ICON_SIDE * em or long > _ICON_SHAPE * short or _is_in_word(rect, beside):
        return False
    depth = cv2.distanceTransform(ink_of(drawing, rect, em, _PIXELS_PER_EM).view(np.uint8), cv2.DIST_L2, 5)
    return bool(2 * depth.max() > _THICKEST_STROKE * _PIXELS_PER_EM)


def _insert(signs: Sequence[Graphic], runs: Sequence[Run], like: Glyph) -> None:
    top, baseline = like.baseline - like.style.size / 2, like.baseline
    rects = sorted(sign.rect for sign in signs)
    host = min(runs, key=lambda run: run.rect.x0)
    host.insert([Glyph("\ufffd", rect.x0, top, rect.x1, baseline, baseline, like.style) for rect in rects])
