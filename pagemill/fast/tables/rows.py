"""Which lines of print start a new row of a table, and which only carry on the cells above them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from pagemill.fast.tables.columns import Printed
from pagemill.fast.tables.phrases import is_number
from pagemill.fast.tables.rules import Rule, between, coverage
from pagemill.text_line import Line, Trait, mostly

_YEAR = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?\D?|\(\d{1,2}\)")
_UNFINISHED = re.compile(r"(?:[-,/&]|\b(?:and|or|of|the|for|in|to|with|by|on))$")
_MOST_HEADER_LINES = 9


class Piece(NamedTuple):
    """A phrase, and the columns that it reaches over."""

    phrase: Line
    columns: range

    def meets(self, other: "Piece") -> bool:
        return self.columns.start < other.columns.stop and other.columns.start < self.columns.stop


def middle(line: Sequence[Line]) -> float:
    return max(line, key=lambda phrase: phrase.rect.width).rect.y


def count_header_lines(printed: Printed, level: Sequence[Rule]) -> int:
    left, right = min(line[0].rect.x0 for line in printed), max(line[-1].rect.x1 for line in printed)
    labels = left + 0.25 * (right - left)
    ruled = [
        index
        for index, (above, below) in enumerate(pairwise(printed[: _MOST_HEADER_LINES + 1]), 1)
        if coverage(between(level, middle(above), middle(below)), left, right) > 0.9
    ]
    data = next((index for index, line in enumerate(printed) if line[0].rect.x0 < labels and _is_data(line)), None)
    if data is None or data > _MOST_HEADER_LINES:
        return ruled[0] if ruled else 1
    if before := [index for index in ruled if index <= data and any(len(line) > 1 for line in printed[:index])]:
        return before[0]
    if ruled and len(ruled) <= 2 and ruled[0] <= min(data + 2, len(printed) / 2):
        return ruled[0]  # The columns are headed by numbers.
    while data and len(printed[data - 1]) == 1 and printed[data - 1][0].rect.x < labels:
        data -= 1  # A heading over the first rows.
    return data or int(mostly(Trait.BOLD, printed[0]))


def _is_data(line: Sequence[Line]) -> bool:
    numbers = sum(is_number(phrase.text) and not _YEAR.fullmatch(phrase.text) for phrase in line[1:])
    return numbers > 0 and 2 * numbers >= len(line) - 1


@dataclass(frozen=True)
class RowFinder:
    lines: Sequence[Sequence[Piece]]
    header_lines: int
    edges: Sequence[float]
    """Of the columns, with the table's left and right."""
    level: Sequence[Rule]

    def starts(self) -> list[int]:
        """The index of each row's first line."""
        ruled = [index for index in range(1, len(self.lines)) if self._has_rule_above(index)]
        starts = [0]
        for index in range(1, self.header_lines):
            if index in ruled or self._is_under_span(index):
                starts.append(index)
        bounds = sorted({self.header_lines, len(self.lines), *(index for index in ruled if index > self.header_lines)})
        bands = [range(*pair) for pair in pairwise(bounds)]
        cuts = [self._cuts(band) for band in bands]
        # Where most rows have a rule of their own, the rest of the lines are wrapped text.
        rules_rows = (
            len(bands) >= 2 and sum(len(self._cuts(band, numbers_only=True)) > 0 for band in bands) < len(bands) / 3
        )
        for band, band_cuts in zip(bands, cuts, strict=True):
            if rules_rows and not self._is_list_of_rows(band, band_cuts, len(bands)):
                band_cuts = []
            starts += [band.start, *band_cuts]
        return sorted(set(starts))

    def _y(self, index: int) -> float:
        return middle([piece.phrase for piece in self.lines[index]])

    def _has_rule_above(self, index: int) -> bool:
        rules = between(self.level, self._y(index - 1), self._y(index))
        return any(coverage(rules, left, right) > 0.6 for left, right in pairwise(self.edges))

    def _is_under_span(self, index: int) -> bool:
        """Whether the line above has a heading that covers several of the headings from here on."""
        below = [piece for line in self.lines[index : self.header_lines] for piece in line]
        return any(
            len({piece.columns for piece in below if piece.meets(above)} - {above.columns}) > 1
            for above in self.lines[index - 1]
        )

    def _is_list_of_rows(self, band: range, cuts: list[int], band_count: int) -> bool:
        """Whether a band of a ruled table holds several full rows all the same."""
        full = sum(len(self.lines[index]) >= len(self.edges) - 1 for index in (band.start, *cuts))
        return full >= 2 and (bool(self._cuts(band, numbers_only=True)) or (band_count <= 3 and full >= 3))

    def _cuts(self, band: range, *, numbers_only: bool = False) -> list[int]:
        cuts, row = [], list(self.lines[band.start])
        for index in band[1:]:
            line = self.lines[index]
            stacked = [
                (above, piece) for piece in line if (above := next((p for p in row[::-1] if p.meets(piece)), None))
            ]
            has_numbers = any(
                is_number(a.phrase.text) and is_number(b.phrase.text) and not _UNFINISHED.search(a.phrase.text[1:])
                for a, b in stacked
            )
            if has_numbers or (not numbers_only and self._is_new_row(index, row, stacked)):
                cuts.append(index)
                row = []
            row += line
        return cuts

    def _is_new_row(self, index: int, row: list[Piece], stacked: list[tuple[Piece, Piece]]) -> bool:
        line, size = self.lines[index], self.lines[index][0].phrase.size
        step = self._y(index) - self._y(index - 1)
        if not stacked:
            return step > 0.8 * size
        pitch = min(below.phrase.rect.y - above.phrase.rect.y for above, below in stacked)
        if pitch > 1.55 * size or any(
            above.columns != below.columns and len(above.columns) == 1 for above, below in stacked
        ):
            return True
        if any((Trait.BOLD in above.phrase.traits) != (Trait.BOLD in below.phrase.traits) for above, below in stacked):
            return True
        if (
            any(is_number(above.phrase.text) != is_number(below.phrase.text) for above, below in stacked)
            and len(line) > 1
        ):
            return True
        if line[0].columns.start > 0:
            return False
        is_full = len(line) >= len(self.edges) - 1 and len(stacked) == len(line)
        wraps = [self._wraps(above, below) for above, below in stacked]
        return not (all(wraps) if is_full else wraps[0])

    def _wraps(self, above: Piece, below: Piece) -> bool:
        first, second = above.phrase, below.phrase
        if _UNFINISHED.search(first.text):
            return True
        widest = max(p.phrase.rect.x1 for line in self.lines for p in line if p.columns == above.columns)
        next_word = second.words()[0].rect.width
        had_no_room = first.rect.x1 + next_word + first.size > widest
        starts_small = second.text[0].islower() or second.text[0] in "(&"
        is_hanging = second.rect.x0 > first.rect.x0 + 0.3 * first.size
        return (
            not first.text.endswith(":")
            and had_no_room
            and (
                (starts_small and not (first.text[0].islower() and " " not in first.text))
                or (is_hanging and " " in first.text)
            )
        )
