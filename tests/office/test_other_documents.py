"""ODT, DOC, RTF, EPUB and presentations."""

import gzip
import io

import pptx
import pytest

from tests.support import pdfs, samples
from tests.support.office import shown, texts
from tests.support.reading import codes, read


@pytest.fixture
def saved(tmp_path):
    def read_saved(data):
        (tmp_path / "file").write_bytes(data)
        return read(tmp_path / "file")

    return read_saved


def text_style(name, properties):
    return f'<style:style style:family="text" style:name="{name}"><style:text-properties {properties}/></style:style>'


def test_odt_has_the_clause_numbers_that_the_writer_shows(saved):
    def items(*contents, more=""):
        inside = "".join(f"<text:list-item>{content}</text:list-item>" for content in contents)
        return f'<text:list text:style-name="L" {more}>{inside}</text:list>'

    level = '<text:list-level-style-number text:level="{}" style:num-format="{}" {}/>'.format
    levels = level(1, 1, "") + level(2, 1, 'text:display-levels="2"') + level(3, "a", 'style:num-suffix=")"')
    clause = "<text:p>x</text:p>"
    body = (
        items(clause + items(clause))
        + clause
        + items(items(clause + items(clause)), more='text:continue-numbering="true"')
    )
    result = saved(samples.open_document("text", body, f'<text:list-style style:name="L">{levels}</text:list-style>'))
    assert texts(result) == ["1 x", "1.1 x", "x", "1.2 x", "a) x"]


def test_odt_keeps_marks_notes_and_frames_and_leaves_out_what_is_hidden(saved):
    styles = (
        text_style("up", 'style:text-position="super 58%"')
        + text_style("old", 'style:text-line-through-style="solid"')
        + text_style("secret", 'text:display="none"')
    )
    span = '<text:span text:style-name="{}">{}</text:span>'.format
    words = "<text:note-body><text:p>Net.</text:p></text:note-body>"
    note = f"<text:note><text:note-citation>1</text:note-citation>{words}</text:note>"
    frame = "<draw:frame><draw:text-box><text:p>In the box</text:p></draw:text-box></draw:frame>"
    cells = "".join(
        f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in (span("old", 55), f"48{note}")
    )
    body = (
        f"<text:p>10{span('up', 3)}{span('secret', 'hidden')}{frame}</text:p>"
        f"<table:table><table:table-row>{cells}</table:table-row></table:table>"
    )
    result = saved(samples.open_document("text", body, styles))
    assert shown(result) == [
        ("text", "10³"),
        ("text", "In the box"),
        ("table", [["~55~", "48¹"]]),
        ("footnote", "¹ Net."),
    ]
    assert codes(result) == ["hidden_text"]


def test_an_odt_table_has_its_repeated_rows_and_the_numbers_of_its_rows(saved):
    level = '<text:list-level-style-number text:level="1" style:num-format="1"/>'
    number = '<text:list text:style-name="L"><text:list-item><text:p/></text:list-item></text:list>'
    row = '<table:table-row table:number-rows-repeated="{}"><table:table-cell>{}</table:table-cell></table:table-row>'
    table = f"<table:table>{row.format(1, number)}{row.format(2, '<text:p>Rye</text:p>')}</table:table>"
    result = saved(samples.open_document("text", table, f'<text:list-style style:name="L">{level}</text:list-style>'))
    assert texts(result) == [[["1"], ["Rye"], ["Rye"]]]


def test_odt_shows_the_state_of_a_form(saved):
    form = (
        '<office:forms><form xmlns="urn:form"><radio id="a" label="Yes" current-selected="true"/>'
        '<checkbox id="b"/><text id="c" current-value=" Ada"/></form></office:forms>'
    )
    controls = "".join(f'<draw:control draw:control="{id}"/>' for id in "abc")
    assert texts(saved(samples.open_document("text", f"{form}<text:p>{controls}</text:p>"))) == ["◉ Yes ☐ Ada"]


def test_rtf_accepts_tracked_changes_and_keeps_marks_and_notes(saved):
    result = saved(rb"{\rtf1 Pay {\deleted 200}{\revised 350} {\strike now} m{\super 2} a day{\footnote Net.}\par}")
    assert shown(result) == [("text", "Pay 350 ~now~ m² a day¹"), ("footnote", "¹ Net.")]
    assert codes(result) == ["tracked_changes"]


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (rb"{\f1 \'a3}5 \f1 m\f0 g \'a3", "≤5 μg £"),
        (rb"{\f2\'fe} {\f1\u-3933\'a3}5 {\f2 J}", "☑ ≤5 ☺"),
        (rb'{\field{\*\fldinst SYMBOL 179 \\f "Symbol" \\s 12}{\fldrslt\f1\fs24}}5', "≥5"),
        (rb"10{\up6 3} CO{\dn6\fs16 2} {\up6 in line}", "10³ CO₂ in line"),
    ],
)
def test_rtf_keeps_symbols_and_shifted_digits(saved, body, text):
    fonts = rb"{\f0 Arial;}{\f1\fbidi \froman\fcharset2{\*\panose 05}Symbol;}{\f2\fnil\fcharset2 Wingdings;}"
    assert texts(saved(rb"{\rtf1\ansi{\fonttbl%s}%s\par}" % (fonts, body))) == [text]


def test_hidden_text_in_rtf_gets_a_warning(saved):
    result = saved(rb"{\rtf1 Shown{\v secret}\par}")
    assert (texts(result), codes(result)) == (["Shown"], ["hidden_text"])


def test_rtf_says_what_it_leaves_out(saved):
    result = saved(rb"{\rtf1 Agreed{\field{\*\fldinst FORMCHECKBOX}}{\shp{\*\shpinst{\shptxt Box}}}\par}")
    assert [notice.message.split(" were")[0] for notice in result.page.notices] == (
        ["The file's text boxes", "The file's check boxes"]
    )


def test_doc_gives_its_text_boxes_and_comments_after_the_body(saved):
    result = saved(gzip.decompress((samples.LEGACY / "boxes.doc.gz").read_bytes()))
    assert shown(result) == [("text", "Pay in 30 days."), ("text", "In the box"), ("footnote", "Comment: Too long.")]


def test_rtf_that_is_cut_short_says_so(saved):
    assert "cut short" in saved(rb"{\rtf1 One\par Tw").page.warnings[0].message


def test_epub_gives_its_chapters_in_order_and_names_one_that_is_broken(saved):
    result = saved(samples.epub("<h1>One</h1>", "<p>Two</p>", "<p>Three</p>").replace(b"book/1.xhtml", b"book/9.xhtml"))
    assert texts(result) == ["One", "Three"]
    assert "Part 2 of the book" in result.page.warnings[0].message


def test_a_slide_keeps_its_marks_notes_and_number_after_an_empty_one(saved):
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    for text, attributes in [("10", {}), ("3", {"baseline": "30000"}), (" old", {"strike": "sngStrike"})]:
        run = slide.placeholders[1].text_frame.paragraphs[0].add_run()
        run.text = text
        run._r.get_or_add_rPr().attrib.update(attributes)
    picture = slide.shapes.add_picture(io.BytesIO(pdfs.encoded(pdfs.drawing())), 0, 6_200_000, 4_000_000)
    picture._element.nvPicPr.cNvPr.set("descr", "A wheel")
    slide.notes_slide.notes_text_frame.text = "Speak slowly"
    result = saved(samples.saved(deck))
    assert shown(result) == [("list_item", "- 10³ ~old~"), ("figure", "A wheel"), ("footnote", "Speak slowly")]
    assert {block.part.number for block in result.page.blocks} == {2}


def test_a_hidden_slide_does_not_change_the_numbers_of_the_others(saved):
    hidden = '<style:drawing-page-properties presentation:visibility="hidden"/>'
    slide = (
        "<draw:page {}><draw:frame><draw:text-box><text:p>{}</text:p></draw:text-box></draw:frame></draw:page>".format
    )
    style = f'<style:style style:name="h" style:family="drawing-page">{hidden}</style:style>'
    result = saved(samples.open_document("presentation", slide('draw:style-name="h"', "One") + slide("", "Two"), style))
    assert [(block.text, block.part.number) for block in result.page.blocks] == [("One", 1), ("Two", 2)]


def test_the_label_of_an_arrow_in_an_odp_file_is_read(saved):
    slide = "<draw:page><draw:connector><text:p>Yes</text:p></draw:connector></draw:page>"
    assert texts(saved(samples.open_document("presentation", slide))) == ["Yes"]


def test_marks_of_notes_that_touch_stay_apart_in_odt(saved):
    note = "<text:note><text:note-citation>{}</text:note-citation></text:note>".format
    again = '<text:span text:style-name="up"><text:note-ref>1</text:note-ref></text:span>'
    body, style = (
        f"<text:p>Fee{note(1)}{note(2)}{again}{again}</text:p>",
        text_style("up", 'style:text-position="super"'),
    )
    assert texts(saved(samples.open_document("text", body, style)))[0] == "Fee¹,²,¹,¹"


CLAUSES = (
    '<text:list-style style:name="L"><text:list-level-style-number text:level="1" style:num-format="1"/>'
    '<text:list-level-style-number text:level="2" style:num-format="a" text:display-levels="2" {}/></text:list-style>'
    '<style:style style:family="paragraph" style:name="Clause" style:list-style-name="L"/>'
).format


def test_a_numbered_paragraph_counts_on_in_its_list(saved):
    clause = '<text:numbered-paragraph text:style-name="L" {}><text:p>x</text:p></text:numbered-paragraph>'.format
    first, other = 'text:list-id="a"', 'text:list-id="b"'
    settings = [first, f'{first} text:level="2"', other, first, f'{first} text:start-value="7"']
    result = saved(samples.open_document("text", "".join(map(clause, settings)), CLAUSES("")))
    assert texts(result) == ["1 x", "1.a x", "1 x", "2 x", "7 x"]


@pytest.mark.parametrize(("setting", "label"), [("", "1.a"), ('style:num-list-format="%1%(%2%)"', "1(a)")])
def test_an_odt_list_may_have_its_style_from_its_paragraphs_and_a_pattern_for_its_numbers(saved, setting, label):
    item = (
        '<text:list><text:list-item><text:p text:style-name="Clause">x</text:p>{}</text:list-item></text:list>'.format
    )
    assert texts(saved(samples.open_document("text", item(item("")), CLAUSES(setting)))) == ["1 x", f"{label} x"]


@pytest.mark.parametrize(
    "body",
    [
        '<text:section text:display="condition" text:is-hidden="{}"><text:p>Half price</text:p></text:section>',
        '<text:p><text:hidden-paragraph text:is-hidden="{}"/>Half price</text:p>',
        '<text:p><text:hidden-text text:is-hidden="{}">Half price</text:hidden-text></text:p>',
    ],
)
def test_odt_text_that_a_condition_hides_is_left_out(saved, body):
    result = saved(samples.open_document("text", body.format("true") + body.format("false")))
    assert (texts(result), codes(result)) == (["Half price"], ["hidden_text"])


def test_odt_has_the_headers_that_are_switched_on(saved):
    margins = (
        "<style:master-page><style:header-first><text:p>Draft</text:p></style:header-first>"
        '<style:footer style:display="false"><text:p>Old</text:p></style:footer></style:master-page>'
    )
    assert shown(saved(samples.open_document("text", "", margins))) == [("header", "Draft")]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        (b"\x00\x08\x01", ["tracked_changes"]),
        (b"\x01\x08\x81", ["tracked_changes"]),
        (b"\x3c\x08\x01", ["hidden_text"]),
        (b"\x3c\x08\x00", []),
    ],
    ids=["deleted", "inserted", "hidden", "not hidden"],
)
def test_doc_warns_of_tracked_changes_and_hidden_text(saved, setting, expected):
    data, is_special = gzip.decompress((samples.LEGACY / "boxes.doc.gz").read_bytes()), b"\x55\x08\x01"
    assert codes(saved(data.replace(is_special, setting))) == expected


def test_doc_says_that_it_leaves_out_a_drop_down_list(saved):
    data = gzip.decompress((samples.LEGACY / "boxes.doc.gz").read_bytes())
    result = saved(data.replace("Pay in 30 da".encode("utf-16-le"), "FORMDROPDOWN".encode("utf-16-le")))
    assert "drop-down lists" in result.page.warnings[0].message


def text_box(inside, settings=""):
    return f"<draw:frame {settings}><draw:text-box>{inside}</draw:text-box></draw:frame>"


def test_the_title_and_notes_of_an_odp_slide_keep_their_marks(saved):
    styles = text_style("up", 'style:text-position="30% 58%"')
    styles += text_style("old", 'style:text-line-through-style="solid"')
    span = '<text:span text:style-name="{}">{}</text:span>'.format
    line = f"<text:p>10{span('up', 3)} {span('old', 't')}</text:p>"
    title = text_box(line, 'presentation:class="title"')
    notes = f"<presentation:notes>{text_box(line)}</presentation:notes>"
    slide = f"<draw:page>{title}{text_box(line)}{notes}</draw:page>"
    assert texts(saved(samples.open_document("presentation", slide, styles))) == ["10³ ~t~"] * 3


def test_odp_lists_have_the_numbers_that_the_slide_shows(saved):
    item = '<text:list text:style-name="L"><text:list-item>{}</text:list-item></text:list>'.format
    line = "<text:p>x</text:p>"
    steps = item(line) + item(item(line)) + item(line) + line + item(line)
    table = (
        f"<table:table><table:table-row><table:table-cell>{steps}</table:table-cell></table:table-row></table:table>"
    )
    notes = f"<presentation:notes>{text_box(line + steps)}</presentation:notes>"
    slide = f"<draw:page>{text_box(steps)}<draw:frame>{table}</draw:frame>{notes}</draw:page>"
    lines = ["1 x", "1.a x", "2 x", "x", "1 x"]
    result = saved(samples.open_document("presentation", slide, CLAUSES("")))
    assert texts(result) == [*lines, [["\n".join(lines)]], "\n".join(["x", *lines])]


def test_groups_that_stand_side_by_side_in_odp_are_not_mixed(saved):
    def group(x, name, price):
        boxes = (
            text_box(f"<text:p>{text}</text:p>", f'svg:x="{x}cm" svg:y="{y}cm"') for text, y in ((price, 10), (name, 2))
        )
        return f"<draw:g>{''.join(boxes)}</draw:g>"

    slide = f"<draw:page>{group(9, 'Oats', '£7')}{group(1, 'Rye', '£4')}</draw:page>"
    assert texts(saved(samples.open_document("presentation", slide))) == ["Rye", "£4", "Oats", "£7"]
