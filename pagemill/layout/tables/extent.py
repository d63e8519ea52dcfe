"""Where a table with no frame begins and ends. A guess is often a few lines out, or covers two tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, takewhile
from statistics import median

from pagemill.layout.tables.breaks import MOST_HEADER_LINES, begins_with_header, shares_columns
from pagemill.layout.tables.header import LABELS, wraps_onto
from pagemill.layout.tables.numbers import is_number
from pagemill.layout.tables.phrases import Phrase
from pagemill.layout.tables.printed_line import PrintedLine, cut_like, is_labelled, is_staggered
from pagemill.layout.tables.rules import Rule, Rules, between, is_across, passes
from pagemill.rect import Rect
from pagemill.text.line import Line, rows, usual_size
from pagemill.text.patterns import LIST_MARKER

_LEAST_RULES = 3
"""A page has two of its own, under its header and over its footer."""
_NEAR_LINES = 20
"""As many show how far apart a table's rows are."""
_MOST_OF_WIDTH = 0.6
"""The share of a table's width that no label reaches past."""
_HEADING = 1.15
"""How many times larger than a table's type a heading beside it is."""

# In ems.
_NEAR = 1.5
"""The widest gap over which a table grows."""
_TIGHT = 0.5
"""The widest gap between two lines of one cell."""
_BLANK_LINE = 0.9
_WIDER = 0.5
"""By how much the gap after a table exceeds that between its rows."""
_OVERHANG = 3.0
"""How far a row may reach out of the guess at the sides."""
_HIGHEST_ROW = 4.0
_LONGEST_LABEL = 15
"""A column of prose is wider."""


def table_extents(guess: Rect, lines: Sequence[Line], rules: Rules, em: float) -> list[list[Line]]:
    """The lines of each table that lies in `guess` or reaches into it."""
    inside = [line for line in lines if guess.holds(line.rect)]
    if not inside:
        return []
    rect = _widened(Rect.around(line.rect for line in [*inside, *_labels_beside(inside, lines, em)]), lines, rules, em)
    printed = [
        PrintedLine(row, rules.upright) for row in rows([line for line in lines if line.rect.shared_width(rect) > 0])
    ]
    divided = [row for row in printed if rect.holds(row.rect) and row.is_divided]
    if not divided:
        return []
    fullest = max(divided, key=lambda row: (row.is_data, len(row.phrases)))
    # Prose beside the guess may line up with one column by chance, but hardly with two.
    near = rect.grown(0, _NEAR * em if len(fullest.phrases) > 2 else 0)
    printed = [cut_like(row, fullest) if near.y0 < row.rect.y < near.y1 else row for row in printed]
    values_left = median(_first_value(row, rect).rect.x0 for row in divided)
    column = _Column(printed, rect, values_left, rules.level, em, usual_size(inside))
    return [[line for row in part for line in row.lines] for part in column.tables()]


def _first_value(row: PrintedLine, table: Rect) -> Phrase:
    first, second = row.phrases[:2]
    return second if first.rect.x0 < table.x0 + LABELS * table.width else first


def _labels_beside(inside: Sequence[Line], lines: Sequence[Line], em: float) -> list[Line]:
    """A guess may hold only the numbers. Then each of its rows of them has short text on its left."""
    left = min(line.rect.x0 for line in inside)
    firsts = [row[0] for row in rows(inside) if row[0].rect.x0 < left + _OVERHANG * em]
    if 2 * sum(is_number(first.text) for first in firsts[1:]) <= len(firsts[1:]):
        return []
    others = [line for line in lines if line.rect.x1 < left]
    labels = [[line for line in others if abs(line.rect.y - first.rect.y) < _TIGHT * em / 2] for first in firsts]
    found = list(chain.from_iterable(labels))
    return found if all(labels[1:]) and median(line.rect.width for line in found) < _LONGEST_LABEL * em else []


def _widened(guess: Rect, lines: Sequence[Line], rules: Rules, em: float) -> Rect:
    """Rules of one length through a guess show the columns and the header that it left out."""
    near = between(rules.level, guess.y0 - _NEAR * em, guess.y1 + _NEAR * em)
    across = [rule for rule in near if is_across([rule], guess.x0, guess.x1, em)]
    if len(across) < _LEAST_RULES:
        return guess
    ruled = guess._replace(x0=max(rule.start for rule in across), x1=min(rule.end for rule in across))
    if across[0].at > guess.y0 - _BLANK_LINE * em:
        ruled = ruled._replace(y0=min(guess.y0, across[0].at - _NEAR * em))
    added = [line.rect for line in lines if ruled.holds(line.rect) and line.rect.shared_width(guess) < 0]
    return Rect.around([guess, *added])


@dataclass(frozen=True)
class _Column:
    """Every line of print above, in and below a guess."""

    printed: Sequence[PrintedLine]
    guess: Rect
    values_left: float
    """Where the second column usually begins."""
    level: Sequence[Rule]
    em: float
    size: float
    """Of the table's own type."""

    def tables(self) -> Iterator[Sequence[PrintedLine]]:
        inside = [index for index, row in enumerate(self.printed) if self._is_guessed(row)]
        start, stop = inside[0], inside[-1] + 1
        while start > 0 and self._grows_up(self.printed[start - 1], self.printed[start]):
            start -= 1
        while stop < len(self.printed) and self._grows_down(self.printed[stop - 1], self.printed[stop]):
            stop += 1
        for part in self._parts(self.printed[start:stop]):
            if any(self._has_cells(row) and self._is_guessed(row) for row in part):
                yield self._trimmed(part)

    def _grows_up(self, row: PrintedLine, top: PrintedLine) -> bool:
        """A rule over the names of the columns ends the table, but for headings over several of them."""
        is_first_rule = not self._has_rule(row.rect.y - _HIGHEST_ROW * self.em, row.rect.y)
        is_header = top.is_divided and not top.is_data and (top.phrases[-1].is_bold or is_first_rule)
        is_named = row.is_divided and row.phrases[-1].is_bold and not (top.phrases and top.phrases[-1].is_bold)
        is_closed = is_header and not is_named and self._is_ruled(row, top) and self._has_label(row)
        return self._gap(row, top) < _NEAR and self._may_belong(row) and not is_closed and not self._is_prose(top)

    def _grows_down(self, bottom: PrintedLine, row: PrintedLine) -> bool:
        is_header = bottom.rect.y0 < self.guess.y0 + _HIGHEST_ROW * self.em and self._is_guessed(bottom)
        is_closed = self._is_ruled(bottom, row) and not (is_header or row.is_data or self._is_ruled_below(row))
        reach = _NEAR if row.is_divided or self._is_ruled_below(row) else _BLANK_LINE
        return self._gap(bottom, row) < reach and self._may_belong(row) and not is_closed and not self._is_prose(bottom)

    def _may_belong(self, row: PrintedLine) -> bool:
        reach = self.guess.grown(_OVERHANG * self.em, 0)
        right = row.phrases[-1].rect.x0 if row.is_divided else row.rect.x1
        is_value_cell = self.values_left - self.em < row.rect.x0 < self.guess.x1
        is_within = reach.x0 < row.rect.x0 and (right < reach.x1 or is_value_cell)
        is_item = row.is_divided and not row.is_data and LIST_MARKER.fullmatch(row.phrases[0].text)
        return is_within and not is_item and not self._is_heading(row) and not self._is_prose(row)

    def _is_heading(self, row: PrintedLine) -> bool:
        return len(row.phrases) <= 2 and not row.is_data and usual_size(row.lines) > _HEADING * self.size

    def _parts(self, printed: Sequence[PrintedLine]) -> Iterator[Sequence[PrintedLine]]:
        """Cut at captions, notes and paragraphs, and at a wide gap that is followed by another table or by text."""
        start = 0
        for index in range(len(printed)):
            above, below = printed[start:index], printed[index:]
            if above and self._is_cut(above, below):
                yield above
                start = index
        yield printed[start:]

    def _is_cut(self, above: Sequence[PrintedLine], below: Sequence[PrintedLine]) -> bool:
        if is_labelled(below[0]):
            return not self._is_remark(above[-1], below)
        return self._is_paragraph(above[-1], below[0]) or self._is_break(above, below)

    def _is_remark(self, above: PrintedLine, below: Sequence[PrintedLine]) -> bool:
        """What begins as a note or a caption does, but stands close between two rows of numbers."""
        if len(below) < 2 or not (above.is_data and below[1].is_data):
            return False
        gaps = self._gap(above, below[0]), self._gap(below[0], below[1])
        return max(gaps) < _NEAR and gaps[1] < gaps[0] + _WIDER and not begins_with_header(below[1:], above)

    def _is_paragraph(self, above: PrintedLine, row: PrintedLine) -> bool:
        are_prose = self._is_prose(above) and self._is_prose(row) and not above.is_data
        return are_prose and self._gap(above, row) < _BLANK_LINE

    def _is_break(self, above: Sequence[PrintedLine], below: Sequence[PrintedLine]) -> bool:
        gap, is_text = self._gap(above[-1], below[0]), self._is_prose(below[0]) or self._is_heading(below[0])
        if gap < _BLANK_LINE and not is_text:
            return False
        body = [row for row in above if row.is_data or (row.is_divided and self._has_label(row))]
        if len(body) < 2 and not any(row.is_data for row in body):
            return False  # It is only a header.
        usual = median([self._gap(*pair) for pair in pairwise(above[-_NEAR_LINES:]) if pair[1] in body] or [0])
        is_apart = gap > usual + _WIDER or is_text
        return is_apart and (begins_with_header(below, body[-1]) or not shares_columns(below, body))

    def _trimmed(self, part: Sequence[PrintedLine]) -> Sequence[PrintedLine]:
        """From the first divided line to the last, with the undivided ones that are part of their cells."""
        divided = [
            index for index, row in enumerate(part) if self._has_cells(row) or is_staggered(part[index : index + 2])
        ]
        start, stop = divided[0], divided[-1] + 1
        if stop - start <= MOST_HEADER_LINES and not any(row.is_data for row in part[start + 1 : stop]):
            # A header, over labels whose cells are still blank.
            stop += len(list(takewhile(lambda row: self._is_guessed(row) and not self._is_prose(row), part[stop:])))
        while start > 0 and self._heads(part[start - 1], part[start]) and not self._ends_prose(part[:start]):
            start -= 1
        while stop < len(part) and self._ends(part[stop - 1], part[stop]):
            stop += 1
        return part[start:stop]

    def _ends_prose(self, part: Sequence[PrintedLine]) -> bool:
        """Whether the last of these lines is the end of a paragraph or of a caption."""
        if len(part) < 2 or not self._is_prose(part[-2]) or self._is_ruled(*part[-2:]):
            return False
        return self._has_label(part[-1]) and self._gap(*part[-2:]) < _TIGHT

    def _has_cells(self, row: PrintedLine) -> bool:
        return row.is_data or (row.is_divided and not self._is_prose(row))

    def _heads(self, row: PrintedLine, top: PrintedLine) -> bool:
        """A line in the middle of the table's width is its title, unless something ties it to the columns."""
        if not row.phrases or self._is_prose(row):
            return not row.phrases
        is_central = abs(row.rect.x - self.guess.x) < _NEAR * self.em
        if self._is_ruled(row, top):
            return self._is_ruled_above(row) and not self._has_label(row) and not is_central
        if self._is_ruled_above(row):
            return True
        if self._has_label(row):
            return self._is_guessed(row) and self._gap(row, top) < _BLANK_LINE and not is_central
        is_underlined = passes(between(self.level, row.rect.y, top.rect.y), row.rect.x)
        wraps = top.is_divided and any(wraps_onto(row.phrases[0], phrase) for phrase in top.phrases)
        is_near = self._is_guessed(row) or self._gap(row, top) < _TIGHT
        return is_underlined or wraps or (is_near and not is_central)

    def _ends(self, bottom: PrintedLine, row: PrintedLine) -> bool:
        if self._is_prose(row):
            return False
        if self._is_ruled(bottom, row):
            return self._is_ruled_below(row) and self._is_guessed(row)
        if sum(cell.rect.shared_width(row.rect) > 0 for cell in bottom.phrases[1:] if cell.is_number) > 1:
            return self._is_ruled_below(row)  # What runs under two numbers carries on neither.
        is_tight = self._gap(bottom, row) < _TIGHT
        if self._has_label(row):
            return self._is_ruled_below(row) or (is_tight and self._is_guessed(row))
        return self._is_ruled_below(row) or is_tight or self._is_guessed(row)

    def _is_prose(self, row: PrintedLine) -> bool:
        """Whether it begins among the labels and runs on through the second column."""
        if not row.phrases or is_labelled(row):
            return bool(row.phrases)
        if row.is_divided and all(phrase.is_bold for phrase in row.phrases):
            return False
        is_marked = row.is_divided and LIST_MARKER.fullmatch(row.phrases[0].text)
        first, most = row.phrases[1 if is_marked else 0].rect, self.guess.x0 + _MOST_OF_WIDTH * self.guess.width
        is_label = first.x0 < min(self.values_left - self.em, self.guess.x0 + LABELS * self.guess.width)
        return is_label and first.x1 > max(self.values_left + 2 * self.em, most)

    def _has_label(self, row: PrintedLine) -> bool:
        return row.rect.x0 < (self.guess.x0 + self.values_left) / 2

    def _is_guessed(self, row: PrintedLine) -> bool:
        return self.guess.y0 <= row.rect.y <= self.guess.y1

    def _gap(self, above: PrintedLine, below: PrintedLine) -> float:
        return (below.rect.y0 - above.rect.y1) / self.em

    def _is_ruled(self, above: PrintedLine, below: PrintedLine) -> bool:
        return self._has_rule(above.rect.y, below.rect.y)

    def _is_ruled_above(self, row: PrintedLine) -> bool:
        return self._has_rule(row.rect.y0 - _BLANK_LINE * self.em, row.rect.y)

    def _is_ruled_below(self, row: PrintedLine) -> bool:
        return self._has_rule(row.rect.y, row.rect.y1 + _BLANK_LINE * self.em)

    def _has_rule(self, top: float, bottom: float) -> bool:
        return is_across(between(self.level, top, bottom), self.guess.x0, self.guess.x1, self.em)
