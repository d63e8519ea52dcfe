"""Reading order: cut the page into bands and columns, again and again."""

import math
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise

from pagemill.blocks import BlockType
from pagemill.layout.cards import rows_of_cards
from pagemill.layout.nearby import Nearby, extent, split_at_gaps
from pagemill.layout.region import Region
from pagemill.layout.tables.rules import Rule
from pagemill.rect import Rect

_SLACK = 1.5
"""Points by which neighbours may overlap."""
_MOST_OVERLAPPING = 40
"""More regions than this, with no gap between them, are a drawing's labels. Any order will do for those."""
_WORD_GAP, _LINE_HEIGHT = 2, 5
"""In ems: how far a figure in a line of text may be from the words beside it, and how tall."""


def reading_order(
    regions: Sequence[Region], rules: Sequence[Rule] = (), *, right_to_left: bool = False
) -> list[Region]:
    """Headers, the body, footnotes, then footers. `rules` are the page's level rules, from the top down."""
    top = min((region.rect.y1 for region in regions), default=0)

    def place(region: Region) -> int:
        if region.type is BlockType.PAGE_NUMBER:
            return 0 if region.rect.y0 < top else 3
        return {BlockType.HEADER: 0, BlockType.FOOTNOTE: 2, BlockType.FOOTER: 3}.get(region.type, 1)

    headers, body, notes, footers = ([region for region in regions if place(region) == index] for index in range(4))
    parts = [headers, *_between_rules(body, rules), notes, footers]
    return [region for part in parts for region in _frame_by_frame(part, right_to_left)]


def _between_rules(body: list[Region], rules: Sequence[Rule]) -> list[list[Region]]:
    """No column runs past a rule that crosses the whole body, such as the one under a masthead."""
    if not body:
        return []
    whole = extent(body)
    across = [rule.at for rule in rules if min(rule.end, whole.x1) - max(rule.start, whole.x0) > 0.9 * whole.width]
    bands = split_at_gaps(body, 1, -_SLACK)
    parts = [list(bands[0])]
    for above, below in pairwise(bands):
        if bisect(across, extent(above).y1) < bisect(across, extent(below).y0):
            parts.append([])
        parts[-1] += below
    return parts


def _frame_by_frame(regions: Sequence[Region], right_to_left: bool) -> list[Region]:
    """What shares a frame, or a line with a figure in it, is read together."""
    framed: dict[Rect, list[Region]] = {}
    for region in regions:
        if region.frame:
            framed.setdefault(region.frame, []).append(region)
    groups = [inside for inside in framed.values() if len(inside) > 1]
    groups += _lines_with_figures([region for region in regions if not region.frame])
    contents = {Region(BlockType.TEXT, extent(inside), frame=inside[0].frame): inside for inside in groups}
    grouped = {region for inside in groups for region in inside}
    units = _ordered([*contents, *(region for region in regions if region not in grouped)], right_to_left)
    return [region for unit in units for region in _ordered(contents.get(unit, [unit]), right_to_left)]


def _lines_with_figures(regions: Sequence[Region]) -> list[list[Region]]:
    """Such as a signature between its label and its date, which would otherwise pass for the top of two columns."""
    figures = [region for region in regions if region.type is BlockType.FIGURE]
    if not figures:
        return []
    texts = Nearby([region for region in regions if region.type is BlockType.TEXT and len(region.lines) == 1])
    groups: list[list[Region]] = []
    for figure in figures:
        rect = figure.rect
        beside = [
            text
            for text in texts.touching(rect.grown(rect.width, 0))
            if rect.height < _LINE_HEIGHT * text.size and text.rect.shared_width(rect) > -_WORD_GAP * text.size
        ]
        is_between = len(beside) == 2 and (beside[0].rect.x < rect.x) != (beside[1].rect.x < rect.x)
        is_free = not any(text in group for group in groups for text in beside)
        if is_between and is_free and beside[0].rect.shared_height(beside[1].rect) > 0:
            groups.append([figure, *beside])
    return groups


def _ordered(regions: list[Region], right_to_left: bool) -> list[Region]:
    ordered, waiting = [], [regions]
    while waiting:
        if len(part := waiting.pop()) < 2:
            ordered += part
        else:
            waiting += reversed(_cut(part, right_to_left))
    return ordered


def _cut(regions: list[Region], right_to_left: bool) -> list[list[Region]]:
    """Into two or more parts, in order."""
    direction = -1 if right_to_left else 1
    bands = split_at_gaps(regions, 1, -_SLACK)
    if parts := rows_of_cards(bands):
        return parts
    if len(parts := _columns(regions)) > 1:
        return _title_first(parts[::direction])
    if len(bands) > 1:
        return _sections(bands)
    if len(parts := split_at_gaps(regions, 0, -_SLACK)) > 1:
        return parts[::direction]
    # Something overlaps its neighbours. Take out the topmost, and the rest may come apart.
    first, *rest = sorted(regions, key=lambda region: (region.rect.y0, region.rect.x0))
    first.doubt()
    return [[first], rest] if len(rest) < _MOST_OVERLAPPING else [[region] for region in (first, *rest)]


def _columns(regions: list[Region]) -> list[list[Region]]:
    """A narrow strip, such as labels or equation numbers, is no column: it stays with its neighbour."""
    strips = split_at_gaps(regions, 0, -_SLACK)
    rects = [extent(strip) for strip in strips]
    narrow = 0.3 * max(rect.width for rect in rects)
    columns, left = [strips[0]], rects[0]
    for strip, right in zip(strips[1:], rects[1:], strict=True):
        if min(left.width, right.width) < narrow or left.shared_height(right) <= 0:
            columns[-1] += strip
            left = Rect.around((left, right))
        else:
            columns.append(strip)
            left = right
    return columns


def _title_first(columns: list[list[Region]]) -> list[list[Region]]:
    """A sidebar that begins below the page's title comes after it."""
    first, second, *rest = columns
    top, sizes = extent(first).y0, [region.size for region in first if region.lines]
    above = [region for region in second if region.rect.y1 < top]
    largest = max((region.size for region in above if region.type is BlockType.HEADING and region.lines), default=0)
    if largest < 1.3 * max(sizes, default=math.inf):
        return columns
    return [above, first, [region for region in second if region.rect.y1 >= top], *rest]


def _sections(bands: list[list[Region]]) -> list[list[Region]]:
    """The bands, rejoined where a gap only happens to cross all the columns of a text."""
    sections, outline = [bands[0]], _outline(bands[0])
    for band in bands[1:]:
        is_all = len(sections) == 1 and band is bands[-1]
        if not is_all and _continues(outline, band):
            sections[-1] += band
            outline = _outline(outline + band)
            continue
        *rest, last = sections[-1]
        if rest and last.type is BlockType.HEADING and all(other.rect.y1 < last.rect.y for other in rest):
            # It fitted into a column, but belongs to what follows.
            sections[-1:] = [rest, [last]]
        sections.append(band)
        outline = _outline(band)
    return sections


def _outline(regions: list[Region]) -> list[Region]:
    """One region for each strip, so that a long section costs no more to test than a short one."""
    strips = split_at_gaps(regions, 0, -_SLACK)
    kinds = [BlockType.TEXT if all(region.is_prose for region in strip) else BlockType.FIGURE for strip in strips]
    return [Region(kind, extent(strip)) for kind, strip in zip(kinds, strips, strict=True)]


def _continues(above: list[Region], band: list[Region]) -> bool:
    columns = _columns(above + band)
    if len(columns) == 1:
        return False
    # What stands alone over the right column, such as a date, belongs to no column.
    gutter = (extent(columns[0]).x1 + extent(columns[1]).x0) / 2
    return extent(above).x0 < gutter or not all(region.is_prose for region in above)
