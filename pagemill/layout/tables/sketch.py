"""A grey picture of a PDF page's straight lines and filled boxes alone, made without rendering the page.

Painting them in order leaves out what a reader cannot see, such as white lines and the seam between two fills.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from pagemill.rect import Rect

Grey = NDArray[np.uint8]

_STRAIGHT = 1.0
"""In points: how far a level or upright line may drift."""
_THIN = 3.0
"""In points: a shape or an image as thin as this is a line."""
_SEAM = 0.1
"""In points: how far a fill may fall short of its neighbour, because the file rounds their places."""


class _Box(NamedTuple):
    rect: Rect
    grey: float = 0.0
    opacity: float = 1.0


def sketch(page: pymupdf.Page, drawing: pymupdf.DisplayList, rotation: int, zoom: float) -> Grey | None:
    """Of the page as displayed and then turned clockwise by `rotation`. None if nothing is drawn."""
    # Replaying the display list is quick, and says whether the page's paths are worth reading again.
    listed = pymupdf.TextPage(drawing.get_textpage(pymupdf.TEXT_COLLECT_VECTORS | pymupdf.TEXT_PRESERVE_IMAGES))
    has_paths = any(block.m_internal.type == mupdf.FZ_STEXT_BLOCK_VECTOR for block in listed.this)
    boxes = [*(_drawn_boxes(page) if has_paths else ()), *_thin_images(listed, page.derotation_matrix)]
    if not boxes:
        return None
    sheet = page.rect * page.derotation_matrix
    grey = np.full((math.ceil(sheet.height * zoom), math.ceil(sheet.width * zoom)), 255, np.uint8)
    for rect, shade, opacity in boxes:
        place = pixels_of(rect, zoom)
        grey[place] = shade if opacity == 1 else grey[place] * (1 - opacity) + shade * opacity
    return np.ascontiguousarray(np.rot90(grey, -(page.rotation + rotation) // 90))


def pixels_of(rect: Rect, zoom: float) -> tuple[slice, slice]:
    """At least one each way, so that a hairline shows."""
    x0, y0, x1, y1 = (round(edge * zoom) for edge in rect)
    return slice(max(y0, 0), max(y1, y0 + 1, 0)), slice(max(x0, 0), max(x1, x0 + 1, 0))


def _drawn_boxes(page: pymupdf.Page) -> Iterator[_Box]:
    """In the order that they are painted, and cut to their clipping paths."""
    clips: list[tuple[int, Rect]] = []
    for path in page.get_cdrawings(extended=True):
        while clips and clips[-1][0] >= path["level"]:
            clips.pop()
        if path["type"] == "clip":
            clips.append((path["level"], Rect(*path["scissor"])))
        elif path["type"] != "group":
            for box in _painted(path):
                rect = _clipped(box.rect, clips[-1][1]) if clips else box.rect
                if rect.width >= 0 and rect.height >= 0:
                    yield box._replace(rect=rect)


def _painted(path: dict[str, Any]) -> Iterator[_Box]:
    if path.get("fill"):
        for rect in _fills(path):
            seam = _SEAM if min(rect.width, rect.height) > _THIN else 0
            yield _Box(rect.grown(seam, seam), _grey(path["fill"]), path.get("fill_opacity", 1))
    if path.get("color"):
        reach = (path.get("width") or 0) / 2
        for ends in _sides(path):
            rect = _upright(ends)
            if min(rect.width, rect.height) < _STRAIGHT:
                wide = rect.grown(0, reach) if rect.width > rect.height else rect.grown(reach, 0)
                yield _Box(wide, _grey(path["color"]), path.get("stroke_opacity", 1))


def _fills(path: dict[str, Any]) -> Iterator[Rect]:
    """Its rectangles. Another outline counts as its bounding box if it is thin, or a box with round corners."""
    whole = Rect(*path["rect"])
    rects = [_upright(item[1]) for item in path["items"] if item[0] == "re"]
    if rects:
        is_frame = len(rects) == 2 and max(rects[0].share_in(rects[1]), rects[1].share_in(rects[0])) > 0.99
        yield from _edges(whole) if is_frame else rects
        return
    straight = sum(abs(x1 - x0) + abs(y1 - y0) for x0, y0, x1, y1 in _sides(path) if x0 == x1 or y0 == y1)
    if min(whole.width, whole.height) < _THIN or 0.7 < straight / (2 * (whole.width + whole.height)) < 1.01:
        yield whole


def _sides(path: dict[str, Any]) -> Iterator[tuple[float, float, float, float]]:
    """The two ends of each straight part."""
    for kind, *points in path["items"]:
        if kind == "l":
            yield *points[0], *points[1]
        elif kind == "re":
            yield from _edges(_upright(points[0]))
        elif kind == "qu":
            top_left, top_right, bottom_left, bottom_right = points[0]
            for corner in top_left, bottom_right:
                yield from ((*corner, *top_right), (*corner, *bottom_left))


def _edges(rect: Rect) -> list[Rect]:
    x0, y0, x1, y1 = rect
    return [Rect(x0, y0, x1, y0), Rect(x0, y1, x1, y1), Rect(x0, y0, x0, y1), Rect(x1, y0, x1, y1)]


def _thin_images(listed: pymupdf.TextPage, derotation: pymupdf.Matrix) -> Iterator[_Box]:
    """Some programs, such as dvips, draw each rule as an image."""
    images = (block.m_internal for block in listed.this if block.m_internal.type == mupdf.FZ_STEXT_BLOCK_IMAGE)
    rects = (Rect(*pymupdf.Rect(mupdf.FzRect(image.bbox)) * derotation) for image in images)
    return (_Box(rect) for rect in rects if min(rect.width, rect.height) < _THIN)


def _upright(corners: tuple[float, float, float, float]) -> Rect:
    x0, y0, x1, y1 = corners
    return Rect(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def _clipped(rect: Rect, clip: Rect) -> Rect:
    return Rect(max(rect.x0, clip.x0), max(rect.y0, clip.y0), min(rect.x1, clip.x1), min(rect.y1, clip.y1))


def _grey(colour: tuple[float, float, float]) -> float:
    red, green, blue = colour
    return min(max(round(255 * (0.3 * red + 0.59 * green + 0.11 * blue)), 0), 255)
