import pymupdf
import pytest

from pagemill.pdf.fonts import font_named
from pagemill.pdf.layer import extract_layer
from pagemill.text.line import Trait
from tests.support import pdfs
from tests.support.layers import rename_font, texts_of, typeset

BLACK, WHITE, BLUE = (0, 0, 0), (1, 1, 1), (0, 0.4, 1)


def choices(first, second):
    """Two labels, each with what these functions draw in the square before it."""

    def draw(page):
        for top, label, box in ((91, "Hall", first), (111, "Garden", second)):
            box(page, pymupdf.Rect(72, top, 82, top + 10))
            typeset(page, label, left=87, baseline=top + 9)

    return draw


def square(page, box):
    page.draw_rect(box, width=0.7)


def four_lines(page, box):
    for start, end in ((box.tl, box.tr), (box.tr, box.br), (box.br, box.bl), (box.bl, box.tl)):
        page.draw_line(start, end, width=0.7)


def tick(page, box, colour=BLACK):
    page.draw_polyline(
        [box.tl + pymupdf.Point(2, 5), box.tl + pymupdf.Point(4, 8), box.tl + pymupdf.Point(8, 2)],
        color=colour,
        width=1.2,
        closePath=False,
    )


def cross(page, box):
    page.draw_line(box.tl, box.br, width=0.5)
    page.draw_line(box.tr, box.bl, width=0.5)


def typed_x(page, box):
    page.insert_text(box.bl + pymupdf.Point(2, -1.8), "X", fontsize=9)


def both(first, second):
    return lambda page, box: (first(page, box), second(page, box))


def filled(colour):
    return lambda page, box: page.draw_rect(box, color=None, fill=colour, radius=0.15)


def ring(page, box):
    page.draw_oval(box, width=0.7)


def dot(radius):
    return lambda page, box: page.draw_circle((box.tl + box.br) / 2, radius, color=None, fill=BLACK)


def field(is_on, kind=pymupdf.PDF_WIDGET_TYPE_CHECKBOX):
    def draw(page, box):
        widget = pymupdf.Widget()
        widget.field_type, widget.rect, widget.field_name = pymupdf.PDF_WIDGET_TYPE_CHECKBOX, box, f"box {box.y0}"
        widget.field_value = is_on
        xref = page.add_widget(widget).xref
        if kind == pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON:
            page.parent.xref_set_key(xref, "Ff", str(pymupdf.PDF_BTN_FIELD_IS_RADIO))

    return draw


BOXES = {
    "tick": (both(square, tick), square),
    "cross": (both(square, cross), square),
    "typed": (both(square, typed_x), square),
    "four lines": (both(four_lines, tick), four_lines),
    "white on colour": (both(filled(BLUE), lambda page, box: tick(page, box, WHITE)), square),
    "form fields": (field(True), field(False)),
    "form fields on drawn boxes": (both(square, field(True)), both(square, field(False))),
}


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("boxes", BOXES.values(), ids=BOXES)
def test_boxes_stand_before_their_labels(boxes, rotation):
    assert texts_of(choices(*boxes), rotation) == ["☑ Hall", "☐ Garden"]


@pytest.mark.parametrize(
    "buttons",
    [
        (both(ring, dot(2)), ring),
        (both(ring, dot(3.5)), ring),
        (field(True, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON), field(False, pymupdf.PDF_WIDGET_TYPE_RADIOBUTTON)),
    ],
    ids=["small dot", "large dot", "form fields"],
)
def test_radio_buttons_stand_before_their_labels(buttons):
    assert texts_of(choices(*buttons)) == ["◉ Hall", "○ Garden"]


def test_boxes_that_are_all_ticked_are_boxes():
    assert texts_of(choices(both(square, tick), both(square, cross))) == ["☑ Hall", "☑ Garden"]


def test_a_box_after_its_label_stays_after_it():
    def draw(page):
        typeset(page, "Yes", left=72)
        both(square, tick)(page, pymupdf.Rect(95, 91, 105, 101))
        typeset(page, "No", left=140)
        square(page, pymupdf.Rect(158, 91, 168, 101))

    assert texts_of(draw) == ["Yes ☑", "No ☐"]


def test_boxes_in_a_column_of_a_table_are_lines_of_their_own():
    def draw(page):
        pdfs.draw_table(page, [["Blanket", ""], ["Signs", ""]])
        both(square, tick)(page, pymupdf.Rect(240, 206, 250, 216))
        square(page, pymupdf.Rect(240, 228, 250, 238))

    assert texts_of(draw) == ["Blanket", "Signs", "☑", "☐"]


@pytest.mark.parametrize(
    "shapes",
    [
        (filled(BLUE), square),
        (dot(4), dot(4)),
        (lambda page, box: page.draw_circle(box.tl + pymupdf.Point(5, 5), 2),) * 2,
    ],
    ids=["legend", "bullets", "hollow bullets"],
)
def test_other_small_shapes_are_not_boxes(shapes):
    assert texts_of(choices(*shapes)) == ["Hall", "Garden"]


def test_the_empty_cells_of_a_grid_are_not_boxes():
    def draw(page):
        typeset(page, "Postcode")
        for left in range(130, 200, 12):
            square(page, pymupdf.Rect(left, 90, left + 12, 102))

    assert texts_of(draw) == ["Postcode"]


@pytest.mark.parametrize(
    ("font", "codes", "signs"),
    [
        ("Wingdings", "þ¨", "☑☐"),
        ("Wingdings-Regular", "xo", "☒☐"),
        ("Wingdings2", "R£", "☑☐"),
        ("Wingdings", "qq", "••"),
    ],
)
def test_the_boxes_of_symbol_fonts_are_named(font, codes, signs):
    def draw(page):
        for baseline, code, label in zip((100, 120), codes, (" Hall", " Garden"), strict=True):
            typeset(page, (code, {"fontname": "cour"}), label, baseline=baseline)
        rename_font(page, "cour", font)

    assert texts_of(draw) == [f"{signs[0]} Hall", f"{signs[1]} Garden"]


@pytest.mark.parametrize("mark", [tick, typed_x])
def test_a_printed_box_is_ticked_by_what_is_put_on_it(mark):
    def printed(page, box):
        page.insert_text(box.bl, "o", fontname="zadb", fontsize=13)

    assert " ".join(texts_of(choices(both(printed, mark), printed))) == "☑ Hall ☐ Garden"


def test_the_boxes_of_word_are_not_mathematics(tmp_path):
    with pymupdf.open(pdfs.remapped_pdf(tmp_path / "form.pdf", {"x": "☒", "o": "☐"}.get, "x o")) as document:
        rename_font(page := document[0], "helv", "SegoeUISymbol")
        [line] = extract_layer(page, page.get_displaylist()).lines
    assert (line.text, line.traits) == ("☒ ☐", Trait(0))


def test_a_solid_box_among_several_empty_ones_is_ticked():
    def draw(page):
        choices(filled(BLACK), square)(page)
        square(page, pymupdf.Rect(72.4, 131.4, 81.6, 140.6))  # A stroked box is a little smaller than a filled one.
        typeset(page, "Loft", left=87, baseline=140)

    assert texts_of(draw) == ["☑ Hall", "☐ Garden", "☐ Loft"]


def test_a_solid_box_beside_a_ticked_one_is_no_legend():
    def draw(page):
        choices(both(square, tick), square)(page)
        filled(BLACK)(page, pymupdf.Rect(72, 131, 82, 141))
        typeset(page, "Loft", left=87, baseline=140)

    assert texts_of(draw) == ["☑ Hall", "☐ Garden", "☑ Loft"]


@pytest.mark.parametrize(
    ("font", "code", "sign"),
    [("OpenSymbol", "\uf0fe", "☑"), ("OpenSymbol", "\uf0b3", "≥"), ("ZapfDingbats", "\x14", "✔")],
)
def test_the_codes_of_symbol_fonts_are_signs(font, code, sign):
    assert font_named(font).signs[code] == sign
