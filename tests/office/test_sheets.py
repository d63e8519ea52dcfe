import datetime
import io
import re
import tracemalloc
import zipfile

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image
from openpyxl.styles import Font

from pagemill.errors import TooLarge
from pagemill.office.sheets import sheet as sheets
from pagemill.tables import read_table
from tests.support import pdfs, samples
from tests.support.office import links, shown, texts
from tests.support.reading import codes, read

HEADER, RYE, OATS = ["Grain", "Sacks", "Price"], ["Rye", "12", "4.5"], ["Oats", "7", "3"]
GRAIN = ("table", [HEADER, RYE, OATS])
TOWNS = [["Town", "Miles"], ["Ely", "9"], ["Diss", "31"]]


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.fixture
def excel(tmp_path):
    def read_workbook(book):
        book.save(tmp_path / "book.xlsx")
        return read(tmp_path / "book.xlsx")

    return read_workbook


LAYOUTS = {
    "empty row": ([HEADER, RYE, [], OATS], [GRAIN]),
    "empty rows everywhere": ([[], HEADER, [], [], RYE, [], [], [], OATS], [GRAIN]),
    "empty columns": ([[None, row[0], None, *row[1:]] for row in GRAIN[1]], [GRAIN]),
    "title": ([["Stock"], HEADER, RYE, OATS], [("caption", "Stock"), GRAIN]),
    "title, unit and note": (
        [[None, "Stock"], ["(in pounds)"], [], HEADER, RYE, OATS, [], ["Counted in May."]],
        [("caption", "Stock"), ("caption", "(in pounds)"), GRAIN, ("text", "Counted in May.")],
    ),
    "fields above": ([["Mill:", "Ely"], HEADER, RYE, OATS], [("caption", "Mill: Ely"), GRAIN]),
    "title and date above": (
        [["Stock", "May"], [], [*HEADER, "Bin"], [*RYE, "1"]],
        [("caption", "Stock May"), ("table", [[*HEADER, "Bin"], [*RYE, "1"]])],
    ),
    "fields alone": ([["Mill:", "Ely"], ["Year:", "1890"]], [("table", [["Mill:", "Ely"], ["Year:", "1890"]])]),
    "section band": (
        [HEADER, RYE, [], ["Spring"], OATS],
        [("table", [HEADER, RYE, ["Spring", "", ""], OATS])],
    ),
    "words in a row of numbers": (
        [HEADER, RYE, [], ["Spelt", "none", "unknown"], OATS],
        [("table", [HEADER, RYE, ["Spelt", "none", "unknown"], OATS])],
    ),
    "one above another": ([HEADER, RYE, OATS, [], ["Roads"], *TOWNS], [GRAIN, ("caption", "Roads"), ("table", TOWNS)]),
    "words under numbers": (
        [HEADER, RYE, OATS, [], ["Staff"], ["Name", "Work"], ["Ann", "Miller"]],
        [GRAIN, ("caption", "Staff"), ("table", [["Name", "Work"], ["Ann", "Miller"]])],
    ),
    "years above another": (
        [HEADER, RYE, OATS, [], ["Costs"], [None, "2023", "2024"], RYE],
        [GRAIN, ("caption", "Costs"), ("table", [["", "2023", "2024"], RYE])],
    ),
    "side by side": (
        [[*HEADER, None, *TOWNS[0]], [*RYE, None, *TOWNS[1]], OATS],
        [GRAIN, ("table", TOWNS[:2])],
    ),
    "unnamed labels": ([[None, "Sacks"], ["Rye", "12"]], [("table", [["", "Sacks"], ["Rye", "12"]])]),
    "one column": ([["Grain"], ["Rye"], [], ["Oats"]], [("table", [["Grain"], ["Rye"], ["Oats"]])]),
    "one cell": ([["Closed"]], [("text", "Closed")]),
    "nothing": ([], []),
}


@pytest.mark.parametrize(("rows", "blocks"), LAYOUTS.values(), ids=LAYOUTS)
def test_tables_titles_and_notes_are_told_apart(excel, rows, blocks):
    assert shown(excel(workbook(*rows))) == blocks


def test_a_header_that_nothing_sets_apart_is_less_sure(excel):
    [evident], [guessed] = (excel(workbook(*rows)).page.blocks for rows in ([HEADER, RYE], [RYE, OATS]))
    assert guessed.confidence < evident.confidence < 1


def test_merged_cells_make_a_header_of_two_rows(excel):
    book = workbook(["Stock"], ["Grain", "In store"], [None, "Sacks", "Price"], RYE)
    for area in ("A1:C1", "A2:A3", "B2:C2"):
        book.active.merge_cells(area)
    assert excel(book).page.blocks[1].text == (
        '<table><tr><th rowspan="2">Grain</th><th colspan="2">In store</th></tr><tr><th>Sacks</th><th>Price</th></tr>'
        "<tr><td>Rye</td><td>12</td><td>4.5</td></tr></table>"
    )


def test_names_of_groups_make_a_header_of_two_rows_without_merged_cells(excel):
    book = workbook(["Goods", None, "Money"], ["Grain", "Sacks", "Price", "Tax"], [*RYE, "1"])
    assert [row[0].header for row in read_table(excel(book).page.blocks[0].text)] == [True, True, False]


def test_cells_are_read_as_they_are_shown(excel):
    area = CellRichText("12 m", TextBlock(InlineFont(vertAlign="superscript"), "2"))
    book = workbook([0.075, 501, datetime.datetime.fromisoformat("2021-03-04"), True, "#DIV/0!", area, 55, "a<b"])
    book.active["A1"].number_format, book.active["B1"].number_format = "0.0%", "00000"
    book.active["G1"].font = Font(strike=True)
    assert texts(excel(book)) == [[["7.5%", "00501", "2021-03-04", "TRUE", "#DIV/0!", "12 m²", "~55~", "a<b"]]]


@pytest.mark.parametrize("file_type", ["xlsx", "xls", "ods"])
def test_every_type_of_workbook_gives_the_same(tmp_path, file_type):
    result = read(samples.sample(tmp_path / f"book.{file_type}"))
    assert texts(result)[:3] == ["Shares", [["Grain", "Share"], ["Rye", "7.5%"]], "Notes"]


def test_links_comments_pictures_and_charts_are_kept(excel):
    book = workbook(["Grain", "Sacks"], ["Rye", 12])
    sheet, chart = book.active, BarChart()
    sheet["A2"].hyperlink, sheet["B2"].comment = "https://example.org/rye", Comment("Count again", "Ada")
    sheet.add_image(Image(io.BytesIO(pdfs.encoded(pdfs.drawing()))), "D1")
    chart.add_data(Reference(sheet, min_col=2, min_row=1, max_row=2), titles_from_data=True)
    chart.title = "Sacks in store"
    sheet.add_chart(chart, "D20")
    result = excel(book)
    assert shown(result)[1:] == [
        ("footnote", "Comment on B2: Count again"),
        ("caption", "Sacks in store"),
        ("figure", "Picture"),
    ]
    assert links(result) == [("Rye", "https://example.org/rye")]


def test_a_hidden_sheet_and_a_formula_with_no_result_get_warnings(excel):
    book = workbook(["Total", "=1+1"])
    hidden = book.create_sheet("Wages")
    hidden["A1"], hidden.sheet_state = "secret", "hidden"
    result = excel(book)
    assert (texts(result), codes(result)) == (["Total"], ["office_content", "hidden_text"])


def test_the_printed_header_and_footer_are_read(excel):
    book = workbook(HEADER, RYE, OATS)
    book.active.oddHeader.center.text, book.active.oddHeader.center.size = "R&&D, in thousands", 14
    book.active.oddFooter.left.text, book.active.oddFooter.right.text = "Draft", "Page &P of &N"
    assert shown(excel(book)) == [GRAIN, ("header", "R&D, in thousands"), ("footer", "Draft\nPage … of …")]


@pytest.mark.parametrize("value", [12, "secret"])
def test_a_value_that_its_format_hides_is_left_out_with_a_warning(excel, value):
    book = workbook(["Rye", value])
    book.active["B1"].number_format = ";;;"
    result = excel(book)
    assert (texts(result), codes(result)) == (["Rye"], ["hidden_text"])


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ('"Ref "@', "Ref A1"),
        ('0.0;@" Ltd"', "A1 Ltd"),
        ('0;-0;0;[Red]"none"', "none"),
        ("0;-0;0;General", "A1"),
        ('0" @ 5%"', "A1"),
        ("_(0_);(0);-;_(@_)", "A1"),
    ],
)
def test_a_text_is_shown_in_its_format(excel, code, text):
    book = workbook(["A1"])
    book.active["A1"].number_format = code
    assert texts(excel(book)) == [text]


def edited(path, book, old, new, **related):
    """With a change to the sheet's XML, and more parts. The kind of each is also its id."""
    with zipfile.ZipFile(io.BytesIO(samples.saved(book))) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["xl/worksheets/sheet1.xml"] = re.sub(old, new, parts["xl/worksheets/sheet1.xml"].decode())
    entries = "".join(f'<Relationship Id="{kind}" Type="a/{kind}" Target="{kind}.xml"/>' for kind in related)
    parts["xl/worksheets/_rels/sheet1.xml.rels"] = f"<Relationships>{entries}</Relationships>"
    path.write_bytes(samples.zipped(parts | {f"xl/worksheets/{kind}.xml": xml for kind, xml in related.items()}))
    return read(path)


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("<v>12</v>", "<f>3*4</f><v>0</v>", "never have been calculated"),
        ('t="n"><v>12', 't="e" vm="1"><v>#VALUE!', "inside a cell"),
        ("</sheetData>", '</sheetData><controls><control id="ctrlProp"/></controls>', "check boxes"),
    ],
)
def test_a_value_that_is_not_in_its_cell_gets_a_warning(tmp_path, old, new, warning):
    result = edited(tmp_path / "a.xlsx", workbook(["Rye", 12]), old, new, ctrlProp='<it objectType="CheckBox"/>')
    assert warning in result.page.warnings[0].message


def test_notes_are_read_beside_threaded_comments(tmp_path):
    note = '<comment ref="{}"><text><t>{}</t></text></comment>'.format
    threads = '<all><threadedComment ref="A1"><text>Why?</text></threadedComment></all>'
    notes = f"<all>{note('A1', 'Notice: Why?')}{note('B1', 'Net')}</all>"
    result = edited(tmp_path / "a.xlsx", workbook(), "^", "", threadedComment=threads, comments=notes)
    assert texts(result) == ["Comment on A1: Why?", "Comment on B1: Net"]


def test_ods_gives_values_that_have_no_text_and_the_text_of_shapes(tmp_path):
    shapes = (
        "<draw:custom-shape><text:p>Net</text:p></draw:custom-shape>"
        "<draw:frame><draw:text-box><text:p>Draft</text:p></draw:text-box></draw:frame>"
    )
    cells = (
        f"<table:table-cell><text:p>Rye</text:p>{shapes}</table:table-cell>"
        '<table:table-cell office:value-type="float" office:value="12"/>'
    )
    table = f"<table:table><table:table-row>{cells}</table:table-row></table:table>"
    (tmp_path / "a.ods").write_bytes(samples.open_document("spreadsheet", table))
    assert texts(read(tmp_path / "a.ods")) == [[["Rye", "12"]], "Net", "Draft"]


def test_the_last_cell_of_a_sheet_costs_no_more_than_the_first(excel):
    book = workbook(HEADER, RYE, OATS)
    book.active["XFD1048576"] = "stray"
    assert shown(excel(book)) == [GRAIN, ("text", "stray")]


def test_memory_is_a_few_hundred_bytes_for_each_cell(tmp_path):
    workbook(HEADER, *([f"Lot {row}", row, row / 7] for row in range(3000))).save(tmp_path / "long.xlsx")
    read(samples.sample(tmp_path / "loads-the-libraries.xlsx"))
    tracemalloc.start()
    read(tmp_path / "long.xlsx")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak / 9000 < 500


def test_too_many_cells_are_refused(excel, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_CELLS", 8)
    with pytest.raises(TooLarge, match="more than 8 cells"):
        excel(workbook(HEADER, RYE, OATS))


@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_TEXT_BYTES"])
def test_too_many_rows_or_too_much_text_are_refused(excel, monkeypatch, limit):
    monkeypatch.setattr(sheets, limit, 2)
    with pytest.raises(TooLarge, match="rows or"):
        excel(workbook(HEADER, RYE, OATS))


def test_a_workbook_from_another_program_is_read_as_excel_reads_it(tmp_path):
    """Its names are in another case, a number is no number, and a picture is inside a cell."""
    data = samples.saved(workbook(["Rye", 123, '_xlfn.DISPIMG("one",1)']))
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name.replace("sheet1", "Sheet1"): archive.read(name) for name in archive.namelist()}
    related = '<Relationship Id="x" Type="a/{}" Target="{}"/></Relationships>'.format
    parts |= {
        "xl/worksheets/Sheet1.xml": parts["xl/worksheets/Sheet1.xml"].replace(b">123<", b">NaN<"),
        "xl/_rels/workbook.xml.rels": parts["xl/_rels/workbook.xml.rels"]
        .decode()
        .replace("</Relationships>", related("cellImage", "cells.xml")),
        "xl/cells.xml": '<all><pic><nvPicPr><cNvPr name="one" descr="Sack"/></nvPicPr><blip embed="x"/></pic></all>',
        "xl/_rels/cells.xml.rels": "<Relationships>" + related("image", "1.png"),
        "xl/1.png": pdfs.encoded(pdfs.drawing()),
    }
    (tmp_path / "a.xlsx").write_bytes(samples.zipped(parts))
    result = read(tmp_path / "a.xlsx")
    assert (texts(result), len(result.images)) == ([[["Rye", "NaN"]], "Sack"], 1)


def test_repeated_cells_are_counted_before_they_are_made(tmp_path):
    def repeated(text):
        cell = f'<table:table-cell table:number-columns-repeated="16000">{text}</table:table-cell>'
        row = f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'
        (tmp_path / "a.ods").write_bytes(samples.open_document("spreadsheet", f"<table:table>{row}</table:table>"))
        return read(tmp_path / "a.ods")

    assert shown(repeated("")) == []
    with pytest.raises(TooLarge, match="cells"):
        repeated("<text:p>x</text:p>")


@pytest.fixture
def calc(tmp_path):
    """Reads one cell, whose column has the style `column`."""

    def read_cell(value, text, styles):
        cell = f'<table:table-cell office:value="{value}"><text:p>{text}</text:p></table:table-cell>'
        column = '<table:table-column table:default-cell-style-name="column"/>'
        table = f"<table:table>{column}<table:table-row>{cell}</table:table-row></table:table>"
        styles += '<style:style style:family="table-cell" style:name="column" style:parent-style-name="base"/>'
        (tmp_path / "a.ods").write_bytes(samples.open_document("spreadsheet", table, styles))
        return read(tmp_path / "a.ods")

    return read_cell


def test_an_ods_cell_has_the_style_of_its_column(calc):
    struck = '<style:text-properties style:text-line-through-style="solid"/>'
    style = f'<style:style style:family="table-cell" style:name="base">{struck}</style:style>'
    assert texts(calc(20, "20", style)) == ["~20~"]


@pytest.mark.parametrize(
    ("value", "unit", "stored", "text"),
    [(-5, "", "5", "-5"), (5, "", "5", "5"), (-0.1, "", "0", "0"), (-5, " CR", "5 CR", "5 CR")],
)
def test_an_ods_number_that_only_its_colour_marks_as_negative_gets_a_sign(calc, value, unit, stored, text):
    namespace = "urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0"
    number = f'<number-style xmlns="{namespace}" style:name="{{}}"><number/>{{}}</number-style>'.format
    red = f'<text>{unit}</text><style:text-properties color="#ff0000"/>'
    styles = (
        number("black", "")
        + number("red", f'{red}<style:map style:condition="value()&gt;=0" style:apply-style-name="black"/>')
        + '<style:style style:family="table-cell" style:name="base" style:data-style-name="red"/>'
    )
    assert texts(calc(value, stored, styles)) == [text]


def test_an_ods_value_that_its_format_hides_gets_a_warning(calc):
    assert codes(calc(7, "", "")) == ["hidden_text"]


def test_a_text_in_xls_is_shown_in_its_format(tmp_path):
    path = samples.sample(tmp_path / "book.xls")
    path.write_bytes(path.read_bytes().replace(b"General", b'"Ref "@'))
    assert texts(read(path))[1][1] == ["Ref Rye", "7.5%"]
