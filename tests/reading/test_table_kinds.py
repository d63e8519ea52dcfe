"""The kinds of table that business documents have, each drawn on a page and read as a user's file is."""

import pymupdf
import pytest

from pagemill.blocks import BlockType
from pagemill.layout.region import Region
from pagemill.rect import Rect
from tests.support import pdfs
from tests.support.reading import read, text_of
from tests.support.sheet import LEFT, RIGHT, all_texts, tables_in, texts


def test_the_first_shaded_row_is_not_part_of_the_header(sheet, result):
    body = [["Wheat", "39,669", "40,665"], ["Barley", "6,840", "7,382"], ["Rye", "5,791", "7,224"]]
    sheet.line("", "This year", "Last year", font="hebo")
    sheet.rule(300, 360), sheet.rule(380, 440)
    for index, row in enumerate(body):
        sheet.line(*row, shade=None if index % 2 else (0.94, 0.94, 0.94))
    [table] = tables_in(result())
    assert [[cell.text for cell in row] for row in table if not row[0].header] == body


def test_a_section_band_does_not_cut_a_table_from_its_column_names(sheet, result):
    sheet.boxes([["Quality", "Least", "Most"]])
    sheet.line("WHEN DRY", font="hebo")
    sheet.boxes([["Weight", "10", "12"], ["Volume", "3", "4"]])
    sheet.line("WHEN WET", font="hebo")
    sheet.boxes([["Load", "14", "19"], ["Swelling", "5", "6"]])
    assert [row[0] for row in texts(result())] == [
        *("Quality", "WHEN DRY", "Weight", "Volume", "WHEN WET", "Load", "Swelling")
    ]


@pytest.mark.parametrize("has_uprights", [True, False])
def test_an_invoice_has_a_row_for_each_item_with_its_description(sheet, result, has_uprights):
    top = sheet.y
    sheet.rule()
    sheet.line("Item", "Sacks", "Price", "Amount", font="hebo")
    sheet.rule()
    sheet.line("Wheat flour", "2", "4.50", "9.00", pitch=20)
    sheet.line("Stone ground, lot 14", pitch=12)
    sheet.line("Rye flour", "10", "3.90", "39.00", pitch=20)
    sheet.line("Bran", "1", "1.20", "1.20", pitch=20)
    sheet.line("Coarse, lot 9", pitch=12)
    sheet.rule()
    sheet.line("", "", "Total", "49.20")
    sheet.rule()
    sheet.uprights(top, *(LEFT - 4, 300, 364, 444, RIGHT + 4) * has_uprights)
    assert texts(result())[1:] == [
        ["Wheat flour Stone ground, lot 14", "2", "4.50", "9.00"],
        ["Rye flour", "10", "3.90", "39.00"],
        ["Bran Coarse, lot 9", "1", "1.20", "1.20"],
        ["", "", "Total", "49.20"],
    ]


def test_an_invoices_addresses_stay_out_of_its_items(sheet, result):
    for left, right in [("Riverside Bakery", "Number 117"), ("12 Quay Street", "Due in May"), ("Bristol", "Net")]:
        sheet.line(left, right, at=(LEFT, -RIGHT), pitch=13)
    sheet.y += 10
    rows = [["Item", "Sacks", "Price", "Amount"], ["Wheat", "2", "4.50", "9.00"], ["Rye", "10", "3.90", "39.00"]]
    sheet.line(*rows[0], font="hebo", shade=(0.8, 0.8, 0.8))
    for row in rows[1:]:
        sheet.line(*row)
    assert all_texts(result())[-1] == rows


def test_each_entry_of_a_bank_statement_has_a_row_though_few_have_a_date(sheet, result):
    rows = [
        ["Date", "Details", "Paid out", "Paid in", "Balance"],
        ["1 March", "Flour sold", "", "80.00", ""],
        ["", "Water rates", "20.00", "", "160.00"],
        ["2 March", "Bran sold", "", "5.00", ""],
        ["", "Carter", "15.00", "", "150.00"],
    ]
    for row in rows:
        sheet.line(*row, at=(LEFT, 150, -360, -440, -RIGHT), font="hebo" if row is rows[0] else "helv", pitch=18)
    assert texts(result()) == rows


def draw_statement(sheet):
    signed = (LEFT + 10, 340, -420, 425, -RIGHT)
    sheet.line("", "2024", "2023", at=(LEFT, -420, -RIGHT), font="hebo")
    sheet.rule()
    sheet.line("Current assets:", pitch=13)
    sheet.line("Cash", "$", "1,200", "$", "(950)", at=signed, pitch=13)
    sheet.line("Amounts owed by bakers, less an allowance for", at=signed, pitch=13)
    sheet.line("doubtful debts", "", "310", "", "280", at=(LEFT + 20, *signed[1:]), pitch=13)
    sheet.line("Total assets", "$", "1,510", "$", "(670)", at=(LEFT + 30, *signed[1:]), pitch=13)
    return [
        ["", "2024", "2023"],
        ["Current assets:", "", ""],
        ["Cash", "$ 1,200", "$ (950)"],
        ["Amounts owed by bakers, less an allowance for doubtful debts", "310", "280"],
        ["Total assets", "$ 1,510", "$ (670)"],
    ]


def test_a_statement_keeps_signs_with_their_amounts_and_labels_whole(sheet, result):
    rows = draw_statement(sheet)
    assert texts(result()) == rows


@pytest.mark.slow
def test_a_picture_cropped_to_a_table_gives_that_table(sheet, tmp_path):
    rows = draw_statement(sheet)
    sheet.page.get_pixmap(dpi=150, clip=(LEFT - 8, 166, RIGHT + 8, sheet.y + 4)).save(tmp_path / "table.png")
    assert texts(read(tmp_path / "table.png")) == rows


def test_a_note_between_two_statements_is_part_of_neither(sheet, result):
    rows = draw_statement(sheet)
    note = "The allowance is worked out each year from what the bakers of the town have failed to pay in the"
    sheet.line("(1)", note, at=(LEFT, LEFT + 22), pitch=18)
    sheet.line("years before.", at=[LEFT + 22], pitch=12)
    draw_statement(sheet)
    assert all_texts(result()) == [rows, rows]


def test_a_sign_after_its_amount_stays_with_it(sheet, result):
    rows = [
        ["Item", "Price", "Tax"],
        ["Flour", "12,50 £", "7 %"],
        ["Cart", "1 200,00 £", "19 %"],
        ["Bran", "3 £", "7 %"],
    ]
    for row in rows:
        sheet.line(*row)
    assert texts(result()) == rows


def test_two_statements_in_a_row_stay_apart_and_their_titles_stay_outside(sheet, result):
    for _ in range(2):
        sheet.line("(In thousands)", at=[265], pitch=26)
        rows = draw_statement(sheet)
    read_page = result()
    assert all_texts(read_page) == [rows, rows]
    assert text_of(read_page).count("(In thousands)") == 2


@pytest.mark.parametrize(("colon", "is_boxed"), [(":", True), (":", False), ("", True)])
def test_each_label_of_a_form_stays_with_its_value(sheet, result, colon, is_boxed):
    fields = [[f"Farm{colon}", "Upper Meadow"], [f"Kind of grain{colon}", "Barley"], [f"Sacks{colon}", "3"]]
    for field in fields:
        sheet.line(*field, at=(LEFT, 204), pitch=30)
        if is_boxed:
            sheet.page.draw_rect((200, sheet.y - 17, 450, sheet.y + 1), width=0.5)
    [table] = tables_in(result())
    assert [[cell.text for cell in row] for row in table] == fields
    assert not table[0][0].header


@pytest.mark.parametrize(
    "rows",
    [
        [["Day", "Sacks in", "Sacks out"], ["", "", ""], ["", "", ""]],
        [["Monday", "", ""], ["Tuesday", "", ""], ["Friday", "", ""]],
    ],
)
def test_a_table_to_fill_in_keeps_its_blank_boxes(sheet, result, rows):
    sheet.boxes(rows)
    assert texts(result()) == rows


def test_a_column_of_boxes_is_a_table(sheet, result):
    rows = [["Duties"], ["Weigh each sack"], ["Grease the axle"], ["Sweep the loft"]]
    sheet.boxes(rows, xs=(LEFT, 400))
    assert texts(result()) == rows


def test_names_of_columns_that_are_one_space_apart_are_told_apart(sheet, result):
    names = ["Vessel", "Well Water", "Sugar Syrup"]
    at = [LEFT + pymupdf.get_text_length(" ".join([*names[:count], ""]), "hebo", 10) for count in range(3)]
    sheet.line(" ".join(names), font="hebo")
    rows = [["1", "24", "0"], ["2", "12", "12"], ["3", "4", "12"]]
    for row in rows:
        sheet.line(*row, at=at)
    assert texts(result()) == [names, *rows]


def test_white_lines_on_white_paper_divide_nothing(sheet, result):
    sheet.boxes(pdfs.TABLE)
    sheet.uprights(170, 84, color=(1, 1, 1), width=0.1)
    sheet.uprights(170, 300, 450, color=(1, 1, 1))
    assert texts(result()) == pdfs.TABLE


def test_a_table_has_less_confidence_where_its_cells_are_in_doubt(sheet, result):
    sheet.boxes(pdfs.TABLE)
    sheet.y += 60
    sheet.boxes([["Farm", "Wheat", "Barley"], ["Upper", "10    20", "30"], ["Lower", "5 sacks, all damp", "7    2"]])
    clear, doubtful = (block.confidence for block in result().page.blocks if block.type == "table")
    assert clear > doubtful + 0.1


def test_signatories_side_by_side_are_not_read_across_the_gutter(sheet, result, monkeypatch):
    rows = [["Signed for the mill", "Signed for the farm"], ["Name: Jane Doe", "Name: Raj Patel"]]
    rows += [["Title: Miller", "Title: Steward"], ["Place: Leeds", "Place: York"]]
    sheet.line("2.2 Late sums bear interest at four parts in a hundred each year.", pitch=26)
    for row in rows:
        sheet.line(*row, at=(LEFT, 300), pitch=26)
    texts_seen = [Region(BlockType.TEXT, Rect(70, top, 525, end)) for top, end in ((78, 130), (180, 198), (205, 302))]
    monkeypatch.setattr("pagemill.layout.regions.predict_regions", lambda *_, **__: texts_seen)
    assert texts(result()) == rows
