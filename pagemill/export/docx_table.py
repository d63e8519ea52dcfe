"""A table in Word's own terms."""

from collections.abc import Callable, Iterable, Iterator

from docx.oxml import OxmlElement
from docx.oxml.table import CT_Tbl
from docx.oxml.text.paragraph import CT_P
from docx.shared import Emu

from pagemill.export.inline import Span
from pagemill.tables import Cell, Row, column_count, place_cells

_MOST_COLUMNS = 63
"""Word opens no file with a wider table."""


def word_tables(
    rows: list[Row], contents: Iterable[list[Span]], width: int, fill: Callable[[CT_P, list[Span], bool], None]
) -> Iterator[CT_Tbl]:
    """One table, or several if it is too wide. `fill` writes each cell's spans, and is told if it is a header."""
    # Word wants a cell in every row that a tall one reaches, and none missing at a row's end.
    grid: dict[tuple[int, int], tuple[Cell, list[Span] | None]] = {}
    for (row, column, cell), spans in zip(place_cells(rows), contents, strict=True):
        grid.update({(row + down, column): (cell, None if down else spans) for down in range(cell.rowspan)})
    needs = _needs(rows)
    for first in range(0, len(needs), _MOST_COLUMNS):
        band = needs[first : first + _MOST_COLUMNS]
        table, end = CT_Tbl.new_tbl(0, len(band), width), first + len(band)
        table.tblStyle_val = "TableGrid"
        for grid_column, need in zip(table.tblGrid.gridCol_lst, band, strict=True):
            grid_column.w = Emu(width * need // sum(band))
        for row in range(len(rows)):
            line, column = OxmlElement("w:tr"), first
            table.append(line)
            while column < end:
                cell, content = grid.get((row, column), (Cell(""), []))
                box = line.add_tc()
                if cell.colspan > 1:
                    box.grid_span = min(cell.colspan, end - column)
                if cell.rowspan > 1:
                    box.vMerge = "continue" if content is None else "restart"
                fill(box.p_lst[0], content or [], cell.header)
                column += cell.colspan
        yield table


def _needs(rows: list[Row]) -> list[int]:
    """For each column, its claim on the width: its margins and longest word, and a little for long cells."""
    needs = [3] * column_count(rows)
    for _, column, cell in place_cells(rows):
        if cell.colspan == 1:
            word = max(map(len, cell.text.split()), default=0)
            needs[column] = max(needs[column], 3 + min(word, 20) + min(len(cell.text), 100) // 5)
    return needs
