"""Each piece of a table or figure can be understood by itself."""

import time
import timeit

import pytest

from pagemill.blocks import Link
from tests.support.blocks import BODY, block, chunks, document, exported, figure, heading, markdown, stated, table

ROWS = [[f"Farm {n}", f"{n}.5", "7"] for n in range(60)]
HEADER = "| Farm | In | Out |\n| --- | --- | --- |\n"


def lines(rows):
    return [f"| {' | '.join(row)} |" for row in rows]


@pytest.mark.parametrize(
    ("above", "repeated"),
    [
        ([block("Table 1: Sacks", "caption"), block("(in thousands)")], "Table 1: Sacks\n\n(in thousands)"),
        ([heading("Sacks", level=1), block("Unit: tonnes")], "# Sacks\n\nUnit: tonnes"),
        ([block(f"{BODY} Sacks were as follows (in thousands):")], "Sacks were as follows (in thousands):"),
    ],
)
def test_each_piece_repeats_the_caption_the_units_and_the_header(above, repeated):
    result = stated(*above, table([["Farm", "In", "Out"], *ROWS]))
    found, start = chunks(result, chunk_size=300), f"{repeated}\n\n{HEADER}"
    assert len(found) > 3
    assert [line for one in found for line in one.text.partition(start)[2].splitlines()] == lines(ROWS)
    assert all(start + markdown(result)[one.start : one.end] == one.text for one in found[1:])


def test_a_caption_under_a_table_and_a_row_of_units_are_repeated_too():
    rows = [["Farm", "In", "Out"], ["", "(kg)", "(kg)"], *ROWS]
    found = chunks(stated(table(rows), block("Table 1: Sacks", "caption")), chunk_size=300)
    assert all(one.text.count("Table 1: Sacks") == one.text.count(f"{HEADER}|  | (kg) | (kg) |") == 1 for one in found)


def test_a_piece_has_the_pages_of_its_own_rows():
    pages = [[table([["Farm", "Sacks"], *([f"Farm {p}.{n}", "1"] for n in range(20))])] for p in (1, 2, 3)]
    found = chunks(document(*pages), chunk_size=200)
    assert {one.pages for one in found} == {(1,), (1, 2), (2,), (2, 3), (3,)}
    for one in found:
        assert {int(line[7]) for line in one.text.splitlines()[2:]} == {box.page for box in one.boxes} == set(one.pages)


def test_merged_cells_are_spread_over_the_rows_and_columns_of_each_piece():
    head = '<tr><th rowspan="2">Farm</th><th colspan="2">Sacks</th></tr><tr><th>In</th><th>Out</th></tr>'
    body = '<tr><td rowspan="40">Hill</td>' + "<tr>".join(f"<td>{n}</td><td>7</td></tr>" for n in range(40))
    result = stated(table(f"<table>{head}{body}</table>"))
    found = chunks(result, chunk_size=200)
    start = "| Farm | Sacks | Sacks |\n| --- | --- | --- |\n| Farm | In | Out |\n"
    assert [line for one in found for line in one.text.removeprefix(start).splitlines()] == lines(
        ["Hill", str(n), "7"] for n in range(40)
    )
    assert "".join(markdown(result)[one.start : one.end] for one in found) == markdown(result).strip()


def test_a_row_too_long_for_a_chunk_is_cut_and_stays_in_its_column():
    found = chunks(stated(table([["Farm", "In", "Out"], ["Hill", "3", f"{BODY} " * 4]])), chunk_size=180)
    assert [one.text.removeprefix(HEADER).partition("The")[0] for one in found] == ["| Hill | 3 | ", *["| | | "] * 3]


@pytest.mark.parametrize("size", range(130, 330, 25))
@pytest.mark.parametrize("overlap", [0, 60])
def test_a_figure_stays_with_its_caption(size, overlap):
    caption = "Figure 1: The wheel in spring. It is seen from the bridge."
    result = stated(block(BODY), block(BODY), figure(), block(caption, "caption"), block(BODY))
    texts = [one.text for one in chunks(result, chunk_size=size, chunk_overlap=overlap)]
    assert [f"![](images/p1-1.png)\n\n{caption}" in text for text in texts if "Figure" in text or "![" in text] == [
        True
    ]


def test_each_piece_of_a_figures_long_text_has_its_picture_and_caption():
    found = chunks(stated(figure(text=f"{BODY} " * 5), block("Figure 1: Wheel", "caption")), chunk_size=200)
    assert [(f"![{BODY}](images/p1-1.png)" in one.text, "Figure 1" in one.text) for one in found] == [(True, True)] * 5


@pytest.mark.slow
@pytest.mark.parametrize("format", ["markdown", "html", "docx", "chunks", "tables", "csv"])
def test_the_work_for_a_table_grows_in_step_with_its_rows(format):
    def cpu_seconds(count):
        links = [Link(text=f"Farm {n}", url=f"https://example.org/{n}") for n in range(count)]
        result = stated(table([["Farm", "In"], *([link.text, "<"] for link in links)], links=links))
        # This also stops the garbage collector, whose time depends on what earlier tests have left.
        return min(timeit.repeat(lambda: exported(result, format), timer=time.process_time, number=1, repeat=2))

    cpu_seconds(10)
    # Ten times the rows would take a hundred times as long if the work were quadratic.
    assert cpu_seconds(20_000) < 30 * cpu_seconds(2_000)
