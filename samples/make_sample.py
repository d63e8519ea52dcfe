"""Draws sample.pdf, the README's example. Its mill and its figures are invented.

Run: python samples/make_sample.py
"""

from pathlib import Path

import pymupdf

INK, GREY, RULE = (0.11, 0.14, 0.18), (0.42, 0.46, 0.5), (0.78, 0.81, 0.84)
BLUE, PALE = (0.13, 0.38, 0.58), (0.91, 0.95, 0.98)
LEFT, RIGHT = 72, 523

INTRODUCTION = (
    "An overshot wheel is turned by the weight of water, and not by its speed. Its power is the product of the flow, "
    "the height of the fall and the pull of gravity, less whatever splashes out of the buckets on the way down. This "
    "note follows an imaginary paper mill, with a fall of four metres, through one year."
)
SEASONS = (
    "The wheel keeps about seven tenths of the water's power. In spring that drives every hammer in the mill; by late "
    "summer the stream can lift only a quarter of them."
)
TABLE = [
    ("Season", "Flow (litres/s)", "Power (kW)", "Reams a day"),
    ("Winter", "310", "8.5", "17"),
    ("Spring", "440", "12.1", "24"),
    ("Summer", "120", "3.3", "6"),
    ("Autumn", "230", "6.3", "12"),
]
FLOW = (310, 350, 430, 480, 410, 180, 100, 80, 150, 230, 310, 270)


def write(page: pymupdf.Page, x: float, y: float, text: str, size: float, font="helv", colour=INK) -> None:
    page.insert_text((x, y), text, fontsize=size, fontname=font, color=colour)


def paragraph(page: pymupdf.Page, top: float, text: str) -> None:
    page.insert_textbox((LEFT, top, RIGHT, top + 90), text, fontsize=11.5, fontname="tiro", color=INK, lineheight=1.4)


def draw_table(page: pymupdf.Page, top: float) -> None:
    width, height = (RIGHT - LEFT) / len(TABLE[0]), 22
    for row, cells in enumerate(TABLE):
        for column, text in enumerate(cells):
            x, y = LEFT + column * width, top + row * height
            page.draw_rect((x, y, x + width, y + height), color=RULE, fill=None if row else PALE, width=0.6)
            write(page, x + 9, y + 15, text, 10, "helv" if row else "hebo")


def chart() -> pymupdf.Pixmap:
    page = pymupdf.open().new_page(width=RIGHT - LEFT, height=190)
    base, scale = 170, 0.32
    for flow in range(0, 501, 100):
        y = base - flow * scale
        page.draw_line((28, y), (page.rect.width, y), color=RULE, width=0.5)
        write(page, 22 - pymupdf.get_text_length(str(flow), fontsize=8), y + 3, str(flow), 8, colour=GREY)
    for month, flow in enumerate(FLOW):
        x = 36 + month * 34.8
        page.draw_rect((x, base - flow * scale, x + 24, base), color=None, fill=BLUE)
        write(page, x + 9, base + 14, "JFMAMJJASOND"[month], 8, colour=GREY)
    return page.get_pixmap(dpi=160)


def main() -> None:
    document = pymupdf.open()
    page = document.new_page()
    write(page, LEFT, 96, "A Year at the Water Mill", 26, "hebo", BLUE)
    paragraph(page, 118, INTRODUCTION)
    write(page, LEFT, 220, "Power through the seasons", 15, "hebo")
    paragraph(page, 232, SEASONS)
    write(page, LEFT, 296, "Table 1. Mean flow, power and output in each season.", 9.5, "heit", GREY)
    draw_table(page, 306)
    write(page, LEFT, 460, "The stream, month by month", 15, "hebo")
    paragraph(page, 472, "Melting snow brings the peak in April. August, the driest month, is kept for repairs.")
    page.insert_image((LEFT, 508, RIGHT, 698), pixmap=chart())
    write(page, LEFT, 718, "Figure 1. Flow in the millrace, in litres a second.", 9.5, "heit", GREY)
    document.set_metadata({"title": "A Year at the Water Mill"})
    document.save(Path(__file__).with_name("sample.pdf"), garbage=4, deflate=True, no_new_id=True)


if __name__ == "__main__":
    main()
