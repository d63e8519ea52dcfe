"""Finding the block that each bookmark names."""

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from pagemill.blocks import Block, BlockType, Page
from pagemill.source_info import Bookmark
from pagemill.text.joining import letters
from pagemill.text.numbering import read_number

_COULD_BE_HEADING = (BlockType.HEADING, BlockType.TEXT, BlockType.LIST_ITEM)
_LEAST_LIKENESS = 90


def match_bookmarks(pages: Sequence[Page], bookmarks: Sequence[Bookmark]) -> Iterator[tuple[int, int, Bookmark]]:
    """The position in `pages` and the block's index there, for each bookmark whose title a block reads as."""
    positions = {page.number: position for position, page in enumerate(pages)}
    unmatched: dict[int, dict[int, set[str]]] = {}

    def titles_on(position: int) -> dict[int, set[str]]:
        if position not in unmatched:
            blocks = enumerate(pages[position].blocks)
            unmatched[position] = {index: _spellings(block.text) for index, block in blocks if could_be_heading(block)}
        return unmatched[position]

    for bookmark in bookmarks:
        wanted = _spellings(bookmark.title)
        # A bookmark made just before a page break points one page early.
        for position in (positions[number] for number in (bookmark.page, bookmark.page + 1) if number in positions):
            page, titles = pages[position], titles_on(position)
            likeness = {index: _likeness(wanted, spellings) for index, spellings in titles.items()}
            matches = [i for i in titles if page.blocks[i].type is BlockType.HEADING and likeness[i] >= _LEAST_LIKENESS]
            # It takes the very words, on the very page, to make a heading of what the reader took for text.
            if not matches and page.number == bookmark.page:
                matches = [index for index in titles if likeness[index] == 100]
            if matches:
                best = max(matches, key=likeness.__getitem__)
                del titles[best]
                yield position, best, bookmark
                break


def could_be_heading(block: Block) -> bool:
    return block.type in _COULD_BE_HEADING and len(block.text) < 300 and not block.image


def _spellings(title: str) -> set[str]:
    """With and without its number, since either the page or the bookmark may lack it."""
    number = read_number(title)
    return {letters(title), letters(number.title if number else "")} - {""}


def _likeness(ours: set[str], theirs: set[str]) -> float:
    return max((fuzz.ratio(one, other) for one in ours for other in theirs), default=0)
