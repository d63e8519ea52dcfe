"""XLS. xlrd gives each cell with its number format, and docvortex the pictures."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import olefile
import xlrd
from docvortex.analyzers.native.office.xls.parser import parse_xls_workbook

from pagemill.errors import UnsupportedFile
from pagemill.office.content import Content
from pagemill.office.runs import Run, Script, marked_text
from pagemill.office.sheets.layout import Merge
from pagemill.office.sheets.number_formats import BUILT_IN, formatter, text_formatter
from pagemill.office.sheets.sheet import Sheet, add_sheets
from pagemill.office.symbols import in_unicode

_SCRIPTS: dict[int, Script] = {1: "sup", 2: "sub"}
_EXCEL_97 = 80
"""The version of the format from which on docvortex finds pictures."""


def read_xls(path: Path, content: Content) -> None:
    with olefile.OleFileIO(path) as file:
        stream = file.openstream("Workbook" if file.exists("Workbook") else "Book").read()
    try:
        book = xlrd.open_workbook(file_contents=stream, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise UnsupportedFile("This XLS file is encrypted. Save it with no password.") from None
        raise
    pictures = (
        {each.name: each.images for each in parse_xls_workbook(stream).sheets} if book.biff_version >= _EXCEL_97 else {}
    )
    add_sheets((_sheet(stored, pictures.get(stored.name, ()), content) for stored in book.sheets()), content)


def _sheet(stored: Any, pictures: Any, content: Content) -> Sheet:
    merges = [Merge(top, left, bottom - 1, right - 1) for top, bottom, left, right in stored.merged_cells]
    sheet = Sheet(stored.name, is_hidden=bool(stored.visibility), merges=merges)
    for row in range(stored.nrows):
        for column in range(stored.row_len(row)):
            if (cell := stored.cell(row, column)).value == "":
                continue
            text = marked_text(_runs(stored, row, column))
            if cell.ctype == xlrd.XL_CELL_TEXT:
                text = text_formatter(_format_code(cell, stored.book))(text)
            if cell.value and not text:
                content.warn_of_hidden_text()
            sheet.put(row, column, text)
    sheet.urls = {place: link.url_or_path for place, link in stored.hyperlink_map.items() if link.type == "url"}
    for place, note in stored.cell_note_map.items():
        sheet.add_comment(xlrd.cellname(*place), note.text)
    sheet.extras += [partial(Content.add_encoded_picture, data_uri=picture.image_base64) for picture in pictures]
    return sheet


def _runs(stored: Any, row: int, column: int) -> Iterator[Run]:
    book, cell = stored.book, stored.cell(row, column)
    style = book.xf_list[cell.xf_index]
    text = _shown(cell, book)
    changes = [(0, style.font_index), *stored.rich_text_runlist_map.get((row, column), ()), (len(text), 0)]
    for (start, index), (end, _) in pairwise(changes):
        font = book.font_list[index]
        if start < end:
            yield Run(in_unicode(text[start:end], font.name), _SCRIPTS.get(font.escapement), bool(font.struck_out))


def _shown(cell: Any, book: Any) -> str:
    if cell.ctype == xlrd.XL_CELL_TEXT:
        return str(cell.value)
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    return formatter(_format_code(cell, book), from_1904=bool(book.datemode))(cell.value)


def _format_code(cell: Any, book: Any) -> str:
    format_key = book.xf_list[cell.xf_index].format_key
    own = book.format_map[format_key].format_str if format_key in book.format_map else None
    # xlrd fills in the American order for the dates whose order the file leaves to the reader's country.
    is_usual = own == xlrd.formatting.std_format_strings.get(format_key)
    return (BUILT_IN.get(format_key, own) if is_usual else own) or ""
