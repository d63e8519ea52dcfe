"""Putting a table's phrases into cells, with the spans that its rules and headings show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, pairwise, product
from math import inf
from typing import NamedTuple

from pagemill.layout.tables.cells import PlacedCell
from pagemill.layout.tables.columns import Piece, Pieces
from pagemill.layout.tables.groups import Group, centred_groups
from pagemill.layout.tables.header import wraps_onto
from pagemill.layout.tables.phrases import Phrase, middle
from pagemill.layout.tables.rules import Rule, Rules, between, coverage, passes
from pagemill.rect import Rect

_RULED = 0.4
"""The share of a division that rules must cover for it to count as drawn."""
_OFF_CENTRE = 1.5
"""In ems: how far a heading may be from the middle of the columns that it heads."""
_LINE_GAP = 0.45
"""In ems: the widest gap between two lines of a cell that spans rows."""
_LOWEST_BLANK_ROW = 0.9
"""In ems: a lower box could hold no text."""


class _Band(NamedTuple):
    """A row: the middles of its first and last line, and what is printed in it."""

    top: float
    bottom: float
    pieces: Sequence[Piece] = ()


@dataclass(eq=False)
class _Span:
    rows: range
    columns: range
    phrases: list[Phrase] = field(default_factory=list)

    @property
    def rect(self) -> Rect:
        return Rect.around(phrase.rect for phrase in self.phrases)


def place_cells(
    lines: Pieces, starts: Sequence[int], header_lines: int, edges: Sequence[float], rules: Rules
) -> list[PlacedCell]:
    """In reading order. `starts` are the rows' first lines, and `edges` include the table's left and right."""
    rows = [list(chain.from_iterable(lines[start:stop])) for start, stop in pairwise([*starts, len(lines)])]
    header_rows = sum(start < header_lines for start in starts)
    if groups := centred_groups(rows[header_rows:], rules.level):
        rows[header_rows:] = (list(row) for group in groups for row in group.rows)
    written = list(map(_band, rows))
    bands = sorted([*written, *_blank_bands(written[max(header_rows - 1, 0) :], edges, rules)], key=lambda b: b.top)
    grid = _Grid(bands, header_rows, edges, rules)
    for group in groups:
        grid.add_label(group)
    grid.widen()
    grid.spread_headings()
    grid.deepen()
    return grid.cells()


def _band(row: Sequence[Piece]) -> _Band:
    top, bottom = (middle(piece.phrase for piece in row if piece.line == end.line) for end in (row[0], row[-1]))
    return _Band(top, bottom, row)


def _inner_rules(edges: Sequence[float], rules: Rules) -> Sequence[Rule]:
    return between(rules.upright, edges[1] - 1, edges[-2] + 1)


def _blank_bands(written: Sequence[_Band], edges: Sequence[float], rules: Rules) -> Iterator[_Band]:
    """Rows of empty boxes, as a form has."""
    inner = _inner_rules(edges, rules)
    ends = [*(band.top for band in written[1:]), max((rule.end + 2 for rule in inner), default=0)]
    for band, end in zip(written, ends, strict=True) if inner else ():
        level = [rule for rule in between(rules.level, band.bottom, end) if coverage([rule], edges[0], edges[-1]) > 0.5]
        for above, below in pairwise(level):
            y = (above.at + below.at) / 2
            if below.at - above.at > _LOWEST_BLANK_ROW * band.pieces[0].phrase.size and passes(inner, y):
                yield _Band(y, y)


class _Grid:
    def __init__(self, bands: Sequence[_Band], header_rows: int, edges: Sequence[float], rules: Rules) -> None:
        self._bands, self._header_rows, self._edges, self._rules = bands, header_rows, edges, rules
        self._width = len(edges) - 1
        self._slots = {
            (row, column): _Span(range(row, row + 1), range(column, column + 1))
            for row, column in product(range(len(bands)), range(self._width))
        }
        for row, band in enumerate(bands):
            for piece in band.pieces:
                span = self._merge(self._slots[row, piece.columns[0]], self._slots[row, piece.columns[-1]])
                span.phrases.append(piece.phrase)

    def add_label(self, group: Group) -> None:
        slots = (self._slots[row, 0] for row, band in enumerate(self._bands) if band.pieces in group.rows)
        self._merge(*slots).phrases += (piece.phrase for piece in group.label)

    def widen(self) -> None:
        """Stretch cells over the empty ones beside them, where a column's rule is missing."""
        inner = _inner_rules(self._edges, self._rules)
        for column, x in enumerate(self._edges[1:-1], 1):
            upright = between(self._rules.upright, x - 1, x + 1)
            is_ruled = coverage(upright, self._bands[0].top, self._bands[-1].bottom) > _RULED
            for row, band in enumerate(self._bands if is_ruled else self._bands[: max(self._header_rows - 1, 0)]):
                left, right = self._slots[row, column - 1], self._slots[row, column]
                if not upright or passes(upright, band.top) or (left.phrases and right.phrases):
                    continue
                if column == 1 and not left.phrases and self._has_values(row):
                    continue  # Its label is blank.
                # Below the last box, as under an invoice's items, a figure keeps to its column.
                if passes(inner, band.top) or not any(each.is_number for each in (*left.phrases, *right.phrases)):
                    self._merge(left, right)

    def spread_headings(self) -> None:
        """Stretch each heading over the columns that a rule or repeated names mark out, or that it is centred on."""
        for row in reversed(range(min(self._header_rows, len(self._bands)) - 1)):
            headings = [span for span in self._spans_in(row) if span.phrases]
            for span in sorted(headings, key=lambda span: not passes(self._rules_above(row + 1), span.rect.x)):
                free = self._free_around(span, row)
                reach = self._underlined(span, row, free) or self._repeated(span, row, free)
                reach = reach or self._centred(span, row, free, headings)
                self._merge(span, self._slots[row, reach[0]], self._slots[row, reach[-1]])

    def deepen(self) -> None:
        """Join cells to those below, where the division between their rows passes them by."""
        for row in range(1, len(self._bands)):
            rules = self._rules_above(row)
            in_header = row < self._header_rows
            if not in_header and coverage(rules, self._edges[0], self._edges[-1]) <= 0.25:
                continue
            for below in self._spans_in(row):
                above = self._slots[row - 1, below.columns.start]
                written = above if above.phrases else below
                sides = (written.rect.x0, written.rect.x1) if written.phrases else self._sides(below.columns)
                is_drawn = coverage(rules, *sides) > _RULED
                if above.columns == below.columns and not is_drawn and (in_header or self._may_join(above, below)):
                    self._merge(above, below)

    def cells(self) -> list[PlacedCell]:
        spans = list(dict.fromkeys(self._slots.values()))
        # A row or column in which no cell begins is only an artefact of the spans around it.
        rows = _renumbered({span.rows.start for span in spans}, len(self._bands))
        columns = _renumbered({span.columns.start for span in spans}, self._width)
        return [
            PlacedCell(
                range(rows[span.rows.start], rows[span.rows.stop]),
                range(columns[span.columns.start], columns[span.columns.stop]),
                [word for phrase in span.phrases for word in phrase.words],
            )
            for span in spans
        ]

    def _may_join(self, above: _Span, below: _Span) -> bool:
        """Between upright rules, or where each row has a rule. Not down a long column that has no level ones."""
        top, bottom = self._bands[below.rows.start - 1].top, self._bands[below.rows.start].top
        left, right = self._sides(below.columns)
        sides = between(self._rules.upright, left - 1, right + 1)
        body = between(self._rules.level, self._bands[self._header_rows].top, self._bands[-1].top)
        is_long = len(self._bands) - self._header_rows > 4
        has_rules = coverage(body, left, right) >= _RULED
        if not (passes(sides, top) and passes(sides, bottom)):
            is_label = above.rows.start >= self._header_rows and bool(above.phrases) != bool(below.phrases)
            # An invoice's totals have rules of their own, and nothing closes the empty space beside them.
            is_closed = coverage(between(self._rules.level, bottom, inf), left, right) >= _RULED
            return has_rules and is_label and is_closed and self._rules_each_row
        if is_long and not has_rules:
            return False
        if above.phrases and below.phrases:
            first = below.phrases[0]
            wraps = below.rect.y0 - above.rect.y1 < _LINE_GAP * first.size and not first.is_number
            return wraps and (has_rules or above.rows.start <= self._header_rows)
        return True

    def _has_values(self, row: int) -> bool:
        """Whether at least two cells have text, from the second column on."""
        return bool(self._slots[row, 1].phrases) and sum(bool(span.phrases) for span in self._spans_in(row)) > 1

    @cached_property
    def _rules_each_row(self) -> bool:
        return all(map(self._rules_above, range(self._header_rows + 1, len(self._bands))))

    def _free_around(self, span: _Span, row: int) -> range:
        """Its columns, and the empty ones beside them that no rule shuts off. The first column is for labels."""

        def is_open(column: int, edge: int) -> bool:
            x, y = self._edges[edge], self._bands[row].top
            return not self._slots[row, column].phrases and not passes(between(self._rules.upright, x - 1, x + 1), y)

        start, stop = span.columns.start, span.columns.stop
        while start > 1 and is_open(start - 1, start):
            start -= 1
        while stop < self._width and is_open(stop, stop):
            stop += 1
        return range(start, stop)

    def _underlined(self, span: _Span, row: int, free: range) -> Sequence[int]:
        rules = [rule for rule in self._rules_above(row + 1) if passes([rule], span.rect.x)]
        marked = [column for column in range(self._width) if passes(rules, self._centre(range(column, column + 1)))]
        return marked if marked and marked[0] in free and marked[-1] in free else ()

    def _repeated(self, span: _Span, row: int, free: range) -> range:
        """Its share of the last columns, if the same names stand under each heading."""
        names = [[each.text for each in self._slots[row + 1, column].phrases] for column in range(self._width)]
        count = sum(bool(each.phrases) and each.columns.start > 0 for each in self._spans_in(row))
        for size in range(2, (self._width - 1) // count + 1) if count > 1 else ():
            if all(names[-size:]) and names[-size * count :] == names[-size:] * count:
                shares = (range(stop - size, stop) for stop in range(self._width, self._width - size * count, -size))
                own = next((share for share in shares if span.columns.start in share), range(0))
                return own if all(column in free for column in own) else range(0)
        return range(0)

    def _centred(self, span: _Span, row: int, free: range, headings: Sequence[_Span]) -> range:
        x, under = span.rect.x, self._slots[row + 1, span.columns.start]
        is_underlined = passes(self._rules_above(row + 1), x)
        wraps = under.columns == span.columns and under.phrases and wraps_onto(span.phrases[-1], under.phrases[0])
        if not is_underlined and (wraps or span.columns.stop == 1):
            return span.columns

        def is_own(column: int) -> bool:
            centre = self._centre(range(column, column + 1))
            return all(abs(centre - x) <= abs(centre - other.rect.x) + _OFF_CENTRE * size for other in headings)

        size = span.phrases[0].size
        firsts = filter(is_own, range(free.start, span.columns.start + 1))
        lasts = filter(is_own, range(span.columns.stop - 1, free.stop))
        reaches = (range(first, last + 1) for first, last in product(firsts, lasts))
        centred = (reach for reach in reaches if abs(self._centre(reach) - x) < _OFF_CENTRE * size)
        return max(centred, key=len, default=span.columns)

    def _sides(self, columns: range) -> tuple[float, float]:
        return self._edges[columns.start], self._edges[columns.stop]

    def _centre(self, columns: range) -> float:
        return sum(self._sides(columns)) / 2

    def _rules_above(self, row: int) -> Sequence[Rule]:
        return between(self._rules.level, self._bands[row - 1].bottom, self._bands[row].top)

    def _spans_in(self, row: int) -> list[_Span]:
        return list(dict.fromkeys(self._slots[row, column] for column in range(self._width)))

    def _merge(self, *spans: _Span) -> _Span:
        """One cell for these and all between them."""
        if all(span is spans[0] for span in spans):
            return spans[0]
        down = range(min(span.rows.start for span in spans), max(span.rows.stop for span in spans))
        across = range(min(span.columns.start for span in spans), max(span.columns.stop for span in spans))
        parts = dict.fromkeys(self._slots[slot] for slot in product(down, across))
        merged = _Span(down, across, [phrase for part in parts for phrase in part.phrases])
        self._slots.update(dict.fromkeys(product(down, across), merged))
        return merged


def _renumbered(kept: set[int], count: int) -> list[int]:
    """For each index up to `count`, how many of those before it are kept."""
    return list(accumulate((index in kept for index in range(count)), initial=0))
