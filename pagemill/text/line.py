"""A line of text on a page, from the file or from OCR, and how lines are put in order."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntFlag, auto
from itertools import accumulate, pairwise
from typing import NamedTuple

from pagemill.rect import Rect
from pagemill.text.joining import Vocabulary, join_lines

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
CONTENTS_LINE = re.compile(r"(?:[.·…] ?){4}\s*(\d{1,4})$")
"""The end of an entry in a table of contents."""
EDGE_STEPS = 10_000
"""Whole numbers are short in JSON, and this many place a word to a tenth of a point."""
_NEAR_ROWS = 3
"""How many rows above and below a line may be its own. Only overlapping rows make it more than one."""
_WORD = re.compile(r"\S+")


class Trait(IntFlag):
    BOLD = auto()
    MONOSPACED = auto()
    VERTICAL = auto()
    """Chinese or Japanese, written downwards."""
    MATHEMATICS = auto()
    GAPPY = auto()
    """Legible, but a few glyphs have no Unicode."""
    GARBLED = auto()
    """The text is not what the page shows."""
    HIDDEN = auto()
    """Not painted, or painted over: usually an old OCR layer."""
    OCR = auto()
    """Read by our own OCR."""
    WATERMARK = auto()
    """Written at a slant, or stamped across other lines, so its box covers much that is not its own."""


UNSOUND = Trait.MATHEMATICS | Trait.GAPPY | Trait.GARBLED | Trait.HIDDEN
"""A line with any of these is better read by a model."""


class Line(NamedTuple):
    """A tuple, so that a page of them is small as JSON and quick to parse."""

    rect: Rect
    text: str
    size: float
    traits: Trait = Trait(0)
    turn: int = 0
    """How far the page must be turned clockwise for this line to stand upright."""
    confidence: float = 1.0
    """OCR's own score, for a line that it read."""
    edges: tuple[int, ...] = ()
    """The left and right of each word when the line stands upright, in `EDGE_STEPS` of its width. Empty if unknown."""
    font: str = ""
    colour: int = 0
    """As 0xRRGGBB. This and the font are those of most of the line, and are known only from a file."""

    @property
    def is_level(self) -> bool:
        return self.turn == 0 and Trait.VERTICAL not in self.traits

    def words(self) -> list["Line"]:
        """Each in its own place. Without `edges`, as if all letters were equally wide."""
        texts, edges, steps = self.text.split(), self.edges, EDGE_STEPS
        if len(edges) != 2 * len(texts):
            edges, steps = tuple(edge for word in _WORD.finditer(self.text) for edge in word.span()), len(self.text)
        turn = (self.turn + 270) % 360 if Trait.VERTICAL in self.traits else self.turn
        left, top, right, bottom = self.rect.turned(turn, 0, 0)
        step, rest = (right - left) / max(steps, 1), (self.size, self.traits, self.turn, self.confidence)
        return [
            Line(Rect(left + start * step, top, left + end * step, bottom).turned(-turn % 360, 0, 0), text, *rest)
            for text, start, end in zip(texts, edges[::2], edges[1::2], strict=True)
        ]


class Look(NamedTuple):
    """How text is set."""

    size: float
    """To half a point."""
    is_bold: bool
    font: str
    colour: int


def usual_look(lines: Iterable[Line]) -> Look:
    """That of the most characters."""
    looks: Counter[Look] = Counter()
    for line in lines:
        size = max(round(2 * line.size), 1) / 2
        looks[Look(size, Trait.BOLD in line.traits, line.font, line.colour)] += len(line.text)
    return max(looks, key=looks.__getitem__)


def length(lines: Iterable[Line]) -> int:
    return sum(len(line.text) for line in lines)


def mostly(trait: Trait, lines: Sequence[Line], share: float = 0.5) -> bool:
    return length(line for line in lines if trait in line.traits) > share * length(lines)


def is_right_to_left(lines: Sequence[Line]) -> bool:
    return 3 * sum(len(RIGHT_TO_LEFT.findall(line.text)) for line in lines) > length(lines)


def usual_size(lines: Iterable[Line]) -> float:
    """The median over characters."""
    sizes = sorted((line.size, len(line.text)) for line in lines)
    totals = list(accumulate(count for _, count in sizes))
    return sizes[bisect_left(totals, totals[-1] / 2)][0]


def usual_turn(lines: Iterable[Line]) -> int:
    turns: Counter[int] = Counter()
    for line in lines:
        turns[line.turn] += len(line.text)
    return max(turns, key=turns.__getitem__, default=0)


def rows(lines: Sequence[Line]) -> list[list[Line]]:
    """The lines of one block in reading order, with those that stand side by side together."""
    if len(lines) == 1:
        return [[lines[0]]]
    turn = (usual_turn(lines) + (270 if mostly(Trait.VERTICAL, lines) else 0)) % 360
    placed = [(line.rect.turned(turn, 0, 0), line) for line in lines]
    bands: list[tuple[Rect, list[tuple[Rect, Line]]]] = []
    middles: list[float] = []
    # The longest lines set the rows, and scraps such as exponents then join the one that they overlap most.
    for rect, line in sorted(placed, key=lambda pair: -pair[0].width):
        place = bisect_right(middles, rect.y)
        neighbours = bands[max(place - _NEAR_ROWS, 0) : place + _NEAR_ROWS]
        near = max(neighbours, key=lambda band: (band[0].shared_height(rect), band[0].width), default=None)
        if near and _is_beside(rect, near[0]):
            near[1].append((rect, line))
        else:
            bands.insert(place, (rect, [(rect, line)]))
            middles.insert(place, rect.y)
    return [_across(members) for _, members in bands]


def _is_beside(rect: Rect, row: Rect) -> bool:
    needed = 0.75 if row.shared_width(rect) > 2 * rect.height else 0.4
    return row.shared_height(rect) > needed * min(rect.height, row.height)


def _across(members: list[tuple[Rect, Line]]) -> list[Line]:
    backwards = len(members) > 1 and is_right_to_left([line for _, line in members])
    return [line for _, line in sorted(members, key=lambda pair: pair[0].x0, reverse=backwards)]


def row_text(row: Sequence[Line]) -> str:
    return " ".join(word for line in row for word in line.text.split())


def paragraph(lines: Sequence[Line], vocabulary: Vocabulary | None = None) -> str:
    """The lines joined, except where one was ended on purpose, as in an address, an index or a poem."""
    printed = rows(lines)
    texts = [row_text(row) for row in printed]
    if len(printed) < 2 or not all(line.is_level for line in lines) or is_right_to_left(lines):
        return join_lines(texts, vocabulary)
    right = max(line.rect.x1 for line in lines)
    spare = [_spare_room(row, below, right) for row, below in pairwise(printed)]
    is_list = len(spare) >= 3 and sum(room > 1 for room in spare) >= 0.4 * len(spare)
    is_contents = 2 * sum(bool(CONTENTS_LINE.search(text)) for text in texts) >= len(texts)
    runs = [[texts[0]]]
    for (above, text), room in zip(pairwise(texts), spare, strict=True):
        # Text that flows round a picture leaves room too, but in mid-sentence.
        runs_on = above.endswith("-") or (text[0].islower() and len(above) > 30)
        if above[-1].isdigit() if is_contents else (is_list or room > 3) and not runs_on:
            runs.append([])
        runs[-1].append(text)
    return "\n".join(join_lines(run, vocabulary) for run in runs)


def _spare_room(row: Sequence[Line], below: Sequence[Line], right: float) -> float:
    """The ems that would be left of the row if it had taken the next word. Zero for centred text or an exponent."""
    last, first = row[-1], below[0]
    if row[0].rect.x0 - first.rect.x0 > 2.5 * last.size or abs(first.size - last.size) > 0.2 * last.size:
        return 0.0
    return (right - last.rect.x1 - first.words()[0].rect.width) / max(last.size, 0.1)


def listing(lines: Sequence[Line]) -> str:
    """The text with its line breaks, blank lines and indentation, as code needs."""
    if not all(line.is_level for line in lines):
        return "\n".join(map(row_text, rows(lines)))
    longest = max(lines, key=lambda line: len(line.text))
    step, left = max(longest.rect.width / len(longest.text), 0.1), min(line.rect.x0 for line in lines)
    texts: list[str] = []
    above: Line | None = None
    for row in rows(lines):
        if above and row[0].rect.y - above.rect.y > 2 * above.size:
            texts.append("")
        text, above = "", row[0]
        for line in row:
            text = (text and text + " ").ljust(round((line.rect.x0 - left) / step)) + line.text
        texts.append(text)
    return "\n".join(texts)
