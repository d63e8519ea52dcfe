"""Where a table's columns divide: at its upright rules, and down the white channels between its phrases."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from pagemill.layout.tables import faults
from pagemill.layout.tables.numbers import is_number
from pagemill.layout.tables.phrases import Phrase, Printed, extent
from pagemill.layout.tables.rules import Rule, between, coverage
from pagemill.rect import Rect
from pagemill.text.line import Line, Trait

_SPANNING_WEIGHT = 0.2
"""What a heading counts for against a channel that it crosses, since headings often span columns."""
_OVERHANG = 0.3
"""In ems: how far a phrase may reach into the next column without spanning it."""
_NARROWEST_BLANK = 3.0
"""In ems: a narrower column with nothing in it is only a space between two others."""
_ALIGNED = 0.05
_WIDE_SPACE = 0.38
"""Both in ems. An ordinary space is 0.25 to 0.33."""


@dataclass(slots=True, eq=False)
class Piece:
    """A phrase, the line of print that it is on, and the columns that it reaches over."""

    phrase: Phrase
    line: int
    columns: range

    def meets(self, other: "Piece") -> bool:
        return self.columns.start < other.columns.stop and other.columns.start < self.columns.stop


Pieces = Sequence[Sequence[Piece]]
"""Those on each line of print, from the left."""


class _Gap(NamedTuple):
    left: float
    right: float
    cost: float


class _Channel(NamedTuple):
    left: float
    right: float
    crossings: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2


def column_edges(printed: Printed, header_lines: int, upright: Sequence[Rule], caution: float = 1.0) -> list[float]:
    """The x of each division, from the left. A channel must save `caution` times the faults that it causes."""
    ruled = _ruled_edges(printed, upright)
    header, body = printed[:header_lines], printed[header_lines:]
    if len(named := _named_edges(header, body) or _named_edges(header[-1:], body)) > 2 * len(ruled):
        return named
    channels = [
        channel
        for channel in _channels(printed, header_lines)
        if bisect(ruled, channel.left - 1) == bisect(ruled, channel.right + 1)
    ]
    edges = sorted([*ruled, *(channel.x for channel in channels)])
    divided = [index for index, line in enumerate(printed) if len(line) > 1]
    if divided and divided[-1] < header_lines and not ruled:
        return edges  # Only the header shows the columns of a table that is still to be filled in.
    beside = _Neighbours(printed, header_lines, edges)
    unruled = unruled_column_cost(len(ruled), len(channels), printed)
    for channel in sorted(channels, key=lambda channel: (-channel.crossings, channel.right - channel.left)):
        if beside.saving(channel.x) <= caution * (unruled + faults.SPAN_IN_BODY * channel.crossings):
            edges.remove(channel.x)
    return edges


def unruled_column_cost(ruled: int, unruled: int, lines: Iterable[Sized]) -> float:
    """In a table that rules its columns, a channel is more likely a chance gap in the text."""
    return faults.UNRULED_COLUMN * sum(len(line) > 1 for line in lines) if ruled and 2 * ruled >= unruled else 0.0


def gap_cost(left: Phrase, right: Phrase, *, in_header: bool) -> float:
    """Of having both in one cell."""
    if left.is_number and right.is_number:
        return faults.NUMBERS_IN_CELL
    if in_header:
        return faults.GAP_IN_HEADING
    return faults.NUMBER_BESIDE_TEXT if left.is_number or right.is_number else faults.GAP_IN_CELL


def place_phrases(printed: Printed, header_lines: int, edges: Sequence[float]) -> list[list[Piece]]:
    """Headings that are set too close to tell apart are cut at wide spaces, or where a word lines up with a column."""
    lines = [[Piece(each, index, _columns_of(each, edges)) for each in line] for index, line in enumerate(printed)]
    within: defaultdict[int, list[Rect]] = defaultdict(list)
    for piece in (piece for line in lines for piece in line if len(piece.columns) == 1):
        within[piece.columns.start].append(piece.phrase.rect)
    usual = {column: Rect(*map(median, zip(*rects, strict=True))) for column, rects in within.items()}
    return [
        [part for piece in line for part in _cut_at_columns(piece, usual, may_span=len(line) == 1 or is_over)]
        for index, line in enumerate(lines)
        for is_over in [index < header_lines - 1]
    ]


def lines_up(word: Line, column: Rect) -> bool:
    """Whether it begins exactly where the column does, or is a number that ends there."""
    slack = _ALIGNED * word.size
    return abs(word.rect.x0 - column.x0) < slack or (abs(word.rect.x1 - column.x1) < slack and is_number(word.text))


def _columns_of(phrase: Phrase, edges: Sequence[float]) -> range:
    overhang = min(_OVERHANG * phrase.size, phrase.rect.width / 2)
    first = bisect(edges, phrase.rect.x0 + overhang)
    return range(first, max(first, bisect(edges, phrase.rect.x1 - overhang)) + 1)


def _cut_at_columns(piece: Piece, usual: dict[int, Rect], *, may_span: bool) -> list[Piece]:
    if len(piece.columns) == 1 or not all(column in usual for column in piece.columns):
        return [piece]
    words = piece.phrase.words
    cuts = [
        _cut_between(words, usual[left], usual[right], may_span=may_span) for left, right in pairwise(piece.columns)
    ]
    bounds = [0, *cuts, len(words)]
    if any(start >= stop for start, stop in pairwise(bounds)):
        return [piece]
    return [
        Piece(Phrase.of(words[start:stop]), piece.line, range(column, column + 1))
        for column, (start, stop) in zip(piece.columns, pairwise(bounds), strict=True)
    ]


def _cut_between(words: Sequence[Line], left: Rect, right: Rect, *, may_span: bool) -> int:
    """The index of the word that begins the column on the right, or zero."""
    for index, (last, word) in enumerate(pairwise(words), 1):
        is_exact = not word.traits & (Trait.OCR | Trait.MONOSPACED)
        is_wide = is_exact and word.rect.x0 - last.rect.x1 > _WIDE_SPACE * word.size
        if (is_wide and left.x < last.rect.x1 < right.x) or lines_up(word, right):
            return index
    if may_span or Trait.OCR not in words[0].traits:
        return 0
    # OCR reads cells that are close together as one line, and does not show how wide its spaces are.
    spaces = {index: word.rect.x0 for index, word in enumerate(words) if index and left.x < word.rect.x0 < right.x}
    return min(spaces, key=lambda index: abs(spaces[index] - (left.x1 + right.x0) / 2), default=0)


def _ruled_edges(printed: Printed, upright: Sequence[Rule]) -> list[float]:
    """Those between columns that have text, or that are blank boxes with room for it."""
    edges, text = sorted({rule.at for rule in upright}), extent(printed)
    columns = {bisect(edges, phrase.rect.x) for line in printed for phrase in line}
    tall = {x for x in edges if coverage(between(upright, x, x), text.y0, text.y1) > 0.5}
    narrowest = _NARROWEST_BLANK * printed[0][0].size
    for index, (left, right) in enumerate(pairwise(edges), 1):
        if right - left > narrowest and {left, right} <= tall:
            columns.add(index)
    return [edges[column] for column in sorted(columns)[:-1]]


def _named_edges(header: Printed, body: Printed) -> list[float]:
    """For names that are not over their columns, as a spreadsheet sets words on the left and numbers on the right.

    There are none unless each column finds a name of its own.
    """
    names, columns = _strips(header), _strips([line for line in body if len(line) > 1])
    if names and len(columns) == len(names) + 1 and columns[0].x1 < names[0].x0:
        names.insert(0, columns[0])  # The labels have no name.
    pairs = [(name, column) for name in names for column in columns if name.shared_width(column) > 0]
    named = dict(pairs)
    unnamed = [column for column in columns if column not in named.values()]
    for column in unnamed:
        place = bisect(names, column)
        if free := [name for name in names[max(place - 1, 0) : place + 1] if name not in named]:
            nearest = max(free, key=lambda name: min(name.x1, column.x1) - max(name.x0, column.x0))
            named[free[0] if _is_set_right(column, body) else nearest] = column
    if not unnamed or not len(columns) == len(named) == len(pairs) + len(unnamed):
        return []
    whole = [Rect.around([name, named.get(name, name)]) for name in names]
    # Long labels and headings run on to the right.
    edges = [max(left.x1, right.x0 - 1) for left, right in pairwise(whole) if left.x1 < right.x0]
    return edges if len(edges) == len(whole) - 1 else []


def _is_set_right(column: Rect, body: Printed) -> bool:
    """Whether it holds numbers that end together. Those are at the far side of their cells from a name on the left."""
    phrases = (phrase for line in body if len(line) > 1 for phrase in line if column.holds(phrase.rect))
    return all(phrase.is_number and column.x1 - phrase.rect.x1 < phrase.size for phrase in phrases)


def _strips(printed: Printed) -> list[Rect]:
    """From the left: the phrases that stand over each other."""
    strips: list[Rect] = []
    for rect in sorted(phrase.rect for line in printed for phrase in line):
        strips.append(Rect.around([strips.pop(), rect]) if strips and rect.x0 < strips[-1].x1 else rect)
    return strips


def _channels(printed: Printed, header_lines: int) -> list[_Channel]:
    """The stretches of x that fewer phrases cross than on either side."""
    steps = sorted(
        step
        for index, line in enumerate(printed)
        for weight in [1 if index >= header_lines and len(line) > 1 else _SPANNING_WEIGHT]
        for phrase in line
        for step in ((phrase.rect.x0, weight), (phrase.rect.x1, -weight))
    )
    levels: list[tuple[float, float]] = []
    crossings = 0.0
    for x, here in groupby(steps, key=lambda step: step[0]):
        crossings = round(crossings + sum(weight for _, weight in here), 3)
        if not levels or levels[-1][1] != crossings:
            levels.append((x, crossings))
    return [
        _Channel(x, end, level)
        for ((_, before), (x, level)), (_, (end, after)) in pairwise(pairwise(levels))
        if before > level < after
    ]


class _Neighbours:
    """The gaps between phrases that each edge runs through. It follows `edges` as some are removed."""

    def __init__(self, printed: Printed, header_lines: int, edges: list[float]) -> None:
        self._edges = edges
        self._gaps: defaultdict[float, list[_Gap]] = defaultdict(list)
        for index, line in enumerate(printed):
            for left, right in pairwise(line):
                gap = _Gap(left.rect.x1 - 1, right.rect.x0 + 1, gap_cost(left, right, in_header=index < header_lines))
                for x in edges[bisect(edges, gap.left) : bisect(edges, gap.right)]:
                    self._gaps[x].append(gap)

    def saving(self, x: float) -> float:
        """The cost of the gaps that would lie inside cells without this edge."""
        gaps = self._gaps[x]
        return sum(gap.cost for gap in gaps if bisect(self._edges, gap.right) - bisect(self._edges, gap.left) == 1)
