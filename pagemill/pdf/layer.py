"""Taking the text layer out of a PDF page."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import pymupdf
from pymupdf import mupdf

from pagemill.pdf.checkboxes import write_checkboxes
from pagemill.pdf.clusters import join_clusters
from pagemill.pdf.content import read_content
from pagemill.pdf.drop_caps import join_drop_caps
from pagemill.pdf.fragments import join_fragments
from pagemill.pdf.index import RunIndex
from pagemill.pdf.line_numbers import split_line_numbers
from pagemill.pdf.lines import line_of
from pagemill.pdf.operators import name_operators
from pagemill.pdf.outlines import mark_outlines
from pagemill.pdf.overlays import fill_blanks, mark_stamps
from pagemill.pdf.overprint import remove_copies
from pagemill.pdf.slashes import mark_slashed
from pagemill.pdf.spacing import respace
from pagemill.pdf.spelling import normalised
from pagemill.pdf.strikes import has_underlines, mark_struck
from pagemill.pdf.symbols import write_symbols
from pagemill.pdf.unmapped import garbled_fonts, remove_icons
from pagemill.pdf.visibility import remove_hidden
from pagemill.rect import Rect
from pagemill.text.layer import Anchor, TextLayer


@contextmanager
def _without_collection() -> Iterator[None]:
    """A page is many thousands of small objects with no cycles. Searching them for garbage adds a fifth to the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collection()
def extract_layer(page: pymupdf.Page, drawing: pymupdf.DisplayList) -> TextLayer:
    """`drawing` is the page's display list, which holds its filled form fields too."""
    sheet = Rect(*page.rect)
    content = read_content(drawing)
    if not content.runs:
        return TextLayer(width=sheet.width, height=sheet.height)
    name_operators(content.runs, drawing)
    join_clusters(content.runs)
    index = RunIndex(content.runs, sheet)

    has_hidden_text = remove_hidden(content, index, drawing, sheet)
    remove_copies(index)
    if not (garbled := garbled_fonts(content.runs)):
        remove_icons(content.runs, index)

    mark_struck(content.graphics, index)
    mark_slashed(content.graphics, index, drawing)
    join_drop_caps(index)
    mark_stamps(content.runs, index)
    fill_blanks(index)
    mark_outlines(content.graphics, index, drawing)
    join_fragments(index)
    numbers = split_line_numbers(index.runs, sheet)
    boxes = write_checkboxes(page, drawing, content.graphics, index)
    symbols = write_symbols(page, drawing, content.graphics, index, boxes)
    runs = [run for run in (*content.runs, *numbers, *boxes, *symbols) if run.glyphs]
    respace(runs)

    lines = tuple(line for run in runs if (line := line_of(run, garbled)) and sheet.holds(line.rect))
    anchors = tuple(_anchors(page, content.text_page))
    return TextLayer.model_construct(
        width=sheet.width,
        height=sheet.height,
        lines=lines,
        anchors=anchors,
        has_hidden_text=has_hidden_text,
        graphic_count=len(content.graphics),
        has_underlines=has_underlines(content.graphics, index),
    )


def _anchors(page: pymupdf.Page, text: pymupdf.TextPage) -> Iterator[Anchor]:
    link = page.first_link
    while link:
        if link.is_external:
            rect = Rect(*link.rect)
            # Only the middle, or the neighbouring letters and lines would come too.
            core = rect.grown(-min(1.5, rect.width / 4), -min(4, rect.height / 3))
            if words := mupdf.fz_copy_rectangle(text.this, mupdf.FzRect(*core), 0).split():
                yield Anchor(rect, normalised("".join(words)), link.uri)
        link = link.next
