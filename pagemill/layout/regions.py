"""Dividing a page into regions in reading order, so that each line is in exactly one."""

from bisect import bisect
from collections.abc import Sequence
from itertools import groupby

from pagemill.blocks import BlockType
from pagemill.layout.combs import join_combs
from pagemill.layout.false_tables import is_false_table
from pagemill.layout.figures import with_figures
from pagemill.layout.formulas import mark_missed_formulas, refine_formulas
from pagemill.layout.ink import Ink
from pagemill.layout.line_numbers import find_line_numbers
from pagemill.layout.nearby import Nearby, clusters, extent
from pagemill.layout.order import reading_order
from pagemill.layout.paragraphs import join_wrapped
from pagemill.layout.prediction import predict_regions
from pagemill.layout.prose import refine_prose
from pagemill.layout.region import DOUBTFUL, Region
from pagemill.layout.tables.find import find_tables
from pagemill.layout.tables.ruling import find_rules
from pagemill.page_image import PageImage
from pagemill.rect import Rect
from pagemill.sources import Source
from pagemill.text.line import Line, Trait, is_right_to_left, mostly, usual_size
from pagemill.text.patterns import is_bare_marker


def find_regions(
    source: Source, page: PageImage, ink: Ink, lines: Sequence[Line], illegible: Sequence[Rect] = ()
) -> list[Region]:
    """What is `illegible` becomes figures."""
    unread = [Region(BlockType.FIGURE, rect) for rect in illegible]
    if not lines:
        return reading_order(with_figures(unread, ink, em=page.page.width / 60))
    margins = [Region(BlockType.HEADER, extent(column), column) for column in find_line_numbers(lines)]
    if margins:
        lines, ink = _without(lines, margins), ink.without(margin.rect for margin in margins)
    # The network takes numbered lines for a table, so it must not see the numbers.
    predicted = predict_regions(source, page, lines, typeset=bool(margins))
    em = usual_size(lines)
    lines, rules = join_combs(lines, find_rules(source, page, lines), em)
    found = find_tables(predicted, lines, rules)
    tables = [table for table in found if not is_false_table(table, predicted, ink)]
    others = refine_formulas(_share_out(_without(lines, tables), predicted), em)
    others = [part for region in others for part in _apart(region, tables)]
    regions = with_figures([*tables, *others, *unread], ink, em)
    regions = refine_prose(regions, ink.without(line.rect for line in lines), page.page.height)
    # Some stand alone only now that they are cut from their paragraphs.
    mark_missed_formulas([region for region in regions if region.type in (BlockType.TEXT, BlockType.LIST_ITEM)], em)
    backwards = mostly(Trait.VERTICAL, lines) or is_right_to_left(lines)
    return margins + join_wrapped(reading_order(regions, rules.level, right_to_left=backwards))


def _without(lines: Sequence[Line], regions: Sequence[Region]) -> list[Line]:
    taken = {line for region in regions for line in region.lines}
    return [line for line in lines if line not in taken]


def _apart(region: Region, tables: Sequence[Region]) -> list[Region]:
    """The network's region for a table may hold the caption above it and the notes below it."""
    between = sorted(table.rect.y for table in tables if region.is_prose and region.rect.holds(table.rect))
    if not between:
        return [region]
    return [region.part(list(part)) for _, part in groupby(region.lines, lambda line: bisect(between, line.rect.y))]


def _share_out(lines: Sequence[Line], predicted: Sequence[Region]) -> list[Region]:
    """Give each line to the smallest region that holds it. Those that the network left out are grouped anew."""
    regions = sorted(predicted, key=lambda region: region.rect.area)
    nearby = Nearby(regions)
    left_out: list[Line] = []
    for line in sorted(lines, key=lambda line: line.rect.y):
        holders = [region for region in nearby.touching(line.rect) if region.rect.grown(1, 1).holds(line.rect)]
        whole = (region for region in holders if line.rect.share_in(region.rect.grown(3, 3)) > 0.6)
        home = next(whole, holders[-1] if holders else None)
        (home.lines if home else left_out).append(line)
    _return_markers(regions)
    kept = [region.part(region.lines) for region in regions if region.lines]
    for region in kept:
        if region.type is BlockType.TABLE:  # No table was found in it.
            region.overrule(BlockType.TEXT)
    return kept + [Region(BlockType.TEXT, extent(group), group, score=DOUBTFUL) for group in clusters(left_out)]


def _return_markers(regions: Sequence[Region]) -> None:
    """The network may make a region of a list's markers. Each goes to the text on its right."""
    texts = Nearby([region for region in regions if region.lines and region.is_prose])
    for region in regions:
        if not all(is_bare_marker(line.text) for line in region.lines):
            continue
        markers, region.lines = region.lines, []
        for marker in markers:
            beside = Rect(marker.rect.x1, marker.rect.y, marker.rect.x1 + 4 * marker.size, marker.rect.y)
            homes = (other for other in texts.touching(beside) if other.lines)
            min(homes, key=lambda other: other.rect.x0, default=region).lines.append(marker)
