"""A whole ODT file: the body with its frames and notes, then the headers and footers."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pagemill.blocks import BlockType
from pagemill.office.content import Content
from pagemill.office.nested import Flattener, retyped
from pagemill.office.opendocument import frames
from pagemill.office.opendocument.lists import Counter, Lists
from pagemill.office.opendocument.styles import Styles, TextFormat
from pagemill.office.package import Element, PackagePart, attribute, local_name
from pagemill.office.runs import BULLET, Run, formula_run, marked_text
from pagemill.office.symbols import box
from pagemill.tables import Cell

_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_SPACES = {"s": " ", "tab": "\t", "line-break": "\n"}
_NOT_SHOWN = {"number", "ruby-text", "page-number", "script", "hidden-paragraph"}
_MAY_BE_HIDDEN = {"section", "hidden-paragraph", "hidden-text"}
_DEEPEST = 10
"""The last level of a list or of the headings."""
_MOST_REPEATS = 64
"""Of a cell or a row: the widest table that a word processor makes."""


def read_odt(path: Path, content: Content) -> None:
    with zipfile.ZipFile(path) as archive:
        _Document(PackagePart(archive), content).read()


class _Document:
    def __init__(self, package: PackagePart, content: Content) -> None:
        self._package, self._content = package, content
        self._root = PackagePart(package.archive, "content.xml").xml()
        self._roots = [part.xml(), self._root] if (part := package.member("styles.xml")) else [self._root]
        self._styles, self._lists = Styles(self._roots), Lists(self._roots)
        self._controls = {attribute(each, "id"): each for each in self._root.iterfind(".//{*}form/*")}

    def read(self) -> None:
        for body in self._root.iterfind("{*}body/{*}text"):
            self._add_inside(body)
        self._styles, seen = Styles(self._roots[:1]), set()
        for kind in (BlockType.HEADER, BlockType.FOOTER):
            # The first page and the left ones may have their own, which is kept after it is switched off.
            for margin in self._roots[0].iterfind("*/{*}master-page/*"):
                is_shown = local_name(margin).startswith(kind.value) and attribute(margin, "display") != "false"
                if is_shown and (text := "".join(margin.itertext())) not in seen:
                    seen.add(text)
                    with retyped(self._content, kind):
                        self._add_inside(margin)

    def _add_inside(self, parent: Element) -> None:
        for child in parent:
            self._add(child)

    def _add(self, element: Element) -> None:
        match local_name(element):
            case _ if _is_hidden(element):
                self._content.warn_of_hidden_text()
            case "p" | "h":
                self._paragraph(element)
            case "list":
                self._list(element, self._counter(element), 1)
            case "numbered-paragraph":
                self._item(
                    element, self._counter(element), min(max(int(attribute(element, "level") or 1), 1), _DEEPEST)
                )
            case "table":
                self._table(element)
            case "note" | "annotation":
                self._note(element)
            case "frame" if element.find("{*}text-box") is None:
                frames.add_graphic(element, self._package, self._content)
            case "tracked-changes":
                if len(element):
                    self._content.warn_of_tracked_changes()
            case _:
                self._add_inside(element)

    def _counter(self, element: Element) -> Counter:
        """A list that names no style has the one that the style of its paragraphs names."""
        first = next(element.iter("{*}p", "{*}h"), None)
        lineage = self._styles.lineage("paragraph", attribute(first, "style-name"))
        inherited = next(filter(None, (attribute(style, "list-style-name") for style in lineage)), None)
        return self._lists.counter(element, attribute(element, "style-name") or inherited)

    def _list(self, element: Element, counter: Counter, depth: int) -> None:
        for item in element:
            self._item(item, counter, depth)

    def _item(self, item: Element, counter: Counter, depth: int) -> None:
        is_counted = local_name(item) != "list-header"
        for child in item:
            if local_name(child) == "list":
                self._list(child, counter, depth + 1)
            elif is_counted and local_name(child) in ("p", "h") and not _is_hidden(child):
                self._paragraph(child, counter.label(depth, attribute(item, "start-value")), depth)
                is_counted = False
            else:
                self._add(child)

    def _paragraph(self, element: Element, label: str = "", depth: int | None = None) -> None:
        style, anchored = attribute(element, "style-name"), list[Element]()
        runs = list(self._runs(element, self._styles.applied("paragraph", style, TextFormat()), anchored))
        names = {attribute(each, "name") for each in self._styles.lineage("paragraph", style)}
        kind, level = (BlockType.LIST_ITEM, depth) if label else (BlockType.TEXT, None)
        if local_name(element) == "h":
            outline = min(int(attribute(element, "outline-level") or 1), _DEEPEST)
            if depth is None and attribute(element, "is-list-header") != "true":
                label = self._lists.outline.label(outline)
            kind, level, label = BlockType.HEADING, outline + 1, label.removeprefix(BULLET)  # Below the title.
        elif "Title" in names:
            kind, level = BlockType.HEADING, 1
        elif "Caption" in names and not label:
            kind = BlockType.CAPTION
        # A picture in a caption's paragraph stands above the words.
        while anchored and kind is BlockType.CAPTION:
            self._add(anchored.pop(0))
        # The cells of a column that numbers the rows hold nothing but their numbers.
        in_cell = next(element.iterancestors("{*}table-cell"), None) is not None
        if marked_text(runs).strip() or (in_cell and label != BULLET):
            self._content.add_runs(kind, [Run(f"{label} "), *runs], level)
        for each in anchored:
            self._add(each)

    def _runs(self, element: Element, format: TextFormat, anchored: list[Element]) -> Iterator[Run]:
        """Notes, comments and drawings go to `anchored`."""
        yield from self._text(element.text, format)
        for child in element:
            name = local_name(child)
            if name in _SPACES:
                yield format.run(_SPACES[name])
            elif sign := self._form_value(child):
                yield Run(sign)
            elif name == "frame" and (latex := frames.formula(child, self._package)):
                yield formula_run(latex)
            elif name in ("note", "annotation") or str(child.tag).startswith(_DRAWING):
                anchored.append(child)
                yield Run(child.findtext("{*}note-citation") or "", "sup", is_note_mark=name == "note")
            elif _is_hidden(child):
                self._content.warn_of_hidden_text()
            elif name not in _NOT_SHOWN:
                inner = self._styles.applied("text", attribute(child, "style-name"), format)
                yield from self._runs(child, replace(inner, url=attribute(child, "href") or format.url), anchored)
                yield Run("", is_note_mark=name == "note-ref")
            yield from self._text(child.tail, format)

    def _text(self, text: str | None, format: TextFormat) -> Iterator[Run]:
        if text and format.is_hidden:
            self._content.warn_of_hidden_text()
        elif text:
            yield format.run(re.sub(r"[ \t\r\n]+", " ", text))

    def _form_value(self, element: Element) -> str | None:
        """What a form's control shows, or the check box of a form that was made in Word."""
        if (
            local_name(element) == "control"
            and (control := self._controls.get(attribute(element, "control"))) is not None
        ):
            if local_name(control) not in ("checkbox", "radio"):
                return attribute(control, "current-value")
            state = attribute(control, "current-state") or attribute(control, "current-selected")
            sign = box(is_ticked=state in ("checked", "true"), is_round=local_name(control) == "radio")
            return f"{sign} {label} " if (label := attribute(control, "label")) else sign
        if (attribute(element, "type") or "").endswith("FORMCHECKBOX"):
            settings = {attribute(each, "name"): attribute(each, "value") for each in element}
            return box(is_ticked=settings.get("Checkbox_Checked") == "true")
        return None

    def _note(self, note: Element) -> None:
        if local_name(note) == "note":
            label = marked_text([Run(note.findtext("{*}note-citation") or "", "sup")])
        else:
            label = f"Comment by {author}:" if (author := note.findtext("{*}creator")) else "Comment:"
        with self._content.diverted() as blocks:
            self._add_inside(note)
        flattener = Flattener(self._content)
        flattener.add_note(f"{label} {flattener.text(blocks)}")

    def _table(self, table: Element) -> None:
        flattener, rows = Flattener(self._content), list[list[Cell]]()
        for row in table.iter("{*}table-row"):
            if next(row.iterancestors("{*}table")) is not table:
                continue
            rows.append([])
            is_header = local_name(next(row.iterancestors())) == "table-header-rows"
            for cell in row.iterfind("{*}table-cell"):
                with self._content.diverted() as blocks:
                    self._add_inside(cell)
                down, across = (int(attribute(cell, f"number-{side}-spanned") or 1) for side in ("rows", "columns"))
                repeats = min(int(attribute(cell, "number-columns-repeated") or 1), _MOST_REPEATS)
                rows[-1] += [Cell(flattener.text(blocks), down, across, header=is_header)] * repeats
            rows += [rows[-1]] * (min(int(attribute(row, "number-rows-repeated") or 1), _MOST_REPEATS) - 1)
        flattener.add_table(rows)


def _is_hidden(element: Element) -> bool:
    """A section, a paragraph or a field may be hidden on a condition, and the file stores how that came out."""
    name = local_name(element)
    if name in ("p", "h"):
        fields = element.findall("{*}hidden-paragraph") + element.findall("{*}span/{*}hidden-paragraph")
        return any(map(_is_hidden, fields))
    return name in _MAY_BE_HIDDEN and (
        attribute(element, "is-hidden") == "true" or attribute(element, "display") == "none"
    )
