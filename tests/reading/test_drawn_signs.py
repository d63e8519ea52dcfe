"""Signs that the text layer lacks, or gives as other characters, are read or else marked. None is lost unseen."""

import io

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen

from tests.support.layers import BASELINE, texts_of, typeset
from tests.support.reading import codes, text_of


def curves(page, left, count, baseline=BASELINE, rise=0, colour=(0, 0, 0)):
    """Shapes like the letter o. Gives their right end."""
    for place in range(count):
        x = left + 6 * place
        letter = page.new_shape()
        for inset in (0, 1):
            letter.draw_oval((x + inset, baseline - rise - 6 + inset, x + 5 - inset, baseline - rise - inset))
        letter.finish(color=None, fill=colour, even_odd=True)
        letter.commit()
    return left + 6 * count


def sentence(before, count, after, baseline=BASELINE, **look):
    def draw(page):
        left = typeset(page, before, baseline=baseline)[0].x1 if before else 72
        typeset(page, after, left=curves(page, left, count, baseline, **look), baseline=baseline)

    return draw


@pytest.mark.parametrize(
    ("before", "count", "after", "read"),
    [
        ("The slope is ", 1, " at most", "The slope is \ufffd at most"),
        ("The slope is ", 3, ", at most", "The slope is \ufffd\ufffd\ufffd, at most"),
        ("The slope is ", 2, "", "The slope is \ufffd\ufffd"),
        ("", 2, " is the slope", "\ufffd\ufffd is the slope"),
        ("See the sta", 1, "", "See the sta\ufffd"),
    ],
)
def test_a_sign_that_is_drawn_inside_a_line_keeps_its_place(before, count, after, read):
    assert " ".join(texts_of(sentence(before, count, after))) == read


@pytest.mark.parametrize(
    "draw",
    [
        sentence("", 1, " Wheat and rye"),
        sentence("Wheat and rye ", 1, ""),
        sentence("Wheat ", 1, " and rye", colour=(1, 0, 0)),
        lambda page: (curves(page, 110, 2), typeset(page, "Title", baseline=50), typeset(page, "Wheat")),
    ],
    ids=["bullet", "icon", "swatch", "painted apart"],
)
def test_other_drawings_beside_text_are_no_signs(draw):
    assert "\ufffd" not in "".join(texts_of(draw))


def test_a_solid_icon_between_words_is_no_sign():
    def draw(page):
        left = typeset(page, "Mill Lane ")[0].x1
        page.draw_oval((left, BASELINE - 8, left + 8, BASELINE), color=None, fill=(0, 0, 0))
        typeset(page, " 0113 496 0123", left=left + 8)

    assert " ".join(texts_of(draw)).split() == ["Mill", "Lane", "0113", "496", "0123"]


def test_long_drawn_words_are_left_for_ocr_but_not_with_an_exponent():
    def formula(page):
        end = curves(page, typeset(page, "It is ")[0].x1, 14)
        typeset(page, " in all", left=curves(page, end, 1, rise=4))

    assert "\ufffd" not in "".join(texts_of(sentence("It is ", 15, " in all")))
    assert "".join(texts_of(formula)).count("\ufffd") == 15


def test_a_paragraph_with_a_drawn_sign_has_a_warning(sheet, result):
    sentence("The slope of the line is ", 3, " at the gate of the mill.", baseline=200)(sheet.page)
    assert codes(result()) == ["unmapped_glyphs"]


@pytest.mark.parametrize("count", [5, 9])
def test_a_short_drawn_equation_is_one_picture_with_its_number(sheet, result, count):
    end = curves(sheet.page, curves(sheet.page, 72, count, 220) + 28, 3, 220)
    for left in (72, end - 6):
        curves(sheet.page, left, 1, 220, rise=4)
    typeset(sheet.page, "The speed follows from that.", baseline=260)
    [picture] = (block for block in result().page.blocks if block.type == "figure")
    assert picture.bbox[0] < 73 / 595 < (end - 2) / 595 < picture.bbox[2]


def with_wrong_unicode(page, text, glyph, given):
    """The `#` in `text` shows the glyph of this name, and the file says that it is `given`."""
    page.insert_text((72, 200), text, fontname="tiro")
    [font] = (xref for xref, *_, name, _ in page.get_fonts() if name == "tiro")
    document, cmap = page.parent, page.parent.get_new_xref()
    document.update_object(cmap, "<<>>")
    codes = f"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <23> <{ord(given):04X}> endbfchar"
    document.update_stream(cmap, f"begincmap {codes} endcmap".encode())
    document.xref_set_key(font, "Encoding", f"<</Differences[35/{glyph}]>>")
    document.xref_set_key(font, "ToUnicode", f"{cmap} 0 R")


@pytest.mark.parametrize(
    ("text", "glyph", "given"),
    [
        ("The pro#t is shared.", "fi", "\u019f"),
        ("We closed brie#y in May.", "fl", "\u014c"),
        ("Ask at the of#ce, please.", "fi", "\ufffd"),
        ("Send us the #nal list (and the #le).", "fi", "\ufffd"),
    ],
)
def test_a_ligature_with_no_true_unicode_is_read_by_ocr(sheet, result, text, glyph, given):
    with_wrong_unicode(sheet.page, text, glyph, given)
    assert text_of(read := result()).endswith(text.replace("#", glyph))
    assert codes(read) == []


@pytest.mark.parametrize(("glyph", "given", "warnings"), [("plus", "\ufffd", ["unmapped_glyphs"]), ("O", "\u014c", [])])
def test_ocr_adds_nothing_but_a_ligature(sheet, result, glyph, given, warnings):
    with_wrong_unicode(sheet.page, "Take the width#height of the gate.", glyph, given)
    assert text_of(read := result()).endswith(f"width{given}height of the gate.")
    assert codes(read) == warnings


def font_file(name, glyphs):
    """A font whose glyphs have these names, by the characters that it claims for them."""
    pen = T2CharStringPen(700, None)
    pen.moveTo((50, 200))
    for point in ((650, 200), (650, 400), (50, 400)):
        pen.lineTo(point)
    pen.closePath()
    names, builder, file = [".notdef", *glyphs.values()], FontBuilder(1000, isTTF=False), io.BytesIO()
    builder.setupGlyphOrder(names)
    builder.setupCharacterMap({ord(character): glyph for character, glyph in glyphs.items()})
    builder.setupCFF(name, {}, dict.fromkeys(names, pen.getCharString()), {})
    builder.setupHorizontalMetrics(dict.fromkeys(names, (700, 50)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.setupNameTable({"familyName": name, "styleName": "Regular"})
    builder.setupPost()
    builder.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("font", "given", "glyph", "read"),
    [
        ("AdvP4C4E74", "¼", "onequarter", "="),
        ("TeXCMMathsSymbols", "þ", "thorn", "+"),
        ("AdvP4C4E74", "\ufffd", "C0", "−"),
        ("AdvP4C4E74", "\ufffd", "C20", "≤"),
        ("AdvP4C4E74", ")", "Thorn", ")"),
        ("AdvP4C4E51", ":", "colon", "."),
        ("CambriaMath", "¼", "onequarter", "¼"),
        ("CambriaMath", "\ufffd", "C0", "\ufffd"),
    ],
)
def test_the_mathematical_fonts_of_journals_are_read_as_they_look(font, given, glyph, read):
    def draw(page):
        page.insert_font("signs", fontbuffer=font_file(font, {given: glyph}))
        left = typeset(page, "So 3")[0].x1
        page.insert_text((left, BASELINE), given, fontname="signs")
        typeset(page, "14 holds", left=left + 7.7)

    assert "".join(texts_of(draw)) == f"So 3{read}14 holds"
