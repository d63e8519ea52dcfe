"""Finding the blocks that carry on an earlier one, in a new column or on a new page."""

import re
from collections.abc import Iterator, Sequence

from pagemill.assemble.flow import RUNNING, Part, family
from pagemill.assemble.long_tables import carries_on
from pagemill.assemble.paragraphs import goes_on, is_unfinished
from pagemill.blocks import Block, BlockSource, BlockType, Page
from pagemill.tables import Row, read_table

_FLOATS = frozenset({BlockType.FIGURE, BlockType.TABLE, BlockType.CAPTION})
_COULD_ANNOUNCE = (BlockType.CAPTION, BlockType.TEXT, BlockType.HEADING, BlockType.FOOTNOTE, BlockType.HEADER)
_CONTINUED = re.compile(
    r"[(（]\s*(?:cont(?:inued|'d|’d|d)?\.?|concluded|fortsetzung|suite|续|續)\s*[)）]"
    r"|[.,:–—-]\s*(?:continued|concluded)\W*$"
    r"|^\W*(?:(?:table \S* ?)?continued(?: (?:on|from) [\w ]*page)?"
    r"|fortsetzung|[续續]上?表[\d .-]*|接上页|[续續]下页)\W*$",
    re.IGNORECASE,
)


def mark_joins(pages: Sequence[Page]) -> Iterator[Page]:
    """Set `continues` where a block does, and clear a model's hint where there is nothing to carry on."""
    joiner, expected = _Joiner(), 0
    for page in pages:
        if page.number != expected or not page.blocks:
            joiner = _Joiner()
        expected = page.number + 1
        yield joiner.mark(page)


class _Joiner:
    """Remembers what is open at the end of an unbroken run of pages."""

    def __init__(self) -> None:
        self._open: dict[BlockType, Part] = {}
        """The last block of each family that nothing has closed since."""
        self._table: tuple[list[Row], list[Row]] = ([], [])
        """The first and the latest piece of the open table."""
        self._title: str | None = None
        """The caption over the open table."""
        self._past_float = False
        self._foot = 0.0
        """How far down its page the open paragraph reaches, with the floats and footnotes under it."""

    def mark(self, page: Page) -> Page:
        blocks = list(page.blocks)
        for index, block in enumerate(page.blocks):
            if block.type in RUNNING or not (block.image or block.text.strip()):
                continue
            # Words such as "Table 2 (continued)" lie between the pieces, and say nothing once the table is whole.
            if (table := self._open.get(BlockType.TABLE)) and self._announces(block):
                if table.page == page.number and _CONTINUED.match(block.text):
                    blocks[index] = _as_running(block, BlockType.FOOTER)
                    continue
                if any(other.type is BlockType.TABLE for other in page.blocks[index + 1 : index + 2]):
                    continue
            part = Part(page.number, block)
            announced = block.type is BlockType.TABLE and index > 0 and self._announces(page.blocks[index - 1])
            if (continues := self._continues(part, announced)) != block.continues:
                blocks[index] = block.model_copy(update={"continues": continues})
            if announced and continues:
                blocks[index - 1] = _as_running(blocks[index - 1], BlockType.HEADER)
            elif block.type is BlockType.TABLE and not continues:
                titled = index > 0 and blocks[index - 1].type is BlockType.CAPTION
                self._title = blocks[index - 1].text if titled else None
            self._advance(part, floats=_floats(page, index))
        return page.model_copy(update={"blocks": tuple(blocks)})

    def _announces(self, block: Block) -> bool:
        """It says that a table is continued, or repeats its caption."""
        if block.type not in _COULD_ANNOUNCE:
            return False
        return block.text == self._title or (len(block.text) < 200 and bool(_CONTINUED.search(block.text)))

    def _continues(self, part: Part, announced: bool) -> bool:
        block, previous = part.block, self._open.get(family(part.block))
        if block.type is BlockType.TABLE:
            return self._table_continues(previous, part, announced or block.continues)
        if (
            not previous
            or part.page - previous.page > 2
            or BlockSource.PICTURE in (block.source, previous.block.source)
        ):
            return False
        after_break = _after_break(previous, part)
        match family(block):
            case BlockType.TEXT:
                return block.continues or goes_on(
                    previous.block,
                    block,
                    after_break=after_break,
                    past_float=self._past_float,
                    column_full=self._foot > 0.7,
                )
            case BlockType.FOOTNOTE:
                return after_break and block.text[0].islower() and is_unfinished(previous.block.text)
            case BlockType.CODE:
                return block.continues or (after_break and not self._past_float)
            case other:
                return other is BlockType.HEADING and block.continues

    def _table_continues(self, previous: Part | None, part: Part, announced: bool) -> bool:
        rows = [] if part.block.source is BlockSource.PICTURE else read_table(part.block.text)
        first, latest = self._table
        continues = False
        if previous and _after_break(previous, part):
            above, below = previous.block.bbox, part.block.bbox
            as_wide = abs((above[2] - above[0]) - (below[2] - below[0])) < 0.06
            room_left = 1 - above[3] if as_wide and below[1] < 0.3 else 1
            continues = carries_on(first, latest, rows, announced=announced, room_left=room_left)
        self._table = (first if continues else rows, rows)
        return continues

    def _advance(self, part: Part, *, floats: bool) -> None:
        """A footnote closes nothing, a float leaves the paragraph open, and anything else closes that too."""
        kind = family(part.block)
        if kind is not BlockType.FOOTNOTE:
            survivors = {BlockType.FOOTNOTE, BlockType.TEXT} if floats else {BlockType.FOOTNOTE}
            self._open = {other: last for other, last in self._open.items() if other in survivors}
            self._past_float = floats
        self._open[kind] = part
        if (paragraph := self._open.get(BlockType.TEXT)) and paragraph.page == part.page:
            self._foot = max(part.block.bbox[3], 0 if paragraph is part else self._foot)


def _floats(page: Page, index: int) -> bool:
    """Whether a block is set where there was room for it, not where the text reaches it."""
    if page.blocks[index].type is BlockType.CODE:
        return any(other.type is BlockType.CAPTION for other in page.blocks[index + 1 : index + 2])
    return page.blocks[index].type in _FLOATS


def _as_running(block: Block, kind: BlockType) -> Block:
    return block.model_copy(update={"type": kind, "level": None})


def _after_break(previous: Part, part: Part) -> bool:
    """`part` is on a later page, or higher up in a column beside that of `previous`."""
    above, below = previous.block.bbox, part.block.bbox
    beside = below[0] > above[2] - 0.02 or below[2] < above[0] + 0.02
    # Blocks side by side with their tops in line are a row of a form, unless they are as tall as columns.
    higher = below[1] < above[1] - 0.02 or (below[1] < above[3] and above[3] - above[1] > 0.04)
    return previous.page < part.page or (beside and higher)
