"""Taking the text layer out of a PDF page."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pymupdf
from pymupdf import mupdf

from pagemill.pdf.garble import UNMAPPED, is_garbled
from pagemill.pdf.spans import Span, is_bold, is_math_font, is_mathematics, is_monospaced, is_painted, line_text
from pagemill.rect import Rect
from pagemill.text_layer import Anchor, TextLayer
from pagemill.text_line import Line, Trait

_FLAGS = pymupdf.TEXT_ACCURATE_BBOXES | pymupdf.TEXT_MEDIABOX_CLIP


def extract_layer(page: pymupdf.Page, drawing: pymupdf.DisplayList) -> TextLayer:
    """`drawing` is the page's display list, which holds its filled form fields too."""
    sheet = Rect(*page.rect)
    text = pymupdf.TextPage(drawing.get_textpage(_FLAGS))
    found = [line for block in text.extractDICT()["blocks"] for line in block.get("lines", ())]
    garbled = _garbled_fonts([span for line in found for span in line["spans"]])
    buried = Trait.HIDDEN if found and _is_painted_over(drawing, sheet) else Trait(0)
    lines = [line for raw in found if (line := _line(raw, garbled, buried)) and sheet.holds(line.rect)]
    return TextLayer.model_construct(
        width=sheet.width, height=sheet.height, lines=tuple(_once(lines)), anchors=tuple(_anchors(page, text))
    )


def _garbled_fonts(spans: list[Span]) -> set[str]:
    written = defaultdict(list)
    for span in spans:
        written[span["font"]].append(span["text"])
    return {
        font
        for font, texts in written.items()
        if not is_math_font(font) and "dings" not in font.lower() and is_garbled(" ".join(texts))
    }


def _line(raw: dict[str, Any], garbled: set[str], traits: Trait) -> Line | None:
    spans: list[Span] = [span for span in raw["spans"] if span["text"].strip() and span["size"] > 0]
    if not spans:
        return None
    largest = max(span["size"] for span in spans)
    total = sum(len(span["text"]) for span in spans)
    # The longest span, unless it is an index or an exponent of a short one.
    main = max(spans, key=lambda span: (total < 12 and span["size"] == largest, len(span["text"])))
    across, down = raw["dir"]
    turn = (0 if across > 0 else 180) if abs(across) >= abs(down) else (270 if down > 0 else 90)
    text = (
        line_text(raw["spans"], main)
        if turn == 0
        else "".join(line_text([span], span) + " " * span["text"].endswith(" ") for span in raw["spans"]).rstrip()
    )
    if not text.strip():
        return None
    if raw["wmode"]:
        traits, turn = traits | Trait.VERTICAL, (turn + 90) % 360
    if sum(len(span["text"]) for span in spans if is_bold(span)) > 0.7 * total:
        traits |= Trait.BOLD
    if sum(len(span["text"]) for span in spans if is_monospaced(span)) > 0.7 * total:
        traits |= Trait.MONOSPACED
    if any(is_mathematics(span, main if turn == 0 else span) for span in spans):
        traits |= Trait.MATHEMATICS
    if any(span["font"] in garbled for span in spans):
        traits |= Trait.GARBLED
    if not is_painted(main):
        traits |= Trait.HIDDEN
    text, gaps = UNMAPPED.subn("\ufffd", text)
    if gaps:
        traits |= Trait.GAPPY
    x0, y0, x1, y1 = raw["bbox"]
    if turn == 0 and not raw["wmode"]:
        # The box is tight around the ink, so a row of dots or an unpainted line would have no height.
        y0, y1 = min(y0, main["origin"][1] - 0.7 * main["size"]), max(y1, main["origin"][1] + 0.15 * main["size"])
    rect = Rect(round(x0, 1), round(y0, 1), round(max(x1, x0 + 0.2), 1), round(max(y1, y0 + 0.2), 1))
    return Line(rect, text, round(main["size"], 2), traits, turn)


def _once(lines: list[Line]) -> Iterator[Line]:
    """Leave out a line painted again in the same place, as for a shadow or false bold."""
    seen: defaultdict[str, list[Rect]] = defaultdict(list)
    for line in lines:
        if not any(line.rect.share_in(earlier) > 0.7 for earlier in seen[line.text][-50:]):
            seen[line.text].append(line.rect)
            yield line


def _is_painted_over(drawing: pymupdf.DisplayList, sheet: Rect) -> bool:
    """Some scanners write their OCR in ordinary type and lay the scan on top."""
    content = pymupdf.TextPage(drawing.get_textpage(pymupdf.TEXT_PRESERVE_IMAGES))
    covered = 0.0
    for block in content.this:
        if block.m_internal.type == mupdf.FZ_STEXT_BLOCK_TEXT:
            covered = 0.0
        elif block.m_internal.type == mupdf.FZ_STEXT_BLOCK_IMAGE and not block.i_image().mask().m_internal:
            edges = block.m_internal.bbox
            covered += sheet.share_in(Rect(edges.x0, edges.y0, edges.x1, edges.y1))
    return covered > 0.85


def _anchors(page: pymupdf.Page, text: pymupdf.TextPage) -> Iterator[Anchor]:
    link = page.first_link
    while link:
        if link.is_external:
            rect = Rect(*link.rect)
            # Only the middle, or the neighbouring letters and lines would come too.
            core = rect.grown(-min(1.5, rect.width / 4), -min(4, rect.height / 3))
            if words := mupdf.fz_copy_rectangle(text.this, mupdf.FzRect(*core), 0).split():
                yield Anchor(rect, " ".join(words), link.uri)
        link = link.next
