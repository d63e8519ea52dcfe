"""HTML, as a browser shows it without scripts. Nothing that it refers to is fetched.

docvortex's own reader keeps only what it takes for the article, and drops every form with all that is inside.
"""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from docvortex.content.markup import MarkupStylesheet, TextStyle, extract_formula
from lxml import etree

from pagemill.blocks import BlockType
from pagemill.errors import TooLarge
from pagemill.office.content import Content
from pagemill.office.css import Properties, Rules
from pagemill.office.nested import Flattener, retyped
from pagemill.office.numerals import LETTER_FORMS, numeral
from pagemill.office.package import Element
from pagemill.office.runs import BULLET, Run, Script, formula_run, marked_text
from pagemill.office.symbols import box, in_unicode
from pagemill.tables import Cell

_NOT_SHOWN = {"title", "script", "style", "template", "iframe", "audio", "video", "datalist", "rt", "rp", "svg"}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_ROLES = dict.fromkeys(_HEADINGS, BlockType.HEADING) | dict.fromkeys(("caption", "figcaption"), BlockType.CAPTION)
_BLOCK_TAGS = {*_ROLES, "p", "div", "pre", "hr", "blockquote", "address", "center", "figure", "details", "summary"}
_BLOCK_TAGS |= {"main", "article", "section", "aside", "header", "footer", "nav", "form", "fieldset", "legend"}
_BLOCK_TAGS |= {"ul", "ol", "li", "dl", "dt", "dd", "table", "tr", "td", "th"}
_LIST_STYLES = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_LIST_STYLES |= {"lower-roman": "i", "upper-roman": "I", "decimal": "1"}
_END_OF_PAGE = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
"""A browser reads on after these, and the parser does not."""
_SPACE = re.compile(r"[ \t\r\n\f]+")
_MOST_TAGS = 4_000_000
"""Opening and closing ones. Their tree is held whole."""
_PLAIN = TextStyle()


@dataclass(frozen=True)
class _Context:
    """What an element inherits."""

    role: BlockType = BlockType.TEXT
    level: int | None = None
    style: TextStyle = _PLAIN
    url: str | None = None
    list_depth: int = 0
    font: str | None = None
    keeps_lines: bool = False
    gap: str = ""
    """What sets the element itself apart from its neighbours, if its style does."""
    spaces_children: bool = False

    def run(self, text: str) -> Run:
        script: Script | None = "sup" if self.style.superscript else "sub" if self.style.subscript else None
        return Run(in_unicode(text, self.font), script, self.style.strikethrough, self.url)


def read_html(path: Path, content: Content) -> None:
    add_html(content.decoded(path, is_html=True), content)


def add_html(markup: str, content: Content) -> None:
    if markup.count("<") > _MOST_TAGS:
        raise TooLarge(f"This file has more than {_MOST_TAGS:,} tags. Split it into smaller files.")
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(_END_OF_PAGE.sub("", markup).encode(errors="replace"), parser)
    # The parser gives up without an exception, and the rest of the page would be missing.
    if any(error.type_name == "ERR_RESOURCE_LIMIT" for error in parser.error_log):
        raise TooLarge("This web page is too large, or too deeply nested, to be read.")
    if root is not None:
        _Page(root, content).add_inside(root, _Context())


class _Page:
    def __init__(self, root: Element, content: Content) -> None:
        self._content = content
        self._stylesheet = MarkupStylesheet()
        for style in root.iter("style"):
            self._stylesheet.add(style.text or "")
        self._rules = Rules(root)
        self._runs: list[Run] = []
        """Of the paragraph that is not yet ended."""
        self._marker: str | None = None
        """Of a list item whose first paragraph is still to come."""
        self._numbers: dict[Element | None, int] = {}
        """The last number in each list."""

    def add_inside(self, element: Element, context: _Context) -> None:
        self._children(element, context)
        self._end_paragraph(context)

    def _children(self, element: Element, context: _Context) -> None:
        self._text(element.text, context)
        for child in element:
            if (inner := self._enter(child, context)) is None:
                pass
            elif child.tag in _BLOCK_TAGS:
                self._end_paragraph(context)
                self._block(child, inner)
            else:
                self._separate(inner.gap)
                self._inline(child, inner)
                self._separate(inner.gap)
            self._text(child.tail, context)

    def _enter(self, element: Element, outer: _Context) -> _Context | None:
        """None if it is not shown."""
        if element.tag in _NOT_SHOWN:
            if element.tag == "iframe" or (element.tag == "svg" and element.find(".//text") is not None):
                self._content.warn("The text of a frame or of a drawing in this page was left out.")
            return None
        found = self._stylesheet.resolve(element, outer.style)
        if found.hidden:
            if any(map(str.strip, element.itertext())):
                self._content.warn_of_hidden_text()
            return None
        style, properties = found.text, self._rules.of(element)
        # These align a cell or an icon, and make no superscript.
        if properties.get("vertical-align", "").startswith("text-") and element.tag not in ("sup", "sub"):
            style = replace(style, superscript=outer.style.superscript, subscript=outer.style.subscript)
        if font := element.get("face"):
            properties = {"font-family": font} | properties
        if properties or outer.gap or outer.spaces_children:
            outer = _laid_out(element, outer, properties)
        return outer if style == outer.style else replace(outer, style=style)

    def _separate(self, gap: str) -> None:
        if gap and self._runs and not self._runs[-1].text.endswith((gap, "\n")):
            self._runs.append(Run(gap))

    def _block(self, element: Element, context: _Context) -> None:
        if element.tag == "table" and _holds_data(element):
            self._table(element, context)
        elif element.tag == "li":
            self._marker = self._count(element)
            self.add_inside(element, replace(context, list_depth=context.list_depth + 1))
            self._marker = None
        elif element.tag == "pre":
            self.add_inside(element, replace(context, role=BlockType.CODE))
        elif role := _ROLES.get(str(element.tag)):
            self.add_inside(element, replace(context, role=role, level=_HEADINGS.get(str(element.tag))))
        elif margin := _margin(element):
            with retyped(self._content, margin):
                self.add_inside(element, context)
        else:
            self.add_inside(element, context)

    def _inline(self, element: Element, context: _Context) -> None:
        match element.tag:
            case "br":
                self._runs.append(Run("\n"))
            case "a":
                self._children(element, replace(context, url=element.get("href")))
            case "img":
                self._picture(element, context)
            case "input" | "select":
                self._text(_value(element), context)
            case "math" if formula := extract_formula(element):
                if formula.display == "block":
                    self._end_paragraph(context)
                    self._content.add_text(BlockType.FORMULA, formula.latex)
                else:
                    self._runs.append(formula_run(formula.latex))
            case _:
                self._children(element, context)

    def _text(self, text: str | None, context: _Context) -> None:
        if text and context.role is not BlockType.CODE:
            text = text if context.keeps_lines else _SPACE.sub(" ", text)
            if not self._runs or self._runs[-1].text.endswith((" ", "\n")):
                text = text.removeprefix(" ")
        if text:
            self._runs.append(context.run(text))

    def _end_paragraph(self, context: _Context) -> None:
        runs, self._runs = self._runs, []
        if not (text := marked_text(runs)).strip():
            return
        if context.role is BlockType.CODE:
            self._content.add_text(BlockType.CODE, text.strip("\n"))
        elif self._marker and context.role is BlockType.TEXT:
            self._content.add_runs(BlockType.LIST_ITEM, [Run(f"{self._marker} "), *runs], context.list_depth)
        else:
            number = [Run(f"{self._marker} ")] if self._marker not in (None, BULLET) else []
            self._content.add_runs(context.role, [*number, *runs], context.level)
        self._marker = None

    def _count(self, item: Element) -> str:
        parent = item.getparent()
        if parent is None or parent.tag != "ol":
            return BULLET
        step = -1 if "reversed" in parent.attrib else 1
        if parent not in self._numbers:
            self._numbers[parent] = _number(parent, "start", len(parent.findall("li")) if step < 0 else 1) - step
        number = self._numbers[parent] = _number(item, "value", self._numbers[parent] + step)
        words = (self._rules.of(parent) | self._rules.of(item)).get("list-style", "").split()
        first = next(filter(None, map(_LIST_STYLES.get, words)), item.get("type") or parent.get("type", "1"))
        return f"{numeral(number, LETTER_FORMS.get(first, 'decimal'))}."

    def _picture(self, image: Element, context: _Context) -> None:
        source, description = image.get("src", ""), image.get("alt") or image.get("title") or ""
        data = b""
        if source.startswith("data:"):
            with suppress(ValueError):
                data = base64.b64decode(source.partition(";base64,")[2])
        if data or description:
            self._end_paragraph(context)
        self._content.add_stored_picture(data, description)

    def _table(self, table: Element, context: _Context) -> None:
        if (caption := table.find("caption")) is not None:
            self._block(caption, context)
        flattener, rows = Flattener(self._content), list[list[Cell]]()
        self._marker, context = None, _Context(style=context.style)
        for row, in_row in self._parts(table, context, "tr"):
            rows.append([])
            is_head = next(row.iterancestors("thead", "table")).tag == "thead"
            for cell, in_cell in self._parts(row, in_row, "td", "th"):
                with self._content.diverted() as blocks:
                    self.add_inside(cell, in_cell)
                down, across = (max(_number(cell, name, 1), 1) for name in ("rowspan", "colspan"))
                rows[-1].append(Cell(flattener.text(blocks), down, across, header=is_head or cell.tag == "th"))
        flattener.add_table(rows)

    def _parts(self, parent: Element, context: _Context, *tags: str) -> Iterator[tuple[Element, _Context]]:
        """Its rows or its cells. What stands in a table but in no cell comes before the table, as in a browser."""
        for text in (parent.text, *(child.tail for child in parent)):
            self._content.add_text(BlockType.TEXT, _SPACE.sub(" ", text or "").strip())
        for child in sorted(parent, key=lambda child: child.tag == "tfoot"):
            if child.tag == "caption" or (inner := self._enter(child, context)) is None:
                continue
            if child.tag in tags:
                yield child, inner
            elif next(child.iterdescendants(*tags), None) is not None:
                yield from self._parts(child, inner, *tags)
            else:
                self.add_inside(child, inner)


def _laid_out(element: Element, outer: _Context, properties: Properties) -> _Context:
    display, spacing = properties.get("display", ""), properties.get("white-space")
    is_beside = outer.spaces_children or display == "table-cell" or properties.get("float") in ("left", "right")
    is_drop_cap = properties.get("float") == "left" and len(text := element.text or "") == 1 and text.isalpha()
    if is_drop_cap or element.tag in ("sup", "sub"):
        is_beside, display = False, ""
    return replace(
        outer,
        font=properties.get("font-family", outer.font or "").partition(",")[0].strip("'\" "),
        keeps_lines=spacing.startswith(("pre", "break-spaces")) if spacing else outer.keeps_lines,
        gap=" " if is_beside else "\n" if display in ("block", "flex", "grid", "table-row", "list-item") else "",
        spaces_children=display.endswith(("flex", "grid")),
    )


def _holds_data(table: Element) -> bool:
    """Older pages and emails use tables to place their text."""
    if table.xpath("tr/th | */tr/th"):
        return True
    if table.get("role") == "presentation" or next(table.iterdescendants("h1", "h2"), None) is not None:
        return False
    widths = (len(row.findall("td")) for row in (*table.iterfind("tr"), *table.iterfind("*/tr")))
    grid = [width for width in widths if width > 1]
    if table.find(".//table") is None:
        return bool(grid)
    # A table that places another has one row of columns, or fewer cells than the one that it places.
    inner_sizes = (len(list(inner.iter("td", "th"))) for inner in table.iterdescendants("table"))
    return len(grid) > 1 and max(inner_sizes) <= sum(grid)


def _margin(element: Element) -> BlockType | None:
    """A menu and the foot of the page are to a web page what a header and a footer are to a printed one."""
    if element.tag == "nav" or element.get("role") == "navigation":
        return BlockType.HEADER
    if (
        element.tag == "footer"
        and next(element.iterancestors("main", "article", "section", "blockquote"), None) is None
    ):
        return BlockType.FOOTER
    return None


def _value(control: Element) -> str:
    if control.tag == "select":
        chosen = control.findall(".//option[@selected]") or control.findall(".//option")[:1]
        return ", ".join(option.text or "" for option in chosen)
    if (kind := control.get("type", "text").lower()) in ("checkbox", "radio"):
        return box(is_ticked="checked" in control.attrib, is_round=kind == "radio") + " "
    return "" if kind in ("hidden", "password", "submit", "button", "reset") else f" {control.get('value', '')} "


def _number(element: Element, name: str, default: int) -> int:
    found = re.match(r"\s*(-?\d{1,9})", element.get(name, ""))
    return int(found[1]) if found else default
