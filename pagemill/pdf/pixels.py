"""Rendering a small part of a page, to settle what its geometry leaves in doubt."""

from typing import NamedTuple

import numpy as np
import pymupdf
from numpy.typing import NDArray
from pymupdf import mupdf

from pagemill.rect import Rect

_EVERYWHERE = (-1e6, -1e6, 1e6, 1e6)
_MARGIN = 0.1
"""In ems: half of a thick stroke, which the outline of its path leaves out."""
_CONTRAST = 40
"""In levels of 255."""


class Patch(NamedTuple):
    pixels: NDArray[np.int16]
    """Rows, columns and the three colours."""
    rect: Rect
    zoom: tuple[float, float]
    """Pixels to the point, across and down."""

    def slices(self, rect: Rect, margin: int = 0) -> tuple[slice, slice]:
        """The rows and columns that `rect` touches, and `margin` more on each side."""
        x0, y0, x1, y1 = rect.moved(-self.rect.x0, -self.rect.y0).scaled(*self.zoom).grown(margin, margin)
        return slice(max(int(y0), 0), max(int(y1 + 1), 0)), slice(max(int(x0), 0), max(int(x1 + 1), 0))


def render_patch(
    drawing: pymupdf.DisplayList, rect: Rect, across: float, down: float, *, with_text: bool = True
) -> Patch:
    """At this many pixels to the point."""
    width, height = round(rect.width * across) + 1, round(rect.height * down) + 1
    pixmap = pymupdf.Pixmap(pymupdf.csRGB, (0, 0, width, height), False)
    pixmap.clear_with(255)
    painter = mupdf.fz_new_draw_device(mupdf.FzMatrix(), pixmap.this)
    device = painter if with_text else mupdf.fz_new_culling_device_with_rects(painter, 1, mupdf.FzRect(*_EVERYWHERE))
    matrix = mupdf.FzMatrix(across, 0, 0, down, -rect.x0 * across, -rect.y0 * down)
    mupdf.fz_run_display_list(drawing.this, device, matrix, mupdf.FzRect(0, 0, width, height), mupdf.FzCookie())
    mupdf.fz_close_device(device)
    if not with_text:
        mupdf.fz_close_device(painter)
    pixels = np.frombuffer(pixmap.samples_mv, np.uint8).reshape(height, width, 3).astype(np.int16)
    return Patch(pixels, rect, (across, down))


def ink_of(drawing: pymupdf.DisplayList, rect: Rect, em: float, pixels_per_em: int) -> NDArray[np.bool_]:
    """Where a small drawing differs from the colour around it. Text is left out."""
    zoom = pixels_per_em / em
    pixels = render_patch(drawing, rect.grown(_MARGIN * em, _MARGIN * em), zoom, zoom, with_text=False).pixels
    paper = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0)
    return np.asarray(np.abs(pixels - paper).max(axis=2) > _CONTRAST)
