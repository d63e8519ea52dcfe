"""JSON Lines for retrieval: a document cut at its headings, and long sections cut again between elements."""

from collections.abc import Iterable, Iterator
from typing import Literal

from pagemill.assemble.flow import Element, PageStart, Part
from pagemill.assemble.long_tables import header_rows, rows_added
from pagemill.blocks import BlockType, Box, Value
from pagemill.export.markdown import markdown
from pagemill.tables import Row, read_table, write_table

_SIZE = 3000
"""Characters of text at which a section is cut. A longer paragraph stays whole."""


class Place(Value):
    page: int
    bbox: Box


class Chunk(Value):
    schema_version: Literal[1] = 1
    index: int
    headings: tuple[str, ...]
    """From the outermost heading down to the chunk's own."""
    text: str
    """Markdown."""
    pages: tuple[int, ...]
    boxes: tuple[Place, ...]


def chunks(flow: Iterable[PageStart | Element]) -> Iterator[Chunk]:
    for index, (headings, entries) in enumerate(_sections(flow)):
        parts = [part for entry in entries if isinstance(entry, Element) for part in entry.parts]
        failed = [entry.number for entry in entries if isinstance(entry, PageStart)]
        yield Chunk(
            index=index,
            headings=headings,
            text="".join(markdown(entries)).strip(),
            pages=tuple(sorted({*failed, *(part.page for part in parts)})),
            boxes=tuple(dict.fromkeys(Place(page=part.page, bbox=part.block.bbox) for part in parts)),
        )


def _sections(flow: Iterable[PageStart | Element]) -> Iterator[tuple[tuple[str, ...], list[PageStart | Element]]]:
    path: dict[int, str] = {}
    entries: list[PageStart | Element] = []
    size = 0
    for entry in _pieces(flow):
        if isinstance(entry, Element) and entry.type is BlockType.HEADING:
            level = entry.first.level or 1
            # A heading with nothing under it but a deeper one opens that one's chunk.
            if size or (entries and level <= max(path)):
                yield tuple(path.values()), entries
                entries, size = [], 0
            path = {above: title for above, title in path.items() if above < level}
            path[level] = " ".join(entry.text.split())
        else:
            length = max(len(entry.text if isinstance(entry, Element) else entry.failure or ""), 1)
            if size and size + length > _SIZE and not _belongs_to(entry, entries[-1]):
                yield tuple(path.values()), entries
                entries, size = [], 0
            size += length
        entries.append(entry)
    if entries:
        yield tuple(path.values()), entries


def _belongs_to(entry: PageStart | Element, previous: PageStart | Element) -> bool:
    """A table under its caption, or a caption under its figure."""
    if isinstance(entry, PageStart) or isinstance(previous, PageStart):
        return False
    return (previous.type, entry.type) in ((BlockType.CAPTION, BlockType.TABLE), (BlockType.FIGURE, BlockType.CAPTION))


def _pieces(flow: Iterable[PageStart | Element]) -> Iterator[PageStart | Element]:
    for entry in flow:
        if isinstance(entry, PageStart):
            if entry.failure:
                yield entry
        elif entry.type is BlockType.TABLE and len(entry.text) > _SIZE:
            yield from _cut_table(entry)
        else:
            yield entry


def _cut_table(table: Element) -> Iterator[Element]:
    """Tables of about a chunk's size, each with the header, and each from one page."""
    header = table.rows[: header_rows(table.rows)]
    added = rows_added([read_table(part.block.text) for part in table.parts])
    for part, rows in zip(table.parts, added, strict=True):
        body = rows[len(header) :] if part is table.parts[0] else rows
        for run in _runs(body):
            yield Element((Part(part.page, part.block.model_copy(update={"text": write_table([*header, *run])})),))


def _runs(rows: list[Row]) -> Iterator[list[Row]]:
    """Cut where no cell reaches into the next row."""
    start = size = reach = 0
    for index, row in enumerate(rows):
        length = len(write_table([row]))
        if size and size + length > _SIZE and reach <= index:
            yield rows[start:index]
            start, size = index, 0
        size += length
        reach = max([reach, *(index + cell.rowspan for cell in row)])
    yield rows[start:]
