"""Which lines of a table make one row."""

import pymupdf
import pytest

from tests.support.sheet import LEFT, RIGHT, texts

STATEMENT = (LEFT, 140, -380, -450, -RIGHT)


def write(sheet, rows, at, pitch=13):
    sheet.line(*rows[0], at=at, font="hebo")
    sheet.rule()
    for row in rows[1:]:
        sheet.line(*row, at=at, pitch=pitch)


@pytest.mark.parametrize(
    ("cells", "at"),
    [
        ("Work|Amount;Subtotal|83.00;Discount|8.30-;VAT 20%|14.94;Refund|5.00-;Total|84.64", (LEFT, -RIGHT)),
        ("Account|Amount;Sales|9,000;Returns|1,200-;Fees|35-;Interest|12;Wages|2,000-;Net|5,777", (LEFT, -RIGHT)),
        ("Issuer|Rating;Upper Mill|A-;Quay Bank|BBB-;Weir Energy|AA-;Holt Farms|A+", (LEFT, 250)),
        ("Service|Price;Haircut|25;Colour|from 60;Blow dry|free;Highlights|on request;Perm|80", (LEFT, -320)),
        (
            "Event|Time|Room;Check in|9:00 am|Lobby;Talk|9:30 am|Hall;Drop in|11:00 am|Loft;Lunch|1:00 pm|Cafe",
            (LEFT, 250, 400),
        ),
    ],
    ids=["trailing minus", "whole amounts", "grades", "values in small letters", "times"],
)
def test_single_spaced_rows_stay_apart_though_they_look_unfinished(sheet, result, cells, at):
    rows = [row.split("|") for row in cells.split(";")]
    write(sheet, rows, at)
    assert texts(result()) == rows


def test_a_range_that_wraps_at_its_hyphen_stays_in_one_cell(sheet, result):
    rows = [["Post", "Years", "Pay"], ["Miller", "2018", "900"], ["Clerk", "2019", "1,200-"], ["", "", "1,500"]]
    rows += [["Head of", "2019-", "2,000"], ["Sales", "2021"], ["Carter", "2022", "800"]]
    write(sheet, rows, (LEFT, 250, 400))
    assert texts(result())[2:4] == [["Clerk", "2019", "1,200-1,500"], ["Head of Sales", "2019-2021", "2,000"]]


def test_an_entry_with_its_amount_on_its_last_line_is_one_row(sheet, result):
    rows = [["Date", "Details", "Paid out", "Paid in", "Balance"], ["02 Mar", "CARD PAYMENT"]]
    rows += [["", "CORNER STORES 2231", "45.10"], ["", "DIRECT DEBIT"], ["", "VALLEY GAS", "120.00", "", "834.90"]]
    rows += [["05 Mar", "CREDIT"], ["", "MILL PAYROLL", "", "2,000.00", "2,834.90"]]
    write(sheet, rows, STATEMENT)
    assert [row[1:4] for row in texts(result())[1:]] == [
        ["CARD PAYMENT CORNER STORES 2231", "45.10", ""],
        ["DIRECT DEBIT VALLEY GAS", "120.00", ""],
        ["CREDIT MILL PAYROLL", "", "2,000.00"],
    ]


def test_a_note_between_two_rows_does_not_cut_the_table(sheet, result):
    rows = [["Date", "Details", "Debit", "Credit"], ["01 Mar", "Shop", "10.00", ""], ["", "Note: weekly groceries"]]
    rows += [["02 Mar", "Refund", "", "5.00"], ["03 Mar", "Wages", "", "900.00"], ["04 Mar", "Interest", "", "1.00"]]
    write(sheet, rows, (LEFT, 140, -420, -RIGHT), pitch=15)
    assert texts(result())[-3:] == rows[-3:]


@pytest.mark.parametrize("angle", [0, 15])
def test_a_stamp_does_not_join_the_rows_under_it(sheet, result, angle):
    rows = [["Item", "Sacks", "Price", "Amount"], ["Wheat", "2", "10.00", "20.00"], ["Rye", "3", "15.00", "45.00"]]
    rows += [["Oats", "4", "2.50", "10.00"], ["Bran", "1", "8.00", "8.00"]]
    write(sheet, rows, (LEFT, -330, -420, -RIGHT), pitch=18)
    place = pymupdf.Point(290, 240)
    sheet.page.insert_text(place, "PAID", fontsize=40, color=(1, 0, 0), morph=(place, pymupdf.Matrix(angle)))
    read = result()
    assert texts(read) == rows
    assert "PAID" in [block.text for block in read.page.blocks]


@pytest.mark.parametrize("currency", ["", "£"])
def test_a_minus_that_is_set_flush_left_stays_with_its_amount(sheet, result, currency):
    rows = [["Account", "Budget", "Variance"], ["Sales", "12,000.00", "-500.00"], ["Rent", "3,000.00", "200.00"]]
    rows += [["Wages", "5,000.00", "-200.00"], ["Other", "400.00", "50.00"], ["Carting", "300.00", "10.00"]]
    write(sheet, [[cell.lstrip("-") for cell in row] for row in rows], (LEFT, -340, -RIGHT), pitch=18)
    for index, (*_, variance) in enumerate(rows[1:]):
        sign = "-" * variance.startswith("-") + currency
        sheet.page.insert_text((440, 200 + 18 * index), sign, fontsize=10)
    assert [[cell.replace(" ", "").replace("£", "") for cell in row] for row in texts(result())] == rows


def test_digits_in_groups_are_one_cell(sheet, result):
    rows = [["Name", "Telephone", "Size"], ["Ada", "020 7946 0958", "1 1/2"], ["Tom", "020 7946 0111", "2 1/4"]]
    rows += [["Luis", "020 7946 0222", "3 1/2"], ["Mei", "020 7946 0333", "4 3/4"]]
    write(sheet, rows, (LEFT, 200, 400), pitch=18)
    assert texts(result()) == rows
