"""Telling headings from text: by the type, the place and the wording, as well as by the layout network."""

import textwrap

import pytest

from pagemill.blocks import BlockType
from pagemill.layout.headings import mark_headings
from pagemill.layout.labels import share_labels
from pagemill.layout.region import Region, Vote
from pagemill.rect import Rect
from pagemill.text.line import Line, Trait
from tests.support import pdfs
from tests.support.blocks import document
from tests.support.reading import read

A4 = Rect(0, 0, 595, 842)


def region(top, text, vote, *, size=10, bold=False):
    """`vote` is the network's probability of a heading."""
    rect = Rect(72, top, 400, top + size)
    line = Line(rect, text, size, Trait.BOLD if bold else Trait(0))
    return Region(BlockType.HEADING if vote > 0.5 else BlockType.TEXT, rect, [line], votes=[Vote(rect, vote)])


def type_between_paragraphs(text, vote, *others, **look):
    asked = region(300, text, vote, **look)
    mark_headings([region(260, pdfs.PROSE, 0.01), asked, region(324, pdfs.PROSE, 0.01), *others], A4)
    return asked.type


@pytest.fixture
def blocks(tmp_path):
    def run(draw, **size):
        with pdfs.new_pdf(tmp_path / "page.pdf") as pdf:
            draw(pdf.new_page(**size))
        return document(read(tmp_path / "page.pdf").page).pages[0].blocks

    return run


def test_large_type_outweighs_the_networks_doubt():
    assert type_between_paragraphs("Grinding the wheat", 0.2, size=16) == "heading"
    assert type_between_paragraphs("Grinding the wheat", 0.2) == "text"


def test_what_looks_like_the_pages_sure_headings_is_one_too():
    sure = [region(top, "Storing the flour", 0.99, bold=True) for top in (120, 500)]
    assert type_between_paragraphs("Grinding the wheat", 0.25, bold=True) == "text"
    assert type_between_paragraphs("Grinding the wheat", 0.25, *sure, bold=True) == "heading"


@pytest.mark.parametrize("text", ["— Anna Miller", "Never leave the wheel turning.", "Yield = flour ÷ grain"])
def test_a_bold_line_whose_wording_is_not_a_headings_is_text(text):
    assert type_between_paragraphs(text, 0.8, bold=True) == "text"
    assert type_between_paragraphs("The Wheel and Its Gears.", 0.8, bold=True) == "heading"


def test_a_band_of_colour_behind_a_heading_is_no_picture():
    heading = region(200, "Grinding the wheat", 0.9, bold=True)
    band, chart = (Region(BlockType.FIGURE, Rect(60, 194, 520, bottom)) for bottom in (216, 400))
    assert share_labels([band], [heading], [], em=10) == [heading]
    assert share_labels([chart], [heading], [], em=10) == [chart]


def test_a_picture_with_a_large_title_on_it_is_kept():
    title, picture = region(135, "Harvest report", 0.9, size=28), Region(BlockType.FIGURE, Rect(60, 100, 520, 200))
    assert share_labels([picture], [title], [], em=10) == [picture, title]


@pytest.mark.parametrize("turn", ["Q. Thank you, Your Honor.", "A. At the mill."])
def test_a_short_turn_in_a_transcript_is_no_numbered_heading(turn):
    assert type_between_paragraphs(turn, 0.8) == "text"


def test_a_table_in_one_column_takes_no_text_from_the_other(blocks):
    def draw(page):
        for index, row in enumerate(textwrap.wrap(" ".join([pdfs.PROSE] * 6), 48)):
            page.insert_text((60, 90 + 14 * index), row, fontsize=10)
        pdfs.write(page, pdfs.PROSE, 80, left=320, right=540, size=10)
        cells = [("1st", "Sacks", "Price"), ("2019", "120", "14"), ("2020", "95", "17"), ("2021", "143", "12")]
        for index, row in enumerate(cells):
            for column, cell in enumerate(row):
                page.insert_text((320 + 80 * column, 230 + 14 * index), cell, fontsize=10)
            page.draw_line((318, 233 + 14 * index), (540, 233 + 14 * index))
        pdfs.write(page, pdfs.PROSE, 310, left=320, right=540, size=10)

    (table,) = (block for block in blocks(draw) if block.type is BlockType.TABLE)
    assert table.bbox[0] > 0.5
