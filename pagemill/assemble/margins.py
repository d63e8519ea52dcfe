"""The blocks in a page's margins, and what their place on that one page says about them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pagemill.assemble.flow import RUNNING, is_empty
from pagemill.assemble.sizes import relative_size, type_size
from pagemill.blocks import WHOLE_PAGE, Block, BlockType, Page
from pagemill.text.joining import letters
from pagemill.text.numbering import roman
from pagemill.text.patterns import CAPTION_LABEL, NOTE_LABEL, NOTE_MARK, PAGE_NUMBER

_MARGIN, OUTER_MARGIN, _SIDE_MARGIN = 0.22, 0.085, 0.1
"""As fractions of the page: where a header may be, where the body seldom is, and where text may run up the side."""
_LARGEST = 0.018
"""As a fraction of the page's long side: 15 points on A4. Larger type is a title, however large the body's is."""
NEIGHBOURS = 4
"""How many pages on each side are compared. Left and right pages differ, and a chapter's first page has no header."""
_MOST_IN_MARGINS = 16
_NEVER = (BlockType.TABLE, BlockType.FORMULA, BlockType.CODE, BlockType.CAPTION)
_NUMBERED_NOTE = re.compile(r"§|\[\d{1,3}\]|\d{1,3}\W{0,2}[^\W\d].*[.。]$", re.DOTALL)
_ABOUT_THE_DOCUMENT = re.compile(r"©|\b(?:copyright|page \d|\d+ of \d+$)", re.IGNORECASE)
_STATEMENT = re.compile(r"[^\W\d]{4}[.!?]$|[。,，:：]$|\w[:：]\s|[$€£¥]\s?\d|\b(?!19|20)\d{4}|\d{5}|^[(（].*[)）]$")
"""The end of a sentence or a greeting, a label with its value, money, a long number, or words in brackets."""


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """A block that may be a header, a footer or a page number."""

    page: int
    index: int
    block: Block
    side: str
    """top, bottom, or edge for text up a page's side."""
    inset: float
    """How far into the page it reaches."""
    size: float
    """Of its type, over that of the body."""
    words: str
    numbers: tuple[int, ...]
    page_number: int | None
    """Its value, if the block is nothing else."""

    @property
    def hinted(self) -> bool:
        return self.block.type in RUNNING

    @property
    def is_note(self) -> bool:
        return self.side == "bottom" and has_note_mark(self.block)


def has_note_mark(block: Block) -> bool:
    return any(pattern.match(block.text) for pattern in (NOTE_MARK, NOTE_LABEL, _NUMBERED_NOTE))


def candidates(page: Page, body: float | None) -> list[Candidate]:
    """Outermost first."""
    places = [
        (place, index)
        for index, block in enumerate(page.blocks)
        if block.type not in _NEVER and (place := _place(page, index)) and not CAPTION_LABEL.match(block.text)
    ]
    found = []
    for (side, inset), index in sorted(places, key=lambda entry: entry[0][1])[:_MOST_IN_MARGINS]:
        block = page.blocks[index]
        number = PAGE_NUMBER.fullmatch(block.text)
        value = None if not number else int(number[1]) if number[1].isdecimal() else roman(number[1])
        numbers = tuple(int(digits) for digits in re.findall(r"\d{1,20}", block.text))
        words, size = re.sub(r"\d+", "", letters(block.text)), relative_size(block, page, body)
        found.append(Candidate(page.number, index, block, side, inset, size, words, numbers, value))
    return found


def _place(page: Page, index: int) -> tuple[str, float] | None:
    """The side and the inset of a block, if it is in a margin."""
    block = page.blocks[index]
    left, top, right, bottom = block.bbox
    if block.bbox == WHOLE_PAGE:
        # The `markdown` model gives no boxes, so the first and the last block stand for the margins.
        is_inner = 0 < index < len(page.blocks) - 1 or block.image or len(block.text) > 120
        return None if is_inner else ("bottom" if index else "top", _MARGIN)
    is_hinted, is_upright = block.type in RUNNING, bottom - top > 2 * (right - left)
    if is_upright and is_hinted and bottom - top > 0.05:
        return "edge", 0.0
    if len(block.text) >= 400:
        return None
    if is_upright and min(right, 1 - left) < _SIDE_MARGIN:
        return "edge", 0.0
    side, inset = ("top", bottom) if top + bottom < 1 else ("bottom", 1 - top)
    return (side, inset) if bottom - top <= 0.1 and (inset <= _MARGIN or is_hinted) else None


def is_outermost(candidate: Candidate, page: Page, marks: Sequence[Candidate]) -> bool:
    """No part of the body lies between it and the page's edge. `marks` are known not to be body."""
    _, top, _, bottom = candidate.block.bbox
    return candidate.side == "edge" or not any(
        block.bbox[3] <= top if candidate.side == "top" else block.bbox[1] >= bottom
        for block in body_blocks(page, marks)
        if block.type not in RUNNING and not (candidate.hinted and block.type is BlockType.FIGURE)
    )


def stands_apart(candidate: Candidate, page: Page, marks: Sequence[Candidate]) -> bool:
    """Whether its place and its type size are enough to show that it is not part of the body."""
    block, size = candidate.block, candidate.size
    if candidate.side == "edge":
        return candidate.hinted
    if not (candidate.hinted or block.type is BlockType.TEXT) or candidate.is_note or size > 1.15:
        return False
    is_telling = bool(_ABOUT_THE_DOCUMENT.search(block.text))
    if not is_telling and (_STATEMENT.search(block.text) or (size >= 1 and (block.bold or not candidate.hinted))):
        return False
    reach = 1.3 * OUTER_MARGIN if candidate.hinted and (is_telling or size < 1) else OUTER_MARGIN
    is_small = block.bbox[3] - block.bbox[1] < 0.04 and not is_title_size(block, page)
    return candidate.inset < reach and is_small and _gap(candidate, page, body_blocks(page, [*marks, candidate])) > 1.2


def is_title_size(block: Block, page: Page) -> bool:
    return type_size(block, page) >= _LARGEST * max(page.width, page.height)


def without_attached(marks: Sequence[Candidate], page: Page) -> list[Candidate]:
    """A line of units or a company's name that is set close to a title or a table is part of it."""
    kept = list(marks)
    for mark in sorted(marks, key=lambda mark: -mark.inset):
        if not mark.words or mark.page_number is not None or mark.side == "edge" or mark.block.bbox == WHOLE_PAGE:
            continue
        is_remark = mark.side == "top" and mark.block.text[:1] in "(（"
        # A table's box may reach as far as the rule under a header.
        skips_tables = mark.hinted and mark.inset < OUTER_MARGIN and not is_remark
        blocks = [block for block in body_blocks(page, kept) if not (skips_tables and block.type is BlockType.TABLE)]
        if _gap(mark, page, blocks) < (2 if is_remark and mark.inset >= OUTER_MARGIN else 0.4):
            kept.remove(mark)
    return kept


def _gap(candidate: Candidate, page: Page, blocks: Sequence[Block]) -> float:
    """In ems, to the nearest of `blocks` towards the middle of the page."""
    left, top, right, bottom = candidate.block.bbox
    boxes = (block.bbox for block in blocks if block.type is not BlockType.FIGURE)
    facing = [box for box in boxes if box[0] < right and left < box[2]]
    if candidate.side == "top":
        gaps = [box[1] - bottom for box in facing if box[1] > top]
    else:
        gaps = [top - box[3] for box in facing if box[3] < bottom]
    return min(gaps, default=math.inf) * page.height / type_size(candidate.block, page)


def body_blocks(page: Page, marks: Sequence[Candidate]) -> list[Block]:
    marked = {mark.index for mark in marks}
    return [block for index, block in enumerate(page.blocks) if index not in marked and not is_empty(block)]
