"""CSV, plain text and Markdown, as people save them."""

import unicodedata

import pytest

from pagemill.errors import BadInput, TooLarge
from pagemill.office import content
from tests.support.office import links, shown, texts
from tests.support.reading import codes, read

CLEAN = 'Town,Price,Note\nSão João,"£1,250",007\nZürich,€3.5,"two\nlines"\n'
TABLE = ("table", [["Town", "Price", "Note"], ["São João", "£1,250", "007"], ["Zürich", "€3.5", "two\nlines"]])
SEMICOLONS = 'Town;Price;Note\nSão João;£1,250;007\nZürich;€3.5;"two\nlines"\n'


@pytest.fixture
def saved(tmp_path):
    def read_saved(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read(tmp_path / name)

    return read_saved


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_make_no_difference(saved, encoding, end):
    assert shown(saved("a.csv", CLEAN.replace("\n", end), encoding)) == [TABLE]
    assert texts(saved("a.txt", f"£5 for{end}São João {end}{end}{end}“Yes”", encoding)) == ["£5 for\nSão João", "“Yes”"]
    assert texts(saved("a.md", f"# São João{end}{end}£5", encoding)) == ["São João", "£5"]


def test_a_guessed_encoding_is_named_and_lowers_the_confidence(saved):
    sure, guessed = saved("a.txt", "Café"), saved("a.txt", "Café", "cp1252")
    assert (codes(sure), codes(guessed)) == ([], ["guessed_encoding"])
    assert guessed.page.blocks[0].confidence < sure.page.blocks[0].confidence == 1


@pytest.mark.parametrize(
    "text",
    [
        SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        SEMICOLONS.replace(";", " | "),
        unicodedata.normalize("NFD", CLEAN),
        f"sep=;\n{SEMICOLONS}",
        "\n\n" + CLEAN.replace("Note\n", "Note\n,,\n").replace("007\n", "007\n\n\n") + ",,\n\n",
        CLEAN.replace("Note\n", "Note,,\n").replace("007", "007,,").rstrip(),
    ],
    ids=["semicolons", "tabs", "bars", "separate accents", "declared", "empty rows", "empty columns"],
)
def test_a_table_is_the_same_however_it_is_written(saved, text):
    assert shown(saved("a.csv", text)) == [TABLE]


def test_one_column_with_decimal_commas_stays_one_column(saved):
    values = ["Price", "1,50", "12", "-1.200,75 €"]
    assert shown(saved("a.csv", "\r\n".join(values))) == [("table", [[value] for value in values])]


@pytest.mark.parametrize("title", ["Prices, May\n", "Prices, May;;\n;;\n"])
def test_a_title_above_the_header_is_a_caption(saved, title):
    assert shown(saved("a.csv", title + SEMICOLONS)) == [("caption", "Prices, May"), TABLE]


def test_one_semicolon_does_not_cut_a_single_column(saved):
    assert texts(saved("a.csv", "Task\nSweep; then mop\nRest\n")) == [[["Task"], ["Sweep; then mop"], ["Rest"]]]


@pytest.mark.parametrize("rest", ["Oats,7\n", 'Oats,7\nSpelt,"9"\n'])
def test_a_stray_quote_is_named_by_its_line_and_swallows_no_rows(saved, rest):
    with pytest.raises(BadInput, match="Line 2 opens a quote"):
        saved("a.csv", f'Grain,Sacks\nRye,"12\n{rest}')


def test_plain_text_has_no_markup(saved):
    assert shown(saved("a.txt", "# no heading <b>\n  *indented*")) == [("text", "# no heading <b>\n  *indented*")]


def test_markdown_keeps_its_structure(saved):
    source = (
        "---\ntitle: Notes\n---\n# Mill\n\nSee [the site](https://example.org),\n~~200~~ 350.\n\n"
        "3. Sow\n   - [x] Rye\n4. Reap\n\n```\nif a < b:\n    grind()\n```\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"
    )
    result = saved("a.md", source)
    assert shown(result) == [
        ("code", "title: Notes"),
        ("heading", "Mill"),
        ("text", "See the site, ~200~ 350."),
        ("list_item", "3. Sow"),
        ("list_item", "- ☒ Rye"),
        ("list_item", "4. Reap"),
        ("code", "if a < b:\n    grind()"),
        ("table", [["a", "b"], ["1", "2"]]),
    ]
    assert links(result) == [("the site", "https://example.org")]


def test_nesting_without_end_is_refused(saved):
    with pytest.raises(TooLarge, match="nested"):
        saved("a.md", ">" * 5000 + " deep")


def test_too_many_paragraphs_are_refused(saved, monkeypatch):
    monkeypatch.setattr(content, "MAX_BLOCKS", 2)
    with pytest.raises(TooLarge, match="more than 2 paragraphs"):
        saved("a.txt", "a\n\nb\n\nc")


def test_markdown_keeps_placeholders_and_short_footnotes(saved):
    result = saved("a.md", "Dear <title> <Customer name>,<br>pay 10<sup>3</sup>[^1]\n\n[^1]: Net.")
    assert texts(result) == ["Dear <title> <Customer name>,\npay 10³[^1]", "[^1]: Net."]


@pytest.mark.parametrize(("row", "expected"), [("| 1 | 2 | 3 |", ["office_content"]), (r"| 1 | 2 \| 3 |", [])])
def test_a_markdown_cell_that_has_no_column_gets_a_warning(saved, row, expected):
    assert codes(saved("a.md", f"| a | b |\n|---|---|\n{row}\n")) == expected
