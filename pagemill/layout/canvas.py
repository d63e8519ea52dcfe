"""The layout network measures a MuPDF text page: upright, of ordinary size, with its text in it. This makes one."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import pymupdf
from pymupdf import mupdf

from pagemill.rect import Rect
from pagemill.text.line import Line, usual_size

_LONG_EDGE = (400, 1300)
"""In points: the sizes of page that the network knows."""
_BODY_SIZE = 10
_MOST_BLOCKS_FOR_COLUMNS, _MOST_BLOCKS_FOR_TABLES = 200, 2000
"""Of text, images and strokes. MuPDF's time to find columns grows with their cube, and for tables with their square."""
_FLAGS = (
    pymupdf.TEXT_PRESERVE_IMAGES
    | pymupdf.TEXT_PRESERVE_WHITESPACE
    | pymupdf.TEXT_PRESERVE_LIGATURES
    | pymupdf.TEXT_ACCURATE_BBOXES
    | pymupdf.TEXT_COLLECT_VECTORS
    | pymupdf.TEXT_LAZY_VECTORS
    | pymupdf.TEXT_FUZZY_VECTORS
    | pymupdf.TEXT_COLLECT_STRUCTURE
    | pymupdf.TEXT_CLIP
)


class Canvas(NamedTuple):
    text: pymupdf.TextPage
    zoom: float
    """Its points to one of the real page's."""

    def lines(self) -> Iterator[tuple[Rect, str]]:
        """MuPDF's own lines: it measures alignment to a hundredth of a point, so the boxes must be its own.

        `extractDICT` gives the same, but also encodes every image, which takes ten times as long.
        """
        page, buffer = self.text.this.m_internal, mupdf.fz_new_buffer(128)
        sheet, place = mupdf.FzRect(page.mediabox), mupdf.ll_fz_stext_page_block_iterator_begin_dfs(page)
        bounds = Rect(*self.text.rect)
        while not mupdf.ll_fz_stext_page_block_iterator_eod_dfs(place):
            for line in mupdf.FzStextBlock(place.block) if place.block.type == mupdf.FZ_STEXT_BLOCK_TEXT else ():
                described: dict[str, Any] = {}
                box = pymupdf.extra.JM_make_spanlist(described, line, 0, buffer, sheet)
                rect, text = Rect(box.x0, box.y0, box.x1, box.y1), " ".join(span["text"] for span in described["spans"])
                if text.strip() and rect.share_in(bounds):
                    yield rect, text.strip()
            place = mupdf.ll_fz_stext_page_block_iterator_next_dfs(place)


def drawn_canvas(drawing: pymupdf.DisplayList, turn: int, *, has_underlines: bool) -> Canvas:
    """Of all that a page draws, turned clockwise. To find underlines, MuPDF compares every glyph with every other."""
    zoom = _fitted(1.0, drawing.rect.width, drawing.rect.height)
    return Canvas(
        _text_page(drawing, zoom, turn, _FLAGS | (pymupdf.TEXT_COLLECT_STYLES if has_underlines else 0)), zoom
    )


def typeset_canvas(lines: Sequence[Line], width: float, height: float) -> Canvas:
    """Of a page of this size with nothing on it but `lines`."""
    zoom = _fitted(_BODY_SIZE / max(usual_size(lines), 0.1), width, height)
    return Canvas(_text_page(_typeset(lines, width, height, zoom), 1, 0, _FLAGS), zoom)


def _fitted(zoom: float, width: float, height: float) -> float:
    return min(max(zoom, _LONG_EDGE[0] / max(width, height)), _LONG_EDGE[1] / max(width, height))


def _text_page(drawing: pymupdf.DisplayList, zoom: float, turn: int, flags: int) -> pymupdf.TextPage:
    matrix = pymupdf.Matrix(zoom, zoom).prerotate(turn)
    sheet = drawing.rect * matrix
    matrix *= pymupdf.Matrix(1, 0, 0, 1, -sheet.x0, -sheet.y0)
    text = mupdf.FzStextPage(mupdf.FzRect(0, 0, sheet.width, sheet.height))
    device = mupdf.fz_new_stext_device(text, mupdf.FzStextOptions(flags))
    everything = mupdf.FzRect(mupdf.FzRect.Fixed_INFINITE)
    mupdf.fz_run_display_list(drawing.this, device, mupdf.FzMatrix(*matrix), everything, mupdf.FzCookie())
    mupdf.fz_close_device(device)
    _analyse(text)
    return pymupdf.TextPage(text)


def _analyse(text: mupdf.FzStextPage) -> None:
    """Have MuPDF find columns, paragraphs and tables. The network does a little better with these hints."""
    blocks = sum(1 for _ in islice(text, _MOST_BLOCKS_FOR_TABLES + 1))
    if blocks <= _MOST_BLOCKS_FOR_COLUMNS:
        mupdf.fz_segment_stext_page(text)
    mupdf.fz_paragraph_break(text)
    if blocks <= _MOST_BLOCKS_FOR_TABLES:
        mupdf.ll_fz_table_hunt(text.m_internal, mupdf.FzStextOptions().table_hunt_options)


def _typeset(lines: Sequence[Line], width: float, height: float, zoom: float) -> pymupdf.DisplayList:
    """A page with text that fills the box of each line."""
    operators = ["BT"]
    for line in lines:
        # The model looks at a line's digits, capitals and punctuation; any letter can stand for the others.
        text = "".join(sign if sign.isascii() else "n" if sign.isalpha() else "-" for sign in line.text.strip())
        rect = line.rect.scaled(zoom, zoom)
        size = rect.height / 0.93
        stretch = rect.width / max(size * sum(map(_ems, text)), 0.1)
        baseline = height * zoom - rect.y1 + 0.21 * size
        operators.append(
            f"/helv {size:.2f} Tf {stretch:.4f} 0 0 1 {rect.x0:.2f} {baseline:.2f} Tm <{text.encode().hex()}> Tj"
        )
    with pymupdf.open() as scratch:
        sheet = scratch.new_page(width=max(width * zoom, 3), height=max(height * zoom, 3))
        sheet.insert_text((0, 0), " ", fontname="helv")  # This gives it the font and a content stream.
        scratch.update_stream(sheet.get_contents()[0], "\n".join([*operators, "ET"]).encode(), compress=False)
        return sheet.get_displaylist()


@cache
def _ems(sign: str) -> float:
    """Its width in Helvetica."""
    return float(pymupdf.Font("helv").text_length(sign, 1))
