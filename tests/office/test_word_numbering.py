import pytest

from pagemill.office.numerals import numeral
from tests.support.office import shown, texts
from tests.support.reading import read
from tests.support.word import paragraph, table, word_file


def level(depth, form, text, more=""):
    rules = f'<w:start w:val="1"/><w:numFmt w:val="{form}"/>{more}<w:lvlText w:val="{text}"/>'
    return f'<w:lvl w:ilvl="{depth}">{rules}</w:lvl>'


def instance(id, overrides=""):
    return f'<w:num w:numId="{id}"><w:abstractNumId w:val="0"/>{overrides}</w:num>'


def numbered(text, depth, id=1):
    return paragraph(text, properties=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{id}"/></w:numPr>')


CLAUSES = (
    level(0, "upperRoman", "Article %1") + level(1, "decimal", "%1.%2", "<w:isLgl/>") + level(2, "lowerLetter", "(%3)")
)


@pytest.fixture
def word(tmp_path):
    def read_word(*body, levels=CLAUSES, lists="", **parts):
        numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>{instance(1)}{lists}'
        return read(word_file(tmp_path / "file.docx", *body, numbering=numbering, **parts))

    return read_word


def test_clauses_count_on_across_other_text_and_start_again_under_a_new_one(word):
    depths = [0, 1, 2, 2, None, 1, 2, 0, 1]
    result = word(*(paragraph("x") if depth is None else numbered("x", depth) for depth in depths))
    assert [text.removesuffix("x").strip() for text in texts(result)] == (
        ["Article I", "1.1", "(a)", "(b)", "", "1.2", "(a)", "Article II", "2.1"]
    )


def test_a_second_list_counts_on_unless_it_is_told_to_start_again(word):
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="5"/></w:lvlOverride>'
    result = word(*(numbered("x", 0, id) for id in (1, 2, 3, 3)), lists=instance(2) + instance(3, restart))
    assert texts(result) == ["Article I x", "Article II x", "Article V x", "Article VI x"]


def test_a_number_in_a_cell_counts_too(word):
    result = word(table([numbered("Rye", 0), "x"]), numbered("Oats", 0))
    assert texts(result) == [[["Article I Rye", "x"]], "Article II Oats"]


def test_a_heading_gets_its_number_from_its_style_and_a_whole_clause_is_no_heading(word):
    def style(number):
        numbering = f'<w:numPr><w:ilvl w:val="{number - 1}"/><w:numId w:val="1"/></w:numPr>'
        return f'<w:style w:styleId="H{number}"><w:name w:val="heading {number}"/><w:pPr>{numbering}</w:pPr></w:style>'

    result = word(
        paragraph("Payment", properties='<w:pStyle w:val="H1"/>'),
        paragraph("The fee is paid monthly.", properties='<w:pStyle w:val="H2"/>'),
        paragraph("Annex", properties='<w:pStyle w:val="H1"/><w:numPr><w:numId w:val="0"/></w:numPr>'),
        styles=style(1) + style(2),
    )
    assert shown(result) == [
        ("heading", "Article I Payment"),
        ("list_item", "1.1 The fee is paid monthly."),
        ("heading", "Annex"),
    ]


def test_a_bullet_that_is_a_box_stays_a_box(word):
    wingdings = '<w:rPr><w:rFonts w:ascii="Wingdings"/></w:rPr>'
    levels = level(0, "bullet", "\uf0a8", wingdings) + level(1, "bullet", "\uf0a7", wingdings)
    assert texts(word(numbered("Sweep", 0), numbered("Loft", 1), levels=levels)) == ["- ☐ Sweep", "- Loft"]


@pytest.mark.parametrize(
    ("number", "form", "text"),
    [
        (1994, "upperRoman", "MCMXCIV"),
        (28, "lowerLetter", "bb"),
        (7, "decimalZero", "07"),
        (112, "ordinal", "112th"),
        (22, "ordinal", "22nd"),
        (2, "ordinalText", "Second"),
        (21, "chineseCounting", "二十一"),
        (5, "chicago", "**"),
        (3, "unknown", "3"),
    ],
)
def test_numerals(number, form, text):
    assert numeral(number, form) == text


def test_a_cell_that_holds_only_its_number_shows_it(word):
    result = word(table([numbered("", 0), "Rye"], [numbered("", 0), "Oats"]))
    assert texts(result) == [[["Article I", "Rye"], ["Article II", "Oats"]]]
