import pytest

from tests.support.blocks import BODY, LEFT, RIGHT, block, document, failed_page, figure, heading, markdown, page, table

CUT = "Grain comes in by cart from the farms along the valley, where it has been grown for years, and flour goes out"


def foot(text, **fields):
    return block(text, top=0.8, height=0.1, **fields)


def head(text, **fields):
    return block(text, top=0.1, height=0.1, **fields)


def paragraphs(*pages):
    return markdown(document(*pages)).strip().split("\n\n")


@pytest.mark.parametrize(
    ("ending", "opening", "joined"),
    [
        (CUT, "by barge.", f"{CUT} by barge."),
        (f"{CUT} to", "London by barge.", f"{CUT} to London by barge."),
        (f"{CUT}, e.g.", "by barge.", f"{CUT}, e.g. by barge."),
        ("It goes down-", "stream.", "It goes downstream."),
        (
            "磨坊建在河道最窄的地方，水车已经转了三百年，粮食从山",
            "谷运来。",
            "磨坊建在河道最窄的地方，水车已经转了三百年，粮食从山谷运来。",
        ),
    ],
)
def test_a_paragraph_joins_across_pages_and_columns(ending, opening, joined):
    assert paragraphs([foot(ending)], [head(opening)]) == [joined]
    assert paragraphs([foot(ending, across=LEFT), head(opening, across=RIGHT)]) == [joined]


def test_the_json_keeps_each_part_on_its_own_page():
    first, second = document([foot(CUT)], [head("by barge.")]).pages
    assert [(b.text, b.continues) for b in first.blocks + second.blocks] == [(CUT, False), ("by barge.", True)]


def test_what_interrupts_a_paragraph_follows_it():
    first = [block("Mill", top=0.03), foot(CUT), block("¹ A note.", "footnote", top=0.91), block("1", top=0.95)]
    second = [block("Mill", top=0.03), figure(top=0.1), block("Figure 1: Sun", top=0.3), block("by barge.")]
    assert paragraphs(first, second) == [f"{CUT} by barge.", "¹ A note.", "![](images/p1-1.png)", "Figure 1: Sun"]


@pytest.mark.parametrize(
    ("above", "below"),
    [
        ([foot(f"{CUT}.")], [head("The barge is slow.")]),
        ([foot(f"{CUT}.”¹²")], [head("iPhones are not sold.")]),
        ([foot("Signed by the miller")], [head("The barge is slow.")]),
        ([head(CUT)], [head("The barge is slow.")]),
        ([foot(CUT)], [heading("Barges", top=0.05), head("slow as they are.")]),
        ([foot(CUT)], [head("small print.", size=7)]),
        ([foot(CUT, type="list_item")], [head("b) rye", type="list_item")]),
    ],
)
def test_separate_paragraphs_stay_apart(above, below):
    assert not any(b.continues for one in document(above, below).pages for b in one.blocks)


def test_nothing_joins_over_a_page_that_failed_or_was_not_asked_for():
    after = page(3, head("by barge.", continues=True))
    assert paragraphs([foot(CUT)], after) == [CUT, "by barge."]
    marker = "> Page 2 could not be read: The page is damaged."
    assert paragraphs([foot(CUT)], failed_page(2), after) == [CUT, marker, "by barge."]


def test_a_models_hint_is_followed_unless_a_heading_lies_between():
    hinted = head("It is slow.", continues=True)
    assert paragraphs([foot(BODY)], [hinted]) == [f"{BODY} It is slow."]
    assert paragraphs([foot(BODY)], [heading("Barges", top=0.05), hinted]) == [BODY, "# Barges", "It is slow."]


def test_list_items_code_and_footnotes_join_too():
    assert paragraphs([foot(f"• {CUT}", type="list_item")], [head("by barge.")]) == [f"- {CUT} by barge."]
    assert paragraphs([foot("if a:", type="code")], [head("    b()", type="code")]) == ["```\nif a:\n    b()\n```"]
    notes = [[head(BODY), foot(text, type="footnote")] for text in ("¹ Weighed at", "the gate.")]
    assert paragraphs(*notes) == [BODY, "¹ Weighed at the gate.", BODY]


HEADER = ["Farm", "Sacks", "Price"]


def rows(start, count=4):
    return [[f"Farm {n}", str(n * 10), f"{n}.50"] for n in range(start, start + count)]


def tables(*pages):
    found = [text.splitlines() for text in paragraphs(*pages) if text.startswith("|")]
    return [[line.strip("| ").split(" | ") for line in lines if "---" not in line] for lines in found]


@pytest.mark.parametrize("repeated", [[HEADER], []])
def test_a_long_table_becomes_one_with_each_row_once(repeated):
    pages = [[table([HEADER, *rows(1)])], *([table([*repeated, *rows(n)])] for n in (5, 9))]
    assert tables(*pages) == [[HEADER, *rows(1, 12)]]


def test_a_data_row_that_happens_to_repeat_is_kept():
    assert tables([table([HEADER, *rows(1)])], [table([HEADER, *rows(1)])]) == [[HEADER, *rows(1), *rows(1)]]


def test_a_first_row_of_data_is_no_header_to_leave_out():
    assert tables([table(rows(1))], [table(rows(1))]) == [[*rows(1), *rows(1)]]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([["Farm", "31.12.2023", "31.12.2022"]], [["Farm", "31.12.2021", "31.12.2020"]]),
        ([["", "12/23", "12/22"]], [["", "12/21", "12/20"]]),
        ([HEADER, ["", "2023", "2023"]], [HEADER, ["", "2022", "2022"]]),
    ],
)
def test_a_table_for_other_dates_does_not_go_under_the_first_ones_header(first, second):
    assert len(tables([table([*first, *rows(1)])], [table([*second, *rows(5)])])) == 2


def test_a_header_of_two_rows_is_dropped_whole():
    header = '<tr><td rowspan="2">Farm</td><td colspan="2">Sacks</td></tr><tr><td>In</td><td>Out</td></tr>'
    first, second = (f"<tr><td>Hill</td><td>{n}</td><td>{n}</td></tr>" for n in (1, 2))
    assert paragraphs([table(header + first)], [table(header + second)]) == [f"<table>{header}{first}{second}</table>"]


def test_words_that_only_say_continued_are_left_out():
    first = [table([HEADER, *rows(1)]), block("Continued on next page", top=0.9)]
    second = [block("Table 1 (continued)", "caption", top=0.08), table(rows(5))]
    assert tables(first, second) == [[HEADER, *rows(1, 8)]]
    assert "ontinued" not in markdown(document(first, second))


@pytest.mark.parametrize(
    "following",
    [
        [table([["Barge", "Tons", "WorkerBackend"], *rows(5)])],
        [table([["", "2023", "2024"], *rows(5)])],
        [table([row[:2] for row in rows(5)])],
        [table([["Ann", "Bo", "Cy"], ["Di", "Ed", "Flo"]])],
        [table(rows(5), across=(0.1, 0.5))],
        [block("Table 2: Last year", top=0.08), table([HEADER, *rows(5)])],
        [heading("Last year", top=0.08), table([HEADER, *rows(5)])],
    ],
)
def test_tables_that_differ_stay_apart(following):
    assert len(tables([table([HEADER, *rows(1)])], following)) == 2


@pytest.mark.parametrize(
    ("opening", "joined"),
    [
        (["", "and tar it.", ""], [["Wheel", "Grease the axle and tar it.", "12"]]),
        (["", "Tar the paddles.", ""], [["Wheel", "Grease the axle", "12"], ["Tar the paddles."]]),
        (["", "eBay orders", ""], [["Wheel", "Grease the axle", "12"], ["eBay orders"]]),
        (["", "tar for it", "3"], [["Wheel", "Grease the axle", "12"], ["tar for it", "3"]]),
    ],
)
def test_a_row_that_a_page_break_cut_is_made_whole(opening, joined):
    header, last = ["Part", "Care", "Hours"], ["Stones", "Dress them.", "8"]
    pages = [table([header, ["Wheel", "Grease the axle", "12"]])], [table([header, opening, last])]
    assert tables(*pages) == [[header, *joined, last]]


@pytest.mark.parametrize("repeated", [[HEADER], []])
def test_a_table_that_left_room_on_its_page_had_ended(repeated):
    assert len(tables([table([HEADER, *rows(1)], height=0.2)], [table([*repeated, *rows(5)])])) == 2


@pytest.mark.parametrize("form", ["{}", "Page {} of 2", "Valley Mill, page {}"])
def test_nothing_joins_into_a_page_that_is_numbered_one(form):
    numbers = [block(form.format(n), "footer", top=0.95) for n in (1, 2, 1, 2)]
    assert len(tables(*([table([HEADER, *rows(1)]), number] for number in numbers))) == 2
    assert paragraphs(*([block(CUT, top=0.1, height=0.8), number] for number in numbers)) == [f"{CUT} {CUT}"] * 2


@pytest.mark.parametrize(
    ("title", "stays"),
    [("DEPOSITS (continued)", False), ("Withdrawals (continued)", True), ("Deposits (continued) from 1,200.00", True)],
)
def test_a_continued_title_is_left_out_only_if_it_says_nothing_new(title, stays):
    pages = ([heading(text, top=0.09), table([HEADER, *rows(1)], top=0.11)] for text in ("Deposits", title))
    assert (title in markdown(document(*pages))) == stays


def test_a_caption_that_is_repeated_over_each_piece_appears_once():
    caption = block("Table 1: Farms", top=0.08)
    pages = [[caption, table([HEADER, *rows(n)])] for n in (1, 5, 9)]
    assert tables(*pages) == [[HEADER, *rows(1, 12)]]
    assert paragraphs(*pages).count("Table 1: Farms") == 1


def test_a_continued_table_with_other_columns_stays_apart():
    other = [block("Table 1 (continued)", top=0.08), table([["Farm", "Carts", "Tolls"], *rows(1)])]
    assert len(tables([table([HEADER, *rows(1)])], other)) == 2


def test_small_print_that_was_taken_for_text_does_not_cut_a_paragraph():
    notes = block("——————", top=0.7, size=8), block("1 Weighed at the gate.", top=0.72, height=0.2, size=8)
    assert paragraphs([block(f"{CUT} to", top=0.5), *notes], [head("London.")]) == [f"{CUT} to London.", notes[1].text]

    source = block("https://example.org/sun", top=0.816, size=8)
    first = [block(CUT), figure(top=0.5), block("Fig 1. Sun", top=0.8, size=8), source]
    assert paragraphs(first, [head("by barge.")])[0] == f"{CUT} by barge."


def test_a_list_of_references_in_small_print_is_not_made_footnotes():
    result = document([head(BODY), heading("References"), foot("1 Miller, A. Grain.", size=8)])
    assert result.pages[0].blocks[2].type == "text"


@pytest.mark.parametrize(("top", "gap"), [(0.35, " "), (0.37, "\n\n")], ids=["next line", "set apart"])
def test_a_sentence_that_the_layout_cut_between_two_lines_is_joined(top, gap):
    start, end = BODY.rstrip("."), "except in the great frost."
    assert markdown(document([block(start, top=0.3, height=0.05), block(end, top=top)])) == f"{start}{gap}{end}\n"


def test_an_abbreviation_at_the_top_of_a_page_is_no_list_marker():
    start, end = f"{BODY[:-1]} until 5", "p.m. on the day of the flood."
    pages = [block(start, top=0.5, height=0.4)], [block(end, top=0.1), block(BODY)]
    assert f"{start} {end}" in markdown(document(*pages))


def test_a_line_over_a_table_does_not_take_the_text_that_follows_the_table():
    title, closing = "Transactions in the account for the last quarter", "Closing balance 1,200.00"
    first = [block(title, top=0.1, across=(0.1, 0.5)), table([HEADER, *rows(1)], top=0.13, height=0.77)]
    assert paragraphs(first, [head(closing, across=(0.1, 0.35))])[::2] == [title, closing]


def test_a_table_that_runs_over_a_page_break_ends_the_paragraph_before_it():
    first = [head(CUT), table([HEADER, *rows(1)], top=0.22, height=0.68)]
    assert paragraphs(first, [table([HEADER, *rows(5)], height=0.2), block(BODY)])[::2] == [CUT, BODY]
