"""Finding the tables of a sheet, with the titles above them and the notes below.

People leave rows and columns empty to space one table out, so a gap alone never ends a table.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from pagemill.blocks import BlockType
from pagemill.tables import Cell, Row

Grid = dict[int, dict[int, str]]
"""The text of the cells that have any, by row and then by column."""

_MOST_TITLE_ROWS = 20
"""More rows of one cell than this are the first column of a table."""
_MOST_CAPTION_ROWS = 3
"""A title, a period and a unit. More lines than this are prose."""
_YEAR = re.compile(r"(19|20)\d\d")
_EVIDENT, _LIKELY = 0.95, 0.8
"""The confidence in a table whose first row is words over numbers, and in one where nothing sets that row apart."""


class Merge(NamedTuple):
    """Cells that are shown as one. Both ends are included."""

    top: int
    left: int
    bottom: int
    right: int


@dataclass(frozen=True)
class Region:
    type: BlockType
    grid: Grid

    @cached_property
    def columns(self) -> list[int]:
        return _columns(self.grid)

    @property
    def text(self) -> str:
        return "\n".join(" ".join(texts[column] for column in sorted(texts)) for texts in self.grid.values())

    @property
    def confidence(self) -> float:
        """The cells are exact, but a sheet does not say which of them are a title or a header."""
        if self.type is BlockType.TABLE:
            first = list(islice(self.grid.values(), 2))
            return _EVIDENT if len(first) == 2 and _is_header(*first) else _LIKELY
        return _EVIDENT if self.type is BlockType.CAPTION else 1.0

    def rows(self, merges: Sequence[Merge]) -> list[Row]:
        """Without the empty rows and columns."""
        numbers, columns = list(self.grid), self.columns
        spans: dict[tuple[int, int], tuple[int, int]] = {}
        covered: set[tuple[int, int]] = set()
        for merge in merges:
            down = numbers[bisect_left(numbers, merge.top) : bisect_right(numbers, merge.bottom)]
            across = columns[bisect_left(columns, merge.left) : bisect_right(columns, merge.right)]
            if down and across and (corner := (down[0], across[0])) not in covered:
                inside = {(row, column) for row in down for column in across} - {corner}
                if not any(column in self.grid[row] for row, column in inside):
                    spans[corner] = len(down), len(across)
                    covered |= inside
        header_rows = self._header_rows([span for (row, _), span in spans.items() if row == numbers[0]])
        return [
            tuple(
                Cell(texts.get(column, ""), *spans.get((row, column), (1, 1)), header=index < header_rows)
                for column in columns
                if (row, column) not in covered
            )
            for index, (row, texts) in enumerate(self.grid.items())
        ]

    def _header_rows(self, first_spans: list[tuple[int, int]]) -> int:
        """The first row, and as many more as its cells reach. Below the names of groups stand those of the columns."""
        rows = list(islice(self.grid.values(), 3))
        names_groups = len(rows) == 3 and len(rows[1].keys() - rows[0].keys()) > 1 and _is_header(rows[1], rows[2])
        reaches = [1 + names_groups, *(down + (across > 1) for down, across in first_spans)]
        return min(max(reaches), max(len(self.grid) - 1, 1))


def find_regions(grid: Grid) -> Iterator[Region]:
    for section in _one_above_another(grid):
        titles, body, notes = _title_body_and_notes(section)
        kind = BlockType.CAPTION if body and len(titles) <= _MOST_CAPTION_ROWS else BlockType.TEXT
        yield from (Region(kind, {row: grid[row]}) for row in titles)
        if body:
            yield from (Region(BlockType.TABLE, table) for table in _side_by_side({row: grid[row] for row in body}))
        yield from (Region(BlockType.TEXT, {row: grid[row]}) for row in notes)


def _one_above_another(grid: Grid) -> Iterator[Grid]:
    """Cut at each gap that a new header follows."""
    numbers = sorted(grid)
    start, last_wide = 0, None
    for index, row in enumerate(numbers):
        if last_wide is not None and (gap := row - numbers[index - 1] - 1):
            below = [grid[number] for number in numbers[index : index + _MOST_CAPTION_ROWS + 2]]
            if _starts_table(below, last_wide, gap):
                yield {number: grid[number] for number in numbers[start:index]}
                start, last_wide = index, None
        # A table has begun once two rows of several cells follow each other.
        has_begun = last_wide is not None or (index > start and len(grid[numbers[index - 1]]) > 1)
        if has_begun and len(grid[row]) > 1:
            last_wide = grid[row]
    yield {number: grid[number] for number in numbers[start:]}


def _starts_table(below: Sequence[dict[int, str]], above: dict[int, str], gap: int) -> bool:
    """A row of words next to one with numbers, which a title, a wide gap or other columns set apart from `above`."""
    wide = [index for index, texts in enumerate(below[:-1]) if len(texts) > 1]
    if not wide:
        return False
    header, first = below[wide[0]], below[wide[0] + 1]
    if header.keys().isdisjoint(above):
        return True
    is_set_apart, has_other_columns = wide[0] > 0 or gap > 1, header.keys() != above.keys()
    if _is_header(header, first):
        return is_set_apart or has_other_columns
    return is_set_apart and has_other_columns and _is_header(header, above)


def _is_header(row: dict[int, str], below: dict[int, str]) -> bool:
    """It has words alone, or years that count on, and one of them stands over a number."""
    numbers = [text for text in row.values() if not _is_words(text)]
    years = sorted(int(text) for text in numbers if _YEAR.fullmatch(text))
    if numbers and (len(years) < max(len(numbers), 2) or years[-1] - years[0] != len(years) - 1):
        return False
    return any(column in below and not _is_words(below[column]) for column in row)


def _title_body_and_notes(grid: Grid) -> tuple[list[int], list[int], list[int]]:
    numbers = list(grid)
    if wide := [index for index, row in enumerate(numbers) if len(grid[row]) > 1]:
        start = _first_of_table(grid, numbers, wide[0])
        end = next((index for index in range(wide[-1] + 1, len(numbers)) if _has_gap(numbers, index)), len(numbers))
        return numbers[:start], numbers[start:end], numbers[end:]
    if len(numbers) == 1 or len(_columns(grid)) > 1:
        return numbers, [], []
    # In a single column, only a gap sets a title apart, and only if the rows below have none.
    gaps = [index for index in range(1, len(numbers)) if _has_gap(numbers, index)]
    start = gaps[0] if len(gaps) == 1 and gaps[0] <= _MOST_CAPTION_ROWS and len(numbers) > 2 * gaps[0] + 1 else 0
    return numbers[:start], numbers[start:], []


def _first_of_table(grid: Grid, numbers: list[int], first_wide: int) -> int:
    """As an index into `numbers`."""
    if first_wide > _MOST_TITLE_ROWS:
        return 0
    # Lines such as "Account | 1234" may stand above a table. It is much wider, or they end their labels in a colon.
    for index in range(first_wide + 1, min(len(numbers) - 1, _MOST_TITLE_ROWS)):
        above, row = [grid[number] for number in numbers[first_wide:index]], grid[numbers[index]]
        if any(_is_header(texts, below) for texts, below in pairwise(above) if not _is_field(texts)):
            break
        is_wider = len(row) >= 2 * max(map(len, above)) and _has_gap(numbers, index)
        is_after_fields = all(len(texts) == 1 or _is_field(texts) for texts in above) and not _is_field(row)
        if is_wider or (is_after_fields and len(row) > 1):
            return index
    # The header of two columns has one cell if the labels below have no name.
    columns = sorted(grid[numbers[first_wide]])
    is_header = first_wide and len(columns) == 2 and list(grid[numbers[first_wide - 1]]) == columns[1:]
    return first_wide - 1 if is_header else first_wide


def _is_field(texts: dict[int, str]) -> bool:
    return len(texts) % 2 == 0 and texts[min(texts)].endswith((":", "："))


def _has_gap(numbers: list[int], index: int) -> bool:
    return numbers[index] - numbers[index - 1] > 1


def _side_by_side(grid: Grid) -> Iterator[Grid]:
    """Cut at each empty column where the two sides fill different rows, and the right one has labels of its own."""
    columns = _columns(grid)
    groups = [[columns[0]]]
    for previous, column in pairwise(columns):
        if column - previous > 1 and len(groups[-1]) > 1 and _has_own_rows(grid, groups[-1][0], column):
            groups.append([])
        groups[-1].append(column)
    if len(groups) == 1:
        yield grid
        return
    for group in groups:
        parts = {row: {column: texts[column] for column in group if column in texts} for row, texts in grid.items()}
        yield {row: texts for row, texts in parts.items() if texts}


def _has_own_rows(grid: Grid, left: int, right: int) -> bool:
    labels = [texts[right] for texts in grid.values() if right in texts]
    has_values = 2 * sum(right + 1 in texts for texts in grid.values()) > len(labels)
    differs = any((left in texts) != (right in texts) for texts in grid.values())
    return has_values and differs and len(labels) > 1 and all(map(_is_words, labels))


def _columns(grid: Grid) -> list[int]:
    return sorted(set[int]().union(*grid.values()))


def _is_words(text: str) -> bool:
    """As against a number or a date, which may have a unit or a month's name in it."""
    return not text[0].isdigit() and any(map(str.isalpha, text))
