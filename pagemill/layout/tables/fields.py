"""Forms whose fields have a label in small type, and the value under it or over it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple

from pagemill.layout.tables.cells import PlacedCell
from pagemill.text.line import Line, Trait, rows

_LARGER = (1.12, 1.8)
"""How many times larger than its label a value is. A larger one is a figure on a card."""
_LEAST_ROWS = 2
"""One row of them is a table's header with its first row."""
_LONGEST_LABEL = 60
"""In characters."""

# In ems of the value.
_NEAR = 0.9
"""The widest gap between a label and its value."""
_INDENT = 1.0
_LINE_GAP = 0.45
"""The widest gap between two lines of one value."""
_NEXT_ROW = 2.5


_Row = Sequence[Line]


class Field(NamedTuple):
    label: Line
    value: list[Line]
    """Empty where it is not filled in."""


def find_forms(lines: Sequence[Line]) -> Iterator[list[Field]]:
    """Each form's fields, row by row. At least two of its rows have fields side by side."""
    printed = rows([line for line in lines if line.is_level and Trait.OCR not in line.traits])
    start = taken = 0
    while start < len(printed):
        form, stop = _labelled_above(printed, start)
        if sum(len(row) > 1 for row in form) >= _LEAST_ROWS:
            if start > taken and (captioned := _labelled_below(printed[start - 1 : stop + 1])):
                form, stop = captioned, stop + 1
            taken = stop
            yield [field for row in form for field in row]
        start = max(stop, start + 1)


def form_cells(fields: Sequence[Field]) -> list[PlacedCell]:
    """A row for each field, with its label and its value."""
    return [
        PlacedCell(range(row, row + 1), range(column, column + 1), [word for line in lines for word in line.words()])
        for row, field in enumerate(fields)
        for column, lines in enumerate(([field.label], field.value))
    ]


def _labelled_above(printed: Sequence[_Row], index: int) -> tuple[list[list[Field]], int]:
    """The rows of fields that begin at `index`, and the index after them."""
    form: list[list[Field]] = []
    while index + 1 < len(printed) and (fields := _fields(printed[index], printed[index + 1])):
        before = _gap(printed[index - 1][0], printed[index][0]) if index else inf
        # Small type belongs to the nearer of its neighbours.
        if before < _gap(printed[index][0], printed[index + 1][0]) or (form and before >= _NEXT_ROW):
            break
        index += 2
        while index < len(printed) and (wrapped := _wrapped(fields, printed[index])):
            fields, index = wrapped, index + 1
        form.append(fields)
    return form, index


def _labelled_below(printed: Sequence[_Row]) -> list[list[Field]]:
    """Captions under lines to write on may be nearer to the next value. Then a row is left over at each end."""
    form = list(map(_fields, printed[1::2], printed[::2]))
    return form if len(printed) % 2 == 0 and all(form) and all(field.value for field in form[0]) else []


def _fields(labels: _Row, values: _Row) -> list[Field]:
    """Empty unless each value has its own label."""
    if len(values) > len(labels) or not all(map(_may_be_label, labels)):
        return []
    fields = [Field(label, [value for value in values if _belongs(label, value)][:1]) for label in labels]
    return fields if Counter(line for field in fields for line in field.value) == Counter(values) else []


def _wrapped(fields: Sequence[Field], row: _Row) -> list[Field]:
    """With the lines of `row` added to their values. Empty unless each of them carries one on."""
    added = [[line for line in row if field.value and _carries_on(field.value[-1], line)] for field in fields]
    if Counter(line for lines in added for line in lines) != Counter(row):
        return []
    return [Field(label, value + lines) for (label, value), lines in zip(fields, added, strict=True)]


def _may_be_label(line: Line) -> bool:
    return len(line.text) <= _LONGEST_LABEL and any(map(str.isalpha, line.text))


def _belongs(label: Line, value: Line) -> bool:
    is_larger = _LARGER[0] * label.size < value.size < _LARGER[1] * label.size
    return is_larger and _is_aligned(label, value) and _gap(label, value) < _NEAR


def _carries_on(last: Line, line: Line) -> bool:
    is_alike = (last.size, last.font) == (line.size, line.font)
    return is_alike and _is_aligned(last, line) and _gap(last, line) < _LINE_GAP


def _is_aligned(one: Line, other: Line) -> bool:
    return abs(one.rect.x0 - other.rect.x0) < _INDENT * other.size


def _gap(one: Line, other: Line) -> float:
    """Between one and the other under or over it, in ems of the larger type."""
    return max(one.rect.y0 - other.rect.y1, other.rect.y0 - one.rect.y1) / max(one.size, other.size, 0.1)
