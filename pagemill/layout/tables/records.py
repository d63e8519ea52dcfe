"""Finding tables by alignment alone: labels one under another, each with its values beside it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

from pagemill.layout.nearby import extent, split_at_gaps
from pagemill.layout.tables.numbers import is_number, is_sign
from pagemill.layout.tables.regrouping import COLONS
from pagemill.layout.tables.rules import Rules, between, passes
from pagemill.rect import Rect
from pagemill.text.joining import width_in_ems
from pagemill.text.line import Line, Trait, rows, usual_size
from pagemill.text.patterns import BULLET, LIST_MARKER

_DIGIT = re.compile(r"\d")
_LEAST_VALUES = 3
_MOST_OPEN = 100
"""Stacks that stand side by side. The limit keeps the time linear on a drawing full of labels."""
_LONGEST_TAIL = 12
"""In lines."""
_LONGEST_LABEL = 60
"""In characters, of a field."""

# In ems.
_FARTHEST = 4.0
"""The gap between two records of one table, which may hold a blank line and a heading."""
_ALIGNED = 1.0
_GUTTER = 2.0
"""Wider than the one between columns of prose."""
_LONGEST_CELL = 17
"""A column of prose is wider."""
_PADDING = 1.0
"""Between a field's text and its box."""


class _Record(NamedTuple):
    label: Line
    values: Sequence[Line]
    tail: Sequence[Line] = ()
    """The lines under it that carry on its value, or are labels with none."""

    @property
    def rect(self) -> Rect:
        return Rect.around(line.rect for line in (self.label, *self.values))

    @property
    def is_bold(self) -> bool:
        return all(Trait.BOLD in line.traits for line in (self.label, *self.values))

    def lines_up_with(self, above: "_Record") -> bool:
        em, ours, theirs = self.label.size, self.values[-1].rect, above.values[-1].rect
        offsets = ours.x0 - theirs.x0, ours.x1 - theirs.x1, ours.x - theirs.x
        return (
            self.label.rect.y0 - (above.label, *above.tail)[-1].rect.y1 < _FARTHEST * em
            and min(map(abs, offsets)) < _ALIGNED * em
        )


def find_records(lines: Sequence[Line], rules: Rules) -> list[Rect]:
    """The extent of each stack of them."""
    printed = [sorted(row, key=lambda line: line.rect.x0) for row in rows([line for line in lines if line.is_level])]
    valued = _stacks(
        _with_tail(record, printed[index : index + _LONGEST_TAIL])
        for index, row in enumerate(printed, 1)
        for record in _records(row, rules)
    )
    worded = _stacks(_Record(row[0], row[1:]) for row in printed if _is_short_cells(row))
    tables = [
        *filter(_has_values, valued),
        *(stack for stack in worded if _has_header(stack, rules) or _are_fields(stack)),
    ]
    return [Rect.around(record.rect for record in stack) for stack in tables]


def has_columns(lines: Sequence[Line]) -> bool:
    """Whether a block of text is words on both sides of a wide gutter, as a term sheet or two signatories are."""
    if len(lines) < 2 * _LEAST_VALUES:
        return False
    em = usual_size(lines)
    strips = split_at_gaps(lines, 0, _GUTTER * em)
    if len(strips) < 2:
        return False
    second = extent(strips[1]).x0
    pairs = [
        row
        for row in rows([*strips[0], *strips[1]])
        if len(row) == 2 and row[0].rect.x1 < second and row[1].rect.x0 < second + _ALIGNED * em / 2
    ]
    return sum(all(map(_is_worded, row)) for row in pairs) >= _LEAST_VALUES


def _is_worded(line: Line) -> bool:
    """And neither a list's item nor a key in a bibliography."""
    is_marked = line.text.startswith("[") or LIST_MARKER.match(f"{line.text} ")
    return any(map(str.isalpha, line.text)) and not is_marked and Trait.MATHEMATICS not in line.traits


def _stacks(records: Iterable[_Record]) -> list[list[_Record]]:
    stacks: list[list[_Record]] = []
    for record in records:
        stack = next((stack for stack in reversed(stacks[-_MOST_OPEN:]) if record.lines_up_with(stack[-1])), None)
        if stack:
            stack.append(record)
        else:
            stacks.append([record])
    return stacks


def _records(row: Sequence[Line], rules: Rules) -> Iterator[_Record]:
    for index, label in enumerate(row[:-1]):
        if not any(map(str.isalpha, label.text)) or _is_amounts(label):
            continue
        if amounts := list(takewhile(_is_amounts, islice(row, index + 1, None))):
            yield _Record(label, amounts)
        elif row[index + 1].text.startswith(COLONS):
            yield _Record(label, row[index + 1 : index + (3 if row[index + 1].text in COLONS else 2)])
        elif _is_field(label, row[index + 1], rules):
            yield _Record(label, [row[index + 1]])


def _with_tail(record: _Record, below: Sequence[Sequence[Line]]) -> _Record:
    label, value, tail = record.label, record.values[-1], [record.label]
    for line, *others in below:
        is_label = abs(line.rect.x0 - label.rect.x0) < _ALIGNED * label.size and line.rect.x1 < value.rect.x0
        is_value = abs(line.rect.x0 - value.rect.x0) < _ALIGNED * label.size
        if others or not (is_label or is_value) or line.rect.y0 - tail[-1].rect.y1 > _FARTHEST * label.size:
            break
        tail.append(line)
    return record._replace(tail=tail[1:])


def _is_amounts(line: Line) -> bool:
    return all(is_number(word) or is_sign(word) for word in line.text.split())


def _is_field(label: Line, value: Line, rules: Rules) -> bool:
    """The label is bold or ends in a colon, or the value is in a box or on a line that the label is outside of."""
    if len(label.text) > _LONGEST_LABEL or value.text.endswith(COLONS):
        return False
    padding = _PADDING * value.size
    under = between(rules.level, value.rect.y, value.rect.y1 + padding)
    own = (rule for rule in under if rule.start > max(label.rect.x1, value.rect.x0 - padding))
    is_near = value.rect.x0 - label.rect.x0 < _LONGEST_CELL * label.size
    is_term = is_near and Trait.BOLD in label.traits and Trait.BOLD not in value.traits
    return is_term or label.text.endswith(COLONS) or passes(own, value.rect.x)


def _is_short_cells(row: Sequence[Line]) -> bool:
    is_short = all(width_in_ems(line.text) < _LONGEST_CELL for line in row)
    return len(row) > 1 and is_short and not any(BULLET.match(line.text) for line in row)


def _has_values(stack: Sequence[_Record]) -> bool:
    """Whole numbers that only rise are the numbers of pages, lines or equations."""
    values = [value.text.strip("()[]") for record in stack for value in record.values]
    rising = [int(value) for value in values if value.isdecimal() and len(value) < 5]
    is_index = len(rising) == len(values) == len(stack) and rising == sorted(rising)
    return len(stack) > 1 and len(values) >= _LEAST_VALUES and not is_index


def _has_header(stack: Sequence[_Record], rules: Rules) -> bool:
    """Whether its first row is bold or ruled off."""
    head, *body = stack
    # Under three names, two rows are enough. So is one with digits, as under an invoice's "Date" and "Number".
    digits = sum(bool(_DIGIT.search(line.text)) for record in body for line in (record.label, *record.values))
    is_enough = len(body) >= _LEAST_VALUES or (len(head.values) > 1 and max(digits, len(body)) > 1)
    if not is_enough or 2 * sum(len(record.values) == len(head.values) for record in body) <= len(body):
        return False
    under = between(rules.level, head.rect.y, body[0].rect.y)
    is_ruled = any(rule.start < head.label.rect.x and head.values[-1].rect.x < rule.end for rule in under)
    return is_ruled or (head.is_bold and not body[0].is_bold)


def _are_fields(stack: Sequence[_Record]) -> bool:
    """With no header, labels are known by having no digits, where many values have some."""
    labels, values = [record.label.text for record in stack], [record.values[0].text for record in stack]
    if len(stack) < _LEAST_VALUES or len({len(record.values) for record in stack}) > 1:
        return False
    are_labels = not any(label[0].islower() or _DIGIT.search(label) for label in labels)
    return are_labels and _LEAST_VALUES * sum(bool(_DIGIT.search(value)) for value in values) >= len(values)
