"""Finding the tables that carry on an earlier one, from what stands between them and where they lie."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pagemill.assemble.flow import RUNNING, Part, is_empty, shown_as
from pagemill.assemble.long_tables import carries_on
from pagemill.assemble.records import is_first_page
from pagemill.blocks import Block, BlockType, Page
from pagemill.tables import Row, read_table
from pagemill.text.joining import UNSPACED

_HALF_PAGE = 0.5
"""A table that stops above this did not run out of room."""
_WORD = re.compile(rf"[{UNSPACED}](?<=\w)|\d+|[^\W\d{UNSPACED}]+")
_COULD_ANNOUNCE = (BlockType.CAPTION, BlockType.TEXT, BlockType.HEADING, BlockType.FOOTNOTE, BlockType.HEADER)
_ONLY_CONTINUED = re.compile(
    r"\W*(?:(?:table \S* ?)?\(?continued(?: (?:on|from) [\w ]*page)?"
    r"|fortsetzung|[续續]上?表[\d .-]*|接上页|[续續]下页)\W*",
    re.IGNORECASE,
)
_TITLE_CONTINUED = re.compile(
    r"[(（]\s*(?:cont(?:inued|'d|’d|d)?\.?|concluded|fortsetzung|suite|续|續)\s*[)）]"
    r"|[.,:–—-]\s*(?:continued|concluded)\W*$|^[续續]表",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _OpenTable:
    """A table with nothing after it yet but footnotes."""

    caption: str | None
    title_words: frozenset[str]
    """The words on the page where it begins, and so those that a line over a later piece may repeat."""
    first: list[Row]
    latest: list[Row]
    end: Part


def mark_table_joins(pages: Sequence[Page]) -> Iterator[Page]:
    """Set `continues` on tables. Lines such as "Table 2 (continued)" then say nothing, and count as running."""
    table: _OpenTable | None = None
    for page in pages:
        if table and (table.end.page != page.number - 1 or is_first_page(page)):
            table = None
        blocks = list(page.blocks)
        for index, block in enumerate(page.blocks):
            if block.type in RUNNING or is_empty(block):
                continue
            if shown_as(block) is BlockType.TABLE:
                table = _add_piece(table, page.number, blocks, index)
            elif table and table.end.page == page.number and _only_says_continued(block):
                blocks[index] = _as_running(block, BlockType.FOOTER)
            elif block.type is not BlockType.FOOTNOTE and not (table and _heads_piece(table, page.blocks, index)):
                table = None
        yield page.model_copy(update={"blocks": tuple(blocks)})


def _add_piece(table: _OpenTable | None, page: int, blocks: list[Block], index: int) -> _OpenTable:
    """Mark the table at `index` of `blocks`, and give the table that is open after it."""
    part, rows = Part(page, blocks[index]), read_table(blocks[index].text)
    if table and part.lies_beyond(table.end):
        headed = index > 0 and _heads_piece(table, blocks, index - 1)
        announced = headed or part.block.continues
        above, below = table.end.block.bbox, part.block.bbox
        as_wide = abs((above[2] - above[0]) - (below[2] - below[0])) < 0.06
        room_left = 1 - above[3] if as_wide and below[1] < 0.3 else 1
        # Tables of one kind, one to a page, all have the same header.
        had_ended = above[3] < _HALF_PAGE and table.end.page < page and not announced
        if not had_ended and carries_on(table.first, table.latest, rows, announced=announced, room_left=room_left):
            blocks[index] = part.block.model_copy(update={"continues": True})
            if headed:
                blocks[index - 1] = _as_running(blocks[index - 1], BlockType.HEADER)
            return replace(table, latest=rows, end=part)
    blocks[index] = part.block.model_copy(update={"continues": False})
    caption = blocks[index - 1].text if index > 0 and blocks[index - 1].type is BlockType.CAPTION else None
    words = frozenset(_WORD.findall(" ".join(block.text for block in blocks).casefold()))
    return _OpenTable(caption, words, rows, rows, part)


def _heads_piece(table: _OpenTable, blocks: Sequence[Block], index: int) -> bool:
    """The block at `index` stands over a table, and repeats the caption of `table` or says that it is continued."""
    block = blocks[index]
    over_table = any(shown_as(other) is BlockType.TABLE for other in blocks[index + 1 : index + 2])
    if not over_table or shown_as(block) not in _COULD_ANNOUNCE:
        return False
    title, notices = _TITLE_CONTINUED.subn(" ", block.text) if len(block.text) < 200 else ("", 0)
    titled = bool(notices) and table.title_words.issuperset(_WORD.findall(title.casefold()))
    return titled or block.text == table.caption or _only_says_continued(block)


def _only_says_continued(block: Block) -> bool:
    return shown_as(block) in _COULD_ANNOUNCE and len(block.text) < 60 and bool(_ONLY_CONTINUED.fullmatch(block.text))


def _as_running(block: Block, kind: BlockType) -> Block:
    return block.model_copy(update={"type": kind, "level": None, "continues": False})
