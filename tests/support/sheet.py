"""A page on which a test draws a table, and the table as it is read back."""

import pymupdf

from pagemill.tables import read_table

LEFT, RIGHT = 72, 520


class Sheet:
    """A page that is written from the top down."""

    def __init__(self, page):
        self.page, self.y = page, 170

    def line(self, *cells, at=(LEFT, -360, -440, -RIGHT), pitch=16, font="helv", shade=None):
        """A negative place is the right end of its cell."""
        if shade:
            self.page.draw_rect((LEFT, self.y, RIGHT, self.y + pitch), color=None, fill=shade)
        for x, text in zip(at, cells, strict=False):
            left = x if x > 0 else -x - pymupdf.get_text_length(text, font, 10)
            self.page.insert_text((left, self.y + pitch - 4), text, fontsize=10, fontname=font)
        self.y += pitch

    def rule(self, left=LEFT - 4, right=RIGHT + 4, **style):
        self.page.draw_line((left, self.y), (right, self.y), **{"width": 0.5, **style})

    def uprights(self, top, *xs, **style):
        for x in xs:
            self.page.draw_line((x, top), (x, self.y), **{"width": 0.5, **style})

    def boxes(self, rows, xs=(LEFT - 4, 220, 370, RIGHT + 4)):
        top = self.y
        self.rule(xs[0], xs[-1])
        for cells in rows:
            self.line(*cells, at=[x + 4 for x in xs], pitch=18)
            self.rule(xs[0], xs[-1])
        self.uprights(top, *xs)


def tables_in(result):
    return [read_table(block.text) for block in result.page.blocks if block.type == "table"]


def texts(result):
    [table] = tables_in(result)
    return [[cell.text for cell in row] for row in table]


def all_texts(result):
    return [[[cell.text for cell in row] for row in table] for table in tables_in(result)]
