"""Where a table begins and ends among other tables, addresses and text."""

import pytest

from pagemill.blocks import BlockType
from pagemill.layout.region import Region
from pagemill.layout.tables.find import find_tables
from pagemill.layout.tables.rules import Rules
from pagemill.pdf.layer import extract_layer
from pagemill.rect import Rect
from tests.support.reading import text_of
from tests.support.sheet import LEFT, RIGHT, all_texts, texts

ITEMS = [["Item", "Sacks", "Price", "Amount"], ["Wheat", "2", "4.50", "9.00"], ["Rye", "10", "3.90", "39.00"]]
ADDRESSES = [
    ("Bill to", "Ship to"),
    ("Riverside Bakery", "Riverside Depot"),
    ("12 Quay Street", "Unit 7, Avon Park"),
    ("Bristol BS1 4DB", "Bath BA2 9FG"),
]


@pytest.mark.parametrize("header_font", ["helv", "hebo"])
def test_addresses_side_by_side_are_no_table_and_no_header(sheet, result, header_font):
    for pair in ADDRESSES:
        sheet.line(*pair, at=(LEFT, 320), pitch=12, font="hebo" if pair is ADDRESSES[0] else "helv")
    sheet.y += 8
    for row in ITEMS:
        sheet.line(*row, font=header_font if row is ITEMS[0] else "helv")
    page = result()
    assert all_texts(page) == [ITEMS]
    assert "Riverside Bakery 12 Quay Street Bristol BS1 4DB" in " ".join(text_of(page).split())


def test_a_payslips_tables_side_by_side_stay_apart_from_each_other_and_its_fields(sheet, result):
    fields = [["Name:", "Ada Miller", "Paid on:", "28 March"], ["Team:", "Milling", "Paid by:", "Transfer"]]
    for row in fields:
        sheet.line(*row, at=(LEFT, 150, 330, 420))
    sheet.y += 14
    earned = [["Earnings", "Amount"], ["Basic pay", "2,100.00"], ["Overtime", "140.00"]]
    kept = [["Deductions", "Amount"], ["Tax", "310.00"], ["Pension", "84.00"], ["Union", "9.00"]]
    top = sheet.y
    for rows, left, right in [(earned, LEFT, 280), (kept, 310, RIGHT)]:
        sheet.y = top
        for row in rows:
            sheet.line(*row, at=(left, -right), font="hebo" if row is rows[0] else "helv")
            sheet.rule(left - 4, right + 4)
    assert all_texts(result())[-2:] == [earned, kept]


def test_a_row_of_words_under_a_row_of_numbers_starts_no_second_table(sheet, result):
    rows = [["Plan", "Small", "Medium", "Large"], ["Sacks", "1", "10", "250"], ["Delivery", "No", "Yes", "Yes"]]
    rows += [["Credit", "No", "No", "Yes"], ["Advice", "Yes", "Yes", "Yes"]]
    for row in rows:
        sheet.line(*row, pitch=22, font="hebo" if row is rows[0] else "helv")
    assert texts(result()) == rows


def test_a_footer_over_a_rule_is_not_the_last_row(sheet, result):
    for row in ITEMS:
        sheet.rule()
        sheet.line(*row)
    sheet.rule()
    sheet.y += 22
    sheet.line("Quarterly report", at=[250])
    sheet.rule()
    assert texts(result()) == ITEMS


def test_a_defined_term_stays_apart_from_its_meaning(sheet, result):
    terms = [
        (["Working", "Day"], ["means any day on which the mill is open to carters from the town and", "the farms;"]),
        (["Toll"], ["means one part in sixteen of the grain that is brought to the mill by any", "one farmer;"]),
        (["Season"], ["means the twelve months from the first day of August."]),
    ]
    for term, meaning in terms:
        top = sheet.y
        for text in term:
            sheet.line(text, font="hebo", pitch=12)
        sheet.y = top
        for text in meaning:
            sheet.line(text, at=[150], pitch=12)
        sheet.y += 6
    assert texts(result()) == [[" ".join(term), " ".join(meaning)] for term, meaning in terms]


def test_a_heading_parts_two_tables_whose_rules_are_as_far_apart_as_their_rows(sheet, result):
    staff = [["Name", "Grade", "Pay"], ["Ada", "4", "310"], ["Tom", "2", "240"]]
    for rows, at in [(ITEMS, (LEFT, -360, -440, -RIGHT)), (staff, (LEFT, 220, -RIGHT))]:
        for row in rows:
            sheet.line(*row, at=at, pitch=26, font="hebo" if row is rows[0] else "helv")
            sheet.rule()
        sheet.page.insert_text((LEFT, sheet.y + 20), "Staff" * (rows is ITEMS), fontsize=12, fontname="hebo")
        sheet.y += 24
    assert all_texts(result()) == [ITEMS, staff]


def test_a_guess_that_holds_only_the_numbers_takes_in_their_labels(sheet):
    for row in ITEMS[:2]:
        sheet.line(*row)
    lines = extract_layer(sheet.page, sheet.page.get_displaylist()).lines
    [table] = find_tables([Region(BlockType.TABLE, Rect(320, 170, RIGHT, sheet.y))], lines, Rules())
    assert [[cell.text for cell in row] for row in table.rows] == ITEMS[:2]


def test_a_single_row_of_amounts_in_boxes_keeps_its_cells(sheet, result):
    sheet.boxes([["Total", "35", "33,250"]])
    assert texts(result()) == [["Total", "35", "33,250"]]


def test_one_row_of_values_under_bold_names_is_a_table(sheet, result):
    rows = [["Invoice date", "Due date", "Reference"], ["4 April 2025", "4 May 2025", "PO-1182"]]
    for row in rows:
        sheet.line(*row, at=(LEFT, 190, 300), pitch=13, font="hebo" if row is rows[0] else "helv")
    assert texts(result()) == rows


def test_a_shaded_header_that_reaches_past_the_text_is_no_picture(sheet, result):
    for row in ITEMS:
        if row is ITEMS[0]:
            sheet.page.draw_rect((LEFT - 8, sheet.y - 4, RIGHT + 8, sheet.y + 19), color=None, fill=(0.7, 0.7, 0.9))
        sheet.line(*row, pitch=18)
    assert [block.type for block in result().page.blocks] == ["text", "table"]


def test_two_guesses_that_touch_do_not_take_in_the_text_beside_them(sheet):
    side = [["Members", "1,204"], ["Events", "38"], ["Income", "84,100"]]
    for row in side:
        sheet.line("The society met four times in the year and", *row, at=(LEFT, 400, -RIGHT))
    sheet.y += 30
    for row in ITEMS:
        sheet.line(*row, font="hebo" if row is ITEMS[0] else "helv")
    lines = extract_layer(sheet.page, sheet.page.get_displaylist()).lines
    guesses = [Region(BlockType.TEXT, Rect(LEFT, 170, 300, 218)), Region(BlockType.TABLE, Rect(400, 170, RIGHT, 296))]
    tables = find_tables(guesses, lines, Rules())
    assert [[[cell.text for cell in row] for row in table.rows] for table in tables] == [ITEMS, side]


def test_a_receipts_tables_leave_out_the_time_above_and_the_thanks_below(sheet):
    items = [["Flat white", "7.00"], ["Toast", "6.50"], ["Total", "13.50"]]
    tax = [["Rate", "Net", "VAT", "Gross"], ["20%", "11.25", "2.25", "13.50"]]
    sheet.line("14/03/2025 12:41", at=(130,))
    for rows, at in [(items, (LEFT, -270)), (tax, (LEFT, -165, -210, -270))]:
        sheet.y += 12
        for row in rows:
            sheet.line(*row, at=at, pitch=13)
    sheet.line("Thank you", at=(150,), pitch=12)
    lines = extract_layer(sheet.page, sheet.page.get_displaylist()).lines
    tables = find_tables([Region(BlockType.TABLE, Rect(LEFT, 198, 270, sheet.y))], lines, Rules())
    assert [[[cell.text for cell in row] for row in table.rows] for table in tables] == [items, tax]


def test_a_small_table_whose_amounts_have_a_currencys_name_is_no_address(sheet, result):
    rows = [["Description", "Amount"], ["Rent for March 2025", "EUR 1,200.00"], ["2 parking spaces", "EUR 80.00"]]
    for row in rows:
        sheet.line(*row, at=(LEFT, -400), pitch=18, font="hebo" if row is rows[0] else "helv")
    assert texts(result()) == rows


def test_the_numbers_of_clauses_of_two_lines_are_not_line_numbers(sheet, result):
    for number in "12345":
        sheet.line(
            number,
            "The miller shall deliver the flour to the address that is given in the order within",
            at=(LEFT, 100),
        )
        sheet.line("thirty days of its date.", at=(100,), pitch=13)
        sheet.y += 5
    read = result()
    assert all(
        f"{number} The miller" in " ".join(text_of(read).replace("</td><td>", " ").split()) for number in "12345"
    )
