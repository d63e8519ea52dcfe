"""ODS, a row at a time. Each cell stores the text that it shows."""

import re
import zipfile
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

from lxml import etree
from openpyxl.utils.cell import get_column_letter

from pagemill.blocks import BlockType
from pagemill.office.content import Content
from pagemill.office.opendocument.frames import add_graphic
from pagemill.office.opendocument.styles import TextFormat
from pagemill.office.package import Element, PackagePart, attribute, local_name
from pagemill.office.runs import Run, marked_text
from pagemill.office.sheets.layout import Merge
from pagemill.office.sheets.ods_styles import SheetStyles
from pagemill.office.sheets.sheet import Sheet, add_sheets, check_cells

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_VALUE = re.compile(r".*:office:1\.0}(\w+-)?value")
_SPACES = {"s": " ", "tab": " ", "line-break": "\n"}
_PLAIN = TextFormat()
_MOST_COLUMNS = 1 << 14
"""Of a sheet: LibreOffice's own limit."""


def read_ods(path: Path, content: Content) -> None:
    with zipfile.ZipFile(path) as archive:
        add_sheets(_Workbook(PackagePart(archive, "content.xml"), content).sheets(), content)


class _Workbook:
    def __init__(self, part: PackagePart, content: Content) -> None:
        self._part, self._content = part, content
        self._roots = [named.xml()] if (named := part.member("styles.xml")) else []
        self._styles = SheetStyles(self._roots)
        self._column_styles: list[str | None] = []
        """Of the present sheet. A cell that names no style has that of its row or column."""

    def sheets(self) -> Iterator[Sheet]:
        sheet, row = Sheet(), 0
        for element in self._part.stream(
            "automatic-styles", "table-column", "table-row", "frame", "custom-shape", "table"
        ):
            match local_name(element):
                case "automatic-styles":
                    (root := etree.Element("root")).append(deepcopy(element))
                    self._styles = SheetStyles([*self._roots, root])
                case "table-column":
                    width = int(element.get(f"{_TABLE}number-columns-repeated", 1))
                    width = min(width, _MOST_COLUMNS - len(self._column_styles))
                    self._column_styles += [element.get(f"{_TABLE}default-cell-style-name")] * width
                case "table-row":
                    height = int(element.get(f"{_TABLE}number-rows-repeated", 1))
                    self._read_row(element, range(row, row + height), sheet)
                    row += height
                case "frame" | "custom-shape":
                    sheet.extras.append(partial(self._add_drawing, deepcopy(element)))
                case "table":
                    sheet.name = element.get(f"{_TABLE}name", "")
                    sheet.is_hidden = self._styles.hides_sheet(element.get(f"{_TABLE}style-name"))
                    yield sheet
                    sheet, row, self._column_styles = Sheet(), 0, []

    def _add_drawing(self, drawing: Element, content: Content) -> None:
        add_graphic(drawing, self._part, content)
        for line in drawing.iter("{*}p"):
            content.add_runs(BlockType.TEXT, list(self._runs(line, _PLAIN)))

    def _read_row(self, element: Element, rows: range, sheet: Sheet) -> None:
        column, row_style = 0, element.get(f"{_TABLE}default-cell-style-name")
        for cell in element:
            width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if (len(cell) or _bare_value(cell)) and cell.tag == f"{_TABLE}table-cell":
                column_style = self._column_styles[column] if column < len(self._column_styles) else None
                style = cell.get(f"{_TABLE}style-name") or row_style or column_style
                self._read_cell(cell, style, rows, range(column, column + width), sheet)
            column += width

    def _read_cell(self, cell: Element, style: str | None, rows: range, columns: range, sheet: Sheet) -> None:
        format = self._styles.applied("table-cell", style, _PLAIN)
        lines = [list(self._runs(line, format)) for line in cell.iterfind("{*}p")]
        if (text := "\n".join(map(marked_text, lines)) if lines else _bare_value(cell)).strip():
            if lines and cell.get(f"{_OFFICE}value", "").startswith("-") and self._styles.signs_by_colour(style):
                text = f"-{text.strip()}" if re.search("[1-9]", text) else text
            check_cells(len(rows) * len(columns))
            for row, column in product(rows, columns):
                sheet.put(row, column, text)
        elif _bare_value(cell).strip("0 "):
            self._content.warn_of_hidden_text()
        top, left = rows[0], columns[0]
        down, across = (int(cell.get(f"{_TABLE}number-{side}-spanned", 1)) for side in ("rows", "columns"))
        if down > 1 or across > 1:
            sheet.merges.append(Merge(top, left, top + down - 1, left + across - 1))
        if url := next((run.url for line in lines for run in line if run.url), None):
            sheet.urls[top, left] = url
        if comment := " ".join("".join(line.itertext()) for line in cell.iterfind("{*}annotation/{*}p")):
            sheet.add_comment(f"{get_column_letter(left + 1)}{top + 1}", comment)

    def _runs(self, element: Element, format: TextFormat) -> Iterator[Run]:
        if text := element.text or _SPACES.get(local_name(element)):
            yield format.run(text)
        for child in element:
            inner = self._styles.applied("text", attribute(child, "style-name"), format)
            yield from self._runs(child, replace(inner, url=attribute(child, "href") or format.url))
            if child.tail:
                yield format.run(child.tail)


def _bare_value(cell: Element) -> str:
    """Programs may store a value without the text that shows it."""
    return next((value for name, value in cell.items() if _VALUE.fullmatch(name)), "")
