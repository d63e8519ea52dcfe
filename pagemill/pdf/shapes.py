"""The exact outlines of a page's small drawings. MuPDF lists them beside the text too, but only as loose boxes."""

from typing import Any, NamedTuple

import pymupdf

from pagemill.rect import Rect

LARGEST_SHAPE = 26
"""In points: the side of a large check box."""
MITRE = 45
"""In points: how much wider than a stroked curve MuPDF's box around it may be."""
_TICK_SEGMENTS = 12
"""As many as the outline of a cross has."""


class Shape(NamedTuple):
    rect: Rect
    segments: list[tuple[Any, ...]]
    """As PyMuPDF gives them: a kind, such as "l" for a line and "c" for a curve, and then points."""

    @property
    def is_tick(self) -> bool:
        """Whether it is a few straight strokes, one of them at a slant, as a tick or a cross is."""
        lines = [segment[1:] for segment in self.segments if segment[0] == "l"]
        is_simple = len(lines) == len(self.segments) <= _TICK_SEGMENTS
        return is_simple and any(min(abs(x1 - x0), abs(y1 - y0)) > self.rect.width / 4 for (x0, y0), (x1, y1) in lines)


def read_shapes(page: pymupdf.Page) -> list[Shape]:
    """On the page as displayed, with those of annotations. This interprets the page again."""
    turn, width, height = page.rotation, page.rect.width, page.rect.height
    size = (height, width) if turn % 180 else (width, height)
    paths = ((Rect(*path["rect"]), path["items"]) for path in page.get_cdrawings())
    return [
        Shape(rect.turned(turn, *size), items) for rect, items in paths if max(rect.width, rect.height) <= LARGEST_SHAPE
    ]
