"""Raised, lowered and struck-out characters in a PDF."""

import math

import pymupdf
import pytest

from pagemill.text.line import UNSOUND
from pagemill.text.marks import split_marks, struck
from tests.support.layers import BASELINE, layer_of, markup, texts_of, typeset

RAISED = {"fontsize": 7, "rise": 4}
MIDDLE = BASELINE - 3


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("It costs $45<sup>3)</sup> today", "It costs $45³⁾ today"),
        ("30<sup>(2)</sup>", "30⁽²⁾"),
        ("18<sup>1,2</sup>", "18¹,²"),
        ("Under 2 × 10<sup>−6</sup> A", "Under 2 × 10⁻⁶ A"),
        ("A total of 120<sup>a</sup>", "A total of 120^a"),
        ("A total of 120<sup>(b)</sup>", "A total of 120^(b)"),
        ("H<sub>2</sub>SO<sub>4</sub> and Cl<sup>−</sup>", "H₂SO₄ and Cl⁻"),
        ("<sup>7</sup>See the ledger.", "⁷See the ledger."),
        ("The 21<sup>st</sup> Mill<sup>®</sup>", "The 21st Mill®"),
    ],
)
def test_scripts_stay_apart_from_their_neighbours(html, text):
    [line] = layer_of(markup(html)).lines
    assert [word.text for word in line.words()] == text.split()
    assert not line.traits & UNSOUND


def test_a_number_that_is_raised_but_not_smaller_is_a_script():
    assert texts_of(lambda page: typeset(page, "The flash stands 10", ("5", {"rise": 4}), " cycles")) == [
        "The flash stands 10⁵ cycles"
    ]


def test_a_mark_painted_after_its_paragraph_goes_to_its_word():
    def draw(page):
        [price] = typeset(page, "It costs $45")
        typeset(page, " and ships today", left=price.x1 + 4)
        typeset(page, "The next line", baseline=120)
        typeset(page, ("3", RAISED), left=price.x1)

    assert texts_of(draw) == ["It costs $45³ and ships today", "The next line"]


def test_small_type_on_the_baseline_is_no_script():
    assert texts_of(lambda page: typeset(page, "Room 1", ("2", {"fontsize": 7}))) == ["Room 12"]


def rent(page):
    return typeset(page, "The rent is ", "60 pounds", " 85 pounds a year")[1]


def line_at(y, overhang=0):
    def draw(page):
        old = rent(page)
        page.draw_line((old.x0 - overhang, y), (old.x1 + overhang, y), width=0.6)

    return draw


def thin_rectangle(page):
    old = rent(page)
    page.draw_rect((old.x0, MIDDLE - 0.3, old.x1, MIDDLE + 0.3), color=None, fill=(1, 0, 0))


def double_line(page):
    old = rent(page)
    for y in (MIDDLE - 1, MIDDLE + 1):
        page.draw_line((old.x0, y), (old.x1, y), width=0.4)


def gradient_of_strips(page):
    for y in range(BASELINE - 10, BASELINE + 3):
        page.draw_rect((70, y, 260, y + 1), color=None, fill=(0.5, 0.7, y / 110))
    rent(page)


def struck_words(draw, rotation=0):
    [line] = texts_of(draw, rotation)
    text, marks = split_marks(line)
    assert text == "The rent is 60 pounds 85 pounds a year"
    return [text[mark.start : mark.end] for mark in marks]


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize(
    "draw",
    [line_at(MIDDLE), thin_rectangle, double_line, lambda page: page.add_strikeout_annot(rent(page))],
    ids=["line", "rectangle", "double", "annotation"],
)
def test_struck_out_words_are_marked(draw, rotation):
    assert struck_words(draw, rotation) == ["60 pounds"]


@pytest.mark.parametrize(
    "draw",
    [
        line_at(BASELINE + 1),
        line_at(BASELINE - 9),
        line_at(MIDDLE, overhang=120),
        gradient_of_strips,
        lambda page: page.add_underline_annot(rent(page)),
    ],
    ids=["underline", "overline", "rule", "gradient", "underline annotation"],
)
def test_other_lines_strike_nothing(draw):
    assert struck_words(draw) == []


def slash(page):
    old = rent(page)
    page.draw_line((old.x0, BASELINE), (old.x1, BASELINE - 7), color=(1, 0, 0), width=1)


def wave(y):
    def draw(page):
        old = rent(page)
        page.draw_squiggle((old.x0, y), (old.x1, y), breadth=1, width=0.6)

    return draw


def line_of_a_chart(page):
    middle = (old := rent(page)).x0 / 2 + old.x1 / 2
    page.draw_line((middle - 120, MIDDLE + 30), (middle + 120, MIDDLE - 30))


def signature(page):
    old = rent(page)
    places = ((old.x0 + old.width * step / 40, MIDDLE + 4 * math.sin(step / 3)) for step in range(41))
    page.draw_polyline(list(places), color=(0, 0, 0.6), width=0.7)


def around(**style):
    return lambda page: page.draw_oval(rent(page), overlay=False, **style)


@pytest.mark.parametrize("draw", [slash, wave(MIDDLE)], ids=["slanting", "wavy"])
def test_a_line_that_is_not_level_strikes_out_too(draw):
    assert struck_words(draw) == ["60 pounds"]


@pytest.mark.parametrize(
    "draw",
    [
        wave(BASELINE + 2),
        around(),
        around(color=None, fill=(1, 0.8, 0)),
        line_of_a_chart,
        signature,
    ],
    ids=["wavy underline", "ring", "badge", "a chart's line", "signature"],
)
def test_other_curves_strike_nothing(draw):
    assert struck_words(draw) == []


def test_a_strike_may_begin_at_the_tab_before_its_text():
    def draw(page):
        [old] = typeset(page, "No dogs", left=110)
        page.draw_line((72, MIDDLE), (old.x1, MIDDLE), width=0.6)

    assert texts_of(draw) == [struck("No dogs")]


def test_a_fonts_own_raised_digit_is_a_script_though_the_file_calls_it_plain():
    def draw(page):
        typeset(page, "It costs $45² by tomorrow")
        document, [(font, *_)] = page.parent, page.get_fonts()
        mapping = document.get_new_xref()
        document.update_object(mapping, "<<>>")
        document.update_stream(mapping, b"1 beginbfchar <B2> <0032> endbfchar")
        document.xref_set_key(font, "ToUnicode", f"{mapping} 0 R")
        assert "$452" in pymupdf.open("pdf", document.tobytes())[0].get_text()

    assert texts_of(draw) == ["It costs $45² by tomorrow"]


def test_the_raised_cents_of_a_large_price_stay_apart_from_it():
    def draw(page):
        typeset(page, "The toll is ", ("$19", {"fontsize": 22}), ("99", {"rise": 9.5}), " for each cart")

    assert " ".join(texts_of(draw)) == "The toll is $19⁹⁹ for each cart"


def test_a_dashed_line_strikes_out_all_that_it_crosses():
    def draw(page):
        old = rent(page)
        for left in range(round(old.x0), round(old.x1), 5):
            page.draw_line((left, MIDDLE), (left + 2.5, MIDDLE), width=0.6)

    assert texts_of(draw) == [f"The rent is {struck('60')} {struck('pounds')} 85 pounds a year"]


@pytest.mark.parametrize("size", [9, 12])
def test_a_number_that_is_centred_beside_a_larger_label_is_not_raised(size):
    def draw(page):
        typeset(page, ("Total due ", {"fontsize": 18}), ("1,250", {"fontsize": size, "rise": 0.36 * (18 - size)}))

    assert " ".join(texts_of(draw)) == "Total due 1,250"
