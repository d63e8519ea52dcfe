"""List items: their markers, and how deep each one is."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pagemill.assemble.flow import RUNNING
from pagemill.blocks import Block, BlockSource, BlockType, Page
from pagemill.text.patterns import BULLET, CLAUSE_NUMBER, DASH, ITEM_LABEL

_BULLET = re.compile(f"{BULLET.pattern}|{DASH.pattern}")
_PLAIN_BULLET = re.compile(rf"{BULLET.pattern}(?<=\s)\w")
_NUMBER = re.compile(r"(0|[1-9]\d{0,8})([.)])\s+(?=\S)", re.ASCII)
_LABEL = re.compile(f"{ITEM_LABEL.pattern}|{CLAUSE_NUMBER.pattern}")
_SIGNED_AMOUNT = re.compile(r"[-–]\s+(?:[$€£¥]\s?\d|\d[\d.,]*(?:[.,]\d|\s?[%$€£°]))")
_CHOICES = ("○◉●", "□■✓", "✓✗✘✕")
"""Signs that say yes or no when two of one kind stand in one line or under each other."""
_INDENT = 0.012
"""The least step to the right, as a fraction of the page's width, that nests an item."""


@dataclass(frozen=True, slots=True)
class Item:
    body: str
    """Without its bullet or number. Any other marker, such as `(a)`, is left in."""
    number: int | None = None
    delimiter: str = ""

    @property
    def labelled(self) -> bool:
        """The body begins with a marker of its own."""
        return self.number is None and bool(_LABEL.match(self.body))


def read_item(text: str) -> Item:
    text = text.strip()
    if bullet := _BULLET.match(text):
        return Item(text[bullet.end() :])
    if number := _NUMBER.match(text):
        return Item(text[number.end() :], int(number[1]), number[2])
    return Item(text)


def mark_lists(pages: Iterable[Page]) -> Iterator[Page]:
    """Give every list item its depth, and find the items that the reader took for paragraphs."""
    nesting = _Nesting()
    for page in pages:
        blocks = _without_signs(_with_items(page.blocks))
        for index, block in enumerate(blocks):
            if block.continues or block.type in RUNNING or block.type is BlockType.FOOTNOTE:
                continue
            if block.type is not BlockType.LIST_ITEM:
                nesting = _Nesting()
            elif block.level is None:
                blocks[index] = block.model_copy(update={"level": nesting.depth(block)})
        yield page.model_copy(update={"blocks": tuple(blocks)})


def _with_items(blocks: Sequence[Block]) -> list[Block]:
    """Text is a list item if it opens with a bullet, or with a dash or a number in step with its neighbour's."""
    items = [read_item(b.text) if b.type in (BlockType.TEXT, BlockType.LIST_ITEM) else Item("") for b in blocks]
    numbers = [None, *(item.number for item in items), None]
    dashes = [False, *(bool(item.body and DASH.match(b.text)) for item, b in zip(items, blocks, strict=True)), False]

    def is_item(index: int, block: Block) -> bool:
        if block.type is not BlockType.TEXT or block.continues:
            return False
        if dashes[index + 1] and block.text[0] in "-–":
            return dashes[index] or dashes[index + 2]
        before, number, after = numbers[index : index + 3]
        return bool(_PLAIN_BULLET.match(block.text)) if number is None else before == number - 1 or after == number + 1

    return [b.model_copy(update={"type": BlockType.LIST_ITEM}) if is_item(i, b) else b for i, b in enumerate(blocks)]


def _without_signs(blocks: list[Block]) -> list[Block]:
    """What looks like a bullet may say something, and must then stay in the text."""
    signs = {(block.text[0], block.bbox[0]) for block in blocks if block.text.startswith(tuple("".join(_CHOICES)))}
    has_radio_buttons = any("◉" in block.text for block in blocks)

    def is_sign(index: int, block: Block) -> bool:
        mark = block.text[:1]
        if kind := "".join(kind for kind in _CHOICES if mark and mark in kind):
            in_column = "".join(sign for sign, left in signs if abs(left - block.bbox[0]) < _INDENT)
            is_radio_button = has_radio_buttons and mark in "○◉"
            return is_radio_button or any(other != mark and other in block.text + in_column for other in kind)
        if block.source is BlockSource.MODEL:  # It writes Markdown's bullets, whatever the page has.
            return False
        beside = [b.text for b in blocks[max(index - 1, 0) : index] + blocks[index + 1 : index + 2]]
        if _SIGNED_AMOUNT.match(block.text):
            return not any(text.startswith(f"{mark} ") and not _SIGNED_AMOUNT.match(text) for text in beside)
        # An asterisk alone marks a note.
        return mark == "*" and not any(text.startswith("* ") for text in beside)

    as_text = {"type": BlockType.TEXT, "level": None}
    return [
        block.model_copy(update=as_text) if block.type is BlockType.LIST_ITEM and is_sign(index, block) else block
        for index, block in enumerate(blocks)
    ]


class _Nesting:
    """Gives the depth of each item of a list in turn, from its indent and the kind of its marker."""

    def __init__(self) -> None:
        self._open: list[tuple[float, str]] = []
        self._top = 0.0

    def depth(self, item: Block) -> int:
        left, kind = item.bbox[0], _marker_kind(item.text)
        if self._open and item.bbox[1] < self._top - _INDENT:
            # In a new column or page the indents are all moved, and only the marker tells where the item belongs.
            anchor = next((x for x, other in reversed(self._open) if other == kind), self._open[-1][0])
            self._open = [(x + left - anchor, other) for x, other in self._open]
        self._top = item.bbox[1]
        # Numbers are often set flush right, so that (viii) begins well to the left of (v).
        while self._open and left < self._open[-1][0] + _INDENT * (2 if kind == self._open[-1][1] else 1):
            sibling = self._open.pop()
            if left > sibling[0] - _INDENT * (2 if kind == sibling[1] else 1):
                break
        self._open.append((left, kind))
        return len(self._open)


def _marker_kind(text: str) -> str:
    """The same for the markers of one list: `(a)` and `(iv)` are both `(a)`."""
    marker = _LABEL.match(text)
    return re.sub(r"\d+", "1", re.sub(r"[^\W\d]+", "a", marker[0])) if marker else text[:1]
