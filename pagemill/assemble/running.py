"""Headers, footers and page numbers, found by where they stand and by comparing neighbouring pages.

What stands apart in the outer margin needs no repetition. Further in, a reader's label is only a hint that lowers the
evidence needed. What is set close to the body is part of it, however often it repeats.
"""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from pagemill.assemble.flow import RUNNING, is_empty
from pagemill.assemble.margins import (
    NEIGHBOURS,
    OUTER_MARGIN,
    Candidate,
    candidates,
    has_note_mark,
    is_outermost,
    is_title_size,
    stands_apart,
    without_attached,
)
from pagemill.assemble.records import informative
from pagemill.assemble.sizes import is_exact, size_ratio
from pagemill.blocks import WHOLE_PAGE, Block, BlockSource, BlockType, Page
from pagemill.text.patterns import PAGE_NUMBER


def mark_running(pages: Sequence[Page], body: float | None) -> list[Page]:
    """Give the types header, footer and page_number to the blocks that are, and take them from the rest."""
    margins = [candidates(page, body) for page in pages]

    def around(position: int, groups: Sequence[list[Candidate]]) -> list[Candidate]:
        near = range(max(position - NEIGHBOURS, 0), min(position + NEIGHBOURS + 1, len(pages)))
        return [candidate for other in near if other != position for candidate in groups[other]]

    found = [_found(page, margins[at], around(at, margins)) for at, page in enumerate(pages)]
    # Pages with one line each look just like pages with a header each. Only a page with a body is a witness for them.
    witnesses = [marks if _has_body(page, marks) else [] for page, marks in zip(pages, found, strict=True)]
    running = []
    for at, page in enumerate(pages):
        near = around(at, witnesses)
        marks = found[at] + [c for c in margins[at] if c not in found[at] and _in_known_place(c, found[at], near)]
        if not _has_body(page, marks):
            marks = [c for c in marks if _counts_pages(c, near) or (len(page.blocks) > 1 and _repeats(c, near))]
            if not _has_body(page, marks) and not near:
                marks = []
        running.append(without_attached(marks, page))
    kept = informative(pages, running)
    return [_retyped(page, marks, stay, body) for page, marks, stay in zip(pages, running, kept, strict=True)]


def _found(page: Page, margin: list[Candidate], near: list[Candidate]) -> list[Candidate]:
    marks: list[Candidate] = []
    hinted = [candidate for candidate in margin if candidate.hinted]
    for candidate in margin:
        is_outer = is_outermost(candidate, page, marks)
        may_repeat = is_outer or (candidate.hinted and not candidate.words)
        is_apart = is_outer and not _may_be_body(candidate, near) and stands_apart(candidate, page, marks + hinted)
        if is_apart or (may_repeat and _is_running(candidate, near)):
            marks.append(candidate)
    return marks


def _may_be_body(candidate: Candidate, near: list[Candidate]) -> bool:
    """Other pages have body text in its place, or its words with other numbers, as a file of invoices does."""
    if candidate.page_number is not None:
        return candidate.page_number >= 1000  # More likely a year.
    same_side = [other for other in near if other.side == candidate.side != "edge"]
    return any(
        (other.words == candidate.words and other.numbers != candidate.numbers)
        or (not other.hinted and other.words != candidate.words and _is_level(candidate, other))
        for other in same_side
    )


def _is_level(one: Candidate, other: Candidate) -> bool:
    return bool(other.words) and one.block.bbox[1] < other.block.bbox[3] and other.block.bbox[1] < one.block.bbox[3]


def _is_running(candidate: Candidate, near: list[Candidate]) -> bool:
    block, size = candidate.block, candidate.size
    plain = candidate.hinted or candidate.inset < OUTER_MARGIN
    if candidate.page_number is not None:
        # Four digits with nothing to back them are more likely a year.
        likely = candidate.hinted and candidate.page_number < 1000
        likely = likely or (plain and candidate.page_number == candidate.page)
        return likely or (_counts_pages(candidate, near) and (plain or size <= 1))
    if candidate.is_note or (size > 1.15 and not candidate.hinted):
        return False
    if block.type is BlockType.HEADING and not block.font_size and not plain:
        return False  # Nothing speaks against the model that took it for a heading.
    twins = _repeats(candidate, near)
    same = [twin for twin in twins if twin.numbers == candidate.numbers]
    if block.type is BlockType.FIGURE:
        return candidate.inset < 0.12 and len(twins) >= 2
    if block.type is BlockType.FOOTNOTE:
        return len(twins) >= 3
    # "Chapter 2" atop page 2 and "Chapter 3" atop page 3 count along with the pages, but are not page numbers.
    if block.type is BlockType.HEADING or size > 1.15:
        return len(same) >= (1 if candidate.hinted else 2) or (size < 1 and len(twins) >= 2)
    if plain:
        # "This is sheet 3 of the report", set like the body and where the body starts, is its first line.
        like_body = candidate.side == "top" and candidate.inset >= OUTER_MARGIN and is_exact(block) and size >= 1
        return bool(same if like_body else twins) or (
            candidate.side == "top" and candidate.hinted and _counts_pages(candidate, near)
        )
    return len(twins if size < 1 or candidate.side == "bottom" else same) >= 2 and not block.text.endswith((".", "。"))


def _repeats(candidate: Candidate, near: list[Candidate]) -> list[Candidate]:
    """Those with the same words at the same height, and with numbers that are the same or count the pages."""

    def alike(other: Candidate) -> bool:
        # A title is often repeated, smaller, as the header of the pages after it.
        if size_ratio(candidate.block, other.block.font_size) > 1.15:
            return False
        if not candidate.words and not candidate.numbers:
            return all(abs(a - b) < 0.01 for a, b in zip(candidate.block.bbox, other.block.bbox, strict=True))
        if other.words != candidate.words:
            # OCR seldom reads a line the same way twice.
            guessed = BlockSource.TEXT_LAYER not in (candidate.block.source, other.block.source)
            return guessed and candidate.hinted and fuzz.ratio(candidate.words, other.words) >= 90
        step = other.page - candidate.page
        return len(other.numbers) == len(candidate.numbers) and all(
            n in other.numbers or n + step in other.numbers for n in candidate.numbers
        )

    return [o for o in near if o.side == candidate.side and abs(o.inset - candidate.inset) < 0.025 and alike(o)]


def _counts_pages(candidate: Candidate, near: list[Candidate]) -> bool:
    """It is, or begins or ends with, a number that goes up by one with each page."""

    def offsets(one: Candidate) -> set[int]:
        if one.page_number is not None:
            return {one.page_number - one.page}
        ends = re.findall(r"^\d{1,6}(?=\s)|(?<=\s)\d{1,6}$", one.block.text) if one.hinted else []
        return {int(number) - one.page for number in ends}

    ours = offsets(candidate)
    return bool(ours) and any(ours & offsets(other) for other in near if not other.is_note)


def _in_known_place(candidate: Candidate, own: list[Candidate], near: list[Candidate]) -> bool:
    """A header that names a short section appears only once, but it stands where the other headers do."""
    if candidate.is_note or candidate.size > 1.15 or candidate.block.type is BlockType.FOOTNOTE:
        return False

    def in_line(other: Candidate) -> bool:
        ours, theirs = candidate.block.bbox, other.block.bbox
        return (
            ours != WHOLE_PAGE
            and other.side == candidate.side
            and abs(ours[1] - theirs[1]) < 0.008
            and abs(ours[3] - theirs[3]) < 0.008
        )

    like_others = any(in_line(o) and o.words and size_ratio(candidate.block, o.block.font_size) == 1 for o in near)
    beside_mark = any(map(in_line, own)) and any(map(in_line, near))
    return (like_others or beside_mark) if candidate.hinted else (like_others and beside_mark)


def _has_body(page: Page, marks: list[Candidate]) -> bool:
    return sum(not is_empty(block) for block in page.blocks) > len(marks)


def _retyped(page: Page, marks: list[Candidate], kept: list[Candidate], body: float | None) -> Page:
    types = {
        mark.index: BlockType.PAGE_NUMBER
        if mark.page_number is not None
        else (BlockType.FOOTER if mark.side == "bottom" else BlockType.HEADER)
        for mark in marks
        if mark not in kept
    }
    # As a footnote, a footer that stays does not cut the paragraph or table that runs past it.
    types |= {mark.index: BlockType.FOOTNOTE for mark in kept if mark.side == "bottom"}
    blocks = list(page.blocks)
    for index, block in enumerate(blocks):
        if index not in types and block.type in RUNNING:
            types[index] = _true_type(block, page, body)
        if types.get(index, block.type) is not block.type:
            blocks[index] = block.model_copy(update={"type": types[index], "level": None, "continues": False})
    return page.model_copy(update={"blocks": tuple(blocks)})


def _true_type(block: Block, page: Page, body: float | None) -> BlockType:
    """Of a block that was wrongly labelled as running."""
    if block.bbox[1] < 0.5:
        headings = (other for other in page.blocks if other.type is BlockType.HEADING)
        is_largest = all(size_ratio(block, heading.font_size) >= 1 for heading in headings)
        is_title = is_largest and size_ratio(block, body) > 1.2 and is_title_size(block, page)
        return BlockType.HEADING if is_title and not PAGE_NUMBER.fullmatch(block.text) else BlockType.TEXT
    set_as_body = is_exact(block) and size_ratio(block, body) >= 1 and not has_note_mark(block)
    return BlockType.TEXT if set_as_body else BlockType.FOOTNOTE
