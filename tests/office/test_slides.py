import datetime
import io

import pptx
import pytest
from lxml import etree
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI

from tests.support import pdfs
from tests.support.office import shown, texts
from tests.support.reading import codes, read

DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
RELATED = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PLACE = 0, 2_000_000, 4_000_000, 2_000_000
BULLETS, PICTURE = 1, 8


@pytest.fixture
def deck():
    return pptx.Presentation()


@pytest.fixture
def slide(deck):
    return deck.slides.add_slide(deck.slide_layouts[BULLETS])


@pytest.fixture
def saved(deck, tmp_path):
    def read_saved():
        deck.save(tmp_path / "deck.pptx")
        return read(tmp_path / "deck.pptx")

    return read_saved


def attach(slide, kind, xml):
    part = Part(PackURI(f"/ppt/{kind}/1.xml"), "application/xml", slide.part.package, xml.encode())
    return slide.part.relate_to(part, f"{RELATED}/{kind}")


def write_list(frame, items):
    for text, level, numbering in items:
        paragraph = frame.add_paragraph()
        paragraph.text, paragraph.level = text, level
        if numbering:
            etree.SubElement(paragraph._p.get_or_add_pPr(), f"{{{DRAWING}}}buAutoNum", numbering)


def test_lists_have_the_numbers_that_the_slide_shows(slide, saved):
    from_five, letters = {"type": "arabicPeriod", "startAt": "5"}, {"type": "alphaLcParenR"}
    items = [("Sow", 0, from_five), ("Rye", 1, letters), ("Oats", 1, letters), ("", 0, from_five)]
    write_list(slide.placeholders[1].text_frame, [*items, ("Reap", 0, from_five), ("Rye", 1, letters), ("Rest", 0, {})])
    assert [(block.text, block.level) for block in saved().page.blocks] == (
        [("5. Sow", 1), ("a) Rye", 2), ("b) Oats", 2), ("6. Reap", 1), ("a) Rye", 2), ("- Rest", 1)]
    )


def test_a_list_in_a_cell_or_a_note_has_its_numbers(slide, saved):
    for frame in slide.shapes.add_table(1, 1, *PLACE).table.cell(0, 0).text_frame, slide.notes_slide.notes_text_frame:
        write_list(frame, [("Sow", 0, {"type": "romanUcPeriod"})])
    assert texts(saved()) == [[["I. Sow"]], "I. Sow"]


def test_a_chart_keeps_its_place_titles_and_number_format(slide, saved):
    data = CategoryChartData(number_format="0.0%")
    data.categories = [datetime.date(2021, 3, 4)]
    data.add_series("Rye", [0.125])
    slide.shapes.add_textbox(0, 5_000_000, 4_000_000, 400_000).text = "Below"
    chart = slide.shapes.add_chart(XL_CHART_TYPE.LINE, *PLACE, data).chart
    chart.chart_title.text_frame.text = "Margin in 2021\n12 mills"
    chart.value_axis.axis_title.text_frame.text = "Of sales"
    assert texts(saved()) == ["Margin in 2021\n12 mills", "Of sales", [["", "Rye"], ["2021-03-04", "12.5%"]], "Below"]


def test_smart_art_and_comments_are_read(slide, saved):
    words = '<r><t>10</t></r><r><rPr baseline="30000"/><t>3</t></r><br/><r><t>sacks</t></r>'
    id = attach(slide, "diagramData", f"<dataModel><pt><t><p>{words}</p></t></pt></dataModel>")
    graphic = next(slide.shapes.add_table(1, 1, *PLACE)._element.iter("{*}graphicData"))
    graphic.clear()
    graphic.set("uri", "http://schemas.openxmlformats.org/drawingml/2006/diagram")
    etree.SubElement(graphic, "relIds", {f"{{{RELATED}}}dm": id})
    attach(slide, "comments", "<cmLst><cm><text>Count again</text></cm></cmLst>")
    assert shown(saved()) == [("text", "10³\nsacks"), ("footnote", "Comment: Count again")]


def test_a_picture_in_a_placeholder_is_kept(deck, saved):
    slide = deck.slides.add_slide(deck.slide_layouts[PICTURE])
    slide.placeholders[1].insert_picture(io.BytesIO(pdfs.encoded(pdfs.drawing())))
    assert len(saved().images) == 1


def test_a_hidden_shape_and_an_embedded_workbook_get_warnings(slide, saved):
    slide.placeholders[1].text = "Old price"
    slide.placeholders[1]._element.nvSpPr.cNvPr.set("hidden", "1")
    slide.shapes.add_ole_object(io.BytesIO(b"cells"), "Excel.Sheet.12", *PLACE)
    result = saved()
    assert (texts(result), codes(result)) == ([], ["hidden_text", "office_content"])


def test_a_line_break_stays_one(slide, saved):
    slide.placeholders[1].text = "Room 1\v200 seats\n\v"
    slide.shapes.add_textbox(0, 6_200_000, 4_000_000, 400_000).text = "Box 1\v200\v"
    assert texts(saved()) == ["- Room 1\n200 seats", "Box 1\n200"]
