"""Finding tables and their cells."""

from pagemill.blocks import BlockType
from pagemill.fast.canvas import Canvas
from pagemill.fast.region import Region
from pagemill.rect import Rect
from pagemill.tables import Cell
from pagemill.text import join_lines


def find_tables(canvas: Canvas) -> list[Region]:
    found = canvas.page.find_tables(union=True, refine=True)
    return [
        Region(
            BlockType.TABLE,
            Rect(*table.bbox).scaled(1 / canvas.zoom, 1 / canvas.zoom),
            rows=[
                tuple(Cell(join_lines(c.text.splitlines()), c.rowspan, c.colspan, c.tag == "th") for c in row)
                for row in table.placements
            ],
        )
        for table in (found.tables if found else ())
    ]
