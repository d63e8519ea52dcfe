"""Cells that hold a drawing or a picture and no text, such as a rating or a coloured dot. They only look empty."""

from collections import defaultdict

from pagemill.layout.ink import Ink
from pagemill.layout.nearby import Nearby, extent
from pagemill.layout.region import Region
from pagemill.rect import Rect
from pagemill.text.line import Line, Trait

_LEAST_SIDE = 0.45
"""In ems: more than a rule or a leader is thick."""


def has_drawn_cells(table: Region, ink: Ink) -> bool:
    """It looks where the text of an empty cell's row and column would meet. A scan has too many specks to tell."""
    empty = [cell for cell in table.cells if not cell.words]
    if not empty or any(line.traits & (Trait.OCR | Trait.HIDDEN) for line in table.lines):
        return False
    by_row: defaultdict[range, list[Line]] = defaultdict(list)
    by_column: defaultdict[range, list[Line]] = defaultdict(list)
    for cell in table.cells:
        by_row[cell.rows] += cell.words
        by_column[cell.columns] += cell.words
    rows, columns = ({key: extent(words) for key, words in by.items() if words} for by in (by_row, by_column))
    pairs = ((rows.get(cell.rows), columns.get(cell.columns)) for cell in empty)
    places = (Rect(column.x0, row.y0, column.x1, row.y1) for row, column in pairs if row and column)
    em = table.size
    inked = [place for place in places if ink.spread(place.grown(0, -em / 8)) > _LEAST_SIDE * em]
    words = Nearby(table.lines if inked else [])
    return any(not words.touching(place.grown(0, -em / 4)) for place in inked)
