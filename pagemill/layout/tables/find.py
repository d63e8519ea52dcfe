"""Deciding which parts of a page are tables.

Forms and lattices of rules come first. The layout network, aligned records, level rules and captions point to the rest.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

from pagemill.blocks import BlockType
from pagemill.layout.nearby import Nearby, extent
from pagemill.layout.region import Region
from pagemill.layout.tables.bands import find_bands, find_captioned, find_titled_bands
from pagemill.layout.tables.cells import as_rows
from pagemill.layout.tables.extent import table_extents
from pagemill.layout.tables.fields import find_forms, form_cells
from pagemill.layout.tables.grid import best_grid
from pagemill.layout.tables.gutters import within_columns
from pagemill.layout.tables.lattices import find_lattices
from pagemill.layout.tables.plausible import has_short_labels, is_aligned_table, is_ruled_table, may_be_table
from pagemill.layout.tables.records import find_records, has_columns
from pagemill.layout.tables.rules import Rule, Rules, between
from pagemill.layout.tables.side_by_side import side_by_side
from pagemill.rect import Rect
from pagemill.text.line import Line, usual_size

_TOUCHING, _OVERLAPPING = 0.05, 0.3
"""The share of one rectangle in another at which they are parts of one thing, and about the same thing."""
_NOT_RECORDS = (BlockType.FIGURE, BlockType.FORMULA, BlockType.HEADER, BlockType.FOOTER)
_PADDING = 0.7
"""In ems: how far a table's first and last rule may be from its text."""
_LEAST_FIT = 0.4
"""Below this, the lines read better as text."""
_TABLE_COST = 3
"""In lines: what a second table must explain to be better than one. Beside the first, it must explain twice that."""
_NEARLY_ALL = 0.85
"""Of a figure's lines."""
_UNGUESSED_SCORE = 0.8
"""For a table that the layout network did not see."""


def find_tables(predicted: Sequence[Region], lines: Sequence[Line], rules: Rules) -> list[Region]:
    """Each with its lines and cells. No line is in two."""
    guessed = [region for region in predicted if region.type is BlockType.TABLE]
    search = _Search(lines, rules)
    search.add_forms()
    search.add_ruled(predicted)
    search.add_aligned(predicted)
    search.add_titled()
    search.add_undrawn(predicted)
    search.add_divided(predicted)
    for table in search.tables:
        table.score = max((each.score for each in guessed if _overlap(each.rect, table.rect)), default=_UNGUESSED_SCORE)
    return search.tables


class _Search:
    def __init__(self, lines: Sequence[Line], rules: Rules) -> None:
        self._lines, self._rules, self._em = lines, rules, max(usual_size(lines), 1)
        self.tables: list[Region] = []

    def add_forms(self) -> None:
        for fields in find_forms(self._lines):
            lines, cells = [line for label, value in fields for line in (label, *value)], form_cells(fields)
            rect = Rect.around(line.rect for line in lines)
            self.tables.append(Region(BlockType.TABLE, rect, lines, as_rows(cells, header_rows=0), cells=cells))

    def add_ruled(self, predicted: Sequence[Region]) -> None:
        """The smallest first, since a frame round a whole page may hold a table."""
        for lattice in sorted(find_lattices(self._rules, self._lines, self._em), key=lambda rect: rect.area):
            kinds = {region.type for region in predicted if _overlap(region.rect, lattice)}
            level, upright = self._rules.inside(lattice.grown(1, 1))
            if (
                not between(level, lattice.y0 + self._em / 2, lattice.y1 - self._em / 2)
                and BlockType.TABLE not in kinds
            ):
                continue  # Columns of text may stand in a frame.
            # A lattice may be open at the sides, and its outer columns blank.
            sides = [Rule(x, lattice.y0, lattice.y1) for x in (lattice.x0, lattice.x1)]
            table = _table(lattice, self._free_in(lattice), Rules.of(level, [*upright, *sides]))
            if table and is_ruled_table(table, kinds):
                self.tables.append(table)

    def add_aligned(self, predicted: Sequence[Region]) -> None:
        unlikely = [region.rect for region in predicted if region.type in _NOT_RECORDS]
        free = self._outside(self.tables)
        body = [line for line in free if not any(rect.holds(line.rect) for rect in unlikely)]
        likely = [region.rect for region in predicted if region.type is BlockType.TABLE]
        likely += within_columns(find_records(body, self._rules), predicted)
        captioned = within_columns(find_captioned(body, self._em), predicted)
        possible = [*find_bands(free, self._rules.level, self._em), *captioned]
        texts = [region.rect for region in predicted if region.type is BlockType.TEXT]
        for guess in _joined([*likely, *possible], texts):
            if any(rect.share_in(guess) for rect in likely):
                self._add_likely(guess)
            elif not self._tables_at(guess):
                self.tables += filter(has_short_labels, self._aligned(guess, self.tables))

    def add_divided(self, predicted: Sequence[Region]) -> None:
        """The network takes some tables of words for one text, whose rows would then be read across the gutter."""
        free = Nearby(self._outside(self.tables))
        for text in (region.rect for region in predicted if region.type is BlockType.TEXT):
            if has_columns(lines := free.inside(text)) and not self._tables_at(text):
                table = _table(rect := extent(lines), lines, self._rules.inside(rect))
                if table and is_aligned_table(table) and has_short_labels(table):
                    self.tables.append(table)

    def add_titled(self) -> None:
        for band in find_titled_bands(self._lines, self._rules.level, self._em):
            if not self._tables_at(band) and (table := _table(band, self._free_in(band), self._rules.inside(band))):
                self.tables.append(table)

    def add_undrawn(self, predicted: Sequence[Region]) -> None:
        """The network may take a table or a form for a figure. But a chart's labels do not all fit one table."""
        for figure in (region.rect for region in predicted if region.type is BlockType.FIGURE):
            labels = set(self._free_in(figure))
            beside = [line for line in self._outside(self.tables) if line.rect.shared_height(figure) > 0]
            stacks = [rect for rect in find_records(beside, self._rules) if rect.share_in(figure)]
            tables = list(filter(has_short_labels, self._aligned(Rect.around(stacks), self.tables))) if stacks else []
            if sum(len(labels.intersection(table.lines)) for table in tables) > _NEARLY_ALL * len(labels):
                self.tables += tables

    def _add_likely(self, guess: Rect) -> None:
        """Some tables rule only their header or their numbers. The guess replaces such lattices if it explains more."""
        if len(self._free_in(guess)) < 2:
            return
        ruled = self._tables_at(guess)
        others = [table for table in self.tables if table not in ruled]
        readings = [[*ruled, *self._aligned(guess, self.tables)]]
        if ruled and not _are_level(ruled):
            readings.append(self._aligned(Rect.around([guess, *(table.rect for table in ruled)]), others))
        self.tables = [*others, *max(readings, key=_explained)]

    def _aligned(self, guess: Rect, taken: Sequence[Region]) -> list[Region]:
        found = []
        for lines in self._extents(guess, self._outside(taken)):
            rect = Rect.around(line.rect for line in lines)
            table = _table(rect, lines, self._rules.inside(rect.grown(1, _PADDING * self._em)))
            if table and is_aligned_table(table):
                found.append(table)
        return found

    def _extents(self, guess: Rect, free: Sequence[Line]) -> Iterator[list[Line]]:
        for lines in table_extents(guess, free, self._rules, self._em):
            sides = side_by_side(Rect.around(line.rect for line in lines), lines, self._rules, self._em)
            if len(sides) == 1:
                yield lines
                continue
            for side in sides:
                yield from table_extents(side, [line for line in lines if side.holds(line.rect)], self._rules, self._em)

    def _tables_at(self, rect: Rect) -> list[Region]:
        return [table for table in self.tables if _overlap(table.rect, rect)]

    def _free_in(self, rect: Rect) -> list[Line]:
        return [line for line in self._outside(self.tables) if rect.holds(line.rect)]

    def _outside(self, tables: Sequence[Region]) -> list[Line]:
        taken = {id(line) for table in tables for line in table.lines}
        return [line for line in self._lines if id(line) not in taken]


def _table(rect: Rect, lines: list[Line], rules: Rules) -> Region | None:
    """None unless a grid fits the lines."""
    grid = best_grid([word for line in lines for word in line.words()], rules) if may_be_table(lines) else None
    if not grid or grid.fit < _LEAST_FIT:
        return None
    table = Region(BlockType.TABLE, rect, lines, as_rows(grid.cells, grid.header_rows))
    table.cells, table.rules, table.fit, table.margin = list(grid.cells), grid.rules, grid.fit, grid.margin
    return table


def _explained(tables: Sequence[Region]) -> float:
    return sum(len(table.lines) * table.fit**2 for table in tables) - _TABLE_COST * (len(tables) + _are_level(tables))


def _are_level(tables: Sequence[Region]) -> bool:
    """Whether any stand side by side."""
    return any(one.rect.shared_height(other.rect) > 0 for one, other in combinations(tables, 2))


def _joined(rects: Sequence[Rect], texts: Sequence[Rect]) -> list[Rect]:
    """Those that touch become one, unless that would take in one of the `texts` that none of them meets."""
    joined: list[Rect] = []
    for rect in sorted(rects, key=lambda rect: -rect.area):
        touching = [other for other in joined if rect.share_in(other) > _TOUCHING]
        whole = Rect.around([rect, *touching])
        if any(whole.holds(text) and not any(map(text.share_in, (rect, *touching))) for text in texts):
            touching, whole = [], rect
        joined = [*(other for other in joined if other not in touching), whole]
    return joined


def _overlap(one: Rect, other: Rect) -> bool:
    return max(one.share_in(other), other.share_in(one)) > _OVERLAPPING
