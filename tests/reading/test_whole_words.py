"""Words come out whole and once, however a PDF paints them."""

from itertools import pairwise

import pymupdf
import pytest

from pagemill.pdf.clusters import join_clusters
from pagemill.pdf.fonts import font_named
from pagemill.pdf.glyphs import Glyph, Run, Style
from pagemill.pdf.layer import extract_layer
from pagemill.pdf.spacing import respace
from pagemill.text.line import Trait
from tests.support import pdfs
from tests.support.layers import add_operators, layer_of, texts_of, typeset
from tests.support.reading import read, typed


def shown(operators, size=11):
    return lambda page: add_operators(page, f"BT /helv {size} Tf 72 700 Td {operators} ET")


@pytest.mark.parametrize("copies", [1, 3])
def test_a_word_painted_again_for_bold_comes_once(copies):
    def draw(page):
        _, bold = typeset(page, "The full bill is ", "1,100.00")
        for copy in range(1, copies + 1):
            typeset(page, "1,100.00", left=bold.x0 + 0.2 * copy)
        typeset(page, " euros in all", left=bold.x1)

    assert texts_of(draw) == ["The full bill is 1,100.00 euros in all"]


def test_each_letter_painted_twice_comes_once():
    def draw(page):
        left = 72
        for letter in "Full bill":
            typeset(page, letter, left=left + 0.4)
            left = typeset(page, letter, left=left)[0].x1

    assert texts_of(draw) == ["Full bill"]


def test_a_line_painted_twice_side_by_side_is_bold():
    [line] = layer_of(lambda page: (typeset(page, "Notice"), typeset(page, "Notice", left=72.4))).lines
    assert (line.text, line.traits) == ("Notice", Trait.BOLD)


def test_different_texts_in_one_place_both_stay():
    assert texts_of(lambda page: (typeset(page, "1,200 sacks"), typeset(page, "1,999 tonnes"))) == [
        "1,200 sacks",
        "1,999 tonnes",
    ]


def drop_cap(letter, first_line, indent=0):
    def draw(page):
        [cap] = typeset(page, (letter, {"fontsize": 48}), baseline=128)
        typeset(page, first_line, left=cap.x1 + 3 + indent)
        typeset(page, "and by March the larger boats can enter only", left=cap.x1 + 3, baseline=114)
        typeset(page, "near high tide. The pilots measure the depth", left=cap.x1 + 3, baseline=128)
        typeset(page, "every week and chalk it on a board beside the slip.", baseline=142)

    return draw


@pytest.mark.parametrize(
    ("draw", "start"),
    [
        (drop_cap("W", "inter storms"), ["Winter storms"]),
        (drop_cap("W", "INTER storms"), ["WINTER storms"]),
        (drop_cap("A", "long winter", indent=3), ["A long winter"]),
        (drop_cap("A", "board is up"), ["A board is up"]),
        (drop_cap("Q", "When does it silt up,"), ["Q", "When does it silt up,"]),
    ],
)
def test_a_drop_cap_begins_its_first_line(draw, start):
    assert texts_of(draw)[:-3] == start


def test_a_paragraph_with_a_drop_cap_is_one_block(tmp_path):
    with pdfs.new_pdf(tmp_path / "cap.pdf") as document:
        drop_cap("W", "inter storms push sand into the river mouth,")(document.new_page())
    [(kind, text)] = typed(read(tmp_path / "cap.pdf"))
    assert kind == "text"
    assert text.startswith("Winter storms push sand into the river mouth, and by March")


@pytest.mark.parametrize(
    ("operators", "text"),
    [
        ("3 Tc (WORK OF THE YEAR 2024) Tj", "WORK OF THE YEAR 2024"),
        ("4 Tc (FY 2024) Tj", "FY 2024"),
        ("6 Tc (ANNUAL REVIEW) Tj", "ANNUAL REVIEW"),
        ("3 Tc [(PLANS) -400 (AND) -400 (COSTS)] TJ", "PLANS AND COSTS"),
        ("2 Tc [(W) 90 (A) 90 (TER MILL)] TJ", "WATER MILL"),
        ("(It is ) Tj 2.5 Tc (never) Tj 0 Tc ( done by hand) Tj", "It is never done by hand"),
        ("(A N N U A L   R E V I E W) Tj", "ANNUAL REVIEW"),
    ],
)
def test_letter_spaced_words_are_whole(operators, text):
    assert [" ".join(line.split()) for line in texts_of(shown(operators))] == [text]


@pytest.mark.parametrize("text", ["A B C D E", "Y N Y N N", "1 2 3 5 8", "Plan B a b or c"])
def test_letters_and_figures_in_a_row_stay_apart(text):
    assert texts_of(shown(f"({text}) Tj")) == [text]


@pytest.mark.parametrize("words", ["Every sack is weighed twice, and written in the ledger", "in the yard."])
def test_the_words_of_a_tight_line_are_apart(words):
    assert texts_of(shown("[(" + ") -120 (".join(words.split()) + ")] TJ")) == [words]


def test_words_are_apart_in_scripts_where_mupdf_adds_no_space():
    def draw(page):
        writer, font = pymupdf.TextWriter(page.rect), pymupdf.Font("cjk")
        _, end = writer.append((72, 100), "물레", font)
        writer.append(end + pymupdf.Point(3, 0), "방아", font)
        writer.write_text(page)

    assert texts_of(draw) == ["물레 방아"]


def test_a_vowel_sign_after_a_conjunct_comes_once(tmp_path):
    # As browsers write a cluster: its text is spelt out around its glyphs, of which only the last has a Unicode.
    cluster = "द्या".encode("utf-16-be").hex()
    with pymupdf.open(pdfs.remapped_pdf(tmp_path / "hindi.pdf", {"a": "\ufffd", "b": "ा"}.get, "ab")) as document:
        page = document[0]
        content = f"BT /helv 11 Tf 72 700 Td /Span<</ActualText<FEFF{cluster}>>>BDC (ab) Tj EMC ET"
        document.update_stream(page.get_contents()[0], content.encode())
        assert page.get_text().strip() != "द्या"
        assert [line.text for line in extract_layer(page, page.get_displaylist()).lines] == ["द्या"]


def test_a_letter_that_begins_the_next_syllable_is_no_repeat():
    style = Style(font_named(""), 10, is_bold=False, is_painted=True, colour=0)
    edges = pairwise([0, 7, 7, 7, 10, 16])
    glyphs = [Glyph(text, x0, 0, x1, 10, 8, style) for text, (x0, x1) in zip("श्ववि", edges, strict=True)]
    run = Run(glyphs, 0, 0, Trait(0))
    join_clusters([run])
    assert run.text == "श्ववि"


@pytest.mark.parametrize("pattern", ["{number:2}   {text}", "{text:64}   {number:2}"], ids=["left", "right"])
def test_line_numbers_are_lines_of_their_own(pattern):
    text = "14 days after the notice was sent, the defendant replied"

    def draw(page):
        for number in range(1, 13):
            line = pattern.format(number=number, text=text)
            typeset(page, (line, {"fontname": "cour"}), left=50, baseline=80 + 22 * number)

    assert texts_of(draw) == [text] * 12 + [str(number) for number in range(1, 13)]


def test_the_numbers_of_a_short_list_stay_with_their_items():
    items = [f"{number}   {pdfs.PROSE[:69]}" for number in range(1, 5)]
    assert texts_of(lambda page: pdfs.write(page, "\n".join(items))) == items


def test_a_decimal_point_with_no_width_does_not_part_its_number():
    style = Style(font_named(""), 10, is_bold=False, is_painted=True, colour=0)
    places = zip("62. 6", pairwise([0, 6, 12, 12, 15, 21]), strict=True)
    run = Run([Glyph(text, x0, 0, x1, 10, 8, style, text == " ") for text, (x0, x1) in places], 0, 0, Trait(0))
    respace([run])
    assert run.text == "62.6"


def test_a_letter_spaced_amount_is_one_number():
    operators = "(The sum of ) Tj 2.5 Tc (1,250.00) Tj 0 Tc ( is due) Tj"
    assert texts_of(shown(operators)) == ["The sum of 1,250.00 is due"]
