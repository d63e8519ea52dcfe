"""Correcting the layout model's text regions: code, list items and page numbers, of which it knows little."""

import re
from collections.abc import Iterator, Sequence

from pagemill.blocks import BlockType
from pagemill.fast.region import Region
from pagemill.rect import Rect
from pagemill.text_line import Line, Trait, length, mostly, row_text, rows

_BULLET = re.compile(r"[•◦▪■●○‣⁃►▶✓➢]")
_MARKER = re.compile(
    rf"{_BULLET.pattern}|[-–*]\s|\(?(?:\d{{1,3}}|[a-z]|[ivx]{{2,4}})[.)]\s|\[\d{{1,3}}\]|（\d{{1,3}}）"
)
_PAGE_NUMBER = re.compile(r"[-–—\s]*(?:page\s*|第\s*)?(?:\d{1,4}|[ivx]{1,6})(?:\s*(?:of|/)\s*\d{1,4})?[-–—\s页]*", re.I)
_CODE_SIGNS = re.compile(r"[{}=<>\\_#$\[\]]|\w\(")
_MARGIN = 0.15
"""Headers and footers lie within this share of the page's height from its edge."""


def refine_prose(regions: Sequence[Region], height: float) -> list[Region]:
    lines = [line for region in regions for line in region.lines]
    is_typewritten = mostly(Trait.MONOSPACED, lines, 0.9)
    top, bottom = min((line.rect.y1 for line in lines), default=0), max((line.rect.y0 for line in lines), default=0)
    refined: list[Region] = []
    for region in regions:
        if region.type in (BlockType.HEADER, BlockType.FOOTER) and _MARGIN < region.rect.y / height < 1 - _MARGIN:
            region.type = region.type if region.rect.y0 < top or region.rect.y1 > bottom else BlockType.TEXT
        if region.is_prose and _is_page_number(region, top, bottom, height):
            region.type = BlockType.PAGE_NUMBER
        elif _is_code(region, is_typewritten):
            region.type = BlockType.CODE
        elif region.type is BlockType.HEADING and length(region.lines) > 250:
            region.type = BlockType.TEXT
        refined += _list_items(region) if region.type in (BlockType.TEXT, BlockType.LIST_ITEM) else [region]
    return refined


def join_code(ordered: Sequence[Region]) -> list[Region]:
    """The model cuts a listing at each blank line."""
    joined: list[Region] = []
    for region in ordered:
        last = joined[-1] if joined else None
        if last and last.type is region.type is BlockType.CODE and _is_just_below(region, last):
            last.absorb(region)
        else:
            joined.append(region)
    return joined


def _is_just_below(region: Region, above: Region) -> bool:
    return region.rect.y0 > above.rect.y0 and region.rect.y0 - above.rect.y1 < 2.5 * region.lines[0].size


def _is_page_number(region: Region, top: float, bottom: float, height: float) -> bool:
    is_outermost = (region.rect.y0 < top and region.rect.y < 0.1 * height) or (
        region.rect.y1 > bottom and region.rect.y > (1 - _MARGIN) * height
    )
    is_marginal = is_outermost or region.type in (BlockType.HEADER, BlockType.FOOTER)
    return is_marginal and bool(_PAGE_NUMBER.fullmatch(row_text(region.lines)))


def _is_code(region: Region, is_typewritten: bool) -> bool:
    if region.type not in (BlockType.TEXT, BlockType.LIST_ITEM, BlockType.FORMULA, BlockType.HEADING):
        return False
    if not mostly(Trait.MONOSPACED, region.lines, 0.6) or mostly(Trait.HIDDEN, region.lines):
        return False
    text = row_text(region.lines)
    if is_typewritten:
        return len(_CODE_SIGNS.findall(text)) > len(text) / 40
    return " " in text or not re.search("@|://", text)  # An address alone is no listing.


def _list_items(region: Region) -> Iterator[Region]:
    """One region for each item."""
    parts: list[list[Line]] = []
    kinds: list[BlockType] = []
    for row in rows(region.lines):
        text = row_text(row)
        marked = _BULLET.match(text) or (region.type is BlockType.LIST_ITEM and _MARKER.match(text))
        if not parts or (marked and (_BULLET.match(text) or row[0].rect.x0 < region.rect.x0 + row[0].size)):
            parts.append([])
            kinds.append(BlockType.LIST_ITEM if marked else region.type)
        parts[-1] += row
    for kind, lines in zip(kinds, parts, strict=True):
        yield Region(kind, Rect.around(line.rect for line in lines), lines)
