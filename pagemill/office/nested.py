"""Cells and notes may hold paragraphs, lists, tables and pictures, but a block has one text."""

from collections.abc import Iterator
from contextlib import contextmanager

from pagemill.blocks import Block, BlockType, Link
from pagemill.office.content import Content
from pagemill.office.runs import formula_run
from pagemill.tables import Cell, read_table
from pagemill.text.marks import merge_marks

_KEPT_APART = (BlockType.FIGURE, BlockType.FOOTNOTE)


class Flattener:
    """Turns the blocks inside one table or note into text. Their pictures and notes follow it."""

    def __init__(self, content: Content) -> None:
        self._content = content
        self._links: list[Link] = []
        self._following: list[Block] = []

    def text(self, blocks: list[Block]) -> str:
        self._links += [link for block in blocks for link in block.links]
        self._following += [block for block in blocks if block.type in _KEPT_APART]
        return "\n".join(_as_text(block) for block in blocks if block.type not in _KEPT_APART)

    def add_table(self, rows: list[list[Cell]]) -> None:
        self._content.add_table(list(map(tuple, rows)), self._links)
        self._content.blocks += self._following

    def add_note(self, text: str) -> None:
        self._content.add_text(BlockType.FOOTNOTE, text, links=self._links)
        self._content.blocks += self._following


@contextmanager
def retyped(content: Content, kind: BlockType) -> Iterator[None]:
    """The text that is added meanwhile is a header or a footer, whatever its form."""
    with content.diverted() as blocks:
        yield
    for block in blocks:
        content.add_text(kind, _as_text(block), links=block.links)


def _as_text(block: Block) -> str:
    if block.type is BlockType.TABLE:
        return "\n".join(" | ".join(cell.text for cell in row) for row in read_table(block.text))
    return formula_run(block.text).text if block.type is BlockType.FORMULA else merge_marks(block.text, block.marks)
