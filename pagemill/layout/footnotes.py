"""Where one footnote ends and the next begins. The network gives all those of a page as one region."""

import re
from collections.abc import Iterator

from pagemill.layout.region import Region
from pagemill.text.line import Line, row_text, rows
from pagemill.text.marks import scripted
from pagemill.text.patterns import RAISED_NUMBER

_NUMBER = re.compile(r"(\d{1,3})[.)]? +[^\W\d]")
_SMALL = 0.8
"""Of the size of a note's type: its raised number is smaller."""


def split_footnotes(region: Region) -> Iterator[Region]:
    """At each row that begins with a raised number, or with the number after that of the note above."""
    notes: list[list[Line]] = []
    expected = None
    for row in map(_with_raised_number, rows(region.lines)):
        text = row_text(row)
        number = int(found[1]) if (found := _NUMBER.match(text)) else None
        if not notes or RAISED_NUMBER.match(text) or (number and number == expected):
            notes.append([])
            expected = number and number + 1
        notes[-1] += row
    return map(region.part, notes)


def _with_raised_number(row: list[Line]) -> list[Line]:
    """A tab after the number makes it a line of its own, which the text layer cannot see to be raised."""
    first, *rest = row
    if rest and first.text.strip().isdecimal() and first.size < _SMALL * rest[0].size:
        return [first._replace(text=scripted("sup", first.text.strip())), *rest]
    return row
