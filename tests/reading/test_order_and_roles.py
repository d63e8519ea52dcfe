"""Small pages of the kinds whose order or roles are easy to get wrong, from the file to its Markdown."""

import textwrap

import pymupdf
import pytest

from pagemill.blocks import BlockType
from pagemill.layout.footnotes import split_footnotes
from pagemill.layout.nearby import extent
from pagemill.layout.region import Region
from pagemill.rect import Rect
from pagemill.text.line import Line
from tests.support import pdfs
from tests.support.blocks import block, document, markdown
from tests.support.reading import read

CARDS = {
    "Wheat": "Comes from the upper farms in August, and is ground for bread.",
    "Barley": "Comes from the lower farms in July, and goes to the brewery.",
    "Rye": "Comes from the hills in September, and keeps all winter.",
    "Oats": "Are rolled in the small mill, and sold by the pound.",
    "Spelt": "Is grown by one farm only, and fetches the best price.",
    "Maize": "Arrives by barge from the south, and feeds the hens.",
}


@pytest.fixture
def drawn(tmp_path):
    def run(draw, **size):
        with pdfs.new_pdf(tmp_path / "page.pdf") as pdf:
            draw(pdf.new_page(**size))
        return document(read(tmp_path / "page.pdf").page)

    return run


def paragraphs(result):
    return markdown(result).strip().split("\n\n")


def test_two_columns_in_a_box_are_read_one_after_the_other(drawn):
    lines = textwrap.wrap(pdfs.PROSE, 30)

    def draw(page):
        pdfs.write(page, pdfs.PROSE)
        page.draw_rect((72, 200, 450, 330), radius=0.05)
        page.insert_text((86, 222), "How the mill works", fontname="hebo", fontsize=13)
        for index, line in enumerate(lines):
            page.insert_text((86 + 185 * (index // 5), 245 + 15 * (index % 5)), line)
        pdfs.write(page, pdfs.PROSE, 360)

    assert paragraphs(drawn(draw)) == [pdfs.PROSE, "# How the mill works", pdfs.PROSE, pdfs.PROSE]


@pytest.mark.parametrize("style", [None, {"color": (0, 0, 0)}, {"color": None, "fill": (0.85, 0.9, 1)}])
def test_cards_in_a_grid_are_read_row_by_row(drawn, style):
    def draw(page):
        pdfs.write(page, "What we grind", 60, left=50, size=22, font="hebo")
        for index, (title, text) in enumerate(CARDS.items()):
            left, top = 50 + 170 * (index % 3), 130 + 130 * (index // 3)
            if style:
                page.draw_rect((left, top, left + 155, top + 105), **style)
            pdfs.write(page, title, top + 10, left=left + 10, size=13, font="hebo")
            pdfs.write(page, text, top + 34, left=left + 10, right=left + 145, size=10)

    expected = [text for card in CARDS.items() for text in card]
    assert [text.lstrip("# ") for text in paragraphs(drawn(draw))[1:]] == expected


def test_a_slides_text_is_text_and_its_large_figures_are_no_headings(drawn):
    figures = {"Sacks ground": "1,247", "Monthly takings": "$580K", "Orders on time": "98%"}
    points = ["Twice as fast as the old mill", "Forty farms now deliver to us", "No sack was lost this year"]

    def draw(page):
        page.draw_rect((30, 30, 930, 510))
        page.insert_text((60, 80), "The Valley Mill", fontname="hebo", fontsize=28)
        for index, (label, value) in enumerate(figures.items()):
            page.draw_rect((60 + 285 * index, 110, 325 + 285 * index, 210), fill=(0.9, 0.95, 1))
            page.insert_text((80 + 285 * index, 140), label, fontsize=13)
            page.insert_text((80 + 285 * index, 180), value, fontname="hebo", fontsize=28)
        page.insert_image((60, 250, 400, 477), stream=pdfs.encoded(pdfs.drawing()))
        for index, point in enumerate(points):
            page.draw_circle((510, 296 + 34 * index), 2, fill=(0, 0, 0))
            page.insert_text((524, 300 + 34 * index), point, fontsize=14)

    assert paragraphs(drawn(draw, width=960, height=540)) == [
        "# The Valley Mill",
        *(text for figure in figures.items() for text in figure),
        "![](images/p1-1.jpg)",
        "\n".join(f"- {point}" for point in points),
    ]


def test_numbered_clauses_are_list_items_and_no_table(drawn):
    def draw(page):
        for number in range(1, 6):
            pdfs.write(page, f"{number}.", 20 + 80 * number)
            pdfs.write(page, f"Clause. {pdfs.PROSE}", 20 + 80 * number, left=110, align=3)

    assert markdown(drawn(draw)).splitlines() == [f"{number}. Clause. {pdfs.PROSE}" for number in range(1, 6)]


@pytest.mark.parametrize(("step", "left", "pitch"), [(1, 50, 24), (1, 540, 14), (5, 50, 14)])
def test_line_numbers_stay_out_of_the_sentences(drawn, step, left, pitch):
    text = " ".join([pdfs.PROSE.replace("three hundred", "300")] * 7)

    def draw(page):
        for number, line in enumerate(textwrap.wrap(text, 70), 1):
            page.insert_text((100, 70 + pitch * number), line)
            if number % step == 0:
                page.insert_text((left, 70 + pitch * number), str(number))

    assert " ".join(paragraphs(drawn(draw))) == text


def test_the_numbers_of_a_tables_rows_stay(drawn):
    rows = [["No.", "Grain", "Sacks"], *([str(n), name, str(9 * n % 7)] for n, name in enumerate(CARDS, 1))]
    assert "| 5 | Spelt | 3 |" in markdown(drawn(lambda page: pdfs.draw_table(page, rows, ruled=False)))


def test_contents_with_no_dots_are_lines_and_no_table(drawn):
    entries = {f"All about {name.lower()}": str(7 * number) for number, name in enumerate(CARDS, 2)}

    def draw(page):
        pdfs.write(page, "Contents", size=20)
        for index, (title, number) in enumerate(entries.items()):
            page.insert_text((72, 180 + 20 * index), title)
            page.insert_text((480, 180 + 20 * index), number)

    assert paragraphs(drawn(draw)) == ["# Contents", *map(" ".join, entries.items())]


@pytest.mark.parametrize(
    "text", ["% of sacks that were weighed twice", "$ amounts are in thousands", "@mill wrote back"]
)
def test_prose_that_begins_with_a_sign_is_no_code(drawn, text):
    def draw(page):
        for top, paragraph in ((100, pdfs.PROSE), (180, text), (220, pdfs.PROSE)):
            pdfs.write(page, paragraph, top)

    assert [(each.type, each.text) for each in drawn(draw).pages[0].blocks][1] == ("text", text)


def test_a_single_page_loses_its_header_and_footer_and_keeps_its_footnote(drawn):
    def draw(page):
        page.insert_text((72, 40), "Report of the Valley Mill", fontsize=9)
        pdfs.write(page, " ".join([pdfs.PROSE] * 3))
        page.insert_text((72, 775), "* Sacks of rye are weighed only once", fontsize=8)
        page.insert_text((72, 810), "Valley Mill Company", fontsize=9)
        page.insert_text((480, 810), "Page 1 of 1", fontsize=9)

    assert paragraphs(drawn(draw))[1:] == ["\\* Sacks of rye are weighed only once"]
    assert "Valley" not in markdown(drawn(draw))


def test_a_chart_in_a_frame_keeps_its_legend(drawn):
    def draw(page):
        pdfs.write(page, pdfs.PROSE)
        page.draw_rect((120, 200, 480, 440))
        page.draw_sector((300, 300), (380, 300), 250, fill=(1, 0.5, 0))
        for index, name in enumerate(["Wheat", "Barley", "Rye"]):
            page.draw_rect(pymupdf.Rect(200, 415, 206, 421) + (70 * index, 0) * 2, fill=(0, 0, index / 2))
            page.insert_text((210 + 70 * index, 421), name, fontsize=9)

    assert paragraphs(drawn(draw))[1:] == ["![Wheat Barley Rye](images/p1-1.jpg)"]


def test_a_sidebar_comes_after_the_title_that_stands_higher(drawn):
    def draw(page):
        pdfs.write(page, "The Water Mill", 90, left=230, size=22, font="hebo")
        pdfs.write(page, " ".join([pdfs.PROSE] * 5), 300, left=230)
        pdfs.write(page, CARDS["Rye"], 320, left=50, right=190, size=8)

    assert paragraphs(drawn(draw))[:2] == ["# The Water Mill", CARDS["Rye"]]


def test_a_chosen_radio_button_keeps_the_circles_of_the_others():
    options = [block(text, "list_item") for text in ("○ Yes", "◉ No")]
    assert paragraphs(document(options)) == ["○ Yes", "◉ No"]


def test_a_transcript_of_short_lines_loses_its_line_numbers(drawn):
    said = ["Q. For how long have you worked at the", "mill?", "A. Ten years.", "Q. Who hired you?", "A. Ann."] * 5

    def draw(page):
        for number, text in enumerate(said, 1):
            page.insert_text((80, 50 + 26 * number), str(number), fontname="cour")
            page.insert_text((150 if text[0].isupper() else 120, 50 + 26 * number), text, fontname="cour")

    numbers, *body = drawn(draw).pages[0].blocks
    assert (numbers.type, numbers.text.split()) == ("header", [str(number) for number in range(1, 26)])
    assert " ".join(each.text for each in body).split() == " ".join(said).split()


def test_large_figures_in_a_grid_each_stay_with_their_label(drawn):
    figures = {"1,247": "Customers served", "$3.2M": "Annual takings", "98%": "Orders on time", "12": "Farms"}
    figures |= {"4.8": "Average rating", "36 h": "Time to deliver"}

    def draw(page):
        page.insert_text((60, 70), "Key figures", fontsize=30, fontname="hebo")
        for index, (value, label) in enumerate(figures.items()):
            left, top = 60 + 290 * (index % 3), 190 + 170 * (index // 3)
            page.insert_text((left, top), value, fontsize=44, fontname="hebo")
            page.insert_text((left, top + 30), label, fontsize=15)

    expected = ["# Key figures", *(text for figure in figures.items() for text in figure)]
    assert paragraphs(drawn(draw, width=960, height=540)) == expected


def footnotes_of(*rows):
    lines = [
        Line(Rect(72 + 18 * place, 700 + 12 * number, 80 + 200 * place, 709 + 12 * number), text, size)
        for number, row in enumerate(rows)
        for place, (text, size) in enumerate(row)
    ]
    return [note.text for note in split_footnotes(Region(BlockType.FOOTNOTE, extent(lines), lines))]


def test_each_footnote_is_a_block_of_its_own():
    tabbed = [("56", 5), ("See the lease.", 9)], [("57", 5), ("See the deed.", 9)]
    assert footnotes_of(*tabbed) == ["⁵⁶ See the lease.", "⁵⁷ See the deed."]
    level = ["3 The lease ran for", "12 years in all.", "4 See the deed.", "⁵ And the map."]
    assert footnotes_of(*([(text, 9)] for text in level)) == ["3 The lease ran for 12 years in all.", *level[2:]]


def test_a_footnote_may_wrap_before_the_next_number():
    dotted = ["1. The lease began on", "2 March 2021.", "2. 15 fields are let."]
    assert footnotes_of(*([(text, 9)] for text in dotted)) == ["1. The lease began on 2 March 2021.", dotted[2]]
    hanging = [(72, "1 The lease began on"), (89, "2 March 2021."), (72, "2 See the deed.")]
    lines = [Line(Rect(x, 700 + 12 * row, 280, 709 + 12 * row), text, 9) for row, (x, text) in enumerate(hanging)]
    notes = split_footnotes(Region(BlockType.FOOTNOTE, extent(lines), lines))
    assert [note.text for note in notes] == ["1 The lease began on 2 March 2021.", "2 See the deed."]


def test_short_paragraphs_of_one_line_stay_apart(drawn):
    lines = ["The accounts for the year were approved", "No dividend on the shares was declared", "Vote: 3 to 0"]

    def draw(page):
        pdfs.write(page, pdfs.PROSE)
        for index, line in enumerate(lines):
            page.insert_text((72, 190 + 24 * index), line)

    assert paragraphs(drawn(draw))[1:] == lines


def test_a_double_spaced_paragraph_is_not_cut_before_a_name(drawn):
    lines = ["The mill was leased for a term of ten years by the owners of the estate to the firm of"]
    lines += ["Reed and Sons, who had ground the corn of the valley since the time of the first"]
    lines += ["Lord Ashby."]

    def draw(page):
        for index, line in enumerate(lines):
            page.insert_text((72, 190 + 24 * index), line)

    assert paragraphs(drawn(draw)) == [" ".join(lines)]


def test_a_date_beside_a_signature_is_read_before_the_next_line(drawn):
    def draw(page):
        pdfs.write(page, pdfs.PROSE)
        page.insert_text((72, 300), "Signature:")
        page.draw_polyline([(128 + 9 * step, 302 - 26 * (step % 2)) for step in range(12)])
        page.insert_text((234, 300), "Date: 4 May 2024")
        page.insert_text((72, 350), "Tom Reed, Miller")

    assert [each for each in paragraphs(drawn(draw))[1:] if not each.startswith("![")] == [
        "Signature:",
        "Date: 4 May 2024",
        "Tom Reed, Miller",
    ]


def test_a_pen_stroke_before_a_name_is_no_bullet(drawn):
    def draw(page):
        pdfs.write(page, pdfs.PROSE)
        page.insert_text((72, 300), "Tom Reed")
        page.draw_line((65, 300), (72, 282), width=1.3)

    assert paragraphs(drawn(draw))[-1] == "Tom Reed"
