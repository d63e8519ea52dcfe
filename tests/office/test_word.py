import docx
import pytest
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import RGBColor

from pagemill.errors import TooLarge
from tests.support import pdfs, samples
from tests.support.office import links, shown, texts
from tests.support.reading import codes, read
from tests.support.word import drawing, field, paragraph, run, table, word_file

RAISED = '<w:vertAlign w:val="superscript"/>'
LOWERED = '<w:vertAlign w:val="subscript"/>'
STRUCK = "<w:strike/>"


@pytest.fixture
def word(tmp_path):
    return lambda *body, **parts: read(word_file(tmp_path / "file.docx", *body, **parts))


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        (["10", run("-", RAISED), run("3", RAISED), " g of CO", run("2", LOWERED)], "10⁻³ g of CO₂"),
        (["$45", run("3)", RAISED)], "$45³⁾"),
        (["$45", run("a", RAISED)], "$45^a"),
        (["the 21", run("st", RAISED), " day"], "the 21st day"),
        (["Acme", run("®", RAISED)], "Acme®"),
        (["10", run("4", '<w:rStyle w:val="Up"/>')], "10⁴"),
        (["10", run("4", '<w:rStyle w:val="Up"/><w:vertAlign w:val="baseline"/>')], "104"),
        (["$40", run("1", '<w:position w:val="8"/><w:sz w:val="14"/>')], "$40¹"),
        (["Line ", run("up", '<w:position w:val="1"/>')], "Line up"),
        (["Pay ", run("200", STRUCK), " 350"], "Pay ~200~ 350"),
        ([run("All ", "<w:dstrike/>"), run("gone", STRUCK), run(" here", '<w:strike w:val="0"/>')], "~All gone~ here"),
    ],
)
def test_marks_keep_their_meaning_in_a_paragraph_and_in_a_cell(word, pieces, text):
    style = f'<w:style w:type="character" w:styleId="Up"><w:rPr>{RAISED}</w:rPr></w:style>'
    result = word(paragraph(*pieces), table([paragraph(*pieces), "x"]), styles=style)
    assert texts(result) == [text, [[text, "x"]]]


def control(checked):
    box = f'<w14:checkbox><w14:checked w14:val="{checked}"/></w14:checkbox>'
    return f"<w:sdt><w:sdtPr>{box}</w:sdtPr><w:sdtContent>{run('?')}</w:sdtContent></w:sdt>"


@pytest.mark.parametrize(
    ("piece", "sign"),
    [
        (control(1), "☒"),
        (control(0), "☐"),
        (field("FORMCHECKBOX", data='<w:checkBox><w:default w:val="0"/><w:checked/></w:checkBox>'), "☒"),
        (field("FORMCHECKBOX", data='<w:checkBox><w:default w:val="1"/><w:checked w:val="0"/></w:checkBox>'), "☐"),
        (field("FORMCHECKBOX", data='<w:checkBox><w:default w:val="1"/></w:checkBox>'), "☒"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0FE"/></w:r>', "☑"),
        ('<w:r><w:sym w:font="Wingdings" w:char="F0A4"/></w:r>', "◉"),
        (run("¨", '<w:rFonts w:ascii="Wingdings"/>'), "☐"),
        (run("R", '<w:rFonts w:ascii="Wingdings 2"/>'), "☑"),
        (
            field(
                "FORMDROPDOWN",
                data='<w:ddList><w:result w:val="1"/><w:listEntry w:val="No"/><w:listEntry w:val="Yes"/></w:ddList>',
            ),
            "Yes",
        ),
    ],
)
def test_a_box_shows_whether_it_is_ticked(word, piece, sign):
    result = word(paragraph(piece, " Agreed"), table(["Agreed", paragraph(piece)]))
    assert texts(result) == [f"{sign} Agreed", [["Agreed", sign]]]


def test_activex_controls_show_their_state_and_their_label():
    assert texts(read(samples.LEGACY / "controls.docx")) == ["Insured? ◉ Yes ○ Не знаю", "Terms: ☒ Agreed", "Name: Ada"]


def test_a_drop_cap_joins_its_word(word):
    capital = paragraph(run("T", '<w:position w:val="-10"/>'), properties='<w:framePr w:dropCap="drop"/>')
    assert texts(word(capital, paragraph("he mill"))) == ["The mill"]


def test_the_prompt_of_an_empty_control_is_kept_as_word_shows_it(word):
    empty = f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{run('Enter a name')}</w:sdtContent></w:sdt>"
    assert texts(word(paragraph("Name: ", empty))) == ["Name: Enter a name"]


def test_notes_are_numbered_in_the_order_of_their_marks(word):
    def cite(kind, id):
        return f'<w:r><w:{kind}Reference w:id="{id}"/></w:r>'

    def note(kind, id, text):
        return f'<w:{kind} w:id="{id}">{paragraph(f"<w:r><w:{kind}Ref/></w:r>", text)}</w:{kind}>'

    result = word(
        paragraph("Visits rose to 48,000", cite("footnote", 7), ".", cite("endnote", 2)),
        table(["Entry", paragraph("5", cite("footnote", 3))]),
        paragraph("The end."),
        footnotes=note("footnote", 3, " Pounds.") + note("footnote", 7, "Not schools.") + note("footnote", 9, "Unused"),
        endnotes=note("endnote", 2, " See the ledger."),
    )
    assert shown(result) == [
        ("text", "Visits rose to 48,000¹.^i"),
        ("footnote", "¹ Not schools."),
        ("table", [["Entry", "5²"]]),
        ("footnote", "² Pounds."),
        ("text", "The end."),
        ("footnote", "^i See the ledger."),
    ]


def test_a_comment_says_who_wrote_it_and_about_what(word):
    marked = f'<w:commentRangeStart w:id="0"/>{run("30 days")}<w:commentRangeEnd w:id="0"/>'
    result = word(
        paragraph("Pay in ", marked, '<w:r><w:commentReference w:id="0"/></w:r>', "."),
        comments=f'<w:comment w:id="0" w:author="Ada">{paragraph("Too long.")}</w:comment>',
    )
    assert shown(result) == [("text", "Pay in 30 days."), ("footnote", "Comment by Ada on “30 days”: Too long.")]


def test_tracked_changes_are_accepted_with_a_warning(word):
    deleted = "<w:del><w:r><w:delText>200</w:delText></w:r></w:del>"
    removed_row = f"<w:tr><w:trPr><w:del/></w:trPr><w:tc>{paragraph('old')}</w:tc></w:tr>"
    result = word(
        paragraph("Pay ", deleted, f"<w:ins>{run('350')}</w:ins>", properties="<w:rPr><w:del/></w:rPr>"),
        paragraph(" pounds", f"<w:moveFrom>{run('moved')}</w:moveFrom>"),
        table(["a", "b"]).replace("</w:tbl>", f"{removed_row}</w:tbl>"),
    )
    assert (texts(result), codes(result)) == (["Pay 350 pounds", [["a", "b"]]], ["tracked_changes"])


def test_hidden_text_is_left_out_with_a_warning(word):
    result = word(paragraph("Shown", run(" and secret", "<w:vanish/>")))
    assert (texts(result), codes(result)) == (["Shown"], ["hidden_text"])


WHITE = '<w:color w:val="FFFFFF"/>'


def test_white_words_among_black_ones_are_hidden(word):
    result = word(paragraph("Pay", run(" ", WHITE), run("nothing of ", WHITE), "the rent"))
    assert (texts(result), codes(result)) == (["Pay the rent"], ["hidden_text"])


@pytest.mark.parametrize(
    "body",
    [
        paragraph(run("On a cover", WHITE)),
        paragraph(run("On a cover", WHITE), " "),
        paragraph("On ", run("a cover", WHITE + '<w:highlight w:val="blue"/>')),
    ],
    ids=["alone", "before a space", "highlighted"],
)
def test_white_words_that_may_be_on_a_dark_ground_stay(word, body):
    assert texts(word(body)) == ["On a cover"]


def test_white_words_on_a_coloured_page_stay(tmp_path):
    document = docx.Document()
    document.element.insert(0, OxmlElement("w:background", {qn("w:color"): "000000"}))
    document.add_paragraph("The fee is ").add_run("not refundable").font.color.rgb = RGBColor(255, 255, 255)
    document.save(tmp_path / "dark.docx")
    assert texts(read(tmp_path / "dark.docx")) == ["The fee is not refundable"]


def test_a_picture_has_its_description_and_its_caption(word):
    caption = paragraph("Figure ", field(" SEQ Figure ", "1"), ": The wheel")
    result = word(paragraph(drawing("A water wheel")), caption, picture=pdfs.encoded(pdfs.drawing()))
    assert shown(result) == [("figure", "A water wheel"), ("caption", "Figure 1: The wheel")]
    assert list(result.images) == [result.page.blocks[0].image]


def test_links_come_from_relationships_and_from_fields(word):
    related = f'<w:hyperlink r:id="external">{run("the site")}</w:hyperlink>'
    fields = (
        field(f'HYPERLINK "{url}"', text) for url, text in [("mailto:a@example.org", "us"), ("javascript:x", "!")]
    )
    result = word(paragraph("See ", related, " or write to ", *fields), external="https://example.org/")
    assert texts(result) == ["See the site or write to us!"]
    assert links(result) == [("the site", "https://example.org/"), ("us", "mailto:a@example.org")]


def test_formulas_are_latex(word):
    power = (
        "<m:oMath><m:sSup><m:e><m:r><m:t>x</m:t></m:r></m:e><m:sup><m:r><m:t>2</m:t></m:r></m:sup></m:sSup></m:oMath>"
    )
    result = word(paragraph("Take ", power), paragraph(f"<m:oMathPara>{power}</m:oMathPara>"))
    assert shown(result) == [("text", r"Take \(x^{2}\)"), ("formula", "x^{2}")]


def test_a_text_box_is_read_once_although_it_is_stored_twice(word):
    box = f"<w:txbxContent>{paragraph('In the box')}</w:txbxContent>"
    both = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
    result = word(paragraph("Beside it", f"<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>"))
    assert texts(result) == ["Beside it", "In the box"]


def test_merged_cells_span_and_an_inner_table_stays_in_its_cell(word):
    def cell(properties, text=""):
        return f"<w:tcPr>{properties}</w:tcPr>{paragraph(text)}"

    result = word(
        table(
            [cell('<w:vMerge w:val="restart"/>', "Grain"), cell('<w:gridSpan w:val="2"/>', "Sacks")],
            [cell("<w:vMerge/>"), "In", table(["Out", "late"])],
        )
    )
    assert result.page.blocks[0].text == (
        '<table><tr><td rowspan="2">Grain</td><td colspan="2">Sacks</td></tr>'
        "<tr><td>In</td><td>Out | late</td></tr></table>"
    )


def test_headers_and_footers_are_given_once(word):
    section = '<w:sectPr><w:headerReference r:id="header"/><w:footerReference r:id="footer"/></w:sectPr>'
    result = word(
        paragraph("Body", properties=section), section, header=paragraph("Draft"), footer=paragraph(field("PAGE", "3"))
    )
    assert shown(result) == [("text", "Body"), ("header", "Draft")]


def test_nesting_without_end_is_refused(word):
    nested = "deep"
    for _ in range(200):
        nested = table([nested])
    with pytest.raises(TooLarge, match="nested"):
        word(nested)


def test_signs_and_digits_in_symbol_fonts_are_unicode(word):
    typed = "".join(chr(0xF000 + ord(code)) for code in "<5°")
    falling = '<w:r><w:sym w:font="Wingdings 3" w:char="F071"/></w:r>'
    assert texts(word(paragraph(run(typed, '<w:rFonts w:ascii="Symbol"/>'), falling))) == ["<5°▼"]


def test_a_tracked_insertion_in_a_formula_is_read(word):
    term = "<m:r><m:t>{}</m:t></m:r>".format
    formula = f"<m:oMath>{term(5)}<w:del>{term('+3')}</w:del><w:ins>{term('+2')}</w:ins></m:oMath>"
    assert texts(word(paragraph(formula))) == ["5+2"]


def test_a_watermark_is_read(word):
    watermark = paragraph('<w:r><w:pict><v:shape><v:textpath string="VOID"/></v:shape></w:pict></w:r>', "Acme")
    assert texts(word('<w:sectPr><w:headerReference r:id="header"/></w:sectPr>', header=watermark)) == ["VOID\nAcme"]


@pytest.mark.parametrize(
    "piece", [field(r"EQ \f(1,2)"), '<w:r><w:object><OLEObject ProgID="Excel.Sheet.12"/></w:object></w:r>']
)
def test_a_drawn_field_and_an_embedded_workbook_get_a_warning(word, piece):
    assert codes(word(paragraph("Ratio ", piece))) == ["office_content"]


@pytest.mark.parametrize(
    ("pages", "switch", "settings", "expected"),
    [
        ("first", "", "", []),
        ("first", "<w:titlePg/>", "", ["Draft"]),
        ("even", "", "", []),
        ("even", "", "<w:evenAndOddHeaders/>", ["Draft"]),
    ],
)
def test_a_header_that_is_switched_off_is_left_out(word, pages, switch, settings, expected):
    section = f'<w:sectPr><w:headerReference w:type="{pages}" r:id="header"/>{switch}</w:sectPr>'
    assert texts(word(section, header=paragraph("Draft"), settings=settings)) == expected


FOOTNOTE, ENDNOTE = (f'<w:r><w:{kind}Reference w:id="1"/></w:r>' for kind in ("footnote", "endnote"))
CITED_AGAIN = field("NOTEREF _Ref1", "7").replace(run("7"), run("7", RAISED))


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        ([FOOTNOTE, FOOTNOTE], "m¹,²"),
        ([run("2", RAISED), FOOTNOTE], "m²,¹"),
        ([FOOTNOTE, CITED_AGAIN, CITED_AGAIN], "m¹,⁷,⁷"),
        ([ENDNOTE, ENDNOTE, FOOTNOTE], "m^i^ii¹"),
        ([FOOTNOTE, run(",", RAISED), FOOTNOTE, run(")", RAISED)], "m¹,²⁾"),
    ],
)
def test_the_mark_of_a_note_does_not_join_its_raised_neighbour(word, pieces, text):
    assert texts(word(paragraph("m", *pieces))) == [text]
