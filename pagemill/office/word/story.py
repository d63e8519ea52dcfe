"""The paragraphs and tables of the body, a note, a header or a text box, each with its role."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from pagemill.blocks import BlockType
from pagemill.office.content import Content
from pagemill.office.package import Element, PackagePart, attribute, local_name
from pagemill.office.runs import BULLET, Run, formula_run, marked_text
from pagemill.office.word.inline import NOT_SHOWN, InlineReader, Paragraph
from pagemill.office.word.notes import Notes
from pagemill.office.word.numbering import Label, Numbering
from pagemill.office.word.styles import Settings, Styles, W, is_on, value
from pagemill.tables import Cell, Row

_LEVELLED_STYLE = re.compile(r"(heading|toc) ?([1-9])")
_BODY_OUTLINE_LEVEL = 9
_LONGEST_HEADING = 200
"""Characters. Contracts set whole clauses in heading styles, to have them numbered."""
_WIDEST_TABLE = 63
"""Columns: Word's own limit."""


@dataclass(frozen=True)
class Passage:
    """A paragraph or a table."""

    type: BlockType
    runs: list[Run]
    drawings: list[Element]
    level: int | None = None
    rows: list[Row] = field(default_factory=list)


class StoryReader:
    def __init__(self, part: PackagePart, styles: Styles, numbering: Numbering, notes: Notes, content: Content) -> None:
        self._styles, self._numbering, self._content = styles, numbering, content
        self._inline = InlineReader(part, styles, notes, content)

    def passages(self, parent: Element) -> Iterator[Passage]:
        paragraph = Paragraph()
        for element in _shown(parent, "p", "tbl", "altChunk"):
            if element.tag == f"{W}p":
                settings = self._styles.of_paragraph(element)
                self._inline.read(element, settings.get("pStyle"), paragraph)
                if not self._runs_on(element, settings, paragraph):
                    yield self._passage(paragraph, settings, in_cell=parent.tag == f"{W}tc")
                    paragraph = Paragraph()
            elif element.tag == f"{W}tbl":
                yield self._table(element)
            else:
                self._content.warn_of_embedded_file()
        if paragraph.runs or paragraph.drawings:
            yield self._passage(paragraph, {})

    def _runs_on(self, element: Element, settings: Settings, paragraph: Paragraph) -> bool:
        """A drop cap joins the next paragraph, and so does one whose end mark is deleted, or that is wholly hidden."""
        if (properties := element.find(f"{W}pPr")) is None:
            return False
        if attribute(properties.find(f"{W}framePr"), "dropCap") in ("drop", "margin"):
            paragraph.runs = [replace(run, script=None) for run in paragraph.runs]
            return True
        mark = self._styles.of_run(properties, settings.get("pStyle"))
        return "del" in mark or "moveFrom" in mark or (is_on(mark.get("vanish")) and not paragraph.runs)

    def _passage(self, paragraph: Paragraph, settings: Settings, *, in_cell: bool = False) -> Passage:
        label = self._numbering.label(settings)
        runs, text = paragraph.runs, marked_text(paragraph.runs).strip()
        if paragraph.formulas and not label and text == marked_text(map(formula_run, paragraph.formulas)):
            return Passage(BlockType.FORMULA, [Run("\n".join(paragraph.formulas))], paragraph.drawings)
        kind, level = self._role(settings, label, text)
        if kind is BlockType.TEXT and paragraph.has_sequence and len(text) <= _LONGEST_HEADING:
            kind = BlockType.CAPTION
        marker = label.text if label else BULLET if kind is BlockType.LIST_ITEM else None
        # The cells of a column that numbers the rows hold nothing but their numbers.
        is_shown = text or (in_cell and marker != BULLET)
        if marker and is_shown and (marker != BULLET or kind is BlockType.LIST_ITEM):
            runs = [Run(f"{marker} "), *runs]
        return Passage(kind, runs, paragraph.drawings, level)

    def _role(self, settings: Settings, label: Label | None, text: str) -> tuple[BlockType, int | None]:
        names = [self._styles.name(id) for id in self._styles.lineage(settings.get("pStyle"))]
        levelled = next(filter(None, map(_LEVELLED_STYLE.fullmatch, names)), None)
        if levelled and levelled[1] == "toc":
            return BlockType.LIST_ITEM, int(levelled[2])
        if names[:1] == ["title"]:
            return BlockType.HEADING, 1
        outline = int(settings.get("outlineLvl") or (int(levelled[2]) - 1 if levelled else _BODY_OUTLINE_LEVEL))
        is_clause = len(text) > _LONGEST_HEADING or (label and label.depth > 1 and text.endswith((".", ";", ":")))
        if outline < _BODY_OUTLINE_LEVEL and not is_clause:
            return BlockType.HEADING, outline + 2  # Below the title.
        if "caption" in names:
            return BlockType.CAPTION, None
        return (BlockType.LIST_ITEM, label.depth) if label else (BlockType.TEXT, None)

    def _table(self, table: Element) -> Passage:
        rows: list[list[Cell]] = []
        inner: list[Passage] = []
        # For each column, the row and the place of the cell that may reach down.
        above: dict[int, tuple[int, int]] = {}
        for row in _shown(table, "tr"):
            if value(row, "trPr", "del"):
                continue
            is_header = is_on(value(row, "trPr", "tblHeader"))
            column = min(int(value(row, "trPr", "gridBefore") or 0), _WIDEST_TABLE)
            rows.append([Cell("", header=is_header)] * column)
            reaching = {}
            for cell in _shown(row, "tc"):
                passages = list(self.passages(cell))
                inner += passages
                text = "\n".join(filter(None, map(_in_cell, passages)))
                span = min(max(int(value(cell, "tcPr", "gridSpan") or 1), 1), _WIDEST_TABLE)
                if value(cell, "tcPr", "vMerge") not in (None, "restart") and column in above:
                    top, place = reaching[column] = above[column]
                    first = rows[top][place]
                    rows[top][place] = replace(first, text=f"{first.text}\n{text}".strip(), rowspan=first.rowspan + 1)
                else:
                    reaching[column] = len(rows) - 1, len(rows[-1])
                    rows[-1].append(Cell(text, colspan=span, header=is_header))
                column += span
            above = reaching
        runs = [run for passage in inner for run in (*passage.runs, Run("\n"))]
        drawings = [drawing for passage in inner for drawing in passage.drawings]
        return Passage(BlockType.TABLE, runs, drawings, rows=list(map(tuple, rows)))


def inline_runs(passage: Passage) -> list[Run]:
    """For a place that holds only text, such as a cell or a note."""
    if passage.type is BlockType.TABLE:
        return [Run("\n".join(" | ".join(cell.text for cell in row) for row in passage.rows))]
    return [formula_run(passage.runs[0].text)] if passage.type is BlockType.FORMULA else passage.runs


def _in_cell(passage: Passage) -> str:
    return marked_text(inline_runs(passage)).strip()


def _shown(parent: Element, *names: str) -> Iterator[Element]:
    """The children of these names, also from inside content controls and tracked insertions."""
    for child in parent:
        if (name := local_name(child)) in names:
            yield child
        elif name not in NOT_SHOWN:
            yield from _shown(child, *names)
