"""The text layer of a page that a test draws."""

import pymupdf

from pagemill.layout.ink import Ink
from pagemill.pdf.layer import extract_layer
from pagemill.rect import Rect
from pagemill.text.line import UNSOUND, Trait

BASELINE = 100


def layer_of(draw, rotation=0):
    with pymupdf.open() as document:
        page = document.new_page()
        draw(page)
        page.set_rotation(rotation)
        with pymupdf.open("pdf", document.tobytes()) as saved:
            page = saved[0]
            return extract_layer(page, page.get_displaylist())


def texts_of(draw, rotation=0):
    return [line.text.strip() for line in layer_of(draw, rotation).lines]


def typeset(page, *pieces, left=72, baseline=BASELINE):
    """One piece after another, each a text or a text with options for `insert_text` and a `rise`. Gives their boxes."""
    boxes = []
    for piece in pieces:
        text, options = (piece, {}) if isinstance(piece, str) else piece
        options = {"fontsize": 11, "fontname": "helv", **options}
        page.insert_text((left, baseline - options.pop("rise", 0)), text, **options)
        width = pymupdf.get_text_length(text, options["fontname"], options["fontsize"])
        boxes.append(pymupdf.Rect(left, baseline - 10, left + width, baseline + 3))
        left += width
    return boxes


def markup(html):
    return lambda page: page.insert_htmlbox((72, 72, 523, 700), html)


def rename_font(page, short_name, name):
    """Make a built-in font that the page has used claim to be another."""
    [font] = (xref for xref, *_, used, _ in page.get_fonts() if used == short_name)
    page.parent.xref_set_key(font, "BaseFont", f"/{name}")


def add_operators(page, operators):
    """Raw content, which may use the font /helv."""
    page.insert_text((0, 0), " ")
    stream = page.get_contents()[-1]
    page.parent.update_stream(stream, operators.encode())


def is_sound(page, box):
    """Whether the layer has text in `box`, on ink, and all of it can be trusted."""
    rect, ink = Rect.of_box(box, page.layer), Ink.of_page(page)
    lines = [line for line in page.layer.lines if rect.holds(line.rect) and Trait.WATERMARK not in line.traits]
    return bool(lines) and not any(line.traits & UNSOUND or ink.is_blank(line.rect) for line in lines)
