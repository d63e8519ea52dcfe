"""Parting two tables that stand side by side, and were taken for one."""

from collections.abc import Sequence

from pagemill.layout.tables.rules import Rule, Rules, between, passes
from pagemill.rect import Rect
from pagemill.text.line import Line, rows

_LONG_RULE = 0.25
"""As a share of the width of both."""
_NEAR = 2.0
"""In ems: how far above or below its text a table's own rules may be."""
_MOST = 0.75
"""The share of a table's lines of print that have a label and a value."""


def side_by_side(guess: Rect, lines: Sequence[Line], rules: Rules, em: float) -> list[Rect]:
    """The guess, cut in two where all its rules break off and each side is a table of its own."""
    near = rules.inside(guess.grown(0, _NEAR * em)).level
    long = [rule for rule in near if rule.end - rule.start > _LONG_RULE * guess.width]
    for gap in sorted({rule.end + em / 2 for rule in long}):
        left, right = [rule for rule in long if rule.end < gap], [rule for rule in long if rule.start > gap]
        # A frame around both may cross the gap.
        if not right or any(rule.start <= gap <= rule.end and guess.y0 < rule.at < guess.y1 for rule in long):
            continue
        sides = [guess._replace(x1=gap), guess._replace(x0=gap)]
        is_framed = all(passes(between(rules.upright, x - em / 2, x + em / 2), guess.y) for x in _ends(left, right))
        if is_framed or _have_own_heights(left, right) or all(map(_is_whole, sides, (left, right), (lines, lines))):
            return sides
    return [guess]


def _ends(left: Sequence[Rule], right: Sequence[Rule]) -> tuple[float, float]:
    """Of the gap between them."""
    return max(rule.end for rule in left), min(rule.start for rule in right)


def _have_own_heights(left: Sequence[Rule], right: Sequence[Rule]) -> bool:
    ours, theirs = ({rule.at for rule in side} for side in (left, right))
    return min(len(ours - theirs), len(theirs - ours)) >= 2


def _is_whole(side: Rect, level: Sequence[Rule], lines: Sequence[Line]) -> bool:
    """Whether one rule runs across it, and its rows are labels with values beside them."""
    inside = [line for line in lines if side.holds(line.rect)]
    printed = rows(inside)
    labelled = sum(len(row) > 1 and row[0].text[0].isalpha() for row in printed)
    is_ruled = any(all(rule.start < line.rect.x < rule.end for line in inside) for rule in level)
    return is_ruled and labelled > max(_MOST * len(printed), 1)
