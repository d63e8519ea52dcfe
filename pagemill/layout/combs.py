"""Comb fields: rows of small boxes in a form, with one character of a value in each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from pagemill.layout.tables.rules import Rule, Rules
from pagemill.rect import Rect
from pagemill.text.line import Line

_LEAST_BOXES = 4

# In ems.
_WIDEST = 2.0
"""Of a box. Those of a scale to tick, such as 1 to 5, are wider."""
_HIGHEST = 3.0
_NAMES_HEIGHT = 1.5


def join_combs(lines: Sequence[Line], rules: Rules, em: float) -> tuple[Sequence[Line], Rules]:
    """Each value becomes one line in one box."""
    for sides in _combs(rules.upright, em):
        box = Rect(sides[0].at, sides[0].start, sides[-1].at, sides[0].end)
        inside = sorted((line for line in lines if box.holds(line.rect)), key=lambda line: line.rect.x0)
        words = [word for line in inside for word in line.words()]
        texts = _by_box(words, sides)
        if len(words) < 2 or max(map(len, texts)) > 1 or sum(map(len, texts)) < len(words):
            continue
        if _are_columns(sides, lines, em):
            continue
        value = " ".join("".join(text or " " for text in texts).split())
        rect = Rect.around(word.rect for word in words)._replace(x0=box.x0 + em / 4)
        joined = inside[0]._replace(rect=rect, text=value, edges=())
        lines = [joined if line is inside[0] else line for line in lines if line not in inside[1:]]
        rules = Rules.of(rules.level, set(rules.upright) - set(sides[1:-1]))
    return lines, rules


def _by_box(words: Sequence[Line], sides: Sequence[Rule]) -> list[str]:
    return ["".join(word.text for word in words if a.at <= word.rect.x < b.at) for a, b in pairwise(sides)]


def _are_columns(sides: Sequence[Rule], lines: Sequence[Line], em: float) -> bool:
    """Whether each box has a name of its own over it, as the days of a week do. Those of "D D M M Y Y" repeat."""
    top = sides[0].start
    words = [word for line in lines if top - _NAMES_HEIGHT * em < line.rect.y < top for word in line.words()]
    names = _by_box(words, sides)
    return all(names) and any(len(list(run)) == 1 for _, run in groupby(names))


def _combs(upright: Sequence[Rule], em: float) -> Iterator[list[Rule]]:
    """The sides of each one's boxes, from the left."""
    rows: defaultdict[int, list[Rule]] = defaultdict(list)
    for rule in upright:
        if rule.end - rule.start < _HIGHEST * em:
            middle = round((rule.start + rule.end) / 2)
            rows[next((y for y in (middle - 1, middle + 1) if y in rows), middle)].append(rule)
    for row in rows.values():
        for is_narrow, run in groupby(pairwise(row), lambda pair: pair[1].at - pair[0].at < _WIDEST * em):
            if is_narrow and len(boxes := list(run)) >= _LEAST_BOXES:
                yield [boxes[0][0], *(right for _, right in boxes)]
