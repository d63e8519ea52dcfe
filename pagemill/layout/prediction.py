"""A first guess at a page's regions, in a time that is in proportion to its text.

The network compares every line with every other, so a very full page is shown to it in parts.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from pagemill.blocks import BlockType
from pagemill.layout.canvas import drawn_canvas, typeset_canvas
from pagemill.layout.network import ask_network
from pagemill.layout.region import Region
from pagemill.page_image import PageImage
from pagemill.rect import Rect
from pagemill.sources import Source
from pagemill.sources.pdf import PdfSource
from pagemill.text.line import Line, Trait, length, mostly, rows, usual_size

_MOST_LINES, _MOST_CHARACTERS = 1000, 20_000
"""On a page that is shown whole. That takes a second or two, and is three times what a dense page of a book holds."""
_LINES_IN_PART = 120
_MOST_GRAPHICS = 5000
"""A page with more is a drawing, of which the network sees only the text. MuPDF would compare each with each."""
_SCANNED_SHARE = 0.1
"""With more of its text than this read from pixels, what a page draws would mislead the network."""
_COLUMN_EMS = 5
"""Lines that start this far apart are in different columns. An indent is less."""
_MARGIN_EMS = 7
"""The paper around a part, as around the text of an ordinary page."""
_EDGE_SHARE = 0.1
"""Of the page's height: where a header or a footer may be."""

# What is so plainly a table that the network need not be asked.
_LEAST_ROWS, _LEAST_COLUMNS, _MOST_WORDS_IN_CELL = 10, 4, 2


def predict_regions(source: Source, page: PageImage, lines: Sequence[Line], *, typeset: bool = False) -> list[Region]:
    """In no order, and with no lines yet. With `typeset` the network sees `lines`, and nothing else of the page."""
    if len(lines) > _MOST_LINES or length(lines) > _MOST_CHARACTERS:
        return _predict_in_parts(lines, page.page.height)
    is_scanned = any(mostly(trait, lines, _SCANNED_SHARE) for trait in (Trait.OCR, Trait.HIDDEN))
    if isinstance(source, PdfSource) and not (typeset or is_scanned or page.layer.graphic_count > _MOST_GRAPHICS):
        drawing = source.drawing(page.page.number)
        return ask_network(drawn_canvas(drawing, page.page.rotation, has_underlines=page.layer.has_underlines))
    return ask_network(typeset_canvas(lines, page.page.width, page.page.height))


def _predict_in_parts(lines: Sequence[Line], height: float) -> list[Region]:
    regions, others = [], []
    for is_cells, group in groupby(rows(lines), _is_row_of_cells):
        run = list(group)
        members = [line for row in run for line in row]
        if is_cells and len(run) >= _LEAST_ROWS:
            regions.append(Region(BlockType.TABLE, Rect.around(line.rect for line in members)))
        else:
            others += members
    return regions + [region for part in _parts(others) for region in _predict_part(part, height)]


def _is_row_of_cells(row: Sequence[Line]) -> bool:
    short = sum(len(line.text.split()) <= _MOST_WORDS_IN_CELL for line in row)
    return short >= max(_LEAST_COLUMNS, len(row) / 2)


def _parts(lines: list[Line]) -> Iterator[list[Line]]:
    """Cut in two again and again: between columns if there are any, or else between paragraphs."""
    if len(lines) <= _LINES_IN_PART:
        yield from [lines] if lines else []
        return
    ordered = sorted(lines, key=lambda line: line.rect.x0)
    cut, step = _widest_step([line.rect.x0 for line in ordered])
    if step < _COLUMN_EMS * usual_size(lines):
        ordered = sorted(lines, key=lambda line: line.rect.y0)
        cut, _ = _widest_step([line.rect.y0 for line in ordered])
    yield from _parts(ordered[:cut])
    yield from _parts(ordered[cut:])


def _widest_step(positions: Sequence[float]) -> tuple[int, float]:
    """The index after it, and its size. It is sought in the middle half, so that neither side is small."""
    quarter = len(positions) // 4
    steps = np.diff(positions[quarter:-quarter])
    return quarter + int(steps.argmax()) + 1, float(steps.max())


def _predict_part(lines: list[Line], page_height: float) -> Iterator[Region]:
    """The network takes the part for a whole page, so some of its guesses cannot be right."""
    margin = _MARGIN_EMS * max(usual_size(lines), 1)
    sheet = Rect.around(line.rect for line in lines).grown(margin, margin)
    moved = [
        line._replace(rect=line.rect.moved(-sheet.x0, -sheet.y0))
        for line in sorted(lines, key=lambda line: (line.rect.y0, line.rect.x0))
    ]
    is_one_column = len(rows(lines)) == len(lines)
    for region in ask_network(typeset_canvas(moved, sheet.width, sheet.height)):
        region.rect = region.rect.moved(sheet.x0, sheet.y0)
        region.votes = [vote._replace(rect=vote.rect.moved(sheet.x0, sheet.y0)) for vote in region.votes]
        is_inside = _EDGE_SHARE < region.rect.y / page_height < 1 - _EDGE_SHARE
        if is_inside and region.type in (BlockType.HEADER, BlockType.FOOTER, BlockType.FOOTNOTE):
            region.type = BlockType.TEXT
        if region.type is BlockType.TABLE and is_one_column:
            region.type = BlockType.TEXT
        yield region
