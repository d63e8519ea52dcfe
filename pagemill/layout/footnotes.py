"""Where one footnote ends and the next begins. The network gives all those of a page as one region."""

import re
from collections.abc import Iterator

from pagemill.layout.region import Region
from pagemill.text.line import Line, row_text, rows
from pagemill.text.marks import scripted
from pagemill.text.patterns import RAISED_NUMBER

_NUMBER = re.compile(r"(\d{1,3})([.)]?) +\S")
_SMALL = 0.8
"""Of the size of a note's type: its raised number is smaller."""
_ALIGNED = 0.8
"""In ems, between the starts of two notes: more than a digit, and less than an indent."""


def split_footnotes(region: Region) -> Iterator[Region]:
    """At each row that begins with a raised number, or with the number after that of the note above."""
    notes: list[list[Line]] = []
    first_row: list[Line] = []
    for row in map(_with_raised_number, rows(region.lines)):
        if not notes or RAISED_NUMBER.match(row_text(row)) or _has_next_number(row, first_row):
            notes.append([])
            first_row = row
        notes[-1] += row
    return map(region.part, notes)


def _has_next_number(row: list[Line], above: list[Line]) -> bool:
    """Written and indented as that of the note `above`. A note may wrap before a date or a quantity."""
    number, last = _NUMBER.match(row_text(row)), _NUMBER.match(row_text(above))
    is_aligned = abs(row[0].rect.x0 - above[0].rect.x0) < _ALIGNED * row[-1].size
    return bool(number and last and int(number[1]) == int(last[1]) + 1 and number[2] == last[2] and is_aligned)


def _with_raised_number(row: list[Line]) -> list[Line]:
    """A tab after the number makes it a line of its own, which the text layer cannot see to be raised."""
    first, *rest = row
    if rest and first.text.strip().isdecimal() and first.size < _SMALL * rest[0].size:
        return [first._replace(text=scripted("sup", first.text.strip())), *rest]
    return row
