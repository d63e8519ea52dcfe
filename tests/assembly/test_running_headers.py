import pytest

from pagemill.blocks import WHOLE_PAGE
from tests.support.blocks import BODY, block, body, document, figure, heading, markdown, table


def top(text, type="text", **fields):
    return block(text, type, top=0.04, **fields)


def bottom(text, type="text", **fields):
    return block(text, type, top=0.94, **fields)


def kept(*pages):
    """What the Markdown holds besides the pages' bodies."""
    return [line for line in markdown(document(*pages)).splitlines() if line and line != BODY]


def test_repeated_lines_leave_the_markdown_and_stay_in_the_json():
    result = document(*([top("Annual report"), body(), bottom("Mill & Co"), bottom(str(n))] for n in (11, 12, 13)))
    assert markdown(result) == "\n\n".join([BODY] * 3) + "\n"
    assert [b.type for b in result.pages[1].blocks] == ["header", "text", "footer", "page_number"]
    assert markdown(result, keep_headers=True).startswith(f"Annual report\n\n{BODY}\n\nMill & Co\n\n11\n")


@pytest.mark.parametrize("form", ["{}", "- {} -", "Page {} of 9", "第 {} 页 共 9 页", "{}/9", "Mill report, 2024 | {}"])
def test_page_numbers_in_their_usual_forms(form):
    assert kept(*([body(), bottom(form.format(n))] for n in (4, 5, 6))) == []


def test_roman_page_numbers_and_one_taken_for_a_heading():
    assert kept([body(), bottom("iii")], [body(), bottom("iv", "heading")], [body(), bottom("v")]) == []


def test_left_and_right_pages_have_their_own_headers():
    assert kept(*([top("The miller" if n % 2 else "The mill"), body()] for n in range(4))) == []


def test_the_header_of_a_one_page_section_goes_with_the_others():
    titles = ["Grain", "Grain", "Flour", "Bread", "Bread"]
    assert kept(*([top(title, "header"), body()] for title in titles)) == []


def test_ocr_need_not_read_a_header_the_same_way_twice():
    lines = ["Report of the Valley Milling Company", "Report of the Vailey Milling Company"]
    assert kept(*([top(line, "header", source="ocr"), body()] for line in lines)) == []


def test_a_logo_on_every_page_is_a_header():
    assert kept(*([figure(f"p{n}-1.png", top=0.02, height=0.05), body()] for n in (1, 2, 3))) == []


def test_pages_with_no_boxes_are_compared_by_their_first_and_last_blocks():
    def boxless(*texts):
        return [block(text, bbox=WHOLE_PAGE, size=None, source="model") for text in texts]

    notes = ["Wheat.", "Rye.", "Oats."]
    assert kept(*(boxless("Annual report", note, BODY, str(n)) for n, note in enumerate(notes, 7))) == notes


def test_what_stands_apart_in_the_margin_goes_from_a_single_page():
    assert kept([top("Annual report", "header"), body(), bottom("Mill & Co", "footer"), bottom("7", "footer")]) == []
    assert kept([top("Annual report", size=8), body(), bottom("© 2024 Mill & Co. All rights reserved.")]) == []


@pytest.mark.parametrize(
    "text",
    ["Dear Miller,", "Customer: Ann", "Invoice 5017", "Prices exclude delivery.", "Total due £85", "(In millions)"],
)
def test_what_states_something_stays_near_the_edge(text):
    assert kept([top(text, "header"), body()]) == kept([body(), bottom(text, "footer", size=8)]) == [text]


def test_a_label_alone_removes_nothing_that_is_close_to_the_body_or_far_from_the_edge():
    assert kept([block("Sent by barge", "header", top=0.15), body()]) == ["Sent by barge"]
    assert kept([block(BODY, top=0.6, height=0.335), bottom("Sent by barge", "footer")]) == ["Sent by barge"]


@pytest.mark.parametrize("label", ["header", "text"])
def test_a_line_of_units_stays_though_every_page_has_it(label):
    titled = [[heading(name, top=0.05), block("(In millions)", label, top=0.067), body()] for name in "ABCD"]
    assert kept(*titled).count("(In millions)") == 4
    continued = [block("Amounts in thousands", label, top=0.1), block(BODY, top=0.117, height=0.3)]
    assert kept(*[continued] * 4) == ["Amounts in thousands"] * 4


@pytest.mark.parametrize("label", ["footer", "footnote", "text"])
def test_footnotes_stay_even_when_they_count_along_with_the_pages(label):
    assert kept(*([body(), bottom(f"{n} Ibid.", label)] for n in (1, 2, 3, 4, 5))) == [
        f"{n} Ibid." for n in range(1, 6)
    ]


@pytest.mark.parametrize("label", ["header", "text"])
@pytest.mark.parametrize("lines", [["Sheet 1", "Sheet 2", "Sheet 3"], ["Same", "Same", "Same"], ["1", "2", "3"], ["7"]])
def test_a_pages_only_line_stays(lines, label):
    assert kept(*([top(line, label)] for line in lines)) == lines


def test_a_blank_page_of_a_book_loses_its_header_but_a_lone_line_in_its_place_stays():
    full = [[top("The mill"), body(), bottom(str(n))] for n in (1, 2)]
    assert kept(*full, [top("The mill"), bottom("3")], [top("The end", "header"), bottom("4")]) == ["The end"]


def test_titles_at_the_top_of_each_page_are_not_headers():
    assert kept(*([heading(f"Chapter {n}", top=0.05), body()] for n in (1, 2, 3))) == [
        f"# Chapter {n}" for n in (1, 2, 3)
    ]
    assert kept(*([heading("Results", 28, top=0.05), body()] for _ in range(3))) == ["# Results"] * 3


def test_numbers_that_do_not_count_pages_are_content():
    lines = ["Invoice 5017", "Invoice 3202", "Invoice 8844"]
    assert kept(*([top(line), body()] for line in lines)) == lines
    assert kept([body(), bottom("2024", "footer")], [body(), bottom("350")]) == ["2024", "350"]


def test_a_repeated_line_under_the_start_of_the_body_stays():
    pages = [[top(name), block("Dear customer", top=0.06), body()] for name in ("Ann", "Bo", "Cy")]
    assert kept(*pages).count("Dear customer") == 3


def test_a_title_stays_though_later_pages_repeat_it_as_their_header():
    pages = [[top("The mill", "header", size=size), body()] for size in (20, 9, 9)]
    assert kept(*pages) == ["# The mill"]


def test_a_first_line_that_names_its_page_stays():
    lines = [f"This is sheet {n} of the report" for n in (1, 2, 3)]
    assert kept(*([block(line, "header", top=0.09), body()] for line in lines)) == lines


def test_a_title_in_large_type_stays_though_the_body_is_as_large():
    assert kept([top("The mill", "header", size=24, height=0.03), block(BODY, size=24)]) == ["The mill"]


@pytest.mark.parametrize(("inset", "height"), [(0.04, 0.035), (0.08, 0.015)])
def test_a_models_heading_that_repeats_stays_if_it_is_large_or_well_inside_the_page(inset, height):
    read = {"size": None, "source": "model"}
    blocks = [heading("Results", top=inset, height=height, **read), block(BODY, height=0.03, **read)]
    assert kept(*[blocks] * 4) == ["# Results"] * 4


def test_a_lone_pages_running_lines_do_not_become_headings():
    header, footer = top("Survey manager", "header", size=13), bottom("3.1. Grinding the wheat", "footer", bold=True)
    assert kept([header, body(), footer]) == ["Survey manager", "3.1. Grinding the wheat"]


@pytest.mark.parametrize("form", ["Invoice No. 1023{}", "INV-23{}", "Budget 202{}", "Invoice 23{} - Page 1 of 1"])
def test_the_numbers_of_one_page_records_stay_though_they_count_along_with_the_pages(form):
    lines = [form.format(n) for n in (1, 2, 3)]
    assert kept(*([body(), top(line, "header")] for line in lines)) == lines


@pytest.mark.parametrize(
    ("form", "stays"),
    [
        ("Invoice 1023{}", True),
        ("ES-{}", False),
        ("Annual report 4{}", False),
        ("Company 1234567, 5 March 2024", False),
    ],
)
def test_a_footers_number_stays_only_if_it_is_long_and_changes(form, stays):
    lines = [form.format(n) for n in (6, 7, 8)]
    assert kept(*([body(), bottom(line, "footer")] for line in lines)) == (lines if stays else [])


def test_a_number_that_counts_is_not_the_pages_where_the_page_has_another():
    assert kept(*([top(f"Schedule {n}"), body(), bottom(str(n + 5))] for n in (1, 2))) == ["Schedule 1", "Schedule 2"]
    assert kept(*([top(f"The mill {n}"), body(), bottom(str(n))] for n in (6, 7))) == []


@pytest.mark.parametrize(
    "line", ["Account 12345678", "Customer: Ann Roe", "5 March 2024", "In thousands of euros", "Policy 4410, page {}"]
)
def test_a_value_that_only_the_header_states_is_shown_once(line):
    pages = [[top(line.format(n), "header"), body()] for n in range(1, 8)]
    assert kept(*pages) == [line.format(1)]
    opening = f"Your letter: {line.format(1)}."
    assert kept([body(), block(opening, top=0.7)], *pages[1:]) == [opening]


def test_a_sum_of_money_at_the_foot_always_stays():
    lines = ["Net change 120.00", "Net change -120.00", "Net change -120.00"]
    assert kept(*([body(), bottom(line, "footer")] for line in lines)) == lines


@pytest.mark.parametrize("names", [("Account 44120", "Account 78311"), ("Order 17", "Order 52"), ("Ann Roe", "Cy Doe")])
def test_a_header_that_changes_parts_the_tables_under_it(names):
    pages = [[top(name, "header"), table([["Farm", "Sacks"], ["Hill", "5"]])] for name in names for _ in range(2)]
    rows = ["| Farm | Sacks |", "| --- | --- |", "| Hill | 5 |", "| Hill | 5 |"]
    assert kept(*pages) == [names[0], *rows, names[1], *rows]


def test_a_footer_that_stays_does_not_cut_a_paragraph():
    footer = bottom("Amount due $120.00", "footer")
    pages = [block(BODY[:-1], top=0.5, height=0.4), footer], [block("or a repair.", top=0.1), footer]
    assert kept(*pages) == [f"{BODY[:-1]} or a repair.", footer.text, footer.text]
