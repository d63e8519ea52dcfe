"""From a table's words to its phrases: words so close together that they most likely share a cell."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, zip_longest
from statistics import median
from typing import Self

from pagemill.layout.tables.adjoining import split_adjoining
from pagemill.layout.tables.numbers import CLOSERS, CURRENCY, is_number
from pagemill.layout.tables.regrouping import is_ruled_off, regrouped, word_gap
from pagemill.layout.tables.rules import Rule
from pagemill.rect import Rect
from pagemill.text.line import Line, Trait, is_right_to_left, row_text, rows

_LEADER = re.compile(r"([.·…]{6,}|[.·…]{4,}$|^[.·…]+$)")
"""A few dots before a word's last digits stand for hidden ones, as in a card's number."""
_JOINING_DOTS = re.compile(r"\.{2,3}|[·…]")
_NO_VALUE = re.compile(r"\.{2,3}|…")
_TYPED_RULE, _DASHES = re.compile(r"[-=─━]{6,}"), re.compile(r"[-=─━]{2,}")
_BLANK = re.compile(r"_{6,}")
"""A rule if its line has nothing else, and otherwise a cell to fill in."""
_MARKERS = frozenset("•◦▪■●○<>")
_ONE_VALUE = re.compile(r"[^\d.,]*\d{1,3} \d{3}(?:[.,]\d+)?\D*|\d+[-./]\d+[-./]\d+ \d\d?:\d\d(?::\d\d)?")
"""A number with a space between its thousands, or a date with its time."""

OVERLAPPING = 0.8
"""In ems. Lines of print with a smaller pitch are one row, whose cells are centred on each other."""
_LETTER = 0.5
"""In ems: the usual width of one."""

# The widest gap inside a phrase, in ems.
_SPACE, _SCANNED_SPACE, _MONOSPACED_SPACE = 0.52, 0.65, 0.9
_JUSTIFIED_SPACE = 1.0
_BETWEEN_NUMBERS = 0.2
_BESIDE_SIGN = 2.0

_LEAST_SPACES, _UNEVEN = 4, 1.25
"""How many spaces show a line's usual one, and how many times wider than that a space may be."""


@dataclass(slots=True, eq=False)
class Phrase:
    words: Sequence[Line]
    """From the left."""
    rect: Rect
    text: str
    size: float
    is_number: bool

    @classmethod
    def of(cls, words: Sequence[Line]) -> Self:
        if len(words) == 1:
            return cls(words, words[0].rect, words[0].text, words[0].size, is_number(words[0].text))
        text = row_text(words[::-1] if is_right_to_left(words) else words)
        size = max(words, key=lambda word: len(word.text)).size
        return cls(words, Rect.around(word.rect for word in words), text, size, is_number(text))

    @property
    def is_bold(self) -> bool:
        return Trait.BOLD in self.words[0].traits


Printed = Sequence[Sequence[Phrase]]
"""The phrases on each line of print, from the left."""


def middle(line: Iterable[Phrase]) -> float:
    return max(line, key=lambda phrase: phrase.rect.width).rect.y


def extent(printed: Printed) -> Rect:
    return Rect.around(phrase.rect for line in printed for phrase in line)


def typed_rules(words: Iterable[Line]) -> list[Rule]:
    return [
        Rule(word.rect.y1 if word.text[0] == "_" else word.rect.y, word.rect.x0, word.rect.x1)
        for word in words
        if _TYPED_RULE.fullmatch(word.text) or _BLANK.fullmatch(word.text)
    ]


def cell_words(words: Iterable[Line]) -> list[Line]:
    """Without dot leaders and typed rules, which belong to no cell. Short dashes beside such a rule are part of it."""
    words = list(words)
    ruled = {word.rect.y for word in words if _TYPED_RULE.fullmatch(word.text)}
    kept = [word for word in words if not (word.rect.y in ruled and _DASHES.fullmatch(word.text))]
    signs = {trio[1] for trio in zip(kept, kept[1:], kept[2:], strict=False) if _joins_words(*trio)}
    signs.update(_missing_values(kept))
    return [part for word in kept for part in ([word] if word in signs else _without_leader(word))]


def phrase_rows(words: Sequence[Line], upright: Sequence[Rule]) -> list[list[Phrase]]:
    level = rows([word for word in words if word.is_level])
    level = [row for row in level if not all(_BLANK.fullmatch(word.text) for word in row)]
    groups = [_groups(sorted(row, key=lambda word: word.rect.x0), upright) for row in level]
    printed = [list(map(Phrase.of, line)) for line in split_adjoining(regrouped(groups, upright))]
    # A heading on its side joins the line at its foot.
    for word in words:
        if not word.is_level and printed:
            min(printed, key=lambda line: abs(line[0].rect.y1 - word.rect.y1)).append(Phrase.of([word]))
    return [sorted(line, key=lambda phrase: phrase.rect.x0) for line in printed]


def _joins_words(before: Line, dots: Line, after: Line) -> bool:
    """As in "2 ... 15" or "N · m"."""
    if not _JOINING_DOTS.fullmatch(dots.text) or _LEADER.search(before.text) or _LEADER.search(after.text):
        return False
    return max(abs(word_gap(before, dots)), abs(word_gap(dots, after))) < _SPACE


def _missing_values(words: Sequence[Line]) -> list[Line]:
    """Two or three dots in a column of numbers say that one is not known."""
    if not (dots := [word for word in words if _NO_VALUE.fullmatch(word.text)]):
        return []
    places = {round(x) for word in words if word.text[-1].isdecimal() for x in (word.rect.x, word.rect.x1)}
    return [each for each in dots if not places.isdisjoint(range(int(each.rect.x0), int(each.rect.x1) + 2))]


def _without_leader(word: Line) -> Iterator[Line]:
    """What stands before, between and after them."""
    parts = _LEADER.split(word.text)
    if len(parts) == 1:
        yield word
        return
    texts, leaders = parts[::2], parts[1::2]
    letters, x = sum(map(len, texts)), word.rect.x0
    letter = min(_LETTER * word.size, word.rect.width / max(letters, 1))
    dot = (word.rect.width - letter * letters) / (len(word.text) - letters)
    for text, leader in zip_longest(texts, leaders, fillvalue=""):
        if text:
            yield word._replace(text=text, rect=word.rect._replace(x0=x, x1=x + letter * len(text)))
        x += letter * len(text) + dot * len(leader)


def _groups(words: list[Line], upright: Sequence[Rule]) -> list[list[Line]]:
    """The words of each phrase."""
    groups, signs_follow, space = [[words[0]]], _signs_follow(words), _widest_space(words)
    for last, word in pairwise(words):
        if not _is_amount(last, word, signs_follow=signs_follow) and _is_apart(groups[-1], word, upright, space):
            groups.append([])
        groups[-1].append(word)
    return groups


def _signs_follow(words: Sequence[Line]) -> bool:
    """Whether the line has "5 €" and not "€ 5". A sign that is set flush left is nearer to the amount before it."""
    first = next((index for index, word in enumerate(words) if word.text in CURRENCY), 0)
    if not first or not is_number(words[first - 1].text):
        return False
    is_close = word_gap(words[first - 1], words[first]) < _SPACE
    return words[-1].text in CURRENCY or (is_close and words[first].text != "$")


def _is_amount(last: Line, word: Line, *, signs_follow: bool) -> bool:
    """Accounts set a number's signs apart from it, even in a box of their own."""
    if word.text in CLOSERS or (signs_follow and word.text in CURRENCY):
        return is_number(last.text) and word_gap(last, word) < _BESIDE_SIGN
    return last.text in CURRENCY and not signs_follow and is_number(word.text)


def _is_apart(phrase: Sequence[Line], word: Line, upright: Sequence[Rule], space: float) -> bool:
    last = phrase[-1]
    if upright and is_ruled_off(last, word, upright):
        return True
    begins_amount = word.text in CURRENCY and is_number(row_text(phrase))
    return begins_amount or word_gap(last, word) > _widest_gap(phrase, word, space)


def _widest_gap(phrase: Sequence[Line], word: Line, space: float) -> float:
    last = phrase[-1]
    if len(phrase) == 1 and last.text in _MARKERS:
        return _BESIDE_SIGN
    begins_number = word.text[0].isdigit() or word.text[0] in CURRENCY
    are_numbers = last.text[-1].isdigit() and begins_number and is_number(last.text) and is_number(word.text)
    if (
        are_numbers
        and word.text not in CURRENCY
        and not _ONE_VALUE.fullmatch(f"{last.text} {word.text}")
        and is_number(phrase[0].text)
    ):
        return _BETWEEN_NUMBERS
    return max(space, _MONOSPACED_SPACE) if Trait.MONOSPACED in word.traits else space


def _widest_space(words: Sequence[Line]) -> float:
    """On this line. Justified text has wide spaces, but all alike."""
    least = _SCANNED_SPACE if words[0].traits & (Trait.OCR | Trait.HIDDEN) else _SPACE
    spaces = [word_gap(last, word) for last, word in pairwise(words) if word.text[0].islower()]
    usual = median(spaces) if len(spaces) >= _LEAST_SPACES else 0
    return max(least, _UNEVEN * usual) if usual < _JUSTIFIED_SPACE else least
