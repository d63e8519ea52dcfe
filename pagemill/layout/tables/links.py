"""The evidence that a phrase carries on the cell above it, or begins a new one."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise, starmap
from math import inf
from statistics import median
from typing import NamedTuple, Self

from pagemill.layout.tables import faults
from pagemill.layout.tables.columns import Piece, Pieces
from pagemill.layout.tables.phrases import OVERLAPPING, Phrase
from pagemill.text.joining import UNSPACED
from pagemill.text.line import Trait
from pagemill.text.patterns import BULLET

_UNFINISHED = re.compile(r"(?:^[$€£¥₹]|\w\s?[-,/&]|\b(?:and|or|of|the|for|to|with|by)|\s(?:in|on))$")
"""Alone, "in" and "on" may be a unit and a state."""
_UNSPACED = re.compile(f"[{UNSPACED}]")

# How strongly the text suggests one thing or the other, in the unit of `faults`.
_SURE, _LIKELY, _SLIGHT = 0.9, 0.5, 0.2

_PARAGRAPH = 0.7
"""A blank line after a sentence: not quite enough to start a row that has nothing else."""
_SMALLER = 0.92
"""Small print is less than this share of the size of the labels."""

# In ems.
_CLOSEST_LEADING, _WIDEST_LEADING = 1.1, 1.6
_NOTICEABLE, _SCAN_NOISE = 0.13, 0.3
"""Differences of pitch: one that is made on purpose, and one that OCR's boxes may have by chance."""
_SPACE = 0.3
_GUTTER = 2.0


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
        return min(max(-self.weight, 0), inf if _are_numbers(self.above.phrase, self.below.phrase) else most)

    @property
    def parted_cost(self) -> float:
        return max(self.weight, 0)


def find_links(lines: Pieces, header_lines: int) -> list[Link]:
    """From each piece of the body to the nearest above it, and between neighbouring lines that share no column."""
    body = lines[header_lines:]
    stacks = list(_stacks(body))
    weights = list(starmap(_Wording.of(lines[:header_lines], body).weigh, stacks))
    spacing = _Spacing.of(body, stacks, weights)
    links = [Link(*stack, spacing.weigh(stack, weight)) for stack, weight in zip(stacks, weights, strict=True)]
    stacked = {link.below.line for link in links if link.above.line + 1 == link.below.line}
    bridged = {line for link in links if link.weight >= 0 for line in range(link.above.line, link.below.line)}
    for upper, lower in pairwise(body):
        above, below = upper[0], lower[0]
        if below.line in stacked:
            continue
        if below.phrase.rect.y - above.phrase.rect.y < OVERLAPPING * below.phrase.size:
            links.append(Link(above, below, _SURE))
        elif above.line not in bridged:
            links.append(Link(above, below, -_SURE))
    return links


def _stacks(body: Pieces) -> Iterator[_Stack]:
    lowest: dict[int, Piece] = {}
    for line in body:
        for piece in line:
            over = [lowest[column] for column in piece.columns if column in lowest]
            if over and (above := max(over, key=lambda other: other.line)).line < piece.line:
                yield _Stack(above, piece)
            lowest.update(dict.fromkeys(piece.columns, piece))


def _are_numbers(above: Phrase, below: Phrase) -> bool:
    return above.is_number and below.is_number and not _UNFINISHED.search(above.text)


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
        is_spaced = len(close) < len(pitches) and 4 * sum(weight <= -_LIKELY for weight in close) < len(close)
        return cls(apart if is_spaced else min(_pitch_of_numbers(body) - _SCAN_NOISE, apart), apart)

    def weigh(self, stack: _Stack, wording: float) -> float:
        pitch = _pitch(*stack)
        if _are_numbers(stack.above.phrase, stack.below.phrase):
            return wording
        if pitch > self.apart and _is_next_paragraph(*stack):
            return -_PARAGRAPH
        if pitch > self.apart:
            return -_SURE if pitch > self.apart + _SCAN_NOISE or wording < _SURE else 0.0
        first, second = stack.above.phrase, stack.below.phrase
        may_go_on = first.is_number == second.is_number and not _is_heading(second)
        return max(wording, _LIKELY) if pitch < self.within and may_go_on else wording


def _pitch_of_numbers(body: Pieces) -> float:
    """The usual pitch between two lines of numbers, or between one and the farther of its neighbours."""
    pitches = [_pitch(upper[0], lower[0]) for upper, lower in pairwise(body)]
    has_numbers = [any(piece.phrase.is_number for piece in line[1:]) for line in body]
    direct = list(compress(pitches, map(all, pairwise(has_numbers))))
    return min(median(direct or [inf]), median(list(compress(map(max, pairwise(pitches)), has_numbers[1:])) or [0]))


def _is_next_paragraph(above: Piece, below: Piece) -> bool:
    is_aligned = abs(above.phrase.rect.x0 - below.phrase.rect.x0) < _SPACE * below.phrase.size
    return (
        is_aligned
        and below.columns.start > 0
        and above.phrase.text.endswith((".", "。"))
        and not below.phrase.is_number
    )


def _is_lone(line: Sequence[Piece]) -> bool:
    return line[0].columns.start == line[-1].columns.start > 0


def _small_print(body: Pieces) -> set[int]:
    """OCR's sizes are too rough to tell. Small capitals, bold type, and type that begins the body make headings."""
    sizes = [line[0].phrase.size for line in body if len(line) > 1 and Trait.OCR not in line[0].phrase.words[0].traits]
    largest = _SMALLER * median(sizes or [0])
    lone = (piece for piece, *others in body if not others and piece.phrase.size < largest)
    small = {piece.line for piece in lone if not piece.phrase.is_bold and not piece.phrase.text.isupper()}
    return set() if small and body[0][0].line in small else small


def _is_heading(phrase: Phrase) -> bool:
    return phrase.text.endswith(":") and not phrase.text[0].islower()


@dataclass(frozen=True)
class _Wording:
    """What the text of two lines says, given how far the text of each column reaches."""

    lefts: dict[int, float]
    rights: dict[int, float]
    lower_case: Collection[int]
    """The columns whose first cell begins with a small letter. There, such a letter is no sign of a wrapped line."""
    lone: Collection[int]
    """The lines that have text in one column, and no label."""
    small_print: Collection[int]
    """The lines that describe the item above them in smaller type."""

    @classmethod
    def of(cls, header: Pieces, body: Pieces) -> Self:
        lefts: dict[int, float] = {}
        rights: dict[int, float] = {}
        for piece in (piece for line in body for piece in line if len(piece.columns) == 1):
            column, rect = piece.columns.start, piece.phrase.rect
            lefts[column] = min(lefts.get(column, inf), rect.x0)
            rights[column] = max(rights.get(column, -inf), rect.x1)
        names = {piece.columns.start: piece.phrase.rect.x0 for line in header for piece in line}
        firsts = {piece.columns.start: piece.phrase.text for line in reversed(body) for piece in line}
        lower_case = {column for column, text in firsts.items() if text[0].islower()}
        return cls(
            names | lefts, rights, lower_case, {line[0].line for line in body if _is_lone(line)}, _small_print(body)
        )

    def weigh(self, above: Piece, below: Piece) -> float:
        first, second = above.phrase, below.phrase
        if _are_numbers(first, second):
            return -faults.STACKED_NUMBERS
        if _UNFINISHED.search(first.text):
            return _SURE
        if first.text.endswith(":") and second.text.endswith(":"):
            return -_SURE
        if below.line in self.small_print:
            return _SURE
        if BULLET.match(second.text):
            return 0.0
        is_detail = below.line in self.lone and not first.is_number
        changes = first.is_bold != second.is_bold or (first.is_number != second.is_number and not is_detail)
        widens = len(above.columns) == 1 < len(below.columns)
        if (changes or widens or _is_heading(first) or _is_heading(second)) and not self._runs_on(above, below):
            is_title = first.is_bold and not second.is_bold and not second.is_number and below.columns.start > 0
            return -_SLIGHT if is_title else -_LIKELY
        # A second line of details, as under a payment or an item, is broken on purpose.
        return max(self._by_room(above, below), 0.0 if below.line in self.lone else -inf)

    def _runs_on(self, above: Piece, below: Piece) -> bool:
        """Whether a small letter shows that it is the middle of a cell."""
        is_telling = below.columns.start not in self.lower_case and not above.phrase.is_number
        return is_telling and below.phrase.text[0].islower()

    def _by_room(self, above: Piece, below: Piece) -> float:
        """A line wraps only when its next word does not fit."""
        first, second, is_label = above.phrase, below.phrase, below.columns.start == 0
        next_word = second.size if _UNSPACED.match(second.text) else second.words[0].rect.width
        needed = first.rect.x1 + next_word + _SPACE * first.size
        if needed < self.rights.get(above.columns[-1], -inf) - first.size:
            return -_SURE if is_label and not second.text.startswith("(") else -_LIKELY
        starts_small = self._runs_on(above, below) or second.text[0] in "(&"
        if starts_small and (len(first.words) > 1 or not first.text[0].islower()):
            return _SURE
        if needed < self.lefts.get(above.columns.stop, -inf) - _GUTTER * first.size:
            return -_LIKELY if is_label else -_SLIGHT
        if first.text.endswith(".") or (len(first.words) == 1 and not _UNSPACED.match(first.text)):
            return -_SLIGHT
        return _LIKELY if is_label and second.rect.x0 > first.rect.x0 + _SPACE * first.size else -_SLIGHT / 2
