"""XLSX, a row at a time, so that memory holds the cells' text and never the sheet's XML."""

import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import from_ISO8601, to_excel

from pagemill.blocks import BlockType
from pagemill.office.content import Content
from pagemill.office.drawings import GRAPHICS, add_graphic, drawn_text
from pagemill.office.package import Element, PackagePart, attribute, local_name, main_part
from pagemill.office.runs import SCRIPTS, Run, marked_text
from pagemill.office.sheets.layout import Merge
from pagemill.office.sheets.number_formats import BUILT_IN, formatter, text_formatter
from pagemill.office.sheets.sheet import Sheet, add_sheets, check_cells
from pagemill.office.symbols import in_unicode

_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_CELL_PICTURE = re.compile(r'=?(?:_xlfn\.)?DISPIMG\("([^"]+)"')
"""How WPS Office shows a picture inside a cell."""
_NOT_CALCULATED = "Some formulas have no stored result, so their cells are empty. Open the file in Excel and save it."
_MAYBE_NOT_CALCULATED = "Formulas that show 0 may never have been calculated. Open the file in Excel and save it."
_MARGIN_CODE = re.compile(r'&(?:"[^"]*"|K.{6}|\d+|.)')
"""In a header or a footer: a font, a colour, a size, or one letter for a place or a field."""
_MARGIN_TEXTS = {"&&": "&", "&L": "\n", "&C": "\n", "&R": "\n"} | {f"&{field}": "…" for field in "PNDTFAZ"}
_MARGINS = {"oddHeader": BlockType.HEADER, "oddFooter": BlockType.FOOTER}


@dataclass(frozen=True)
class _Font:
    name: str | None = None
    format: Run | None = None
    """An empty run with the font's marks, if it has any."""

    def run(self, text: str) -> Run:
        return replace(self.format or Run(""), text=in_unicode(text, self.name))

    def marked(self, text: str) -> str:
        return marked_text([self.run(text)]) if self.format else in_unicode(text, self.name)


@dataclass(frozen=True)
class _Style:
    show: Callable[[float], str]
    font: _Font
    show_text: Callable[[str], str] = str


_Text = str | list[tuple[str, _Font | None]]
"""Plain, or in runs that may have fonts of their own."""


def read_xlsx(path: Path, content: Content) -> None:
    with zipfile.ZipFile(path) as archive:
        add_sheets(_Workbook(main_part(archive), content).sheets(), content)


class _Workbook:
    def __init__(self, main: PackagePart, content: Content) -> None:
        self._main, self._root, self._content = main, main.xml(), content
        from_1904 = attribute(self._root.find("{*}workbookPr"), "date1904") in ("1", "true")
        # A program that cannot calculate stores 0 for each formula, and asks Excel to do it.
        self._awaits_calculation = attribute(self._root.find("{*}calcPr"), "fullCalcOnLoad") in ("1", "true")
        strings, styles = main.of_kind("sharedStrings"), main.of_kind("styles")
        # Counting is far faster than reading, so too large a file is refused at once.
        shown = (main.related(attribute(entry, "id")) for entry in self._entries() if not _is_hidden(entry))
        check_cells(max(sum(part.count(b"</c>") for part in shown if part), strings.count(b"</si>") if strings else 0))
        self._strings = [_text(item) for item in strings.stream("si")] if strings else []
        self._styles = dict(_styles(styles.xml(), from_1904)) if styles else {}
        self._plain = _Style(formatter("General", from_1904=from_1904), _Font())

    def _entries(self) -> Iterator[Element]:
        return self._root.iterfind("{*}sheets/{*}sheet")

    def sheets(self) -> Iterator[Sheet]:
        for entry in self._entries():
            sheet = Sheet(entry.get("name", ""), is_hidden=_is_hidden(entry))
            if (part := self._main.related(attribute(entry, "id"))) is None:
                self._content.warn(f"The sheet “{sheet.name}” is missing from the file.")
            elif not sheet.is_hidden:
                self._read_cells(part, sheet)
                _read_extras(part, sheet)
            yield sheet

    def _read_cells(self, part: PackagePart, sheet: Sheet) -> None:
        row = -1
        for element in part.stream("row", "mergeCell", "hyperlink", "control", *_MARGINS):
            if (name := local_name(element)) == "row":
                row, column = int(element.get("r", row + 2)) - 1, -1
                for cell in element:
                    place = cell.get("r")
                    column = column_index_from_string(place.rstrip("0123456789")) - 1 if place else column + 1
                    if picture := _CELL_PICTURE.match(text := self._shown(cell) if len(cell) else ""):
                        sheet.extras.append(partial(self._add_cell_picture, picture[1]))
                    elif text == "#VALUE!" and cell.get("vm"):
                        self._content.warn("A picture or a linked value inside a cell was left out.")
                    else:
                        sheet.put(row, column, text)
            elif name == "control":
                settings = part.related(attribute(element, "id"))
                if settings and attribute(settings.xml(), "objectType") not in ("Button", "GBox", "Label"):
                    self._content.warn("The values of check boxes and other controls above the cells were left out.")
            elif name in _MARGINS:
                if sheet.grid and (text := _margin_text(element.text or "")):
                    sheet.extras.append(partial(Content.add_text, kind=_MARGINS[name], marked=text))
            elif area := _area(element.get("ref", "")):
                if name == "mergeCell":
                    sheet.merges.append(area)
                elif url := part.url(attribute(element, "id")):
                    sheet.urls[area.top, area.left] = url

    def _add_cell_picture(self, name: str, content: Content) -> None:
        if (part := self._main.of_kind("cellImage")) and name in self._cell_pictures:
            add_graphic(self._cell_pictures[name], part, content)
        else:
            content.add_missing_picture("")

    @cached_property
    def _cell_pictures(self) -> dict[str | None, Element]:
        part = self._main.of_kind("cellImage")
        pictures = part.xml().iter("{*}pic") if part else ()
        return {attribute(each.find("*/{*}cNvPr"), "name"): blip for each in pictures for blip in each.iter("{*}blip")}

    def _shown(self, cell: Element) -> str:
        kind, style = cell.get("t", "n"), self._styles.get(cell.get("s", "0"), self._plain)
        stored = {local_name(child): child for child in cell}
        value = stored["v"].text if "v" in stored else None
        if value == "0" and "f" in stored and self._awaits_calculation:
            self._content.warn(_MAYBE_NOT_CALCULATED)
        text: _Text
        if "is" in stored:
            text = _text(stored["is"])
        elif not value:
            if "f" in stored and kind != "str":
                self._content.warn(_NOT_CALCULATED)
            return ""
        elif kind == "s":
            text = self._strings[int(value)]
        elif kind == "b":
            text = "TRUE" if value == "1" else "FALSE"
        elif kind == "d":
            text = style.show(to_excel(from_ISO8601(value)))
        else:
            text = style.show(float(value)) if kind == "n" and _NUMBER.fullmatch(value) else value
            if not text and float(value):
                self._content.warn_of_hidden_text()
        if isinstance(text, str):
            marked = style.font.marked(text)
        else:
            marked = marked_text((font or style.font).run(piece) for piece, font in text)
        shown = style.show_text(marked) if kind in ("s", "str", "inlineStr") else marked
        if marked and not shown:
            self._content.warn_of_hidden_text()
        return shown


def _is_hidden(entry: Element) -> bool:
    return entry.get("state", "visible") != "visible"


def _margin_text(code: str) -> str:
    """What is filled in when the sheet is printed, such as the page's number, stands as an ellipsis."""
    text = _MARGIN_CODE.sub(lambda found: _MARGIN_TEXTS.get(found[0], ""), code)
    return "\n".join(line.strip() for line in text.splitlines() if any(map(str.isalnum, line)))


def _area(reference: str) -> Merge | None:
    left, top, right, bottom = range_boundaries(reference)
    return Merge(top - 1, left - 1, bottom - 1, right - 1) if left and top and right and bottom else None


def _text(item: Element) -> _Text:
    def unescaped(parent: Element) -> str:
        return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), parent.findtext("{*}t") or "").replace("\r", "")

    runs = [(unescaped(run), run.find("{*}rPr")) for run in item.iterfind("{*}r")]
    return [(text, None if font is None else _font(font)) for text, font in runs] or unescaped(item)


def _font(font: Element) -> _Font:
    settings = {local_name(child): child.get("val", "1") for child in font}
    format = Run("", SCRIPTS.get(settings.get("vertAlign")), settings.get("strike") in ("1", "true"))
    return _Font(settings.get("name") or settings.get("rFont"), format if format.script or format.is_struck else None)


def _styles(root: Element, from_1904: bool) -> Iterator[tuple[str, _Style]]:
    own = {int(each.get("numFmtId", 0)): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/{*}numFmt")}
    codes = BUILT_IN | own
    fonts = dict(enumerate(map(_font, root.iterfind("{*}fonts/{*}font"))))
    for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        code = codes.get(int(style.get("numFmtId", 0)), "General")
        font = fonts.get(int(style.get("fontId", 0)), _Font())
        yield str(index), _Style(formatter(code, from_1904=from_1904), font, text_formatter(code))


def _read_extras(part: PackagePart, sheet: Sheet) -> None:
    threads, notes = part.of_kind("threadedComment"), part.of_kind("comments")
    threaded = threads.xml().findall("{*}threadedComment") if threads else []
    for comment in threaded:
        sheet.add_comment(comment.get("ref", ""), comment.findtext("{*}text") or "")
    # A file with threaded comments repeats them as plain ones, inside a notice for older readers.
    repeated = {comment.get("ref") for comment in threaded}
    for comment in notes.xml().iter("{*}comment") if notes else ():
        if comment.get("ref") not in repeated:
            sheet.add_comment(comment.get("ref", ""), drawn_text(comment) or comment.findtext("{*}text") or "")
    if drawing := part.of_kind("drawing"):
        sheet.extras.append(partial(_add_drawing, drawing))


def _add_drawing(drawing: PackagePart, content: Content) -> None:
    for element in drawing.xml().iter("{*}p", *GRAPHICS):
        if next(element.iterancestors("{*}Fallback"), None) is not None:
            continue
        if local_name(element) == "p":
            content.add_text(BlockType.TEXT, drawn_text(element))
        else:
            add_graphic(element, drawing, content)
