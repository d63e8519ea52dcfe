"""Numbers that are set flush right, less than a space or so before a column of text, as a spreadsheet prints them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from pagemill.layout.tables.numbers import is_number, is_sign
from pagemill.layout.tables.regrouping import Groups, word_gap
from pagemill.text.line import Line, Trait, row_text

_INEXACT = Trait.OCR | Trait.HIDDEN | Trait.MONOSPACED
"""The words of such lines have rough places, or line up by chance."""
_LEAST_ROWS = 2
_MOST_NUMBER_WORDS = 3

# In ems.
_ALIGNED = 0.03
_NARROWEST_SPACE, _WIDEST_SPACE = 0.21, 0.35


class _Start(NamedTuple):
    """A word that follows a number in its phrase."""

    line: int
    word: Line
    taken: float
    """Where the cell before the number ends."""


def split_adjoining(lines: list[Groups]) -> list[Groups]:
    """Unlike the unit in "12 kg", such text has a name of its own that begins exactly where it does."""
    if len(lines) <= _LEAST_ROWS:
        return lines
    for starts in _starts(lines).values():
        if len(starts) >= _LEAST_ROWS and (column := _named_lines(lines, starts)):
            for index in column:
                lines[index] = [part for group in lines[index] for part in _split(group, starts[0].word)]
    return lines


def _starts(lines: Sequence[Groups]) -> dict[int, list[_Start]]:
    """By their x, to a point."""
    starts = defaultdict(list)
    for index, line in enumerate(lines):
        for place, group in enumerate(line):
            for count, word in enumerate(group[1 : _MOST_NUMBER_WORDS + 1], 1):
                if not (word.traits & _INEXACT or is_sign(word.text)) and is_number(row_text(group[:count])):
                    taken = line[place - 1][-1].rect.x1 if place else 0
                    starts[round(word.rect.x0)].append(_Start(index, word, taken))
    return starts


def _named_lines(lines: Sequence[Groups], starts: Sequence[_Start]) -> range:
    """From the names of the two columns down. Empty if they have none, or if a cell runs through both."""
    first, x = starts[0].word, starts[0].word.rect.x0
    taken, texts = min(start.taken for start in starts), {start.word.text for start in starts}
    for index in range(starts[-1].line, -1, -1):
        words = list(chain(*lines[index]))
        if len(lines[index]) > 1 and any(
            word.rect.x0 < x < word.rect.x1 and not _begins(word, first) for word in words
        ):
            break
        for last, name in pairwise(words) if index < starts[0].line else ():
            is_spaced = _NARROWEST_SPACE < word_gap(last, name) < _WIDEST_SPACE
            if _begins(name, first) and not is_spaced and name.text not in texts and _is_own(last, lines[index], taken):
                return range(index, len(lines))
    return range(0)


def _is_own(name: Line, line: Groups, taken: float) -> bool:
    """Whether the phrase with this word heads the numbers, and not the column before them."""
    return any(name in group and group[0].rect.x0 > taken for group in line)


def _begins(word: Line, column: Line) -> bool:
    return abs(word.rect.x0 - column.rect.x0) < _ALIGNED * column.size


def _split(group: list[Line], column: Line) -> Groups:
    cut = next((index for index, word in enumerate(group) if _begins(word, column)), 0)
    return [group[:cut], group[cut:]] if cut else [group]
