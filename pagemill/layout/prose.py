"""Correcting the types that the layout network gives to text, by what it says and where it stands on the page."""

from collections.abc import Sequence
from typing import NamedTuple

from pagemill.blocks import BlockType
from pagemill.layout.code import is_code
from pagemill.layout.footnotes import split_footnotes
from pagemill.layout.headings import mark_headings
from pagemill.layout.ink import Ink
from pagemill.layout.paragraphs import split_paragraphs
from pagemill.layout.region import Region
from pagemill.text.line import Trait, length, mostly
from pagemill.text.patterns import (
    CAPTION_LABEL,
    CAPTION_START,
    LIST_MARKER,
    PAGE_NUMBER,
    RAISED_NUMBER,
)

_MARGIN = 0.15
"""Headers and footers lie within this share of the page's height from its edge."""
_MARGINAL = (BlockType.HEADER, BlockType.FOOTER)
_BODY = (BlockType.TEXT, BlockType.LIST_ITEM)
_FOOT = 60
"""Footnotes are among so many of a page's lowest regions."""
_SAME_SIZE = 0.3
"""In points."""


class _Page(NamedTuple):
    height: float
    is_alone: bool
    """It has only one region."""
    first_bottom: float
    """A region that begins above this has nothing above it. Likewise `last_top`."""
    last_top: float
    foot: Sequence[Region]


def refine_prose(regions: Sequence[Region], ink: Ink, height: float) -> list[Region]:
    """`height` is the page's."""
    lines = [line for region in regions for line in region.lines]
    is_typewritten = mostly(Trait.MONOSPACED, lines, 0.9)
    downwards = sorted(regions, key=lambda region: region.rect.y0)
    page = _Page(
        height=height,
        is_alone=len(regions) == 1,
        first_bottom=min(region.rect.y1 for region in regions),
        last_top=downwards[-1].rect.y0,
        foot=downwards[-_FOOT:],
    )
    refined: list[Region] = []
    for region in downwards:
        if is_code(region, is_typewritten):
            region.type = BlockType.CODE
        elif region.is_prose:
            _correct_type(region, page)
        if region.type is BlockType.FOOTNOTE:
            refined += split_footnotes(region)
        else:
            refined += split_paragraphs(region, ink) if region.type in (*_BODY, BlockType.HEADING) else [region]
    mark_headings(refined, ink.sheet)
    return refined


def _correct_type(region: Region, page: _Page) -> None:
    text, rect, kind = region.text, region.rect, region.type
    is_first, is_last = rect.y0 < page.first_bottom, rect.y1 > page.last_top
    place = rect.y / page.height
    is_outermost = (is_first and place < 0.1) or (is_last and place > 1 - _MARGIN)
    is_in_margin = is_first or is_last or not _MARGIN < place < 1 - _MARGIN
    if (is_outermost or kind in _MARGINAL) and PAGE_NUMBER.fullmatch(text):
        region.type = BlockType.PAGE_NUMBER
    elif _is_caption(kind, text):
        region.type = BlockType.CAPTION
    elif kind is BlockType.FOOTNOTE and not _is_at_foot(region, page):
        region.overrule(BlockType.LIST_ITEM if LIST_MARKER.match(text) else BlockType.TEXT)
    elif kind in _MARGINAL and (page.is_alone or not is_in_margin):
        region.overrule(BlockType.TEXT)
    elif kind in _BODY and region in page.foot and _is_footnote(region, text, page):
        region.type = BlockType.FOOTNOTE


def _is_caption(kind: BlockType, text: str) -> bool:
    if kind in (*_MARGINAL, BlockType.HEADING):
        return bool(CAPTION_LABEL.match(text) or CAPTION_START.match(text))
    return kind is BlockType.TEXT and len(text) < 150 and bool(CAPTION_LABEL.match(text))


def _column(region: Region, page: _Page) -> list[Region]:
    """The other regions above and below it."""
    others = (other for other in page.foot if other is not region and other.type not in _MARGINAL)
    return [other for other in others if other.rect.shared_width(region.rect) > 0]


def _is_at_foot(note: Region, page: _Page) -> bool:
    """A footnote has no body text, table or figure below it, and is not the next item of a list."""
    size = note.size
    for other in _column(note, page):
        is_text = other.type in _BODY and length(other.lines) > 80 and other.size >= size
        is_float = not other.is_prose and other.rect.height > 6 * size
        is_item_above = other.type is BlockType.LIST_ITEM and -size < note.rect.y0 - other.rect.y1 < size
        if (is_text or is_float) and other.rect.y > note.rect.y:
            return False
        if is_item_above and abs(other.size - size) < _SAME_SIZE:
            return False
    return note in page.foot


def _is_footnote(region: Region, text: str, page: _Page) -> bool:
    """Small type at the foot of a column, from a raised number on."""
    column, size = [other for other in _column(region, page) if other.lines], region.size
    above = [other for other in column if other.rect.y < region.rect.y]
    below = [other for other in column if other.rect.y >= region.rect.y]
    follows_note = any(note.type is BlockType.FOOTNOTE and abs(note.size - size) < _SAME_SIZE for note in above)
    # The end of a note from the column before has no mark, but the next note comes right under it.
    is_carried_over = text[:1].islower() and any(
        abs(other.size - size) < _SAME_SIZE and RAISED_NUMBER.match(other.text) for other in below[:3]
    )
    if not (follows_note or is_carried_over or RAISED_NUMBER.match(text)):
        return False
    is_last = all(length(other.lines) <= 20 or other.size <= size + 0.5 for other in below)
    return is_last and (follows_note or any(other.size > size + 0.5 for other in column))
