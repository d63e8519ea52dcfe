"""The evidence that a phrase carries on the cell above it, or begins a new one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise, starmap
from math import inf
from statistics import median
from typing import NamedTuple, Self

from pagemill.layout.tables.columns import Piece, Pieces
from pagemill.layout.tables.phrases import OVERLAPPING
from pagemill.layout.tables.wording import LIKELY, SPACE, SURE, Wording, are_numbers, is_heading
from pagemill.text.line import Trait

_PARAGRAPH = 0.7
"""A blank line after a sentence: not quite enough to start a row that has nothing else."""

# In ems.
_CLOSEST_LEADING, _WIDEST_LEADING = 1.1, 1.6
_NOTICEABLE, _SCAN_NOISE = 0.13, 0.3
"""Differences of pitch: one that is made on purpose, and one that OCR's boxes may have by chance."""


class _Stack(NamedTuple):
    above: Piece
    below: Piece


class Link(NamedTuple):
    above: Piece
    below: Piece
    weight: float
    """Positive: the cost of parting them. Negative: minus the cost of having them in one row."""

    def joined_cost(self, most: float = inf) -> float:
        """`most` is all that a line break can cost there. Nothing excuses two numbers."""
        return min(max(-self.weight, 0), inf if are_numbers(self.above.phrase, self.below.phrase) else most)

    @property
    def parted_cost(self) -> float:
        return max(self.weight, 0)


def find_links(lines: Pieces, header_lines: int) -> list[Link]:
    """From each piece of the body to the nearest above it, and between neighbouring lines that share no column."""
    body = lines[header_lines:]
    stacks = list(_stacks(body))
    weights = list(starmap(Wording.of(lines[:header_lines], body).weigh, stacks))
    spacing = _Spacing.of(body, stacks, weights)
    links = [Link(*stack, spacing.weigh(stack, weight)) for stack, weight in zip(stacks, weights, strict=True)]
    if ends := _ends_of_entries(body):
        return [_within_entries(link, ends) for link in links]
    stacked = {link.below.line for link in links if link.above.line + 1 == link.below.line}
    bridged = {line for link in links if link.weight >= 0 for line in range(link.above.line, link.below.line)}
    for upper, lower in pairwise(body):
        above, below = upper[0], lower[0]
        if below.line in stacked:
            continue
        if below.phrase.rect.y - above.phrase.rect.y < OVERLAPPING * below.phrase.size:
            links.append(Link(above, below, SURE))
        elif above.line not in bridged:
            links.append(Link(above, below, -SURE))
    return links


def _stacks(body: Pieces) -> Iterator[_Stack]:
    lowest: dict[int, Piece] = {}
    for line in body:
        for piece in line:
            over = [lowest[column] for column in piece.columns if column in lowest]
            if over and (above := max(over, key=lambda other: other.line)).line < piece.line:
                yield _Stack(above, piece)
            lowest.update(dict.fromkeys(piece.columns, piece))


def _ends_of_entries(body: Pieces) -> set[int]:
    """The lines with amounts, if entries have their dates on the first line and their amounts on the last."""
    ends = {line[0].line for line in body if line[-1].columns.start > 1 and line[-1].phrase.is_number}
    opened = [(upper, lower) for upper, lower in pairwise(body) if upper[0].line not in ends]
    go_on = all(lower[0].columns.start == upper[-1].columns.start > 0 for upper, lower in opened)
    dated = sum(upper[0].columns.start == 0 for upper, _ in opened)
    return ends if go_on and dated > 1 and body[-1][0].line in ends else set()


def _within_entries(link: Link, ends: set[int]) -> Link:
    is_within = ends.isdisjoint(range(link.above.line, link.below.line))
    return link._replace(weight=SURE if is_within else min(link.weight, -SURE))


def _pitch(above: Piece, below: Piece) -> float:
    """In ems."""
    first, second = above.phrase, below.phrase
    return (second.rect.y1 - first.rect.y1) / max(first.size, second.size, 0.1)


@dataclass(frozen=True)
class _Spacing:
    """What the pitch of two lines says in this table. All is in ems."""

    within: float
    """Lines closer than this are in one cell. It is zero where rows are set as close as wrapped lines."""
    apart: float
    """Lines farther apart than this are in two rows."""

    @classmethod
    def of(cls, body: Pieces, stacks: Sequence[_Stack], wording: Sequence[float]) -> Self:
        pitches = [_pitch(*stack) for stack in stacks]
        is_scan = any(Trait.OCR in line[0].phrase.words[0].traits for line in body)
        leading = sorted(pitches)[len(pitches) // 10] if pitches else 0
        apart = min(max(leading, _CLOSEST_LEADING) + (_SCAN_NOISE if is_scan else _NOTICEABLE), _WIDEST_LEADING)
        close = [weight for pitch, weight in zip(pitches, wording, strict=True) if pitch <= apart]
        is_spaced = len(close) < len(pitches) and 4 * sum(weight <= -LIKELY for weight in close) < len(close)
        return cls(apart if is_spaced else min(_pitch_of_numbers(body) - _SCAN_NOISE, apart), apart)

    def weigh(self, stack: _Stack, wording: float) -> float:
        pitch = _pitch(*stack)
        if are_numbers(stack.above.phrase, stack.below.phrase):
            return wording
        if pitch > self.apart and _is_next_paragraph(*stack):
            return -_PARAGRAPH
        if pitch > self.apart:
            return -SURE if pitch > self.apart + _SCAN_NOISE or wording < SURE else 0.0
        first, second = stack.above.phrase, stack.below.phrase
        may_go_on = first.is_number == second.is_number and not is_heading(second)
        return max(wording, LIKELY) if pitch < self.within and may_go_on else wording


def _pitch_of_numbers(body: Pieces) -> float:
    """The usual pitch between two lines of numbers, or between one and the farther of its neighbours."""
    pitches = [_pitch(upper[0], lower[0]) for upper, lower in pairwise(body)]
    has_numbers = [any(piece.phrase.is_number for piece in line[1:]) for line in body]
    direct = list(compress(pitches, map(all, pairwise(has_numbers))))
    return min(median(direct or [inf]), median(list(compress(map(max, pairwise(pitches)), has_numbers[1:])) or [0]))


def _is_next_paragraph(above: Piece, below: Piece) -> bool:
    is_aligned = abs(above.phrase.rect.x0 - below.phrase.rect.x0) < SPACE * below.phrase.size
    return (
        is_aligned
        and below.columns.start > 0
        and above.phrase.text.endswith((".", "。"))
        and not below.phrase.is_number
    )
