"""Groups of words that look apart on their own line, and that a table's other lines show to be one phrase."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise

from pagemill.layout.tables.numbers import MINUS, is_number
from pagemill.layout.tables.rules import Rule, between, passes
from pagemill.rect import Rect
from pagemill.text.line import Line, Trait, row_text

Groups = list[list[Line]]
"""The words of each phrase on one line of print."""

COLONS = (":", "：")
_DIGITS = re.compile(r"[+(]?\d{1,6}\)?|\d\d?/\d\d?")
"""A group in a telephone number, a code, a date or a time, or the fraction after a whole number."""
_BETWEEN_DIGITS = 0.35
"""In ems: an ordinary space."""
_MOST_DIGIT_GROUPS = 5


def regrouped(lines: list[Groups], upright: Sequence[Rule]) -> list[Groups]:
    lines = _with_minus_signs(_with_digit_groups(lines, upright), upright)
    return list(map(_with_colons, lines)) if _are_fields(lines) else lines


def word_gap(last: Line, word: Line) -> float:
    """In ems."""
    return (word.rect.x0 - last.rect.x1) / max(last.size, word.size, 0.1)


def is_ruled_off(last: Line, word: Line, upright: Sequence[Rule]) -> bool:
    return passes(between(upright, last.rect.x1 - 1, word.rect.x0 + 1), word.rect.y)


def _with_digit_groups(lines: list[Groups], upright: Sequence[Rule]) -> list[Groups]:
    """Digits a space apart, as in "020 7946 0958", are one value unless some line shows two columns there."""
    runs = [_runs_of_digits(line, upright) for line in lines]
    gaps = {(one[-1][-1].rect.x1, two[0][0].rect.x0) for line in runs for one, two in pairwise(line)}

    def joined(run: Groups) -> Groups:
        left, right = run[0][0].rect.x0, run[-1][-1].rect.x1
        is_one = 1 < len(run) <= _MOST_DIGIT_GROUPS and not any(left < start and end < right for start, end in gaps)
        return [list(chain(*run))] if is_one else run

    return [[group for run in line for group in joined(run)] for line in runs]


def _runs_of_digits(line: Groups, upright: Sequence[Rule]) -> list[Groups]:
    """OCR does not show how wide a space is."""
    runs = [line[:1]]
    for before, group in pairwise(line):
        last, word = before[-1], group[0]
        is_close = word_gap(last, word) <= _BETWEEN_DIGITS and not word.traits & (Trait.OCR | Trait.HIDDEN)
        are_digits = is_close and _DIGITS.fullmatch(last.text) and _DIGITS.fullmatch(word.text)
        if not are_digits or is_ruled_off(last, word, upright):
            runs.append([])
        runs[-1].append(group)
    return runs


def _with_minus_signs(lines: list[Groups], upright: Sequence[Rule]) -> list[Groups]:
    """A spreadsheet may set them flush left. Unlike dashes for nothing, they have only each other above and below."""
    neighbours = (pair for line in lines for pair in pairwise(line[1:]))
    pairs = [(sign, amount) for sign, amount in neighbours if len(sign) == 1 and sign[0].text in MINUS]
    signs = {sign[0] for sign, _ in pairs}
    if not signs:
        return lines
    cells = (group for line in lines if len(line) > 1 for group in line if group[0] not in signs)
    others = [Rect.around(word.rect for word in group) for group in cells]
    for sign, amount in pairs:
        if not (amount[-1].text[-1].isdecimal() and is_number(row_text(amount))):
            continue
        place, end = sign[0].rect, amount[-1].rect.x1
        if any(other.shared_width(place) > 0 for other in others) or is_ruled_off(sign[0], amount[0], upright):
            continue
        # A dash in every row joins the ends of a range.
        if sum(abs(other.x1 - end) < 1 for other in others) > 1 + sum(abs(s.rect.x0 - place.x0) < 1 for s in signs):
            amount.insert(0, sign.pop())
    return [list(filter(None, line)) for line in lines]


def _are_fields(lines: Sequence[Groups]) -> bool:
    """Whether colons stand in columns of their own. In a column of numbers, one stands for a number that is missing."""
    firsts = [group[0] for line in lines for group in line[1:]]
    colons = {word.rect._replace(y0=0, y1=0) for word in firsts if word.text in COLONS}
    return not any(word.rect.shared_width(colon) > 0 and is_number(word.text) for colon in colons for word in firsts)


def _with_colons(groups: Groups) -> Groups:
    """A form may set its colons in a column of their own. Each belongs to the label before it."""
    for label, value in pairwise(groups):
        if label and value[0].text in COLONS:
            label.append(value.pop(0))
    return list(filter(None, groups))
