"""What the words of two lines say about whether they are in one cell."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from statistics import median
from typing import Self

from pagemill.layout.tables import faults
from pagemill.layout.tables.columns import Piece, Pieces
from pagemill.layout.tables.phrases import Phrase
from pagemill.text.joining import UNSPACED
from pagemill.text.line import Trait
from pagemill.text.patterns import BULLET

_UNFINISHED = re.compile(r"(?:^[$€£¥₹]|\w\s?[-,/&]|\b(?:and|or|of|the|for|to|with|by)|\s(?:in|on))$")
"""Alone, "in" and "on" may be a unit and a state."""
_MINUS = re.compile(r"\d[.,]\d\d-$|^([A-Z])\1{0,2}-$")
"""After an amount or a grade, a hyphen is a minus sign."""
_WHOLE_NEGATIVE = re.compile(r"\D*(?!0|(?:19|20)\d\d-)\d[\d\s.,'’]*-")
"""Or the first half of a range that wraps. A year, and a code that begins with a zero, are no amounts."""
_UNSPACED = re.compile(f"[{UNSPACED}]")

# How strongly the text suggests one thing or the other, in the unit of `faults`.
SURE, LIKELY, _SLIGHT = 0.9, 0.5, 0.2

_SMALLER = 0.92
"""Small print is less than this share of the size of the labels."""

# In ems.
SPACE = 0.3
_GUTTER = 2.0
_INDENT = 3.0
_SHORT_VALUE = 7.0


def are_numbers(above: Phrase, below: Phrase) -> bool:
    return above.is_number and below.is_number and not _is_unfinished(above)


def _is_unfinished(phrase: Phrase) -> bool:
    return bool(_UNFINISHED.search(phrase.text)) and not _MINUS.search(phrase.text)


def _is_lone(line: Sequence[Piece]) -> bool:
    return line[0].columns.start == line[-1].columns.start > 0


def _small_print(body: Pieces) -> set[int]:
    """OCR's sizes are too rough to tell. Small capitals, bold type, and type that begins the body make headings."""
    sizes = [line[0].phrase.size for line in body if len(line) > 1 and Trait.OCR not in line[0].phrase.words[0].traits]
    largest = _SMALLER * median(sizes or [0])
    lone = (piece for piece, *others in body if not others and piece.phrase.size < largest)
    small = {piece.line for piece in lone if not piece.phrase.is_bold and not piece.phrase.text.isupper()}
    return set() if small and body[0][0].line in small else small


def _group_labels(body: Pieces) -> set[int]:
    """Lone labels over indented lines, if the body begins with one. Otherwise they may be the ends of long labels."""

    def heads(line: Sequence[Piece], below: Piece) -> bool:
        label = line[0].phrase
        is_indented = SPACE < (below.phrase.rect.x0 - label.rect.x0) / max(label.size, 0.1) < _INDENT
        return len(line) == 1 and below.columns.start == 0 and is_indented and label.text[0].isupper()

    if len(body) < 2 or not heads(body[0], body[1][0]):
        return set()
    left = body[0][0].phrase.rect.x0
    return {
        line[0].line
        for (above, line), (_, below) in pairwise(pairwise(body))
        if above[-1].phrase.is_number and heads(line, below[0]) and abs(line[0].phrase.rect.x0 - left) < 1
    }


def is_heading(phrase: Phrase) -> bool:
    return phrase.text.endswith(":") and not phrase.text[0].islower()


@dataclass(frozen=True)
class Wording:
    """What the text of two lines says, given how far the text of each column reaches."""

    lefts: dict[int, float]
    rights: dict[int, float]
    lower_case: Collection[int]
    """The columns whose first cell begins with a small letter. There, such a letter is no sign of a wrapped line."""
    lone: Collection[int]
    """The lines that have text in one column, and no label."""
    small_print: Collection[int]
    """The lines that describe the item above them in smaller type."""
    labelled: Collection[int]
    """The lines whose label begins with a capital."""
    opened: dict[int, int]
    """The first column that has text, for each line that does not begin with a small letter."""
    group_labels: Collection[int]
    """The lines that head the indented rows under them."""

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
        lone = {line[0].line for line in body if _is_lone(line)}
        labelled = {first.line for first, *_ in body if first.columns.start == 0 and first.phrase.text[0].isupper()}
        opened = {first.line: first.columns.start for first, *_ in body if not first.phrase.text[0].islower()}
        return cls(names | lefts, rights, lower_case, lone, _small_print(body), labelled, opened, _group_labels(body))

    def weigh(self, above: Piece, below: Piece) -> float:
        first, second = above.phrase, below.phrase
        if are_numbers(first, second) or self._ends_in_minus(above, below):
            return -faults.STACKED_NUMBERS
        if _is_unfinished(first):
            return SURE
        if first.text.endswith(":") and second.text.endswith(":"):
            return -SURE
        if below.line in self.small_print:
            return SURE
        if below.line in self.group_labels:
            return -SURE
        if BULLET.match(second.text):
            return 0.0
        is_detail = below.line in self.lone and not first.is_number
        changes = first.is_bold != second.is_bold or (first.is_number != second.is_number and not is_detail)
        widens = len(above.columns) == 1 < len(below.columns)
        if (changes or widens or is_heading(first) or is_heading(second)) and not self._runs_on(above, below):
            is_title = first.is_bold and not second.is_bold and not second.is_number and below.columns.start > 0
            return -_SLIGHT if is_title else -LIKELY
        # A second line of details, as under a payment or an item, is broken on purpose.
        return max(self._by_room(above, below), 0.0 if below.line in self.lone else -inf)

    def _ends_in_minus(self, above: Piece, below: Piece) -> bool:
        """Whether the number under one such as "1,200-" has a label or a minus of its own, and so ends no range."""
        first, second = above.phrase, below.phrase
        if not (first.is_number and second.is_number and _WHOLE_NEGATIVE.fullmatch(first.text)):
            return False
        return self.opened.get(below.line, inf) < below.columns.start or second.text.endswith("-")

    def _runs_on(self, above: Piece, below: Piece) -> bool:
        """Whether a small letter shows that it is the middle of a cell."""
        is_telling = below.columns.start not in self.lower_case and not above.phrase.is_number
        if below.columns.start > 0 and below.line in self.labelled and self._is_short(above, below):
            return False  # A value such as "closed" or "free", beside a label of its own.
        return is_telling and below.phrase.text[0].islower()

    def _is_short(self, above: Piece, below: Piece) -> bool:
        """Whether it is a word or two, with room after it for the next."""
        rect, em = above.phrase.rect, above.phrase.size
        needed = rect.x1 + below.phrase.words[0].rect.width + _GUTTER * em
        return rect.width < _SHORT_VALUE * em and needed < self.lefts.get(above.columns.stop, inf)

    def _by_room(self, above: Piece, below: Piece) -> float:
        """A line wraps only when its next word does not fit."""
        first, second, is_label = above.phrase, below.phrase, below.columns.start == 0
        next_word = second.size if _UNSPACED.match(second.text) else second.words[0].rect.width
        needed = first.rect.x1 + next_word + SPACE * first.size
        if needed < self.rights.get(above.columns[-1], -inf) - first.size:
            return -SURE if is_label and not second.text.startswith("(") else -LIKELY
        starts_small = self._runs_on(above, below) or second.text[0] in "(&"
        if starts_small and (len(first.words) > 1 or not first.text[0].islower()):
            return SURE
        if needed < self.lefts.get(above.columns.stop, -inf) - _GUTTER * first.size:
            return -LIKELY if is_label else -_SLIGHT
        if first.text.endswith(".") or (len(first.words) == 1 and not _UNSPACED.match(first.text)):
            return -_SLIGHT
        return LIKELY if is_label and second.rect.x0 > first.rect.x0 + SPACE * first.size else -_SLIGHT / 2
