import base64

import pytest

from pagemill.errors import TooLarge
from tests.support import pdfs
from tests.support.office import links, shown, texts
from tests.support.reading import codes, read


@pytest.fixture
def page(tmp_path):
    def read_page(markup, encoding="utf-8"):
        (tmp_path / "page.html").write_bytes(markup.encode(encoding))
        return read(tmp_path / "page.html")

    return read_page


def test_all_that_the_page_shows_is_kept_and_its_menu_is_a_header(page):
    result = page(
        "<title>Tab</title><script>run()</script><nav><ul><li>Home</ul></nav><form><h1>Mill</h1>"
        f"<article><p>{'Long story. ' * 40}</p></article><aside>Short <b> note</b><br>here</aside></form>"
        "<footer>© Ada</footer>"
    )
    assert shown(result) == [
        ("header", "- Home"),
        ("heading", "Mill"),
        ("text", ("Long story. " * 40).strip()),
        ("text", "Short note\nhere"),
        ("footer", "© Ada"),
    ]


def test_marks_and_boxes_keep_their_meaning_in_a_paragraph_and_in_a_cell(page):
    inside = '10<sup>3</sup> <span class="old">55</span> <input type="checkbox" checked>A <input type="radio">B'
    result = page(f"<style>.old {{text-decoration: line-through}}</style>{inside}<table><tr><td>{inside}<td>x</table>")
    assert texts(result) == ["10³ ~55~ ☒ A ○ B", [["10³ ~55~ ☒ A ○ B", "x"]]]


def test_hidden_text_is_left_out_with_a_warning(page):
    result = page('<p>Shown<span style="display:none"> secret</span></p><p hidden>secret')
    assert (texts(result), codes(result)) == (["Shown"], ["hidden_text"])


def test_lists_have_the_numbers_that_a_browser_shows(page):
    result = page('<ol start="3"><li>Sow<ol type="a"><li><p>Rye</p><p>Early.</p></ol><li value="9">Reap<li>Rest</ol>')
    assert [(block.text, block.level) for block in result.page.blocks] == (
        [("3. Sow", 1), ("a. Rye", 2), ("Early.", None), ("9. Reap", 1), ("10. Rest", 1)]
    )


def test_a_table_keeps_its_caption_header_spans_and_links(page):
    result = page(
        '<table><caption>Stock</caption><thead><tr><td colspan="2">Grain</thead>'
        '<tr><td><a href="https://example.org">Rye</a><td><a href="javascript:x()">12</a></table>'
    )
    assert [block.text for block in result.page.blocks] == [
        "Stock",
        '<table><tr><th colspan="2">Grain</th></tr><tr><td>Rye</td><td>12</td></tr></table>',
    ]
    assert links(result) == [("Rye", "https://example.org")]


def test_a_link_to_another_file_is_kept_and_one_within_the_page_is_plain_text(page):
    assert links(page('<a href="../prices.html">Prices</a> <a href="#top">Top</a>')) == [("Prices", "../prices.html")]


def test_a_table_that_only_places_text_is_no_table(page):
    result = page("<table><tr><td>Menu<td><h1>Mill</h1><table><tr><td>Rye<td>12</table></table>")
    assert shown(result) == [("text", "Menu"), ("heading", "Mill"), ("table", [["Rye", "12"]])]


def test_a_picture_inside_the_page_is_kept_and_any_other_gives_its_description(page):
    data = base64.b64encode(pdfs.encoded(pdfs.drawing())).decode()
    result = page(
        f'<figure><img src="data:image/png;base64,{data}" alt="A wheel"><figcaption>The mill</figcaption></figure>'
        '<img src="weir.png" alt="A weir"><img src="data:image/png;base64,broken">'
    )
    assert shown(result) == [("figure", "A wheel"), ("caption", "The mill"), ("figure", "A weir")]
    assert (list(result.images), codes(result)) == ([result.page.blocks[0].image], ["office_content"])


def test_formulas_are_latex(page):
    power = "<msup><mi>x</mi><mn>2</mn></msup>"
    result = page(f'<p>Take <math>{power}</math></p><math display="block">{power}</math>')
    assert shown(result) == [("text", r"Take \({x}^{2}\)"), ("formula", "{x}^{2}")]


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("windows-1251", "cp1251", "Мельница"),
        ("", "utf-8", "São João"),
        ("", "utf-16", "磨坊"),
        ("", "cp1252", "£5 São"),
    ],
)
def test_the_encoding_is_the_one_that_the_page_states(page, declared, encoding, text):
    head = f'<meta charset="{declared}">' if declared else ""
    assert texts(page(f"<html>{head}<p>{text}", encoding)) == [text]


@pytest.mark.parametrize("depth", [1000, 100_000])
def test_nesting_without_end_is_refused(page, depth):
    with pytest.raises(TooLarge, match="nested"):
        page("<div>" * depth + "deep")


@pytest.mark.parametrize(
    ("css", "text"),
    [
        (".row {display: flex}", "2 15.00"),
        ("/* lines */ div.row > span {display: block}", "2\n15.00"),
        ("#sum {float: right}", "2 15.00"),
        ("span:last-child {float: right} span:-odd, div {color: red; display: none-such}", "2 15.00"),
        ("span::after {display: block}", "215.00"),
        ("span {display: block} .row span {display: inline}", "215.00"),
        (".other span {display: block} @media print {p {color: red} span {display: block}}", "215.00"),
    ],
)
def test_what_a_style_sets_apart_is_not_joined(page, css, text):
    assert texts(page(f'<style>{css}</style><div class="row"><span>2</span><span id="sum">15.00</span></div>')) == [
        text
    ]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<table><tr><td style="vertical-align: text-top">120<td>45</table>', [[["120", "45"]]]),
        ('<p style="white-space: pre-line">10\n20', ["10\n20"]),
        ('<p><font face="Wingdings">þ</font> <span style="font-family: Symbol">£</span>5', ["☑ ≤5"]),
        ('<ol style="list-style-type: lower-alpha"><li>Sow<li>Reap</ol>', ["a. Sow", "b. Reap"]),
        ('<p><span style="float: left">T</span>he mill', ["The mill"]),
        ('<p style="display: flex">5 m<sup>2</sup>', ["5 m²"]),
        ("<ol reversed><li>Sow<li><h3>Reap</h3></ol>", ["2. Sow", "1. Reap"]),
        ("<html><body><p>One</p></body></html><p>Two</p>", ["One", "Two"]),
        (
            "<table>Net<tr><th>a<th>b</tr><tr><form><td>1</td><td>2</td></form></table>",
            ["Net", [["a", "b"], ["1", "2"]]],
        ),
        ("<table><tfoot><tr><td>Sum<td>3</tfoot><tbody><tr><td>Rye<td>3</table>", [[["Rye", "3"], ["Sum", "3"]]]),
    ],
)
def test_text_is_read_as_a_browser_shows_it(page, markup, expected):
    assert texts(page(markup)) == expected


@pytest.mark.parametrize("markup", ["<svg><text>Sales 5</text></svg>", '<iframe src="prices.html"></iframe>'])
def test_the_text_of_a_drawing_or_a_frame_gets_a_warning(page, markup):
    assert codes(page(f"<p>Prices</p>{markup}")) == ["office_content"]


def test_the_cells_of_a_table_inside_a_cell_stay_apart(page):
    inner = "<table><tr><th>Sacks<th>Price<tr><td>1<td>200</table>"
    [table] = texts(page(f"<table><tr><th>Item<th>Order<tr><td>Rye<td>{inner}</table>"))
    assert table[1] == ["Rye", "Sacks | Price\n1 | 200"]


def test_raised_links_that_touch_stay_apart(page):
    assert texts(page('Fee<sup><a href="#a">1</a></sup><a href="#b"><sup>2<b>0</b></sup></a>')) == ["Fee¹,²⁰"]


def test_a_table_with_no_header_stays_a_table_if_a_cell_holds_a_small_one(page):
    inner = "<table><tr><td>1<td>200<tr><td>2<td>350</table>"
    result = page(f"<table><tr><td>Oats<td>7<tr><td>Rye<td>{inner}</table>")
    assert texts(result) == [[["Oats", "7"], ["Rye", "1 | 200\n2 | 350"]]]


def test_a_table_that_places_a_larger_one_is_no_table(page):
    inner = f"<table>{'<tr><td>Rye<td>12' * 3}</table>"
    result = page(f'<table><tr><td>Mill<td>Invoice<tr><td>From<td>To<tr><td colspan="2">{inner}</table>')
    assert texts(result) == ["Mill", "Invoice", "From", "To", [["Rye", "12"]] * 3]
