import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagemill.tables import clean_table, read_table
from tests.support.blocks import table_html


def texts(html):
    return [[cell.text for cell in row] for row in read_table(html)]


def test_only_spans_survive_of_the_attributes():
    dirty = """<table onload="x()"><thead><tr><td colspan='2' style="a:b">A</td></tr></thead>
    <tbody><tr><td rowspan=2 onclick="x()"><b>B</b></td><td>C<br/>D</td></tr><tr><td>E</td></tr></tbody></table>"""
    assert clean_table(dirty) == (
        '<table><tr><th colspan="2">A</th></tr>'
        '<tr><td rowspan="2">B</td><td>C<br>D</td></tr><tr><td>E</td></tr></table>'
    )


@pytest.mark.parametrize("text", ["<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "a<b and c>d", "<!-- x"])
def test_markup_in_a_cell_stays_as_text(text):
    for html in (clean_table(f"<table><tr><td>{text}</td></tr></table>"), table_html([[text]])):
        cell = lxml.html.fromstring(html).find(".//td")
        assert (cell.text, len(cell)) == (text, 0)


@pytest.mark.parametrize(
    ("html", "rows"),
    [
        ("<table><tr><td>a<td>b<tr><td>c", [["a", "b"], ["c"]]),
        ("<table><caption>Sacks</caption><tr><td>a</td></tr></table>", [["Sacks"], ["a"]]),
        ("no tags at all", [["no tags at all"]]),
        ("<table><tr><td>a<table><tr><td>b</td><td>c</td></tr></table></td><td>d</td></tr></table>", [["a\nb c", "d"]]),
        ("<td>10<sup>3</sup> H<sub>2</sub>O x<sup>a+b</sup></td>", [["10³ H₂O x^(a+b)"]]),
        ("<td><eq>a &lt; b</eq></td>", [[r"\(a < b\)"]]),
    ],
)
def test_no_text_is_lost_from_odd_html(html, rows):
    assert texts(clean_table(html)) == rows


def test_spans_cannot_outgrow_the_table():
    ((cell,),) = read_table('<tr><td rowspan="999999999" colspan="999999999">a</td></tr>')
    assert (cell.rowspan, cell.colspan) == (1, 1000)


SOUP = ["<table>", "</table>", "<tr>", "</tr>", "<td>", "</td>", "<th rowspan=2>", "<br>", "<sup>", "</sup>", "<thead>"]


@given(st.lists(st.sampled_from([*SOUP, "<script>", "&lt;td&gt;", "&", "<", "a", " "])).map("".join))
def test_any_soup_is_cleaned_once_and_for_all(soup):
    clean = clean_table(soup)
    assert clean_table(clean) == clean
    assert {element.tag for element in lxml.html.fromstring(clean).iter()} <= {"table", "tr", "th", "td", "br"}
