"""Choosing a table's grid: candidates are made from its rules and its alignment, and the one that fits best wins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from pagemill.layout.tables.cells import PlacedCell
from pagemill.layout.tables.columns import column_edges, place_phrases
from pagemill.layout.tables.fit import fault_cost, fit_of
from pagemill.layout.tables.header import count_header_lines
from pagemill.layout.tables.phrases import Printed, cell_words, extent, phrase_rows, typed_rules
from pagemill.layout.tables.rows import RowEvidence
from pagemill.layout.tables.rules import Rules
from pagemill.layout.tables.spans import place_cells
from pagemill.text.line import Line

_COLUMN_CAUTIONS = (1.0, 0.5, 2.0)
_ROW_CAUTIONS = (0.0, -0.3, 0.3)
"""The first gives the likeliest grid. The others give its nearest rivals, with more divisions and with fewer."""
_CLEAR_LEAD = 1.0
"""In the unit of `faults`."""
_MANY_CELLS = 0.2
"""As a share of those with text."""


@dataclass(frozen=True)
class Grid:
    cells: Sequence[PlacedCell]
    header_rows: int
    rules: Rules
    fit: float
    margin: float


@dataclass(frozen=True)
class _Candidate:
    cells: Sequence[PlacedCell]
    header_rows: int
    cost: float


def best_grid(words: Sequence[Line], rules: Rules) -> Grid | None:
    """None if no word stands upright."""
    rules = Rules.of([*rules.level, *typed_rules(words)], rules.upright)
    printed = phrase_rows(cell_words(words), rules.upright)
    if not printed:
        return None
    best, *rivals = sorted(_candidates(printed, rules), key=lambda candidate: candidate.cost)
    margin = min((_margin(best, rival) for rival in rivals), default=1.0)
    return Grid(best.cells, best.header_rows, rules, fit_of(best.cost, printed), margin)


def _margin(best: _Candidate, rival: _Candidate) -> float:
    """Low if the rival fits almost as well, and differs in many cells."""
    ours, theirs = ({tuple(map(id, cell.words)) for cell in each.cells if cell.words} for each in (best, rival))
    closeness = max(1 - (rival.cost - best.cost) / _CLEAR_LEAD, 0)
    return 1 - closeness * min(len(ours ^ theirs) / len(ours) / _MANY_CELLS, 1)


def _candidates(printed: Printed, rules: Rules) -> Iterator[_Candidate]:
    header_lines, rect = count_header_lines(printed, rules.level), extent(printed)
    sides = [rect.x0, rect.x1, *(rule.at for rule in rules.upright)]
    columns = (tuple(column_edges(printed, header_lines, rules.upright, caution)) for caution in _COLUMN_CAUTIONS)
    for index, inner in enumerate(dict.fromkeys(columns)):
        lines = place_phrases(printed, header_lines, inner)
        evidence = RowEvidence.of(lines, header_lines, rules)
        for starts in dict.fromkeys(tuple(evidence.starts(c)) for c in _ROW_CAUTIONS[: 1 if index else None]):
            cells = place_cells(lines, starts, header_lines, [min(sides), *inner, max(sides)], rules)
            yield _Candidate(cells, _header_rows(cells, printed[:header_lines]), fault_cost(cells, printed, rules))


def _header_rows(cells: Sequence[PlacedCell], header: Printed) -> int:
    words = {id(word) for phrase in chain.from_iterable(header) for word in phrase.words}
    return max((cell.rows.start + 1 for cell in cells if cell.words and id(cell.words[0]) in words), default=0)
