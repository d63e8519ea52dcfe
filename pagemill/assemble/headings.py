"""Which blocks are headings, and giving each its level."""

import re
from collections.abc import Sequence

from pagemill.assemble.bookmarks import could_be_heading, match_bookmarks
from pagemill.assemble.margins import OUTER_MARGIN
from pagemill.assemble.outline import Heading, heading_levels
from pagemill.assemble.paragraphs import is_contents_line
from pagemill.assemble.sizes import is_exact, size_ratio, type_size
from pagemill.blocks import Block, BlockType, Page
from pagemill.source_info import Bookmark
from pagemill.text.joining import join_lines, width_in_ems
from pagemill.text.numbering import Scheme, read_number
from pagemill.text.patterns import AMOUNT

_LINE, _LONGEST = 50, 125
"""In ems: a full line, and the longest heading."""
_ALWAYS_A_HEADING = re.compile(
    r"(?=[A-Z])(?i:abstract|introduction|conclusions?|references|acknowledge?ments?)|摘\s*要|引\s*言|参考文献"
)
_ENTRY = re.compile(r".{3,200}\s\d{1,4}")


_Look = tuple[tuple[Scheme, int] | None, float | None, bool]
"""A kind of number, a size and a weight."""


def mark_headings(pages: Sequence[Page], bookmarks: Sequence[Bookmark], body: float | None) -> list[Page]:
    bookmarked = {(at, index): max(mark.level, 1) for at, index, mark in match_bookmarks(pages, bookmarks)}
    looks = {_look(block) for page in pages for block in page.blocks if block.type is BlockType.HEADING}
    blocks = [list(page.blocks) for page in pages]
    # Each heading's page, and its blocks there: "Chapter 1" and the title under it are one heading.
    found: list[tuple[int, list[int]]] = []
    for at, page in enumerate(pages):
        for index, block in enumerate(page.blocks):
            is_heading = (at, index) in bookmarked or (
                _is_heading(block, body, looks) and not _in_contents(page, index)
            )
            if not is_heading or _is_paragraph(block):
                if block.type is BlockType.HEADING:
                    blocks[at][index] = block.model_copy(update={"type": BlockType.TEXT, "level": None})
            elif found and found[-1] == (at, [index - 1]) and _completes(page.blocks[index - 1], block, page):
                found[-1][1].append(index)
            else:
                found.append((at, [index]))

    def heading(at: int, indexes: list[int]) -> Heading:
        page, last = pages[at], pages[at].blocks[indexes[-1]]
        return Heading(
            text=" ".join(join_lines(page.blocks[index].text for index in indexes).split()),
            page=page.number,
            size=type_size(last, page),
            exact=is_exact(last),
            bold=last.bold,
            bookmarked=bookmarked.get((at, indexes[0])) or bookmarked.get((at, indexes[-1])),
            empty=any(block.type is BlockType.HEADING for block in page.blocks[indexes[-1] + 1 : indexes[-1] + 2]),
            suggested=last.level if last.type is BlockType.HEADING else None,
        )

    levels = heading_levels([heading(*place) for place in found], len(pages))
    for (at, indexes), level in zip(found, levels, strict=True):
        for index in indexes:
            update = {"type": BlockType.HEADING, "level": level, "continues": index != indexes[0]}
            blocks[at][index] = blocks[at][index].model_copy(update=update)
    return [page.model_copy(update={"blocks": tuple(new)}) for page, new in zip(pages, blocks, strict=True)]


def _is_paragraph(block: Block) -> bool:
    """Whole sentences, longer than a line. A contract's clauses are often styled, and so bookmarked, as headings."""
    text = block.text.strip()
    return width_in_ems(text) > _LINE and not block.bold and text.endswith((".", "。", ";", "；", ":", "："))


def _in_contents(page: Page, index: int) -> bool:
    """Whether a block that the reader took for text has entries with page numbers under it."""
    below = page.blocks[index + 1 : index + 3]
    is_entry = [block.type is not BlockType.TABLE and bool(_ENTRY.fullmatch(block.text)) for block in below]
    return page.blocks[index].type is not BlockType.HEADING and is_entry == [True, True]


def _is_heading(block: Block, body: float | None, looks: set[_Look]) -> bool:
    """`looks` are those of the headings that the reader found."""
    if not could_be_heading(block):
        return False
    text = block.text.strip()
    if width_in_ems(text) > _LONGEST or not any(map(str.isalnum, text)) or is_contents_line(text):
        return False
    if AMOUNT.fullmatch(text):
        return False
    number, size = read_number(text), size_ratio(block, body)
    if block.type is BlockType.HEADING:
        plain = is_exact(block) and not (block.bold or number or text.isupper())
        return not (plain and (size < 0.8 or (size == 1 and re.search(r"=|[,;:，；：。]$", text))))
    if block.type is BlockType.TEXT and _ALWAYS_A_HEADING.fullmatch(text):
        return True
    # The reader missed it, so it has to be short and stand out. One that ends in a number is a line of the contents.
    if width_in_ems(text) > _LINE or not re.fullmatch(r"[^\W\d].*[^\d.,;:。，；：]", number.title if number else text):
        return False
    if block.bbox[1] > 1 - OUTER_MARGIN:  # A footer that names the section.
        return False
    like_others = is_exact(block) and _look(block) in looks
    if number and (number.depth > 1 or number.scheme <= Scheme.CHINESE):
        return size > 1.1 or (size == 1 and block.bold) or like_others
    return size > 1.15 and (block.bold or like_others)


def _look(block: Block) -> _Look:
    number = read_number(block.text)
    return (number.scheme, number.depth) if number else None, block.font_size, block.bold


def _completes(first: Block, second: Block, page: Page) -> bool:
    """Whether `second` is the title under a bare "Chapter 1", or the next line of a heading."""
    if read_number(second.text):
        return False
    if (number := read_number(first.text)) and not number.title:
        return True
    if not first.font_size or size_ratio(second, first.font_size) != 1 or first.bold != second.bold:
        return False
    gap = abs(second.bbox[1] - first.bbox[3]) * page.height / type_size(first, page)
    # A few words are a heading by themselves. OCR's boxes are tight, so its gaps are wider.
    return (
        (width_in_ems(first.text) > 12 and gap < 0.5) if is_exact(first) else (width_in_ems(first.text) > 6 and gap < 1)
    )
