"""Which words share a cell, and which cells a heading or a label spans."""

import pymupdf
import pytest

from pagemill.layout.tables.columns import Piece
from pagemill.layout.tables.grid import best_grid
from pagemill.layout.tables.header import count_header_lines
from pagemill.layout.tables.links import find_links
from pagemill.layout.tables.numbers import is_number
from pagemill.layout.tables.phrases import Phrase, phrase_rows
from pagemill.layout.tables.rules import Rules
from pagemill.layout.tables.sketch import sketch
from pagemill.rect import Rect
from pagemill.text.line import Line, Trait
from tests.support.reading import codes
from tests.support.sheet import LEFT, RIGHT, tables_in, texts


@pytest.mark.parametrize("text", ["EUR 6,009.85", "12'400.50", "510.77 CR", "R$ 1.200,00", "84,50 kr", "▲10,000"])
def test_an_amount_is_a_number_however_its_country_writes_it(text):
    assert is_number(text)


@pytest.mark.parametrize("text", ["INV 2041", "Unit 7", "12 Quay Street", "EUR"])
def test_a_name_with_digits_is_no_number(text):
    assert not is_number(text)


def test_a_space_between_thousands_does_not_divide_an_amount(sheet, result):
    rows = [["Work", "Cost", "Change"], ["Roof", "£8 000", "(1 250)"], ["Wheel", "£4 250", "(3 100)"]]
    rows += [["Race", "£2 900", "(7 000)"]]
    for row in rows:
        sheet.line(*row)
    assert texts(result()) == rows


def test_cells_that_all_begin_with_a_small_letter_are_not_one_cell(sheet, result):
    rows = [["Order", "Effect"], ["OPEN", "lifts the sluice gate"], ["SHUT", "drops the sluice gate"]]
    rows += [["FEED", "starts the hopper shoe"], ["STOP", "throws the stones out"]]
    for row in rows:
        sheet.line(*row, at=(LEFT, 200), pitch=12, font="hebo" if row is rows[0] else "helv")
    assert texts(result()) == rows


def test_a_price_in_words_does_not_join_the_price_above(sheet, result):
    rows = [["Wheat", "£18"], ["Barley meal", "£27"], ["Spelt", "from £40"], ["Rye", "£11"], ["Bran", "£4"]]
    for row in rows:
        sheet.line(*row, at=(LEFT, -300), pitch=12)
    assert texts(result()) == rows


def test_a_typed_statement_keeps_a_second_line_of_details_with_its_entry(sheet, result):
    for text in [
        "DATE   DETAILS                 PAID OUT    BALANCE",
        "-----  ----------------------  --------  ---------",
        "03/03  CHEQUE 1041               250.00   3,960.55",
        "03/05  WAGES                     114.80   3,845.75",
        "       CARTER WEEK 9",
        "03/09  MILLSTONE DRESSING CO      86.12   3,759.63",
    ]:
        sheet.line(text, font="cour", pitch=12)
    assert [row[:2] for row in texts(result())] == [
        *(["DATE", "DETAILS"], ["03/03", "CHEQUE 1041"]),
        *(["03/05", "WAGES CARTER WEEK 9"], ["03/09", "MILLSTONE DRESSING CO"]),
    ]


def test_totals_that_span_two_columns_do_not_make_them_one(sheet, result):
    at = (LEFT, 105, -400, -RIGHT)
    rows = [["No.", "Item", "Price", "Amount"], ["1", "Wheat", "4.50", "9.00"], ["2", "Rye", "3.90", "39.00"]]
    rows += [["3", "Bran", "1.20", "1.20"]]
    for row in rows:
        sheet.line(*row, at=at, font="hebo" if row is rows[0] else "helv")
    for label, amount in [("Net amount", "49.20"), ("Tax at seven percent", "3.44"), ("Amount due", "52.64")]:
        sheet.line(label, amount, at=(LEFT, -RIGHT))
    assert texts(result())[:4] == rows


def test_a_heading_spans_the_names_that_repeat_under_each_heading(sheet, result):
    at = (LEFT, -250, -340, -400, -460, -RIGHT)
    sheet.line("Mill", "Bakery", at=(315, 435), font="hebo")
    sheet.rule()
    for row in [["", "Note", *["2025", "2024"] * 2], ["Cash", "4", "10", "20", "30", "40"], ["Stock", "7", *"5678"]]:
        sheet.line(*row, at=at, font="helv" if row[0] else "hebo")
        sheet.rule()
    [(groups, years, *_)] = tables_in(result())
    assert [(cell.text, cell.colspan) for cell in groups[-2:]] == [("Mill", 2), ("Bakery", 2)]
    assert [cell.text for cell in years if cell.header][-4:] == ["2025", "2024"] * 2


@pytest.mark.parametrize("is_ruled", [False, True])
def test_a_label_that_is_centred_beside_its_rows_spans_them(sheet, result, is_ruled):
    sheet.line("Valley", "Farm", "Wheat", "Rye", at=(LEFT, 200, -440, -RIGHT), font="hebo")
    sheet.rule()
    for valley, farms in [("North", ["Upper", "Lower", "Holt"]), ("South", ["Marsh", "Weir"])]:
        sheet.page.insert_text((LEFT, sheet.y + 8 * len(farms) + 4), valley, fontsize=10)
        for farm in farms:
            sheet.line(farm, "120", "45", at=(200, -440, -RIGHT))
            if is_ruled:
                sheet.rule(LEFT - 4 if farm == farms[-1] else 196)
    [table] = tables_in(result())
    assert [(row[0].text, row[0].rowspan) for row in table[1:] if len(row) == 4] == [("North", 3), ("South", 2)]


def test_a_seam_between_two_fills_is_no_rule(sheet):
    for left, right in [(LEFT, 300.47), (300.53, RIGHT)]:
        sheet.page.draw_rect((left, 200, right, 220), color=None, fill=(0.8, 0.8, 0.8))
    grey = sketch(sheet.page, sheet.page.get_displaylist(), rotation=0, zoom=1)
    assert set(grey[210, LEFT:RIGHT]) == {204}


def test_numbers_set_right_are_under_their_names_set_left(sheet, result):
    rows = [["Farm", "Wheat", "Barley", "Rye"], ["Upper", "133", "", "7"], ["Lower", "97", "", "12"]]
    rows += [["Holt", "", "", "9"]]
    sheet.line(*rows[0], at=(LEFT, 200, 300, 400), font="hebo")
    for row in rows[1:]:
        sheet.line(*row, at=(LEFT, -294, -394, -494))
    assert texts(result()) == rows


def test_blank_rows_between_sections_do_not_make_a_heading_part_of_its_first_row(sheet, result):
    sections = [[["Income", "", ""], ["Flour", "120", "110"], ["Bran", "20", "15"]]]
    sections += [[["Costs", "", ""], ["Wages", "64", "60"], ["Rent", "9", "9"]], [["Profit", "67", "56"]]]
    sheet.line("", "Actual", "Budget", font="hebo")
    for section in sections:
        for row in section:
            sheet.line(*row, pitch=13, font="hebo" if row is section[0] else "helv")
        sheet.y += 13
    assert texts(result())[1:] == [row for section in sections for row in section]


def test_cells_that_ocr_read_as_one_line_are_parted_at_their_columns():
    def read(text, left, right, row):
        return Line(Rect(left, 14 * row, right, 14 * row + 10), text, 10, Trait.OCR)

    lines = []
    rows = [("Grain", "Sold", "Kept"), ("Rye", "12", "7"), ("Oats", "9", "4"), ("Bran", "3", "8")]
    for row, cells in enumerate(rows):
        lines += [read(text, left, left + 22, row) for text, left in zip(cells, (0, 80, 116), strict=True)]
    lines += [read("Spelt", 0, 22, 4), read("1,204.50 on order", 72, 146, 4)]
    grid = best_grid([word for line in lines for word in line.words()], Rules())
    assert [cell.text for cell in grid.cells[-3:]] == ["Spelt", "1,204.50", "on order"]


def test_small_print_under_an_item_is_part_of_its_row(sheet, result):
    sheet.line("Service", "Hours", "Rate", "Total", font="hebo")
    sheet.rule()
    for name, details in [("Milling", ["Two passes.", "Sieved."]), ("Carting", []), ("Storage", ["Dry loft"])]:
        sheet.line(name, "12", "150", "1,800", font="hebo", pitch=20)
        for text in details:
            sheet.y += 11
            sheet.page.insert_text((LEFT, sheet.y - 4), text, fontsize=8)
    assert [row[0] for row in texts(result())] == [
        "Service",
        "Milling Two passes. Sieved.",
        "Carting",
        "Storage Dry loft",
    ]


@pytest.mark.parametrize("value_left", [166, 190])
def test_colons_in_a_column_of_their_own_end_the_labels(sheet, result, value_left):
    fields = [["Guest", "John Smith"], ["Room", "Garden"], ["Paid by", "Card"]]
    for label, value in fields:
        sheet.line(label, ":", value, at=(LEFT, 160, value_left), pitch=13)
    assert texts(result()) == [[f"{label} :", value] for label, value in fields]


def test_a_leader_that_touches_the_words_at_both_ends_parts_them(sheet, result):
    rows = [["Cleaning", "20", "120.00"], ["Keys", "10", "1,045.50"], ["Alarm", "15", "80.00"]]
    for label, count, amount in rows:
        dots = round((200 - pymupdf.get_text_length(label, "helv", 10)) / pymupdf.get_text_length(".", "helv", 10))
        sheet.line(label + "." * dots + count, amount, at=(LEFT, -RIGHT))
    assert texts(result()) == rows


def test_years_set_left_under_two_headings_are_over_their_own_amounts(sheet, result):
    sheet.line("Mill", "Bakery", at=(255, 420), font="hebo")
    sheet.line(*["2025", "2024"] * 2, at=(200, 280, 360, 440), font="hebo")
    body = [["Cash", "131", "672", "8,043", "846"], ["Stock", "594", "2,419", "322", "198"]]
    for row in body:
        sheet.line(*row, at=(LEFT, -274, -354, -434, -514))
    _, years, *rows = texts(result())
    assert (years[-4:], rows) == (["2025", "2024"] * 2, body)


def test_a_colon_for_a_missing_number_keeps_its_cell(sheet, result):
    rows = [["Farm", "Wheat", "Rye"], ["Upper", "112.4", ":"], ["Lower", ":", "108.2"], ["West", "107.7", "117.9"]]
    for row in rows:
        sheet.line(*row)
    read = result()
    assert (texts(read), codes(read)) == (rows, [])


def test_a_label_that_reaches_into_a_column_with_no_values_still_wraps():
    rows = [["Item", "Note", "Price"], ["Flour", "", "7.00"], ["Cheese and tomato on toasted rye", "", "6.50"]]
    rows += [["bread", "", ""], ["Tea", "", "1.40"]]
    printed = [
        [
            Piece(Phrase.of([Line(Rect(x, 12 * y, x + 5 * len(text), 12 * y + 10), text, 10)]), y, columns)
            for column, (x, text) in enumerate(zip((0, 120, 200), row, strict=True))
            if text and (columns := range(column, column + 1 + (len(text) > 24)))
        ]
        for y, row in enumerate(rows)
    ]
    assert next(link.weight for link in find_links(printed, 1) if link.below.phrase.text == "bread") > 0


def test_dots_between_two_words_of_a_cell_are_no_leader(sheet, result):
    rows = [["Quantity", "Range", "Unit"], ["Torque", "2 ... 15", "N · m"], ["Speed", "10 .. 90", "rpm"]]
    sheet.boxes(rows)
    assert texts(result()) == rows


def test_dots_in_place_of_a_number_stay_and_those_of_a_short_leader_do_not(sheet, result):
    rows = [["Wheat", "120", "135"], ["Barley", "..", "85"], ["Rye", "40", "..."], ["Oats", "12", "19"]]
    sheet.line("Grain", "2024", "2025", at=(LEFT, -354, -434), font="hebo")
    for label, *amounts in rows:
        sheet.line(label, "..", "..", *amounts, at=(LEFT, 180, 230, -354, -434))
    assert texts(result())[1:] == rows


def test_words_set_left_are_under_their_centred_name_beside_an_empty_column(sheet, result):
    rows = [["Work", "Rejected", "Approved", "Amount"], ["Milling", "", "Yes", "1,200.00"]]
    rows += [["Carting", "", "Yes", "3,400.00"], ["Storage", "", "Yes", "800.00"]]
    for row in rows:
        at, font = ((LEFT, 234, 342, 453), "hebo") if row is rows[0] else ((LEFT, 204, 314, -RIGHT), "helv")
        sheet.line(*row, at=at, font=font, pitch=18)
        sheet.rule()
    assert texts(result()) == rows


@pytest.mark.parametrize(("opening", "is_ruled"), [("", False), ("0.00", True)])
def test_dates_at_the_top_of_their_rows_are_not_taken_for_centred_labels(sheet, result, opening, is_ruled):
    rows = [["Date", "Details", "Paid out", "Balance"], ["", "Brought forward", opening, "1,000.00"]]
    rows += [["03 Mar", "Flour", "20.00", "980.00"], ["", "Water", "30.00", "950.00"], ["", "Salt", "10.00", "940.00"]]
    rows += [["07 Mar", "Rent", "500.00", "440.00"], ["", "Cash", "50.00", "390.00"]]
    for row in rows:
        sheet.line(*row, at=(LEFT, 150, -440, -RIGHT), pitch=18, font="hebo" if row is rows[0] else "helv")
        if is_ruled or row is rows[0]:
            sheet.rule()
    assert texts(result()) == rows


def test_a_small_subheading_is_not_part_of_the_row_above(sheet, result):
    sheet.line("Details", "Type", "Amount", at=(LEFT, 300, -RIGHT), font="hebo")
    sheet.rule()
    payments = [["Corner Stores", "Card", "20.00"], ["Valley Water", "Debit", "30.00"]]
    rows = [["3 March 2025", "", ""], *payments, ["7 March 2025", "", ""], *payments]
    for row in rows:
        if row[1]:
            sheet.line(*row, at=(LEFT, 300, -RIGHT))
        else:
            sheet.y += 16
            sheet.page.insert_text((LEFT, sheet.y - 4), row[0], fontsize=8.5)
    assert texts(result())[1:] == rows


def test_an_invoices_last_item_does_not_span_its_totals(sheet, result):
    rows = [["Work", "Days", "Price", "Amount"], ["Milling", "10", "50.00", "500.00"]]
    rows += [["Carting", "12", "10.00", "120.00"], ["Storage", "3", "40.00", "120.00"]]
    rows += [["", "", "Subtotal", "740.00"], ["", "", "VAT 20%", "148.00"], ["", "", "Total", "888.00"]]
    for index, row in enumerate(rows):
        sheet.line(*row, at=(LEFT, -300, -440, -RIGHT), pitch=18, font="helv" if index else "hebo")
        sheet.rule(LEFT - 4 if index < 3 else 370)
    assert texts(result()) == rows


def test_dots_that_hide_a_cards_digits_stay(sheet, result):
    rows = [["Card", "Holder", "Amount"], ["Visa ····4242", "Ada Miller", "20.00"], ["4111....1234", "Tom", "30.00"]]
    sheet.boxes(rows)
    assert texts(result()) == rows


def test_each_leader_on_a_line_parts_its_words(sheet, result):
    rows = [["Postage", "12", "1.50"], ["Copies", "40", "25"], ["Binding", "2", "4.00"], ["Envelopes", "10", "75"]]
    sheet.line("Item                     Qty       Rate", font="cour")
    for label, count, rate in rows:
        sheet.line(label.ljust(20, ".") + count.rjust(8, ".") + rate.rjust(11, "."), font="cour")
    assert texts(result())[1:] == rows


@pytest.mark.parametrize("name_at", [250, -328], ids=["name on the left", "name on the right"])
def test_numbers_set_close_before_a_column_of_text_keep_their_own_column(sheet, result, name_at):
    rows = [["Earnings", "Amount", "Deductions", "Cost"], ["Basic pay", "3,200.00", "Income tax", "486.20"]]
    rows += [["Overtime", "240.50", "Insurance", "211.40"], ["Bonus", "150.00", "Pension", "160.00"]]
    sheet.line(*rows[0], at=(LEFT, name_at, 330, -RIGHT), font="hebo")
    for row in rows[1:]:
        sheet.line(*row, at=(LEFT, -328, 330, -RIGHT))
    assert texts(result()) == rows


@pytest.mark.parametrize("name", ["Weight", "Net kg", "kg"])
def test_units_that_line_up_stay_with_their_numbers(sheet, result, name):
    rows = [["Grain", name, "Sent"], ["Wheat", "120 kg", "01 May"], ["Barley", "85 kg", "12 May"]]
    rows += [["Rye", "4 kg", "30 June"]]
    for row in rows:
        sheet.line(*row, at=(LEFT, -300, 400))
    assert texts(result()) == rows


def test_the_label_of_an_indented_group_does_not_join_the_subtotal_above(sheet, result):
    rows = [["Cost", "Budget", "Actual"], ["Staff", "", ""], ["Wages", "120", "118"], ["Training", "4", "5"]]
    rows += [["Subtotal for staff", "124", "123"], ["Buildings", "", ""], ["Rent", "30", "30"], ["Power", "5", "6"]]
    for index, row in enumerate(rows):
        is_item = index in (2, 3, 6, 7)
        sheet.line(*row, at=(LEFT + 6 * is_item, -220, -290), pitch=13, font="helv" if is_item else "hebo")
    assert texts(result()) == rows


def words_at(rows, lefts):
    return [
        word
        for row, cells in enumerate(rows)
        for x, text in zip(lefts, cells, strict=True)
        for word in Line(Rect(x, 100 + 13 * row, x + 4 * len(text), 110 + 13 * row), text, 10).words()
    ]


def test_a_second_row_that_begins_with_a_digit_does_not_join_the_first():
    rows = [["Northwind", "Order", "PO-20417"], ["12 Quay", "Date", "4 March"], ["Leeds", "Terms", "Net 30"]]
    cells = best_grid(words_at(rows, (72, 300, 400)), Rules()).cells
    assert [" ".join(word.text for word in cell.words) for cell in cells] == [text for row in rows for text in row]


def test_names_that_are_only_a_space_apart_do_not_take_in_a_numbered_first_row():
    rows = [["Container", "Solution", "Suspension"], *([f"{n}", f"{n}4 ml", f"{n} ml"] for n in (2, 3, 4))]
    assert count_header_lines(phrase_rows(words_at(rows, (72, 111, 146)), []), []) == 1
