"""Leaving out text that a page holds but does not show.

Colours and the order of painting say which words are in doubt. Blend modes, masks and clips make that only a guess, so
those words are then rendered with and without their glyphs. Most pages have none, and need no pixels.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from statistics import median
from typing import NamedTuple

import numpy as np
import pymupdf

from pagemill.pdf.content import Content, Graphic
from pagemill.pdf.glyphs import Glyph, Run, extent
from pagemill.pdf.index import RunIndex
from pagemill.pdf.pictures import pictures_at_text
from pagemill.pdf.pixels import render_patch
from pagemill.rect import Rect
from pagemill.text.line import Trait

WHITE = 0xFFFFFF
_DOUBTFUL_CONTRAST = 40
"""In levels of 255, in the colour that differs most. Text that is nearer than this to its background is rendered."""
_VISIBLE_CONTRAST = 10
"""In the same levels: the least that a reader notices."""
_PIXELS_PER_EM = 12
_MOST_PIXELS = 4_000_000
_BAND_GAP = 30
"""In points: words that are further apart down the page are rendered apart."""
_TINY, _SMALL_PAGE = 1.6, 800
"""In points: type that prints as a dot, and the longer side under which a page's type may be smaller in proportion."""
_FEWEST_SPACED, _NARROW = 4, 0.3
"""How many glyphs tell their size by their distances, and the width of a narrow one in ems."""
_MAP_CELLS = 400
"""Along the page's longer side. A cell is then smaller than a letter."""
_SCAN_SHARE = 0.85
"""How much of a page its pictures cover if it is a scan."""
_STAMP_SIZE = 2
"""Type this many times larger than a word can lie across it and leave it legible."""


class _Word(NamedTuple):
    run: Run
    glyphs: list[Glyph]
    rect: Rect
    """On the page as displayed."""


def remove_hidden(content: Content, index: RunIndex, drawing: pymupdf.DisplayList, sheet: Rect) -> bool:
    """Whether any text was removed. What may be the OCR layer of a scan stays, as `Trait.HIDDEN`."""
    pictures = pictures_at_text(drawing, content.runs, index)
    scanned = _scan_order(pictures, sheet)
    fills = [graphic for graphic in content.graphics if not (graphic.is_stroked or graphic.is_faint)]
    surface = _Surface(sorted([*fills, *pictures], key=lambda fill: fill.order), sheet)
    tiny = _TINY * min(max(sheet.width, sheet.height) / _SMALL_PAGE, 1)
    hidden: set[Glyph] = set()
    doubtful: list[_Word] = []
    for run in (run for run in content.runs if run.glyphs):
        is_unpainted = not any(glyph.style.is_painted for glyph in run.glyphs)
        if run.order < scanned or (is_unpainted and surface.may_show_text(run)):
            run.traits |= Trait.HIDDEN
        else:
            hidden.update(_unseen(run, tiny))
            doubtful += surface.doubtful_words(run, hidden)
    unsure = hidden.union(*(word.glyphs for word in doubtful))
    for band in _bands(doubtful):
        hidden.update(_not_rendered(band, index, unsure, drawing))
    if hidden:
        for run in content.runs:
            run.remove(hidden)
    return any(glyph.text.isalnum() for glyph in hidden)


@lru_cache(maxsize=1024)
def is_alike(colour: int, other: int) -> bool:
    channels = zip(colour.to_bytes(3), other.to_bytes(3), strict=True)
    return all(abs(one - two) < _DOUBTFUL_CONTRAST for one, two in channels)


def _scan_order(pictures: Sequence[Graphic], sheet: Rect) -> int:
    """How many glyphs lie under a scan. Some scanners write their OCR in ordinary type and lay the picture on top."""
    covered = 0.0
    for picture in reversed(pictures):
        covered += picture.is_opaque * sheet.share_in(picture.rect)
        if covered > _SCAN_SHARE:
            return picture.order
    return 0


def _unseen(run: Run, tiny: float) -> Iterator[Glyph]:
    for style, glyphs in run.spans():
        # The glyphs of a Type 3 font are drawings, which MuPDF may list as unpainted and of any size.
        if style.font.name.startswith("Type3"):
            continue
        if not style.is_painted or (style.size < tiny and all(glyph.y1 - glyph.y0 < tiny for glyph in glyphs)):
            yield from glyphs
    # How far apart they stand is true, though.
    for small in (list(same) for holds, same in groupby(run.glyphs, lambda glyph: glyph.style.size < tiny) if holds):
        places = [glyph.x0 for glyph in small]
        if len(small) >= _FEWEST_SPACED and max(places) - min(places) < len(small) * tiny * _NARROW:
            yield from small


class _Surface:
    """Which fill is on top at each place of a page."""

    def __init__(self, fills: Sequence[Graphic], sheet: Rect) -> None:
        self._zoom = _MAP_CELLS / max(sheet.width, sheet.height, 1)
        self._fills = [Graphic(sheet, 0, WHITE), *fills]
        self._top = np.zeros((_MAP_CELLS + 1, _MAP_CELLS + 1), np.int32)
        for number, fill in enumerate(fills, 1):
            if min(fill.rect.width, fill.rect.height) * self._zoom >= 1:  # Rules hide nothing.
                self._top[self._cells(fill.rect)] = number

    def may_show_text(self, run: Run) -> bool:
        """Whether a picture or curves lie at its place."""
        return any(not _is_plain(fill) for fill in self._fills_at(run.rect, run.turn))

    def doubtful_words(self, run: Run, hidden: set[Glyph]) -> Iterator[_Word]:
        colours = {style.colour for style, _ in run.spans()}
        if not any(_may_hide(fill, run, colour) for fill in self._fills_at(run.rect, run.turn) for colour in colours):
            return

        def is_doubtful(glyph: Glyph) -> bool:
            if glyph in hidden or not glyph.text.strip():
                return False
            x, y = (glyph.x0 + glyph.x1) / 2, (glyph.y0 + glyph.y1) / 2
            return any(_may_hide(fill, run, glyph.style.colour) for fill in self._fills_at(Rect(x, y, x, y), run.turn))

        for glyphs in (list(glyphs) for holds, glyphs in groupby(run.glyphs, is_doubtful) if holds):
            yield _Word(run, glyphs, _on_page(extent(glyphs), run.turn))

    def _fills_at(self, rect: Rect, turn: int) -> list[Graphic]:
        numbers = set(self._top[self._cells(_on_page(rect, turn))].ravel().tolist())
        return [self._fills[number] for number in numbers]

    def _cells(self, rect: Rect) -> tuple[slice, slice]:
        """At least one, unless `rect` is off the page."""
        x0, y0, x1, y1 = [max(round(edge * self._zoom), 0) for edge in rect]
        return slice(y0, max(y1, y0 + 1)), slice(x0, max(x1, x0 + 1))


def _is_plain(fill: Graphic) -> bool:
    """Whether all of its box has its colour."""
    return fill.colour is not None and fill.is_rectangle and fill.is_opaque


def _may_hide(fill: Graphic, run: Run, colour: int) -> bool:
    if fill.order > run.order or (fill.colour is not None and is_alike(colour, fill.colour)):
        return True
    return not _is_plain(fill) and is_alike(colour, WHITE)


def _bands(words: list[_Word]) -> list[list[_Word]]:
    bands: list[list[_Word]] = []
    for word in sorted(words, key=lambda word: word.rect.y0):
        if not bands or word.rect.y0 - bands[-1][-1].rect.y1 > _BAND_GAP:
            bands.append([])
        bands[-1].append(word)
    return bands


def _not_rendered(
    words: Sequence[_Word], index: RunIndex, unsure: set[Glyph], drawing: pymupdf.DisplayList
) -> Iterator[Glyph]:
    """The glyphs of those words that change no pixels of their own."""
    area, sizes = Rect.around(word.rect for word in words), [word.glyphs[0].style.size for word in words]
    zoom = min(_PIXELS_PER_EM / min(sizes), (_MOST_PIXELS / area.grown(1, 1).area) ** 0.5)
    shown, bare = (render_patch(drawing, area, zoom, zoom, with_text=each) for each in (True, False))
    changes = np.abs(shown.pixels - bare.pixels) > _VISIBLE_CONTRAST
    ink = changes[..., 0] | changes[..., 1] | changes[..., 2]
    # Where other text was painted in the same place, the ink is that text's, unless it is only a shadow.
    texts, largest = {word.run.text for word in words}, _STAMP_SIZE * median(sizes)
    for run in (run for turn in index.turns for run in index.touching(area.turned(turn, 0, 0), turn)):
        is_shadow = run.text in texts and unsure.isdisjoint(run.glyphs)
        if run.size < largest and Trait.HIDDEN not in run.traits and not is_shadow:
            for is_unsure, glyphs in groupby(run.letters, unsure.__contains__):
                other = [glyph for glyph in glyphs if glyph.text.isalnum()]  # White figures are set on bullets.
                if other and not is_unsure:
                    ink[shown.slices(_on_page(extent(other), run.turn), margin=1)] = False
    for run, word, _ in words:
        inked = sum(ink[shown.slices(_on_page(glyph.rect, run.turn))].any() for glyph in word)
        if 2 * inked < len(word):
            yield from word


def _on_page(rect: Rect, turn: int) -> Rect:
    return rect.turned(-turn % 360, 0, 0)
