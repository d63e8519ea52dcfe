"""Small documents for tests. Each function writes the file at `path` and returns that path."""

import io
from contextlib import contextmanager

import pymupdf
from PIL import Image, ImageDraw

PROSE = (
    "The mill stands where the river narrows, and its wheel has turned for three hundred years. "
    "Grain comes in by cart from the farms along the valley, and flour goes out by barge to the town. "
    "Every sack is weighed twice and written in the ledger before it leaves the yard."
)
TABLE = [["Grain", "Sacks", "Price"], ["Wheat", "120", "4.50"], ["Barley", "85", "3.20"], ["Rye", "40", "3.90"]]


@contextmanager
def new_pdf(path, **save):
    """An empty PyMuPDF document that is saved on leaving. The same content gives the same bytes."""
    with pymupdf.open() as document:
        yield document
        document.save(path, deflate=True, no_new_id=True, **save)


def _font_for(text, latin="helv"):
    return "china-s" if max(text, default="") > "\u2e80" else latin


def write(page, text, top=100, *, left=72, right=523, size=11, font="helv", **style):
    """A paragraph, wrapped between `left` and `right`."""
    box = (left, top, right, page.rect.height)
    assert page.insert_textbox(box, text, fontsize=size, fontname=font, lineheight=1.3, **style) >= 0, "does not fit"


def page_text(number):
    """What `text_pdf(path, count)` writes on page `number`."""
    return f"This is sheet {number} of the miller's report. {PROSE}"


def text_pdf(path, pages=1, *, password=None, owner_password=None, size=(595, 842)):
    """`pages` is a count, or one text for each page; an empty text leaves its page blank."""
    texts = [page_text(number) for number in range(1, pages + 1)] if isinstance(pages, int) else pages
    locks = {}
    if password or owner_password:
        locks = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "user_pw": password, "owner_pw": owner_password or password}
    with new_pdf(path, **locks) as document:
        for text in texts:
            page = document.new_page(width=size[0], height=size[1])
            if text:
                write(page, text, size[1] * 0.2, left=size[0] * 0.12, right=size[0] * 0.88, font=_font_for(text))
    return path


def draw_table(page, rows=TABLE, top=200, *, ruled=True):
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            cell = pymupdf.Rect(72, top, 192, top + 22) + (120 * column, 22 * row) * 2
            if ruled:
                page.draw_rect(cell, width=0.6)
            font = _font_for(text, "helv" if row else "hebo")
            page.insert_text((cell.x0 + 6, cell.y1 - 7), text, fontsize=10, fontname=font)


def table_pdf(path, rows=TABLE, *, ruled=True):
    """A paragraph, then a table."""
    with new_pdf(path) as document:
        page = document.new_page()
        write(page, PROSE)
        draw_table(page, rows, ruled=ruled)
    return path


def drawing():
    """A picture with no text in it."""
    image = Image.new("RGB", (600, 400), "lightblue")
    pen = ImageDraw.Draw(image)
    pen.ellipse((60, 60, 300, 300), fill="orange")
    pen.polygon([(250, 380), (420, 90), (580, 380)], fill="darkgreen")
    return image


def encoded(image, kind="PNG", **options):
    data = io.BytesIO()
    image.save(data, kind, **options)
    return data.getvalue()


def figure_pdf(path):
    """A paragraph, a picture and its caption."""
    with new_pdf(path) as document:
        page = document.new_page()
        write(page, PROSE)
        page.insert_image((150, 200, 450, 400), stream=encoded(drawing()))
        write(page, "Figure 1: The sun over the hill.", 410, left=220, size=9)
    return path


def picture_of(text=PROSE, *, size=(420, 200), dpi=200):
    """A page of `size` points that holds `text`, as a scanner sees it."""
    with pymupdf.open() as document:
        page = document.new_page(width=size[0], height=size[1])
        write(page, text, 40, left=30, right=size[0] - 30, font=_font_for(text))
        return page.get_pixmap(dpi=dpi).pil_image()


def add_scan(document, image, dpi=200):
    page = document.new_page(width=image.width * 72 / dpi, height=image.height * 72 / dpi)
    page.insert_image(page.rect, stream=encoded(image))
    return page


def scan_pdf(path, pages=(PROSE,), *, turn=0):
    """Pages that are only pictures of these texts, lying `turn` degrees anticlockwise."""
    with new_pdf(path) as document:
        for text in pages:
            add_scan(document, picture_of(text).rotate(turn, expand=True))
    return path


def damaged_pdf(path, pages=2):
    """Cut short just before its index, so that it can be repaired."""
    data = text_pdf(path, pages).read_bytes()
    path.write_bytes(data[: data.rindex(b"\nxref")])
    return path


def remapped_pdf(path, remap, text=PROSE):
    """A page that shows `text`, in a font that claims each character is `remap(character)`."""
    pairs = "".join(f"<{ord(sign):02x}> <{ord(remap(sign)):04x}>\n" for sign in sorted(set(text) - {" "}))
    cmap = (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap 1 begincodespacerange <00> <ff> "
        f"endcodespacerange {pairs.count('<') // 2} beginbfchar\n{pairs}endbfchar endcmap end end"
    )
    with new_pdf(path) as document:
        page = document.new_page()
        write(page, text)
        stream = document.get_new_xref()
        document.update_object(stream, "<<>>")
        document.update_stream(stream, cmap.encode())
        document.xref_set_key(page.get_fonts()[0][0], "ToUnicode", f"{stream} 0 R")
    return path


def searchable_scan_pdf(path, layer=PROSE, *, under_picture=False):
    """A scan of `PROSE` with an OCR layer: unpainted, or in ordinary type beneath the picture."""
    with new_pdf(path) as document:
        page = add_scan(document, picture_of())
        write(page, layer, 40, left=30, right=390, render_mode=0 if under_picture else 3, overlay=not under_picture)
    return path


def stamp(page, text="CONFIDENTIAL", angle=30):
    """A large, pale watermark over the top of the page."""
    start = pymupdf.Point(60, 190)
    page.insert_text(start, text, fontsize=44, fill_opacity=0.12, morph=(start, pymupdf.Matrix(angle)))


def draw_as_curves(page, text, top):
    """Text that is only outlines."""
    with pymupdf.open() as document:
        write(document.new_page(), text, top)
        with pymupdf.open("svg", document[0].get_svg_image(text_as_path=True).encode()) as outlines:
            page.show_pdf_page(page.rect, pymupdf.open("pdf", outlines.convert_to_pdf()))
