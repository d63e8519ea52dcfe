"""Check boxes and radio buttons that are only drawings, as in a printed web page or a flattened form.

Programs draw a frame and a tick in many ways. So shapes only say where to look, and a few pixels say what is there.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pymupdf
from numpy.typing import NDArray

from pagemill.pdf.content import Graphic
from pagemill.pdf.index import RunIndex
from pagemill.pdf.pixels import render_patch
from pagemill.pdf.shapes import LARGEST_SHAPE, MITRE, Shape, read_shapes
from pagemill.rect import Rect

TICKS = frozenset("xX×✓✔✕✖✗✘√●•■")
"""What is typed in a box to tick it."""

_SIDE = (0.55, 2.2)
"""In ems of its label. A smaller square is a bullet, and a larger one a field or an icon."""
_SQUARE = 0.2
"""The share by which the width and height of a box may differ."""
_BORDER = 1.0
"""In points: how much two boxes of one size may differ, if one is filled and the other is stroked."""
_ROW, _BESIDE = 50, 2.5
"""In widths of a box: how far along its row a label may be, and how far if the box has no other sign of being one."""
_MOST_SQUARES = 600
"""More small squares than this beside text are a chart or a map."""
_CONTRAST = 40
"""In levels of 255, between a frame or a tick and what is around it."""
_PAPER = 25
"""In the same levels: how far the inside of an empty box is from white, or from what is around it."""
_LEAST_MARK = 0.06
"""Of the inside of a box."""

# A box is rendered 20 pixels wide, with 5 pixels around it. These are places in that picture.
_PIXELS, _MARGIN = 20, 5
_INSIDE, _RADIUS = (slice(10, 20), slice(10, 20)), (15, slice(7, 15))
_SIDES, _MARGINS = (slice(4, 7), slice(23, 26)), (slice(0, 5), slice(25, 30))
_SQUARE_OUTLINE = [point for edge in (5, 24) for along in (8, 15, 21) for point in ((edge, along), (along, edge))]
_ROUND_OUTLINE = [(int(15 + 9.5 * math.sin(step / 2)), int(15 + 9.5 * math.cos(step / 2))) for step in range(13)]


class Checkbox(NamedTuple):
    rect: Rect
    is_round: bool
    is_ticked: bool


class _Inside(Enum):
    EMPTY = auto()
    MARKED = auto()
    SOLID = auto()
    """Usually a bullet, or a colour in a chart's legend."""


class _Frame(NamedTuple):
    rect: Rect
    is_round: bool
    inside: _Inside


def find_drawn_boxes(
    page: pymupdf.Page, drawing: pymupdf.DisplayList, graphics: Sequence[Graphic], index: RunIndex, taken: list[Rect]
) -> Iterator[Checkbox]:
    """But for those whose places are `taken` by form fields."""
    squares = [rect for rect in _between_bars(graphics) if _is_square(rect) and _has_label(rect, index, _ROW)]
    if not squares and not any(_may_be_frame(graphic, index) for graphic in graphics):
        return
    shapes = read_shapes(page)
    outlines = (shape.rect for shape in shapes if _is_square(shape.rect) and not shape.is_tick)
    squares += (rect for rect in outlines if _has_label(rect, index, _ROW))
    # Boxes come in sets of one size, and so do the samples of a legend, the cells of a grid and icons.
    for members in _by_size(_frames(squares, taken, index, drawing)):
        frames = [frame for frame in members if frame]
        if 2 * len(frames) >= len(members):
            for frame in _checkboxes_among(frames, shapes, index):
                yield Checkbox(frame.rect, frame.is_round, frame.inside is not _Inside.EMPTY)


def _frames(
    squares: list[Rect], taken: list[Rect], index: RunIndex, drawing: pymupdf.DisplayList
) -> Iterator[tuple[Rect, _Frame | None]]:
    """Each square with the frame that it shows, if any. The fill, border and dot of one box come once."""
    if len(squares) > _MOST_SQUARES:
        return
    found = list(taken)
    for rect in sorted(set(squares), key=lambda rect: (-rect.area, rect)):
        if not any(other.holds(rect) for other in found):
            frame = _frame_at(rect, drawing) if TICKS.issuperset(_typed_in(rect, index)) else None
            found += [rect] if frame else []
            yield rect, frame


def _by_size(squares: Iterable[tuple[Rect, _Frame | None]]) -> list[list[_Frame | None]]:
    sets: list[list[_Frame | None]] = []
    width = -math.inf
    for rect, frame in sorted(squares, key=lambda square: square[0].width):
        if rect.width - width > _BORDER:
            sets.append([])
        sets[-1].append(frame)
        width = rect.width
    return sets


def _checkboxes_among(frames: list[_Frame], shapes: Sequence[Shape], index: RunIndex) -> list[_Frame]:
    insides = {frame.inside for frame in frames}
    squares = [frame for frame in frames if not frame.is_round]
    ticks = [shape.rect for shape in shapes if shape.is_tick]
    marked = (frame for frame in squares if frame.inside is _Inside.MARKED)
    ticked = [frame for frame in marked if _typed_in(frame.rect, index) or any(map(frame.rect.holds, ticks))]
    if _Inside.SOLID in insides:
        # A legend has each look once, and no ticks. Among several empty boxes, a solid one is ticked.
        empty = sum(frame.inside is _Inside.EMPTY for frame in squares)
        return frames if empty > 1 or (empty and ticked) else []
    if insides == {_Inside.MARKED}:
        return ticked
    labelled = sum(_has_label(frame.rect, index, _BESIDE) for frame in frames)
    return frames if len(insides) > 1 or labelled > 1 else squares if labelled or len(squares) > 1 else []


def _may_be_frame(graphic: Graphic, index: RunIndex) -> bool:
    """A check that spares most pages the reading of their shapes."""
    rect = graphic.rect
    if rect.width > LARGEST_SHAPE + MITRE or not _is_square(rect):
        return False
    if graphic.is_stroked:
        inset = max(rect.width - index.em, 0) / 2
        return _has_label(rect.grown(-inset, -inset), index, _ROW)
    return rect.width <= LARGEST_SHAPE and _has_label(rect, index, _ROW)


def _is_square(rect: Rect) -> bool:
    return abs(rect.width - rect.height) < _SQUARE * rect.width


def _between_bars(graphics: Sequence[Graphic]) -> Iterator[Rect]:
    """A frame is often four separate lines. These are the places between two level ones of the same length."""
    columns = defaultdict(list)
    for rect in (graphic.rect for graphic in graphics if graphic.is_rectangle):
        if 3 * rect.height < rect.width <= LARGEST_SHAPE:
            columns[round(rect.x0), round(rect.x1)].append(rect)
    for bars in columns.values():
        yield from map(Rect.around, pairwise(sorted(bars, key=lambda bar: bar.y0)))


def _has_label(rect: Rect, index: RunIndex, reach: float) -> bool:
    if rect.width < _SIDE[0] * index.em / 2:
        return False
    box = rect.turned(index.usual_turn, 0, 0)
    row = index.touching(box.grown(reach * box.width, -box.height / 3), index.usual_turn)
    return any(_SIDE[0] <= box.width / run.size <= _SIDE[1] and any(map(str.isalpha, run.text)) for run in row)


def _typed_in(rect: Rect, index: RunIndex) -> list[str]:
    box = rect.turned(index.usual_turn, 0, 0)
    return [
        glyph.text for run in index.touching(box, index.usual_turn) for glyph in run.letters if box.holds(glyph.rect)
    ]


def _frame_at(rect: Rect, drawing: pymupdf.DisplayList) -> _Frame | None:
    around = rect.grown(rect.width * _MARGIN / _PIXELS, rect.height * _MARGIN / _PIXELS)
    pixels = render_patch(drawing, around, _PIXELS / rect.width, _PIXELS / rect.height).pixels
    paper = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0)
    ink = _differs(pixels, paper)
    if _lines_going_on(ink) > 2:
        return None  # A cell of a grid. A box that stands on a rule has two.
    is_square, is_round = (
        all(ink[row - 1 : row + 2, column - 1 : column + 2].any() for row, column in outline)
        for outline in (_SQUARE_OUTLINE, _ROUND_OUTLINE)
    )
    has_corners = all(ink[side, side].any() for side in _SIDES)
    if is_square and has_corners:
        return _Frame(rect, False, _inside(pixels, paper))
    return _Frame(rect, True, _inside(pixels, paper)) if is_round else None


def _lines_going_on(ink: NDArray[np.bool_]) -> int:
    """At how many of their eight ends the sides of a box go on through the margin."""
    return sum(bool(view[end, side].any(axis=1).all()) for view in (ink, ink.T) for end in _MARGINS for side in _SIDES)


def _inside(pixels: NDArray[np.int16], paper: NDArray[np.float64]) -> _Inside:
    ground = np.median(pixels[_INSIDE], axis=(0, 1))
    if _differs(pixels[_INSIDE], ground).mean() > _LEAST_MARK:
        return _Inside.MARKED
    if min(np.abs(ground - paper).max(), 255 - ground.min()) < _PAPER:
        return _Inside.EMPTY
    # A large dot fills the inside, but leaves a ring of paper within the frame.
    return _Inside.SOLID if _differs(pixels[_RADIUS], paper).all() or not _differs(ground, paper) else _Inside.MARKED


def _differs(pixels: NDArray[np.int16] | NDArray[np.float64], colour: NDArray[np.float64]) -> NDArray[np.bool_]:
    return np.asarray(np.abs(pixels - colour).max(axis=-1) > _CONTRAST)
