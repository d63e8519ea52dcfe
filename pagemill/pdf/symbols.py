"""Ticks, crosses and signs of a rise or a fall that are only drawings, as the icons of a printed web page are."""

from collections.abc import Iterator, Sequence
from itertools import product

import cv2
import numpy as np
import pymupdf
from numpy.typing import NDArray

from pagemill.pdf.checkboxes import place_sign
from pagemill.pdf.content import Graphic
from pagemill.pdf.glyphs import Run
from pagemill.pdf.index import RunIndex
from pagemill.pdf.outlines import MOST_GRAPHICS
from pagemill.pdf.pixels import ink_of
from pagemill.pdf.shapes import LARGEST_SHAPE, MITRE, read_shapes
from pagemill.rect import Rect

_Mask = NDArray[np.bool_]
_Stroke = tuple[float, float, float, float]
"""Its two ends, in a square whose side is 1."""

_SIDE = (0.45, 2.0)
"""In ems: the longer side of a symbol."""
_ROW, _BESIDE, _APART = 50, 1.5, 0.1
"""In ems: how far along its row a label may be, how far its number, and how near another drawing or a letter."""
_MOST_SHAPES = 600
"""A page with more is a drawing."""
_PIXELS = 40
"""Along each side of a symbol, as it is compared."""
_WIDEST_STROKE, _INSIDE_RING = 0.42, 0.37
"""Of the side of a symbol. The second is a radius."""
_MATCH = 0.9
"""The share of ink that must be where the model of a symbol has it, and the other way round."""
_TICK_SHAPE, _CROSS_SHAPE = (0.85, 1.8), (0.85, 1.18)
"""Width over height."""
_TICKS = [
    [(inset, left, corner, 1 - inset), (corner, 1 - inset, 1 - inset, inset)]
    for left, corner, inset in product((0.45, 0.6), (0.28, 0.38), (0.06, 0.15))
]
"""The heavier a stroke is, the further in lies its middle."""
_CROSS = [(0.07, 0.07, 0.93, 0.93), (0.07, 0.93, 0.93, 0.07)]
_ARROWS = [[(0.5, 0.07, 0.5, 0.95), (0.07, barb, 0.5, 0.07), (0.93, barb, 0.5, 0.07)] for barb in (0.35, 0.5)]


def write_symbols(
    page: pymupdf.Page,
    drawing: pymupdf.DisplayList,
    graphics: Sequence[Graphic],
    index: RunIndex,
    boxes: Sequence[Run],
) -> list[Run]:
    """Put each in the run beside it, and give new runs for the others. `boxes` are check boxes. On level text only."""
    curves = (each.rect for each in graphics if not each.is_rectangle and each.rect.width < LARGEST_SHAPE + MITRE)
    if len(graphics) > MOST_GRAPHICS or not any(_has_label(rect, index) for rect in curves):
        return []
    found = dict(filter(None, (_symbol_at(rect, drawing, index) for rect in _places(page, index, boxes))))
    if "✓" not in found.values():  # Without ticks, a cross is a chart's marker or a variable.
        found = {rect: sign for rect, sign in found.items() if sign != "✗"}
    for rect in found:
        for near in index.touching(rect):
            near.remove({each for each in near.letters if each.text == "\ufffd" and rect.x0 < each.rect.x < rect.x1})
    return [run for rect, sign in found.items() if (run := place_sign(sign, rect, index))]


def _has_label(rect: Rect, index: RunIndex) -> bool:
    row = Rect(rect.x, rect.y, rect.x, rect.y).grown(_ROW * index.em, index.em / 2)
    return any(any(map(str.isalpha, run.text)) for run in index.touching(row))


def _places(page: pymupdf.Page, index: RunIndex, boxes: Sequence[Run]) -> Iterator[Rect]:
    """Of the drawings that stand alone in a row of text. One may be made of several paths."""
    em, shapes = index.em, read_shapes(page)
    drawings: list[Rect] = []
    for rect in (shape.rect for shape in shapes if len(shapes) <= _MOST_SHAPES):
        near = [other for other in drawings if min(rect.shared_width(other), rect.shared_height(other)) > -_APART * em]
        drawings = [*(other for other in drawings if other not in near), Rect.around((rect, *near))]
    for rect in drawings:
        if _SIDE[0] < max(rect.width, rect.height) / em < _SIDE[1] and _has_label(rect, index):
            letters = (glyph for run in (*index.touching(rect), *boxes) for glyph in run.letters)
            if not any(glyph.text != "\ufffd" and rect.holds(glyph.rect) for glyph in letters):
                yield rect


def _symbol_at(rect: Rect, drawing: pymupdf.DisplayList, index: RunIndex) -> tuple[Rect, str] | None:
    """Its place and its character. A rise or a fall reaches to its number, so that the two stay in one cell."""
    ink = _cropped(ink_of(drawing, rect, index.em, _PIXELS))
    if not ink.any():
        return None
    if sign := _tick_or_cross(ink) or _tick_or_cross(_inside_circle(ink)):
        return rect, sign
    after = Rect(rect.x1, rect.y, rect.x1 + _BESIDE * index.em, rect.y)
    letters = [glyph for run in index.touching(after) for glyph in run.letters if glyph.x0 > rect.x]
    first = min(letters, key=lambda glyph: glyph.x0, default=None)
    # Before a word, a triangle is a bullet or the handle of a menu.
    if first and (first.text.isdecimal() or first.text in "$€£¥₹") and (sign := _direction(_squared(ink))):
        return rect._replace(x1=max(rect.x1, first.x0 - _APART * index.em)), sign
    return None


def _tick_or_cross(ink: _Mask) -> str | None:
    if not ink.any():
        return None
    shape, square = ink.shape[1] / ink.shape[0], _squared(ink)
    if _TICK_SHAPE[0] < shape < _TICK_SHAPE[1] and any(_follows(square, tick) for tick in _TICKS):
        return "✓"
    return "✗" if _CROSS_SHAPE[0] < shape < _CROSS_SHAPE[1] and _follows(square, _CROSS) else None


def _direction(square: _Mask) -> str | None:
    down, across = (np.indices(square.shape) + 0.5) / _PIXELS
    triangle = np.abs(across - 0.5) < down / 2
    for ink, (solid, arrow) in ((square, "▲↑"), (square[::-1], "▼↓")):
        if (ink == triangle).mean() > _MATCH:
            return solid
        if any(_follows(ink, strokes) for strokes in _ARROWS):
            return arrow
    return None


def _inside_circle(ink: _Mask) -> _Mask:
    """What a ring holds, or what is cut out of a disc. It is blank for any other outline."""
    square = _squared(ink)
    radius = np.hypot(*((np.indices(square.shape) + 0.5) / _PIXELS - 0.5))
    is_round = square[(radius > 0.44) & (radius < 0.48)].mean() > _MATCH and not square[radius > 0.56].any()
    inside = radius < _INSIDE_RING
    return _cropped(inside & is_round & (square != (square[inside].mean() > 0.5)))


def _follows(square: _Mask, strokes: Sequence[_Stroke]) -> bool:
    """Whether the ink lies along these strokes, and along the whole of them."""
    model = np.zeros(square.shape, np.uint8)
    for x0, y0, x1, y1 in ([round(end * (_PIXELS - 1)) for end in stroke] for stroke in strokes):
        cv2.line(model, (x0, y0), (x1, y1), 1)
    to_model, to_ink = (
        cv2.distanceTransform(blank.view(np.uint8), cv2.DIST_L2, 3) for blank in (model == 0, np.logical_not(square))
    )
    reach = _WIDEST_STROKE * _PIXELS / 2
    return bool(to_model[square].max(initial=0) < reach and (to_ink[model > 0] < reach / 3).mean() > _MATCH)


def _cropped(ink: _Mask) -> _Mask:
    x, y, width, height = cv2.boundingRect(ink.view(np.uint8))
    return ink[y : y + height, x : x + width]


def _squared(ink: _Mask) -> _Mask:
    return np.asarray(cv2.resize(ink.astype(np.float32), (_PIXELS, _PIXELS)) > 0.5)
