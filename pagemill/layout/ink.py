"""What can be learnt from a page's pixels in a few milliseconds, without reading them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pagemill.page_image import PageImage, overview_factor
from pagemill.rect import Rect

cv2.setNumThreads(1)

Mask = NDArray[np.uint8]

_CONTRAST = 40
_FAINT_CONTRAST = 12
_RULE_LENGTH = 35
"""In pixels of the overview: longer than any stroke of a letter in body type."""
_SPECK = 12
"""In square pixels: smaller than a full stop."""
_PARENT = 3
"""Where OpenCV gives the contour that another lies in."""


@dataclass(frozen=True)
class Ink:
    """Where a page has edges, which ink of any colour makes on paper of any colour. Rectangles are in points."""

    mask: Mask
    faint: Mask
    """With the edges of pale colours too, where the paper is clean enough to tell them from its grain."""
    zoom: float
    """Pixels to the point."""

    @classmethod
    def of(cls, image: Image.Image, width: float) -> Self:
        return cls._of_grey(np.asarray(image.convert("L").reduce(overview_factor(image.size))), width)

    @classmethod
    def of_page(cls, page: PageImage) -> Self:
        return cls._of_grey(np.asarray(cv2.cvtColor(page.overview, cv2.COLOR_RGB2GRAY)), page.page.width)

    @classmethod
    def _of_grey(cls, grey: NDArray[np.uint8], width: float) -> Self:
        edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, _kernel(2, 2))
        is_clean = np.count_nonzero(edges <= 1) > 0.5 * edges.size
        mask, faint = edges > _CONTRAST, edges > (_FAINT_CONTRAST if is_clean else _CONTRAST)
        return cls(mask.view(np.uint8), faint.view(np.uint8), grey.shape[1] / width)

    @property
    def sheet(self) -> Rect:
        return self._rect(0, 0, self.mask.shape[1], self.mask.shape[0])

    @property
    def extent(self) -> Rect:
        """Around all of it."""
        return self._rect(*cv2.boundingRect(self.faint))

    @property
    def pixel_count(self) -> int:
        return int(np.count_nonzero(self.mask))

    def share(self, rect: Rect) -> float:
        part = self.mask[self._slices(rect)]
        return np.count_nonzero(part) / max(part.size, 1)

    def is_blank(self, rect: Rect) -> bool:
        return not self.faint[self._slices(rect, margin=1)].any()

    def spread(self, rect: Rect) -> float:
        """The lesser of the width and the height that have ink in `rect`. A rule or a row of dots has little."""
        part = self.mask[self._slices(rect)]
        return min(int(np.count_nonzero(part.any(axis=axis))) for axis in (0, 1)) / self.zoom

    def without(self, rects: Iterable[Rect]) -> Self:
        mask, faint = self.mask.copy(), self.faint.copy()
        for rect in rects:
            place = self._slices(rect, margin=2)
            mask[place] = faint[place] = 0
        return type(self)(mask, faint, self.zoom)

    def without_rules(self) -> Self:
        return self._without_rules

    def strips(self, *, sideways: bool = False, gap: float = 0) -> list[Rect]:
        """Shapes like a line of text, or like part of one. Parts are joined across a `gap`, in points."""
        reach = max(round(gap * self.zoom), 7) | 1
        found = []
        for x, y, pixels in _shapes(self.mask, *((1, reach) if sideways else (reach, 1))):
            height, width = pixels.shape
            long, thick = (height, width) if sideways else (width, height)
            if 6 <= thick <= 80 and long >= 2.5 * thick and np.count_nonzero(pixels) > 0.3 * pixels.size:
                found.append(self._rect(x, y, width, height))
        return found

    def patches(self, *, reach: int = 11) -> list[Rect]:
        """Ink that lies close together. `reach` is how far apart it may be across the page, in pixels."""
        shapes = _shapes(self.faint, reach, 11)
        return [self._rect(x, y, pixels.shape[1], pixels.shape[0]) for x, y, pixels in shapes if pixels.size > _SPECK]

    @cached_property
    def _without_rules(self) -> Self:
        mask, faint = self.mask.copy(), self.faint.copy()
        for band in _bands(self.mask, _RULE_LENGTH):
            level, upright = (
                cv2.morphologyEx(self.mask[band], cv2.MORPH_OPEN, _kernel(*shape))
                for shape in ((_RULE_LENGTH, 1), (1, _RULE_LENGTH))
            )
            kept = ~cv2.dilate(level | upright, _kernel(3, 3))
            mask[band] &= kept
            faint[band] &= kept
        return type(self)(mask, faint, self.zoom)

    def _rect(self, x: int, y: int, width: int, height: int) -> Rect:
        return Rect(x, y, x + width, y + height).scaled(1 / self.zoom, 1 / self.zoom)

    def _slices(self, rect: Rect, margin: int = 0) -> tuple[slice, slice]:
        (x0, y0, x1, y1), zoom = rect, self.zoom
        return (
            slice(max(int(y0 * zoom - margin), 0), max(int(y1 * zoom + margin), 0) + 1),
            slice(max(int(x0 * zoom - margin), 0), max(int(x1 * zoom + margin), 0) + 1),
        )


def _kernel(width: int, height: int) -> Mask:
    return np.ones((height, width), np.uint8)


def _bands(mask: Mask, margin: int) -> Iterator[tuple[slice, slice]]:
    """The parts of `mask` that have ink, with `margin` pixels around each. Most of a mask is usually empty."""
    rows = np.flatnonzero(mask.max(axis=1))
    for run in np.split(rows, np.flatnonzero(np.diff(rows) > 2 * margin) + 1) if len(rows) else ():
        down = _around(run, margin)
        yield down, _around(np.flatnonzero(mask[down].max(axis=0)), margin)


def _around(indices: NDArray[np.intp], margin: int) -> slice:
    return slice(max(int(indices[0]) - margin, 0), int(indices[-1]) + margin + 1)


def _shapes(mask: Mask, width: int, height: int) -> Iterator[tuple[int, int, Mask]]:
    """The left, top and pixels of each connected shape, from the top down. Gaps smaller than this size are filled."""
    for down, across in _bands(mask, max(width, height)):
        closed = np.asarray(cv2.morphologyEx(mask[down, across], cv2.MORPH_CLOSE, _kernel(width, height)))
        for x, y, shape_width, shape_height in _bounding_boxes(closed):
            yield across.start + x, down.start + y, closed[y : y + shape_height, x : x + shape_width]


def _bounding_boxes(mask: Mask) -> list[cv2.typing.Rect]:
    """The left, top, width and height of each connected shape, from the top down."""
    contours, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = (contour for index, contour in enumerate(contours) if family[0, index, _PARENT] < 0)  # The rest are holes.
    return sorted(map(cv2.boundingRect, outer), key=lambda shape: (shape[1], shape[0]))
