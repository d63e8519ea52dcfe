import pymupdf
import pytest
from PIL import Image

from pagemill.text.line import Trait
from tests.support import pdfs
from tests.support.layers import add_operators, layer_of, texts_of, typeset
from tests.support.reading import codes, read, text_of

WHITE, NAVY, YELLOW = (1, 1, 1), (0.1, 0.1, 0.4), (1, 1, 0)
PLACE = pymupdf.Rect(60, 80, 400, 110)


def sentence(page, **options):
    return typeset(page, "The price is ", ("2,400 or", options), " 1,800 euros")[1]


def picture(page, rect, colour):
    page.insert_image(rect, stream=pdfs.encoded(Image.new("RGB", (8, 8), colour)), keep_proportion=False)


def same_as_its_fill(page):
    page.draw_rect(PLACE, color=None, fill=YELLOW)
    sentence(page, color=YELLOW)


def white_on_a_white_picture(page):
    picture(page, page.rect, "white")
    sentence(page, color=WHITE)


HIDING = {
    "white": lambda page: sentence(page, color=WHITE),
    "nearly white": lambda page: sentence(page, color=(0.98, 0.98, 0.98)),
    "not painted": lambda page: sentence(page, render_mode=3),
    "transparent": lambda page: sentence(page, fill_opacity=0),
    "tiny": lambda page: sentence(page, fontsize=1),
    "under a white box": lambda page: page.draw_rect(sentence(page), color=None, fill=WHITE),
    "under a black box": lambda page: page.draw_rect(sentence(page), color=None, fill=(0, 0, 0)),
    "under a picture": lambda page: picture(page, sentence(page), "green"),
    "same as its fill": same_as_its_fill,
    "white on a white picture": white_on_a_white_picture,
}


@pytest.mark.parametrize("rotation", [0, 90])
@pytest.mark.parametrize("draw", HIDING.values(), ids=HIDING)
def test_hidden_words_are_left_out_of_a_visible_line(draw, rotation):
    layer = layer_of(draw, rotation)
    assert " ".join(line.text for line in layer.lines).split() == ["The", "price", "is", "1,800", "euros"]
    assert layer.has_hidden_text


def test_text_outside_its_clip_is_left_out():
    clipped = "q 0 690 106 30 re W n BT /helv 11 Tf 72 700 Td (Shown     cut off) Tj ET Q"
    assert texts_of(lambda page: add_operators(page, clipped)) == ["Shown"]


def test_a_correction_painted_over_old_text_replaces_it():
    def draw(page):
        old = typeset(page, "The price is ", "2,400", " euros")[1]
        page.draw_rect(old, color=None, fill=WHITE)
        typeset(page, "1,400", left=old.x0)

    assert texts_of(draw) == ["The price is 1,400 euros"]


def test_white_text_in_the_place_of_visible_text_is_left_out():
    assert texts_of(
        lambda page: (typeset(page, ("Old wording", {"color": WHITE})), typeset(page, "New text here"))
    ) == ["New text here"]


def on(background):
    return lambda page: (background(page), typeset(page, ("The price is 2,400 or 1,800 euros", {"color": WHITE})))


def with_shadow(page):
    picture(page, PLACE, "navy")
    typeset(page, "The price is 2,400 or 1,800 euros", left=72.8, baseline=100.8)
    typeset(page, ("The price is 2,400 or 1,800 euros", {"color": WHITE}))


SHOWING = {
    "white on a fill": on(lambda page: page.draw_rect(PLACE, fill=NAVY)),
    "white on a rounded fill": on(lambda page: page.draw_rect(PLACE, fill=NAVY, radius=0.3)),
    "white on a thick stroke": on(lambda page: page.draw_line((60, 96), (400, 96), color=NAVY, width=20)),
    "white on a picture": on(lambda page: picture(page, PLACE, "navy")),
    "white with a shadow": with_shadow,
    "pale grey": lambda page: sentence(page, color=(0.88, 0.88, 0.88)),
    "white with an outline": lambda page: sentence(page, render_mode=2, fill=WHITE, color=NAVY),
    "highlighted": lambda page: page.add_highlight_annot(sentence(page)),
    "under a translucent box": lambda page: page.draw_rect(sentence(page), fill=NAVY, fill_opacity=0.3),
}


@pytest.mark.parametrize("draw", SHOWING.values(), ids=SHOWING)
def test_text_that_only_seems_hidden_stays(draw):
    layer = layer_of(draw)
    assert [line.text for line in layer.lines] == ["The price is 2,400 or 1,800 euros"]
    assert not layer.has_hidden_text


def test_unpainted_text_on_curves_may_be_their_reading():
    def draw(page):
        pdfs.draw_as_curves(page, "Signed and sealed", 300)
        pdfs.write(page, "Signed and sealed", 300, render_mode=3)

    [line] = layer_of(draw).lines
    assert (line.text, line.traits) == ("Signed and sealed", Trait.HIDDEN)


def test_a_page_says_that_hidden_text_was_left_out(tmp_path):
    with pdfs.new_pdf(tmp_path / "offer.pdf") as document:
        sentence(document.new_page(), color=WHITE)
    result = read(tmp_path / "offer.pdf")
    assert (text_of(result), codes(result)) == ("The price is 1,800 euros", ["hidden_text"])


@pytest.mark.parametrize(("side", "size"), [(3400, 2.5), (100, 1)])
def test_small_labels_on_a_plan_and_the_type_of_a_tiny_page_stay(side, size):
    def draw(page):
        page.set_mediabox((0, 0, side, side))
        page.insert_text((20, 50), "Pump house", fontsize=size)

    assert texts_of(draw) == ["Pump house"]


def test_text_that_clips_a_fill_is_shown():
    [line] = layer_of(
        lambda page: add_operators(page, "BT /helv 20 Tf 7 Tr 72 700 Td (Title) Tj ET 0 0 595 842 re f")
    ).lines
    assert (line.text, line.traits) == ("Title", Trait(0))


def test_a_white_figure_on_a_bullet_is_shown():
    def draw(page):
        typeset(page, ("l", {"fontname": "zadb", "fontsize": 16}), baseline=102)
        typeset(page, ("2", {"color": WHITE}), left=75)

    assert "2" in "".join(texts_of(draw))


def test_the_crooked_layer_of_a_scan_is_kept():
    def draw(page):
        picture(page, page.rect, "grey")
        start = pymupdf.Point(72, 100)
        page.insert_text(start, "Signed and sealed", render_mode=3, morph=(start, pymupdf.Matrix(5)))

    assert [(line.text, line.traits) for line in layer_of(draw).lines] == [("Signed and sealed", Trait.HIDDEN)]


@pytest.mark.parametrize(("opacity", "texts"), [(0.01, []), (0.5, ["Old price"])])
def test_text_in_a_nearly_transparent_group_is_left_out(opacity, texts):
    def draw(page):
        document, group = page.parent, page.parent.get_new_xref()
        add_operators(page, "/Faint gs /Group Do")
        document.update_object(group, "<</Subtype/Form/BBox[0 0 595 842]/Group<</S/Transparency>>>>")
        document.update_stream(group, b"BT /helv 11 Tf 72 700 Td (Old price) Tj ET")
        fonts = f"/Font<</helv {page.get_fonts()[0][0]} 0 R>>"
        resources = f"<<{fonts}/ExtGState<</Faint<</ca {opacity}>>>>/XObject<</Group {group} 0 R>>>>"
        document.xref_set_key(page.xref, "Resources", resources)

    assert texts_of(draw) == texts


@pytest.mark.parametrize(("size", "scale", "texts"), [(0.4, 0.001, []), (0.1, 0.1, ["aaaaa"])])
def test_type_3_glyphs_are_as_small_as_they_are_drawn_and_not_as_their_size_says(size, scale, texts):
    def draw(page):
        document = page.parent
        glyph, font = document.get_new_xref(), document.get_new_xref()
        document.update_object(glyph, "<<>>")
        document.update_stream(glyph, b"500 0 0 0 400 700 d1 0 0 400 700 re f")
        document.update_object(
            font,
            f"<</Type/Font/Subtype/Type3/FontBBox[0 0 500 700]/FontMatrix[{scale} 0 0 {scale} 0 0]/FirstChar 97"
            f"/LastChar 97/Widths[500]/Encoding<</Differences[97/a]>>/CharProcs<</a {glyph} 0 R>>>>",
        )
        document.xref_set_key(page.xref, "Resources", f"<</Font<</T {font} 0 R>>>>")
        add_operators(page, f"BT /T {size} Tf 72 700 Td (aaaaa) Tj ET")

    assert texts_of(draw) == texts
