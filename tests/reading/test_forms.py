"""Each label of a form stays with its value."""

import pytest

from tests.support.reading import text_of
from tests.support.sheet import LEFT, RIGHT, texts

FIELDS = [["Farm", "Upper Meadow"], ["Parish", "Stroud"], ["Acres", "412"], ["Rent", "9,400"], ["Crop", "Rye"]]
FIELDS += [["Sacks", "310"]]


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


def test_a_forms_value_is_not_also_the_label_of_larger_type_under_it(sheet, result):
    rows = [(200, 8, "Name Town"), (212, 10, "Ada Leeds"), (225, 8, "Trade Works"), (237, 10, "Miller Upper")]
    rows += [(250, 13, "Barley Oats"), (263, 8, "Stable Gate"), (275, 10, "North Second")]
    for y, size, words in rows:
        for x, word in zip((LEFT, 300), words.split(), strict=True):
            sheet.page.insert_text((x, y), word, fontsize=size)
    assert text_of(result()).count("Miller") == 1


def test_captions_under_the_lines_go_with_the_values_above_them(sheet, result):
    for index, (label, value) in enumerate(FIELDS):
        x, y = LEFT + 240 * (index % 2), 180 + 28 * (index // 2)
        sheet.page.insert_text((x, y), value, fontsize=11)
        sheet.page.draw_line((x, y + 5), (x + 200, y + 5), width=0.5)
        sheet.page.insert_text((x, y + 14), label, fontsize=8)
    assert texts(result()) == FIELDS


def test_a_value_that_wraps_stays_in_its_field(sheet, result):
    for index, (label, value) in enumerate(FIELDS):
        x, y = LEFT + 240 * (index % 2), 180 + 44 * (index // 2)
        sheet.page.insert_text((x, y), label, fontsize=8)
        sheet.page.insert_text((x, y + 13), value + "\nbut not the mill" * (label == "Acres"), fontsize=11)
    assert texts(result()) == [*FIELDS[:2], ["Acres", "412 but not the mill"], *FIELDS[3:]]


@pytest.mark.parametrize(("names", "cells"), [("Mo Tu We Th Fr Sa", list("150624")), ("D D M M Y Y", ["150624"])])
def test_digits_in_boxes_are_one_value_unless_each_box_has_its_own_name(sheet, result, names, cells):
    sides = [200 + 19 * index for index in range(7)]
    sheet.line("Carter", *names.split(), at=[LEFT + 2, *(x + 3 for x in sides)], font="hebo")
    top = sheet.y
    sheet.rule(LEFT, sides[-1])
    sheet.line("Luis Ortega", *"150624", at=[LEFT + 2, *(x + 6 for x in sides)], pitch=18)
    sheet.rule(LEFT, sides[-1])
    sheet.uprights(top, LEFT, *sides)
    assert texts(result())[-1] == ["Luis Ortega", *cells]


def test_values_that_are_typed_on_underscores_take_their_place(sheet, result):
    sheet.page.insert_text((LEFT, 230), "Deposit: $________ Late fee: $______ after ____ days", fontsize=10)
    for x, value in [(120, "2,500"), (213, "75"), (272, "5")]:
        sheet.page.insert_text((x, 229), value, fontsize=10)
    assert "Deposit:$2,500Latefee:$75after5days" in text_of(result()).replace(" ", "").replace("_", "")
