"""Telling postal addresses that stand side by side from the columns of a table."""

import re
from collections.abc import Sequence

from pagemill.layout.tables.numbers import is_number
from pagemill.text.line import Line, row_text, rows

_MOST_LINES = 8
_WORDS, _DIGITS = re.compile(r"[^\W\d]+(?:\W+[^\W\d]+)*"), re.compile(r"\d+")


def are_addresses(columns: Sequence[Sequence[Line]]) -> bool:
    return len(columns) > 1 and all(len(column) <= _MOST_LINES and _is_address(column) for column in columns)


def _is_address(column: Sequence[Line]) -> bool:
    """A name, and then a street and a town with their numbers. A table's cells would have digits in the same places."""
    texts = list(map(row_text, rows(column)))
    numbered = [text for text in texts if _DIGITS.search(text)]
    shapes = {_DIGITS.sub("0", _WORDS.sub("a", text)) for text in numbered}
    worded = [text for text in numbered if _WORDS.search(text) and not is_number(text)]
    return texts[0] not in numbered and len(worded) > 1 and len(shapes) == len(numbered)
