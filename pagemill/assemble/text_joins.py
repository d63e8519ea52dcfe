"""Finding the paragraphs, footnotes and code that carry on in a new column or on a new page."""

from collections.abc import Iterable, Iterator

from pagemill.assemble.flow import RUNNING, Part, family, is_empty
from pagemill.assemble.paragraphs import goes_on, is_unfinished
from pagemill.assemble.records import is_first_page
from pagemill.blocks import BlockType, Page

_FLOATS = frozenset({BlockType.FIGURE, BlockType.TABLE, BlockType.CAPTION})


def mark_text_joins(pages: Iterable[Page]) -> Iterator[Page]:
    """Set `continues` where a block does, and clear a model's hint where there is nothing to carry on."""
    joiner, expected = _Joiner(), 0
    for page in pages:
        if page.number != expected or not page.blocks or is_first_page(page):
            joiner = _Joiner()
        expected = page.number + 1
        yield joiner.mark(page)


class _Joiner:
    """Remembers what is open at the end of an unbroken run of pages."""

    def __init__(self) -> None:
        self._open: dict[BlockType, Part] = {}
        """The last block of each family that nothing has closed since."""
        self._past_float = False
        self._foot = 0.0
        """How far down its page the open paragraph reaches, with the floats and footnotes under it."""

    def mark(self, page: Page) -> Page:
        blocks = list(page.blocks)
        for index, block in enumerate(page.blocks):
            if block.type in RUNNING or is_empty(block):
                continue
            part = Part(page.number, block)
            if (continues := self._continues(part)) != block.continues:
                blocks[index] = block.model_copy(update={"continues": continues})
            self._advance(part, floats=_floats(page, index))
        return page.model_copy(update={"blocks": tuple(blocks)})

    def _continues(self, part: Part) -> bool:
        block, previous = part.block, self._open.get(family(part.block))
        if not previous or part.page - previous.page > 2:
            return False
        after_break = part.lies_beyond(previous)
        match family(block):
            case BlockType.TEXT:
                full, past_float = self._foot > 0.7, self._past_float
                return block.continues or goes_on(
                    previous.block, block, after_break=after_break, past_float=past_float, column_full=full
                )
            case BlockType.FOOTNOTE:
                return after_break and block.text[0].islower() and is_unfinished(previous.block.text)
            case BlockType.CODE:
                return block.continues or (after_break and not self._past_float)
            case other:  # Headings and tables were settled by their own passes.
                return other in (BlockType.HEADING, BlockType.TABLE) and block.continues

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
    return page.blocks[index].type in _FLOATS and not page.blocks[index].continues
