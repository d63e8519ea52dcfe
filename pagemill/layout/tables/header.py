"""How many of a table's first lines head its columns, and which rows they make."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise, takewhile
from math import inf

from pagemill.layout.tables.columns import Piece, Pieces
from pagemill.layout.tables.phrases import OVERLAPPING, Phrase, Printed, extent, middle
from pagemill.layout.tables.regrouping import COLONS
from pagemill.layout.tables.rules import Rule, between, is_across, passes

_COLUMN_NAME = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?\s?(?:\D*|\(\d\))|\(\d{1,2}\)|\d\d?[./]\d\d?[./]\d{2,4}")
"""A number that is more likely to name a column than to be data: a year, a date, or `(1)`."""
_MOST_LINES = 9
LABELS = 0.25
"""The share of a table's width in which a row's label begins."""
_STACKED, _ALIGNED = 1.6, 0.5
"""In ems: the greatest pitch of the lines of one heading, and how far they may be out of line."""


def count_header_lines(printed: Printed, level: Sequence[Rule]) -> int:
    """Up to the first rule across the table, or else to the first line of numbers or of plain type."""
    filled = [line for line in printed[:_MOST_LINES] if len(line) > 1] or printed
    if _is_form(printed[0]) or all(_is_field(line, level) for line in filled[:2]):
        return 0
    left, right = min(line[0].rect.x0 for line in printed), max(line[-1].rect.x1 for line in printed)
    labels_end = left + LABELS * (right - left)
    top = printed[: _MOST_LINES + 1]
    ruled = [
        index
        for index, (above, below) in enumerate(pairwise(top), 1)
        if is_across(between(level, middle(above), middle(below)), left, right, below[0].size)
    ]
    data = next((index for index, line in enumerate(top) if line[0].rect.x0 < labels_end and is_data(line)), None)
    if ruled and _names_groups(top, ruled[0]):
        return next((index for index in ruled[1:2] if index <= (data or ruled[0] + 1)), ruled[0] + 1)
    if data is None:
        if not ruled and len(printed) < _MOST_LINES and _has_blank_rows(printed, level):
            return len(printed)
        return ruled[0] if ruled else _first_row(top, labels_end, has_numbers=False) or 1
    if before := [index for index in ruled if index <= data and any(len(line) > 1 for line in top[:index])]:
        # A label alone under the names of the columns heads the first rows.
        last, names = top[before[0] - 1], top[max(before[0] - 2, 0)]
        return before[0] - (len(last) == 1 and last[0].rect.x0 < labels_end < names[0].rect.x0)
    are_named = any(len(line) >= len(top[data]) - 1 for line in top[:data])
    if not are_named and 1 <= len(ruled) <= 2 and ruled[0] <= min(data + 2, len(printed) / 2):
        return ruled[0]  # The columns are headed by numbers.
    while data and len(top[data - 1]) == 1 and top[data - 1][0].rect.x0 < labels_end:
        data -= 1  # A heading over the first rows.
    while data and _overlaps(top[data - 1], top[data]):
        data -= 1  # The first line of a cell that is taller than the rest of its row.
    return min(data, _first_row(top, labels_end) or data) or int(_is_bold(top[0]))


def is_data(line: Sequence[Phrase]) -> bool:
    """Whether numbers follow its label."""
    numbers = sum(map(is_value, line[1:]))
    return numbers > 0 and 2 * numbers >= len(line) - 1


def is_value(phrase: Phrase) -> bool:
    return phrase.is_number and not _COLUMN_NAME.fullmatch(phrase.text)


def header_starts(header: Pieces, ruled: Collection[int]) -> set[int]:
    """The lines that must start a row, besides the `ruled` ones, to part each heading from those that it spans."""
    starts = set(ruled)
    under = {heading: _gap_under(heading, header[heading.line + 1 :]) for line in header for heading in line}
    gaps = list(under.values())
    for above, below in pairwise(line for line in header if line[-1].columns.stop > 1):
        is_apart = below[-1].phrase.rect.y0 > above[-1].phrase.rect.y1
        if is_apart and all(under[heading] for heading in above if heading.columns.stop > 1):
            gaps.append(range(above[0].line + 1, below[0].line + 1))
    for gap in sorted(filter(None, gaps), key=lambda gap: gap.stop):
        if starts.isdisjoint(gap):
            starts.add(gap[-1])
    return starts


def wraps_onto(above: Phrase, below: Phrase) -> bool:
    """Whether they are set as two lines of one heading."""
    offsets = above.rect.x0 - below.rect.x0, above.rect.x - below.rect.x, above.rect.x1 - below.rect.x1
    return below.rect.y - above.rect.y < _STACKED * below.size and min(map(abs, offsets)) < _ALIGNED * below.size


def _gap_under(heading: Piece, lines: Pieces) -> range | None:
    """The lines down to the next text under a heading, unless that text is more of the heading."""
    under = [piece for line in lines for piece in line if piece.meets(heading)]
    if not under or heading.columns.stop == 1:
        return None
    first, is_alone = under[0], len(under) == 1 or under[1].line > under[0].line
    is_centred = abs(first.phrase.rect.x - heading.phrase.rect.x) < _ALIGNED * first.phrase.size
    if is_alone and wraps_onto(heading.phrase, first.phrase) and (is_centred or first.columns == heading.columns):
        return None
    return range(heading.line + 1, first.line + 1)


def _first_row(top: Printed, labels_end: float, *, has_numbers: bool = True) -> int | None:
    """Of a body that no rule or number marks: plain type after bold, or a second label that is no part of the first."""
    labelled = [index for index, line in enumerate(top) if line[0].rect.x0 < labels_end]
    if any(len(line) > 1 for line in takewhile(_is_bold, top)):
        plain = (index for index, line in enumerate(top) if not _is_bold(line))
        return next((index for index in plain if index in labelled or is_data(top[index])), None)
    for count, index in enumerate(index for index in labelled if len(top[index]) > 1):
        first = top[index][0].text[0]
        is_numbered = first.isdecimal() and not has_numbers  # Over numbers, "31 December" may end a heading.
        if (index and is_numbered) or (count and (_is_apart(top, index) or first.isupper())):
            return index
    return None


def _names_groups(top: Printed, count: int) -> bool:
    """Whether the first lines head groups of columns, and the next names each column."""
    names, groups = top[count], max(map(len, top[:count]))
    is_named = _is_bold(names) or all(_COLUMN_NAME.fullmatch(name.text) for name in names[-2:])
    return 1 < groups <= len(names) - 2 and is_named and not any(map(is_value, names))


def _has_blank_rows(printed: Printed, level: Sequence[Rule]) -> bool:
    """Whether at least two rows with nothing in them are ruled under the text."""
    text = extent(printed)
    return sum(is_across([rule], text.x0, text.x1, 0.1) for rule in between(level, text.y1, inf)) > 2


def _overlaps(above: Sequence[Phrase], below: Sequence[Phrase]) -> bool:
    return middle(below) - middle(above) < OVERLAPPING * below[0].size


def _is_apart(top: Printed, index: int) -> bool:
    return middle(top[index]) - middle(top[index - 1]) > _STACKED * top[index][0].size


def _is_bold(line: Sequence[Phrase]) -> bool:
    return all(phrase.is_bold for phrase in line)


def _is_field(line: Sequence[Phrase], level: Sequence[Rule]) -> bool:
    """Whether it is a label, and a value on a rule of its own."""
    value = line[-1]
    under = between(level, value.rect.y, value.rect.y1 + value.size)
    return len(line) == 2 and passes(under, value.rect.x) and not passes(under, line[0].rect.x)


def _is_form(line: Sequence[Phrase]) -> bool:
    """Whether it is labels, each with its value beside it."""
    if len(line) < 2:
        return False
    are_keys = len(line) % 2 == 0 and _is_bold(line[::2]) and not any(each.is_bold for each in line[1::2])
    return (are_keys and not line[-1].is_number) or all(phrase.text.endswith(COLONS) for phrase in line[::2])
