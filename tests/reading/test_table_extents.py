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


def test_a_form_with_small_labels_over_its_values_has_a_row_for_each_field(sheet, result):
    fields = [["Farm", "Upper Meadow"], ["Parish", "Stroud"], ["Acres", "412"], ["Tenant since", ""]]
    for index, (label, value) in enumerate(fields):
        x, y = LEFT + 220 * (index % 2), 180 + 28 * (index // 2)
        sheet.page.draw_rect((x, y, x + 220, y + 28), width=0.5)
        sheet.page.insert_text((x + 3, y + 9), label, fontsize=7)
        sheet.page.insert_text((x + 3, y + 22), value, fontsize=10)
    assert texts(result()) == fields


def test_plain_labels_with_no_colon_stay_with_their_values(sheet, result):
    fields = [["Carter", "Luis Ortega"], ["Licence", "LC 4417"], ["Yard", "North gate"]]
    for row in fields:
        sheet.line(*row, at=(LEFT, 180), pitch=13)
    assert texts(result()) == fields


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


def test_a_form_keeps_its_blank_fields_and_joins_the_digits_of_a_comb(sheet, result):
    fields = [["Farm", "Upper Meadow"], ["Tenant", ""], ["Parish", "Stroud"], ["Rent", "1250.00"]]
    for label, value in fields:
        sheet.line(label, value * (label != "Rent"), at=(LEFT, 204), pitch=30)
        sheet.page.draw_rect((200, sheet.y - 17, 328, sheet.y + 1), width=0.5)
    for index, sign in enumerate(" 1250.00"):
        sheet.page.draw_line((200 + 16 * index, sheet.y - 17), (200 + 16 * index, sheet.y + 1), width=0.5)
        sheet.page.insert_text((205 + 16 * index, sheet.y - 4), sign, fontsize=10)
    assert texts(result()) == fields


def test_amounts_in_boxes_stay_with_the_labels_that_lead_to_them(sheet, result):
    rows = [["Flour sold", "1", "64,200"], ["Bran sold", "2", "312"], ["Tolls", "3", "1,045"], ["Rents", "4", "90"]]
    sheet.boxes([row[1:] for row in rows], xs=(420, 440, RIGHT))
    sheet.y = 170
    for label, *_ in rows:
        sheet.line(label + "  ." * 33, pitch=18)
    assert texts(result()) == rows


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


def test_a_forms_value_is_not_also_the_label_of_larger_type_under_it(sheet, result):
    rows = [(200, 8, "Name Town"), (212, 10, "Ada Leeds"), (225, 8, "Trade Works"), (237, 10, "Miller Upper")]
    rows += [(250, 13, "Barley Oats"), (263, 8, "Stable Gate"), (275, 10, "North Second")]
    for y, size, words in rows:
        for x, word in zip((LEFT, 300), words.split(), strict=True):
            sheet.page.insert_text((x, y), word, fontsize=size)
    assert text_of(result()).count("Miller") == 1
