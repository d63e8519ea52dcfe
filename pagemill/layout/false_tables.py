"""What stands in rows and columns, but is no table: a chart, cards, a table of contents, a list, prose, addresses."""

import re
from collections.abc import Sequence

from pagemill.blocks import BlockType
from pagemill.layout.addresses import are_addresses
from pagemill.layout.cards import are_cards, runs_of_type
from pagemill.layout.ink import Ink
from pagemill.layout.nearby import extent, split_at_gaps
from pagemill.layout.paragraphs import text_columns
from pagemill.layout.region import Region
from pagemill.layout.tables.rules import between
from pagemill.text.line import rows
from pagemill.text.patterns import PAGE_NUMBER, is_bare_marker

_FEWEST_ENTRIES = 4
_LAST_PAGE = 1500
"""Larger numbers in rising order are more likely years."""
_SECTION_NUMBER = re.compile(r"\D{0,12}[\d.]*\W?")


def is_false_table(table: Region, predicted: Sequence[Region], ink: Ink) -> bool:
    cells = [filled for row in table.rows if (filled := [cell.text for cell in row if cell.text])]
    printed = [[line.text.strip() for line in row] for row in rows(table.lines)]
    is_chart = _is_drawing(table, ink) or _is_in_chart(table, predicted)
    is_text = _is_contents(printed) or _is_list(cells) or _is_prose(table, cells)
    return is_chart or is_text or _is_cards(table) or _is_addresses(table)


def _is_in_chart(table: Region, predicted: Sequence[Region]) -> bool:
    """The values on a chart's bars stand in rows and columns too, but have no words beside them."""
    if any(sign.isalpha() for line in table.lines for sign in line.text):
        return False
    return any(region.type is BlockType.FIGURE and table.rect.share_in(region.rect) > 0.5 for region in predicted)


def _is_drawing(table: Region, ink: Ink) -> bool:
    """It has more drawn in it than written."""
    written = sum(line.rect.area for line in table.lines) / table.rect.area
    if written >= 0.1:
        return False
    return ink.without(line.rect for line in table.lines).without_rules().share(table.rect) > 0.3 * written


def _is_contents(cells: Sequence[Sequence[str]]) -> bool:
    """Titles, each with perhaps a number before it, and a page number that never falls. No column has a name."""
    entries = [row for row in cells if len(row) > 1 and row[-1].casefold() != "page"]
    numbers = [PAGE_NUMBER.fullmatch(row[-1]) for row in entries]
    if not all(numbers) or 2 * len(entries) < len(cells):
        return False
    pages = [int(number[1]) for number in numbers if number and number[1].isdecimal()]
    has_titles = all(
        any(map(str.isalpha, title)) and len(before) <= 1 and all(map(_SECTION_NUMBER.fullmatch, before))
        for *before, title, _ in entries
    )
    return has_titles and len(pages) >= _FEWEST_ENTRIES and pages == sorted(pages) and pages[-1] < _LAST_PAGE


def _is_list(cells: Sequence[Sequence[str]]) -> bool:
    """Nothing but markers stands beside the text."""
    markers = [cell for row in cells for cell in row[:-1]]
    return bool(markers) and all(map(is_bare_marker, markers))


def _is_prose(table: Region, cells: Sequence[Sequence[str]]) -> bool:
    """Columns of running text, cut into a row for each line or not at all."""
    full = [row for row in cells if len(row) > 1]
    runs_on = sum(cell[0].islower() for row in full for cell in row) > 0.4 * sum(map(len, full))
    if not full or (len(full) > 1 and not runs_on) or _inner_rules(table) >= max(len(table.rows) - 1, 2):
        return False
    return len(text_columns([line for line in table.lines if line.rect.y > table.rect.y])) > 1


def _inner_rules(table: Region) -> int:
    """The number of level ones among its lines."""
    text = extent(table.lines)
    return len(between(table.rules.level, text.y0, text.y1))


def _is_addresses(table: Region) -> bool:
    return not _inner_rules(table) and are_addresses(split_at_gaps(table.lines, 0, table.size))


def _is_cards(table: Region) -> bool:
    """A table may have two rows of titles too, but then has more rows under each."""
    columns = split_at_gaps(table.lines, 0, table.size)
    return are_cards(columns) and len(table.rows) <= len(runs_of_type(columns[0])) + 1
