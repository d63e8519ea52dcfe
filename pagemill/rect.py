"""Rectangles in points, from the page's top left corner. A `Box` is the same thing in fractions of the page."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from pagemill.blocks import Box


class _Sheet(Protocol):
    """A page or its text layer."""

    @property
    def width(self) -> float: ...

    @property
    def height(self) -> float: ...


class Rect(NamedTuple):
    x0: float
    y0: float
    x1: float
    y1: float

    @classmethod
    def around(cls, rects: Iterable["Rect"]) -> "Rect":
        lefts, tops, rights, bottoms = zip(*rects, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @classmethod
    def of_box(cls, bbox: Box, sheet: _Sheet) -> "Rect":
        return cls(*bbox).scaled(sheet.width, sheet.height)

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def x(self) -> float:
        """Of the centre, as is `y`."""
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        return (self.y0 + self.y1) / 2

    def holds(self, other: "Rect") -> bool:
        """Whether the centre of `other` is inside."""
        return self.x0 <= other.x <= self.x1 and self.y0 <= other.y <= self.y1

    def shared_width(self, other: "Rect") -> float:
        """Negative where there is a gap, as is `shared_height`."""
        return min(self.x1, other.x1) - max(self.x0, other.x0)

    def shared_height(self, other: "Rect") -> float:
        return min(self.y1, other.y1) - max(self.y0, other.y0)

    def share_in(self, other: "Rect") -> float:
        """How much of this rectangle lies in `other`, from 0 to 1."""
        width, height = self.shared_width(other), self.shared_height(other)
        return width * height / self.area if width > 0 and height > 0 else 0.0

    def grown(self, across: float, down: float) -> "Rect":
        return Rect(self.x0 - across, self.y0 - down, self.x1 + across, self.y1 + down)

    def moved(self, across: float, down: float) -> "Rect":
        return Rect(self.x0 + across, self.y0 + down, self.x1 + across, self.y1 + down)

    def scaled(self, across: float, down: float) -> "Rect":
        return Rect(self.x0 * across, self.y0 * down, self.x1 * across, self.y1 * down)

    def turned(self, degrees: int, width: float, height: float) -> "Rect":
        """Its place once a page of this size has been turned clockwise."""
        if degrees == 0:
            return self
        return Rect(height - self.y1, self.x0, height - self.y0, self.x1).turned(degrees - 90, height, width)

    def box(self, width: float, height: float) -> Box:
        """Cut to a page of this size."""
        x0, y0, x1, y1 = (round(min(max(edge, 0.0), 1.0), 4) for edge in self.scaled(1 / width, 1 / height))
        return x0, y0, x1, y1
