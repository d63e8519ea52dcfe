"""Recognising a region on the CPU: from the lines of the text layer or of OCR, or else as a picture."""

from collections.abc import Iterator, Sequence

from pagemill.blocks import Block, BlockSource, BlockType, Box
from pagemill.layout.region import Region
from pagemill.pipeline.confidence import (
    Candidate,
    Evidence,
    fit_evidence,
    heading_evidence,
    layout_evidence,
    margin_evidence,
)
from pagemill.rect import Rect
from pagemill.tables import write_table
from pagemill.text.joining import join_lines
from pagemill.text.layer import TextLayer
from pagemill.text.line import Line, Trait, length, mostly
from pagemill.text.marks import split_marks

UNMAPPED = "\ufffd"
UNMAPPED_DOUBT = "some signs have no Unicode in the file"
OCR_DOUBT = "OCR is unsure of some characters"
_OCR_STRICTNESS = 5
"""OCR scores a character, and a word of about this many is right only if all of them are."""
_MARGIN = 1 / 400
"""Of the page's width: a little paper around a box, as a picture or a model's crop needs."""
_LINE_PITCH = 1.8
"""In units of the type's size: the most from one line of a paragraph to the next."""
_ONE_LINE = (BlockType.HEADING, BlockType.CAPTION)


def draft(region: Region, layer: TextLayer) -> Candidate:
    bbox = box_of(region.rect, layer)
    layout = _layout_evidence(region)
    if region.type is not BlockType.TABLE:
        return from_lines(region.type, bbox, region.lines, layer).adding(*layout)
    block = Block(type=region.type, bbox=bbox, text=write_table(region.rows), source=_source(region.lines))
    return _candidate(block, region.lines).adding(
        *layout,
        fit_evidence(region.fit),
        margin_evidence(region.margin),
    )


def from_lines(kind: BlockType, bbox: Box, lines: Sequence[Line], layer: TextLayer) -> Candidate:
    """A figure, a formula or a table is kept as a picture, which the lines describe."""
    if not lines or kind in (BlockType.FIGURE, BlockType.FORMULA, BlockType.TABLE):
        text = split_marks(layer.passage_of(lines).text.replace(UNMAPPED, ""))[0] if lines else ""
        return Candidate(block=Block(type=kind, bbox=bbox, text=text, source=BlockSource.PICTURE))
    passage = layer.passage_of(lines, keep_lines=kind is BlockType.CODE)
    text, marks = split_marks(join_lines(passage.text.splitlines()) if kind in _ONE_LINE else passage.text)
    fields = {**dict(passage), "text": text, "marks": marks}
    return _candidate(Block(type=kind, bbox=bbox, source=_source(lines), **fields), lines)


def paragraphs(lines: Sequence[Line], layer: TextLayer) -> list[Candidate]:
    """Lines that have no layout, as runs that follow each other closely in the order given."""
    runs: list[list[Line]] = []
    for line in lines:
        above = runs[-1][-1] if runs else None
        if above and -line.size < line.rect.y - above.rect.y < _LINE_PITCH * line.size:
            runs[-1].append(line)
        else:
            runs.append([line])
    return [
        from_lines(BlockType.TEXT, box_of(Rect.around(line.rect for line in run), layer), run, layer) for run in runs
    ]


def box_of(rect: Rect, layer: TextLayer) -> Box:
    margin = _MARGIN * layer.width
    return rect.grown(margin, margin).box(layer.width, layer.height)


def _layout_evidence(region: Region) -> list[Evidence]:
    if region.heading_chance is None:
        return [layout_evidence(region.type, region.score, has_text=bool(region.lines))]
    role = heading_evidence(region.heading_chance, is_heading=region.type is BlockType.HEADING)
    return [layout_evidence(BlockType.TEXT, region.score, has_text=True), role]


def _source(lines: Sequence[Line]) -> BlockSource:
    return BlockSource.OCR if mostly(Trait.OCR, lines) else BlockSource.TEXT_LAYER


def _candidate(block: Block, lines: Sequence[Line]) -> Candidate:
    candidate = Candidate(block=block, evidence=tuple(_evidence(lines)))
    if UNMAPPED not in block.text:
        return candidate
    message = f"Some signs here have no Unicode in the file, and stand as {UNMAPPED}."
    return candidate.warning("unmapped_glyphs", message)


def _evidence(lines: Sequence[Line]) -> Iterator[Evidence]:
    total = max(length(lines), 1)
    if any(line.confidence < 1 for line in lines):
        score = sum(line.confidence * len(line.text) for line in lines) / total
        yield Evidence(score**_OCR_STRICTNESS, OCR_DOUBT)
    words = [word for line in lines for word in line.text.split()]
    if gappy := sum(UNMAPPED in word for word in words):
        yield Evidence(1 - gappy / len(words), UNMAPPED_DOUBT)
