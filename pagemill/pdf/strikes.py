"""Text with a line drawn through it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pagemill.pdf.content import Graphic
from pagemill.pdf.glyphs import Glyph
from pagemill.pdf.index import RunIndex
from pagemill.pdf.visibility import WHITE, is_alike
from pagemill.rect import Rect

_HEIGHT = (0.13, 0.55)
"""In ems above the baseline. An underline is lower, and the bar of a root is higher."""
_THICKEST = 0.35
"""In ems. MuPDF's box around a stroke is twice as thick as the stroke."""
_THICKEST_BAR = 8
"""In points, for the largest type."""
_OVERHANG = 1.5
"""In ems: how far a strike may go beyond its text. A table's rule or a chart's grid line goes further."""
_FLUSH, _TAB = 0.3, 10
"""In ems. A strike that is flush with one end of its text may go on through a tab at the other."""
_DASHES = frozenset("-–—−=<>←→")
"""A line through these alone is part of an arrow."""
_SHORTEST = 0.7
"""Of the width of the glyphs that a line crosses."""
_SPREAD = 0.3
"""In ems: a double strike lies within this. Lines that spread further are hatching or a gradient."""
_UNDERLINE = 3
"""In points: the most that an underline is thick, or away from its text."""
_TOUCHING = 3.0
"""In points, between two pieces of one line, which may be dashed."""


class _Bar(NamedTuple):
    rect: Rect
    colour: int


def mark_struck(graphics: Sequence[Graphic], index: RunIndex) -> None:
    """The line may be stroked, a thin rectangle, or what an annotation draws."""
    for turn in index.turns:
        turned = (_Bar(each.rect.turned(turn, 0, 0), each.colour or 0) for each in graphics if each.is_rectangle)
        heights: defaultdict[Glyph, list[float]] = defaultdict(list)
        struck: list[Glyph] = []
        for bar in _joined(bar for bar in turned if bar.rect.height < min(bar.rect.width, _THICKEST_BAR)):
            crossed = _crossed(bar.rect, index, turn)
            for glyph in crossed:
                heights[glyph].append(bar.rect.y)
            struck += _struck_by(bar, crossed) if crossed else ()
        for glyph in struck:
            glyph.is_struck = max(heights[glyph]) - min(heights[glyph]) < _SPREAD * glyph.style.size


def has_underlines(graphics: Sequence[Graphic], index: RunIndex) -> bool:
    """Whether a thin line runs through or just under any text."""
    bars = ((each.rect.turned(turn, 0, 0), turn) for turn in index.turns for each in graphics)
    return any(
        any(index.touching(bar.grown(0, _UNDERLINE), turn)) for bar, turn in bars if bar.height < _UNDERLINE < bar.width
    )


def _joined(bars: Iterable[_Bar]) -> Iterator[_Bar]:
    """A rule is often drawn cell by cell, and must be judged whole."""
    last = None
    for bar in sorted(bars, key=lambda bar: (round(bar.rect.y, 1), bar.rect.x0)):
        if last and round(bar.rect.y, 1) == round(last.rect.y, 1) and bar.rect.x0 - last.rect.x1 < _TOUCHING:
            last = _Bar(last.rect._replace(x1=max(last.rect.x1, bar.rect.x1)), last.colour)
            continue
        if last:
            yield last
        last = bar
    if last:
        yield last


def _crossed(bar: Rect, index: RunIndex, turn: int) -> list[Glyph]:
    y = bar.y
    return [
        glyph
        for run in index.touching(bar, turn)
        for glyph in run.glyphs
        if 0 < glyph.baseline - y < glyph.style.size and bar.x0 <= (glyph.x0 + glyph.x1) / 2 <= bar.x1
    ]


def _struck_by(bar: _Bar, crossed: list[Glyph]) -> list[Glyph]:
    """All that it crosses or nothing, so that an index in a struck-out line is struck out too."""
    letters = [glyph for glyph in crossed if glyph.text.strip()]
    hit = [glyph for glyph in letters if _is_through_middle(bar, glyph)]
    if 2 * len(hit) <= len(letters) or all(glyph.text in _DASHES for glyph in hit):
        return []
    left, right = min(glyph.x0 for glyph in crossed), max(glyph.x1 for glyph in crossed)
    less, more = sorted(overhang / hit[0].style.size for overhang in (left - bar.rect.x0, bar.rect.x1 - right))
    fits = more < _OVERHANG or (less < _FLUSH and more < _TAB)
    return letters if fits and bar.rect.width > _SHORTEST * (right - left) else []


def _is_through_middle(bar: _Bar, glyph: Glyph) -> bool:
    style = glyph.style
    is_seen = not is_alike(bar.colour, WHITE) or is_alike(bar.colour, style.colour)
    is_thin = bar.rect.height < _THICKEST * style.size
    is_level = _HEIGHT[0] < (glyph.baseline - bar.rect.y) / style.size < _HEIGHT[1]
    return is_seen and is_thin and is_level and not style.font.is_mathematical
