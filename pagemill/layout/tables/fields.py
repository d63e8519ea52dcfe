"""Forms whose fields have a label in small type, and the value under it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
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
_UNDER = 0.9
"""The widest gap between a label and its value."""
_INDENT = 1.0
_NEXT_ROW = 2.5


class Field(NamedTuple):
    label: Line
    value: Line | None


def find_forms(lines: Sequence[Line]) -> Iterator[list[Field]]:
    """Each form's fields, row by row. At least two of its rows have fields side by side."""
    printed = rows([line for line in lines if line.is_level and Trait.OCR not in line.traits])
    forms: list[list[list[Field]]] = []
    for index, (labels, values) in enumerate(pairwise(printed)):
        if forms and any(field.value in labels for field in forms[-1][-1]):
            continue  # A value is not the label of larger type under it.
        before = printed[index - 1] if index else []
        if not (fields := _fields(labels, values)) or (before and _gap(before, labels) < _gap(labels, values)):
            continue  # Small type belongs to the nearer of its neighbours.
        goes_on = forms and any(field.value in before for field in forms[-1][-1]) and _gap(before, labels) < _NEXT_ROW
        if not goes_on:
            forms.append([])
        forms[-1].append(fields)
    for form in forms:
        if sum(len(row) > 1 for row in form) >= _LEAST_ROWS:
            yield [field for row in form for field in row]


def form_cells(fields: Sequence[Field]) -> list[PlacedCell]:
    """A row for each field, with its label and its value."""
    return [
        PlacedCell(range(row, row + 1), range(column, column + 1), line.words() if line else [])
        for row, field in enumerate(fields)
        for column, line in enumerate(field)
    ]


def _fields(labels: Sequence[Line], values: Sequence[Line]) -> list[Field]:
    """Empty unless each value has its own label."""
    if len(values) > len(labels) or not all(map(_may_be_label, labels)):
        return []
    fields = [Field(label, next((value for value in values if _is_under(label, value)), None)) for label in labels]
    return fields if Counter(field.value for field in fields if field.value) == Counter(values) else []


def _may_be_label(line: Line) -> bool:
    return len(line.text) <= _LONGEST_LABEL and any(map(str.isalpha, line.text))


def _is_under(label: Line, value: Line) -> bool:
    is_larger = _LARGER[0] * label.size < value.size < _LARGER[1] * label.size
    is_aligned = abs(value.rect.x0 - label.rect.x0) < _INDENT * value.size
    return is_larger and is_aligned and _gap([label], [value]) < _UNDER


def _gap(above: Sequence[Line], below: Sequence[Line]) -> float:
    """In ems of the larger type."""
    return (below[0].rect.y0 - above[0].rect.y1) / max(above[0].size, below[0].size, 0.1)
