"""Whether a grid is a table. The less the page does to mark one, the more the grid itself must show."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from pagemill.blocks import BlockType
from pagemill.layout.region import Region
from pagemill.layout.tables.numbers import is_number
from pagemill.text.line import CONTENTS_LINE, Line, length, row_text, rows

# The least share of a table's cells that have text.
_FILLED_IF_ALIGNED, _FILLED_IF_RULED, _FILLED_IN_FIGURE = 0.2, 0.3, 0.7
_LEAST_CELLS, _LEAST_IN_COLUMN, _LEAST_IN_FIGURE = 4, 3, 6
"""Cells with text. A chart has a lattice too, with little in it."""
_MOST_LINES_IN_COLUMN = 3
"""For each cell of a table of one column, on average. Longer ones are paragraphs in boxes."""
_CLEAR_FIT = 0.7
_MOST_LABEL_WORDS = 25
_RISING = 0.8
"""The share of the page numbers in a table of contents that do not fall. A list of figures may follow it."""


def may_be_table(lines: Sequence[Line]) -> bool:
    """Not a chart with its labels on their sides, nor a table of contents, which reads better as lines."""
    if not lines or 2 * length(line for line in lines if line.is_level) < length(lines):
        return False
    printed = rows(lines)
    pages = [int(match[1]) for row in printed if (match := CONTENTS_LINE.search(row_text(row)))]
    rising = sum(page <= following for page, following in pairwise(pages))
    return 2 * len(pages) < len(printed) or rising < _RISING * (len(pages) - 1)


def is_ruled_table(table: Region, kinds: Collection[BlockType]) -> bool:
    """For a grid in a lattice. `kinds` are those of the regions that the layout network sees there."""
    written = [cell for cell in table.cells if cell.words]
    height, width = _shape(table)
    if width == 1:
        is_short = BlockType.TABLE in kinds or len(table.lines) <= _MOST_LINES_IN_COLUMN * height
        return is_short and len(written) >= _LEAST_IN_COLUMN
    if BlockType.TABLE in kinds:
        return True
    if height == 1:
        return _is_last_row(table) and BlockType.FIGURE not in kinds
    names = sum(cell.rows.start == 0 for cell in written)
    labels = sum(cell.columns.start == 0 for cell in written)
    is_named = names >= max(width - 1, 2) or labels >= max(height - 1, _LEAST_IN_COLUMN)
    if BlockType.FIGURE not in kinds:
        return is_named or (len(written) >= _LEAST_CELLS and _filled(table) >= _FILLED_IF_RULED)
    if len(written) >= _FILLED_IN_FIGURE * height * width:
        return len(written) >= _LEAST_IN_FIGURE
    return is_named and len(written) <= names + labels  # A table that is still to be filled in.


def is_aligned_table(table: Region) -> bool:
    """The gaps in widely spaced prose can pass for columns, but most of the text then runs across them."""
    body = [cell for row in table.rows for cell in row if not cell.header]
    is_prose = 2 * sum(len(cell.text) for cell in body if cell.colspan > 1) > sum(len(cell.text) for cell in body)
    is_grid = sum(len(row) > 1 for row in table.rows) > 1 or _is_last_row(table)
    return is_grid and _filled(table) >= _FILLED_IF_ALIGNED and not is_prose


def has_short_labels(table: Region) -> bool:
    """For a grid that only rules or a caption point to. Columns of prose under a running header have rules too."""
    labels = [len(cell.words) for cell in table.cells if cell.words and cell.columns.start == 0]
    has_body = len(table.rows) > 2 or any(is_number(cell.text) for cell in table.rows[-1][1:-1])
    return has_body and 0 < max(labels, default=0) <= _MOST_LABEL_WORDS and table.fit > _CLEAR_FIT


def _is_last_row(table: Region) -> bool:
    """A table's last row may be alone on the next page. A running header has no two amounts."""
    first, *others = table.rows
    return not others and sum(is_number(cell.text) for cell in first[1:]) > 1


def _shape(table: Region) -> tuple[int, int]:
    return len(table.rows), max(cell.columns.stop for cell in table.cells)


def _filled(table: Region) -> float:
    height, width = _shape(table)
    return sum(len(cell.rows) * len(cell.columns) for cell in table.cells if cell.words) / (height * width)
