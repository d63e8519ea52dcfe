"""Whether the lines after a wide gap carry on the table above it."""

from collections.abc import Sequence
from itertools import takewhile

from pagemill.layout.tables.header import is_value
from pagemill.layout.tables.printed_line import PrintedLine

MOST_HEADER_LINES = 4
_NEAR_LINES = 12
"""As many on each side of the gap show where the columns are."""


def begins_with_header(below: Sequence[PrintedLine], last: PrintedLine) -> bool:
    """Names that are bold, or that stand over the numbers of the next rows or under those of the `last`."""
    top = list(takewhile(lambda row: not row.is_data, below[:MOST_HEADER_LINES]))
    names = [row for row in top if row.is_divided and not any(map(is_value, row.phrases))]
    data = [row for row in (last, *below[:_NEAR_LINES]) if row.is_data]
    return any(all(name.is_bold for name in row.phrases) or _names_numbers(row, data) for row in names)


def shares_columns(below: Sequence[PrintedLine], above: Sequence[PrintedLine]) -> bool:
    """Whether anything but a label stands under a cell that is no label either."""
    ours, theirs = (
        [phrase.rect for row in rows for phrase in row.phrases[1:]]
        for rows in (below[:_NEAR_LINES], above[-_NEAR_LINES:])
    )
    return any(one.shared_width(other) > 0 for one in ours for other in theirs)


def _names_numbers(row: PrintedLine, data: Sequence[PrintedLine]) -> bool:
    numbers = [phrase.rect for each in data for phrase in each.phrases[1:] if phrase.is_number]
    return sum(any(name.rect.shared_width(number) > 0 for number in numbers) for name in row.phrases) >= 2
