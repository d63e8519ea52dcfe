"""Writing check boxes and radio buttons as characters beside their labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pymupdf
from pymupdf import mupdf

from pagemill.pdf.content import Graphic
from pagemill.pdf.drawn_boxes import TICKS, Checkbox, find_drawn_boxes
from pagemill.pdf.fonts import font_named
from pagemill.pdf.glyphs import Glyph, Run, Style, extent
from pagemill.pdf.index import RunIndex
from pagemill.pdf.shapes import read_shapes
from pagemill.rect import Rect
from pagemill.text.line import Trait

_EMPTY_BOXES = frozenset("☐□◻❏❐❑❒")
_LABEL_REACH = 2.0
"""In ems. A box that is further from any text, as in a column of a table, is a line of its own."""
_LEFT_LABEL = 0.5
"""In ems: how much nearer the text before a box must be than the text after it, which is the usual label."""
_PLAIN = Style(font_named(""), 10, is_bold=False, is_painted=True, colour=0)
_HIDDEN = mupdf.PDF_ANNOT_IS_HIDDEN | mupdf.PDF_ANNOT_IS_NO_VIEW


def write_checkboxes(
    page: pymupdf.Page, drawing: pymupdf.DisplayList, graphics: Sequence[Graphic], index: RunIndex
) -> list[Run]:
    """Put each in the run of its label, and give new runs for the others."""
    fields = list(_form_fields(page))
    boxes = [*fields, *find_drawn_boxes(page, drawing, graphics, index, taken=[field.rect for field in fields])]
    for box in boxes:
        _remove_marks(box.rect, index)
    _tick_printed_boxes(page, graphics, index)
    boxes.sort(key=lambda box: box.rect.y0)
    signs = ((("○◉" if box.is_round else "☐☑")[box.is_ticked], box.rect) for box in boxes)
    return [run for sign, rect in signs if (run := place_sign(sign, rect, index))]


def _form_fields(page: pymupdf.Page) -> Iterator[Checkbox]:
    widget = mupdf.pdf_first_widget(mupdf.pdf_page_from_fz_page(page.this))
    while widget.m_internal:
        kind = mupdf.pdf_widget_type(widget)
        is_round = kind == mupdf.PDF_WIDGET_TYPE_RADIOBUTTON
        if (is_round or kind == mupdf.PDF_WIDGET_TYPE_CHECKBOX) and not mupdf.pdf_annot_flags(widget) & _HIDDEN:
            edges = mupdf.pdf_bound_widget(widget)
            rect = Rect(edges.x0, edges.y0, edges.x1, edges.y1)
            if rect.area > 0:
                yield Checkbox(rect, is_round, _is_on(mupdf.pdf_annot_obj(widget), is_round))
        widget = mupdf.pdf_next_widget(widget)


def _is_on(widget: mupdf.PdfObj, is_radio: bool) -> bool:
    """By the state that is displayed. Without one, by the value, which the buttons of one group share."""
    if state := mupdf.pdf_to_name(mupdf.pdf_dict_gets(widget, "AS")):
        return bool(state != "Off")
    value = mupdf.pdf_field_value(widget)
    has_look = bool(mupdf.pdf_dict_gets(mupdf.pdf_dict_getp(widget, "AP/N"), value or "Off").m_internal)
    return value not in (None, "", "Off") and (has_look or not is_radio)


def _remove_marks(rect: Rect, index: RunIndex) -> None:
    """The glyphs that draw a box or its tick."""
    for turn in index.turns:
        box = rect.turned(turn, 0, 0)
        for run in index.touching(box, turn):
            inside = {glyph for glyph in run.letters if box.holds(glyph.rect)}
            if len(inside) == 1 or all(glyph.text in TICKS | _EMPTY_BOXES for glyph in inside):
                run.remove(inside)


def _tick_printed_boxes(page: pymupdf.Page, graphics: Sequence[Graphic], index: RunIndex) -> None:
    """A box that is a character is ticked by typing or drawing over it."""
    printed = [
        (run, glyph)
        for run in index.runs
        if not run.text.isascii()
        for glyph in run.glyphs
        if glyph.text in _EMPTY_BOXES
    ]
    if not printed:
        return
    has_curves = not all(graphic.is_rectangle for graphic in graphics)
    ticks = [shape.rect for shape in read_shapes(page) if shape.is_tick] if has_curves else []
    for run, glyph in printed:
        box, near = glyph.rect, index.touching(glyph.rect, run.turn)
        typed = {mark for other in near for mark in other.glyphs if mark.text in TICKS and box.holds(mark.rect)}
        if typed or any(box.holds(rect.turned(run.turn, 0, 0)) for rect in ticks):
            glyph.text = "☑"
        for other in near:
            other.remove(typed)
    # Slides use these as bullets. They are empty boxes on a page that has a ticked one.
    has_ticks = any(glyph.text in "☑☒" for run in index.runs for glyph in run.letters)
    for run, glyph in printed:
        if has_ticks and glyph.text in _EMPTY_BOXES:
            glyph.text = "☐"
        elif glyph.text in "❏❐❑❒":
            glyph.text = "•"
        run.set_glyphs(run.glyphs)


def place_sign(sign: str, rect: Rect, index: RunIndex) -> Run | None:
    """Put it in the run of its label, or give a new run if it has none."""
    labels = [(gap, run) for turn in index.turns for gap, run in _labels(rect.turned(turn, 0, 0), index, turn)]
    if not labels:
        x0, y0, x1, y1 = rect.turned(index.usual_turn, 0, 0)
        glyph = Glyph(sign, x0, y0, x1, y1, y1 - (y1 - y0) / 5, replace(_PLAIN, size=index.em))
        return Run([glyph], index.usual_turn, 0, Trait(0))
    _, label = min(labels, key=lambda pair: pair[0])
    x0, y0, x1, y1 = rect.turned(label.turn, 0, 0)
    like = min(label.glyphs, key=lambda glyph: abs(glyph.x0 - x0))
    glyph = Glyph(sign, x0, y0, x1, y1, like.baseline, replace(_PLAIN, size=like.style.size))
    label.insert([glyph], is_word=True)
    return None


def _labels(box: Rect, index: RunIndex, turn: int) -> Iterator[tuple[float, Run]]:
    """The runs beside a box, each with its distance in ems."""
    middle = box.grown(_LABEL_REACH * max(index.em, box.width), -box.height / 3)
    for run in index.touching(middle, turn):
        if run.letters and Trait.HIDDEN not in run.traits:
            label = extent(run.letters)
            if (gap := -box.shared_width(label) / run.size) < _LABEL_REACH:
                yield gap + _LEFT_LABEL * (label.x1 < box.x), run
