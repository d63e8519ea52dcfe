"""Labels that are centred beside several rows, with no rule to show how far they reach."""

from collections.abc import Sequence
from typing import NamedTuple

from pagemill.layout.tables.columns import Piece
from pagemill.layout.tables.rules import Rule, between, passes
from pagemill.rect import Rect

# In ems.
_LINE_GAP = 0.45
"""The widest gap between two lines of one label."""
_OFF_CENTRE = 0.35


class Group(NamedTuple):
    label: Sequence[Piece]
    rows: Sequence[Sequence[Piece]]
    """Without the label."""


def centred_groups(body: Sequence[Sequence[Piece]], level: Sequence[Rule]) -> list[Group]:
    """Empty unless the rows divide exactly into runs, each with a label in the first column at its middle."""
    labels = _labels([piece for row in body for piece in row if piece.columns.stop == 1])
    rows = [values for row in body if (values := [piece for piece in row if piece.columns.stop > 1])]
    if not 1 < len(labels) < len(rows) or any(piece.columns.start == 0 for row in rows for piece in row):
        return []
    rects, groups, start = list(map(_extent, rows)), [], 0
    for label in labels:
        y, slack = _extent(label).y, _OFF_CENTRE * label[0].phrase.size
        lasts = (last for last in range(start, len(rows)) if abs((rects[start].y0 + rects[last].y1) / 2 - y) < slack)
        last = next(lasts, None)
        # A label with a line for each of its rows is several labels.
        if last is None or 1 < last + 1 - start <= len(label):
            return []
        if passes(between(level, rects[start].y, rects[last].y), _extent(label).x):
            return []
        groups.append(Group(label, rows[start : last + 1]))
        start = last + 1
    return groups if start == len(rows) and not _fit_by_chance(groups) else []


def _fit_by_chance(groups: Sequence[Group]) -> bool:
    """As labels at the top of their rows may. Then none is between two rows, and the first label is either in the first
    row or under one of another kind, such as an opening balance.
    """
    filled = [{piece.columns.start for piece in row} for row in groups[0].rows]
    starts_above = len(filled) > 1 and filled[0] >= filled[len(filled) // 2]
    return not starts_above and all(len(group.rows) % 2 for group in groups)


def _labels(pieces: Sequence[Piece]) -> list[list[Piece]]:
    labels: list[list[Piece]] = []
    for piece in pieces:
        if not labels or piece.phrase.rect.y0 - labels[-1][-1].phrase.rect.y1 > _LINE_GAP * piece.phrase.size:
            labels.append([])
        labels[-1].append(piece)
    return labels


def _extent(pieces: Sequence[Piece]) -> Rect:
    return Rect.around(piece.phrase.rect for piece in pieces)
