"""DocTags, the markup that granite-docling answers in."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pagemill.blocks import WHOLE_PAGE, BlockType, Box
from pagemill.tables import Cell, Row, write_table
from pagemill.text.joining import UNSPACED, join_lines
from pagemill.text.marks import with_scripts
from pagemill.text.patterns import LIST_MARKER
from pagemill_gpu.models import Proposal, Reading, Unparsable

_TYPES = {
    "text": BlockType.TEXT,
    "title": BlockType.HEADING,
    "section_header_level_": BlockType.HEADING,
    "list_item": BlockType.LIST_ITEM,
    "code": BlockType.CODE,
    "formula": BlockType.FORMULA,
    "caption": BlockType.CAPTION,
    "footnote": BlockType.FOOTNOTE,
    "page_header": BlockType.HEADER,
    "page_footer": BlockType.FOOTER,
    "otsl": BlockType.TABLE,
    "document_index": BlockType.TABLE,
    "picture": BlockType.FIGURE,
    "chart": BlockType.FIGURE,
    "key_value_region": BlockType.TEXT,
    "checkbox_selected": BlockType.TEXT,
    "checkbox_unselected": BlockType.TEXT,
}
_MARKERS = {"checkbox_selected": "☒ ", "checkbox_unselected": "☐ "}
_NAMES = "|".join((*_TYPES, "doctag", "ordered_list", "unordered_list", "inline", "page_break"))
_TAG = re.compile(rf"<(?P<closing>/?)(?P<name>{_NAMES})\d?>(?P<box>(?:<loc_\d+>){{4}})?")
"""Only known names: the "<b and c>" of a formula is text."""
_INNER_TAG = re.compile(r"</?(?:(?:loc|key|value|link)_\d+|_[^<>]{1,20}_)>")
_CELL = re.compile(r"<([felux]cel|[cr]hed|srow|nl)>")
_GRID = 500
_SCRIPT = re.compile(r"\$([_^]\{[^$]*\})\$")
_LINE_END = re.compile(f"(?<=[a-zäöüßé]-) (?=[a-zäöüßé])|(?<=[{UNSPACED}]) (?=[{UNSPACED}])")
"""The model writes a space where a line ended, even inside a word."""
_TOKEN_GAP = re.compile(
    r"(?P<kept>\\(?:text\w*|mbox) ?\{[^{}]*\}|\\[A-Za-z]+ (?=[A-Za-z])|\\[^A-Za-z])|(?P<command>\\[A-Za-z]+) ?"
    r"|(?<![^\W\d_]{2})(?<!\$) (?![^\W\d_]{2}|\$)"
)
"""A space counts beside a word or within text, after a backslash, and between a command and a letter."""
_ONE_CELL_ARRAY = re.compile(r"\\begin\{array\} \{ [lcr] \} \{ ((?:(?!\\\\|\\end\{)[^&])*) \} \\end\{array\}")
"""How the model wraps a formula that is set in small type."""


def parse_doctags(answer: str) -> list[Proposal]:
    """An element that the answer leaves unfinished has no reading."""
    if not (proposals := list(_elements(answer))):
        raise Unparsable("it holds no block")
    return proposals


def _elements(answer: str) -> Iterator[Proposal]:
    """An element's text ends at the next tag, so a caption within a table or a figure comes after it."""
    tags = list(_TAG.finditer(answer))
    number: int | None = None
    for tag, following in zip(tags, [*tags[1:], None], strict=False):
        name = tag["name"]
        if name.endswith("_list"):
            number = 0 if name == "ordered_list" and not tag["closing"] else None
        if tag["closing"] or (kind := _TYPES.get(name)) is None:
            continue
        span = tag.end(), following.start() if following else tag.end()
        text = _text(kind, answer[slice(*span)])
        if text and name == "list_item" and number is not None and not LIST_MARKER.match(text):
            text = f"{(number := number + 1)}. {text}"
        bbox = _box(tag["box"]) if tag["box"] else WHOLE_PAGE
        if text:
            yield Proposal(kind, bbox, Reading(_MARKERS.get(name, "") + text, span=span))
        elif tag["box"] and (not following or kind in (BlockType.FIGURE, BlockType.TABLE, BlockType.FORMULA)):
            yield Proposal(kind, bbox, is_unfinished=not following)


def _text(kind: BlockType, content: str) -> str:
    """What the model says of a figure, such as a chart's numbers, is not printed there, and is left out."""
    content = _INNER_TAG.sub("\n" if kind is BlockType.TEXT else "", content).strip()
    match kind:
        case BlockType.FIGURE:
            return ""
        case BlockType.TABLE:
            rows = _rows(content)
            return write_table(rows) if any(cell.text for row in rows for cell in row) else ""
        case BlockType.FORMULA:
            return _compact(_ONE_CELL_ARRAY.sub(r"\1", content))
        case BlockType.CODE:
            return content
    return "\n".join(filter(None, map(_prose, content.splitlines())))


def _compact(latex: str) -> str:
    """The model puts a space after each token, even within a number, and spells out a colon and a prime."""
    unspaced = _TOKEN_GAP.sub(lambda found: found["kept"] or found["command"] or "", latex)
    return re.sub(r"\\colon\b ?", ":", re.sub(r"\^\{((?:\\prime)+)\}", lambda run: "'" * run[1].count("\\"), unspaced))


def _prose(text: str) -> str:
    """The model doubles the spaces of justified text."""
    spaced = re.sub(" +", " ", with_scripts(text))
    return join_lines(_LINE_END.split(_SCRIPT.sub(r"\\(\1\\)", spaced)))


def _rows(otsl: str) -> list[Row]:
    """In OTSL, `lcel` widens the cell to the left, `ucel` lengthens the one above, and `xcel` is within both."""
    grid: list[list[tuple[str, str]]] = [[]]
    _, *pieces = _CELL.split(otsl)
    for name, text in zip(pieces[::2], pieces[1::2], strict=True):
        if name == "nl":
            grid.append([])
        else:
            grid[-1].append((name, text))
    rows: list[dict[int, Cell]] = []
    tops: dict[int, dict[int, Cell]] = {}
    for printed in filter(None, grid):
        row: dict[int, Cell] = {}
        rows.append(row)
        for column, (name, text) in enumerate(printed):
            if name == "lcel" and row:
                row[max(row)] = replace(row[max(row)], colspan=row[max(row)].colspan + 1)
                tops.pop(column, None)
            elif name == "ucel" and (top := tops.get(column)):
                top[column] = replace(top[column], rowspan=top[column].rowspan + 1)
            elif name != "xcel":
                row[column], tops[column] = Cell(_prose(text), header=name == "ched"), row
    return [tuple(row.values()) for row in rows]


def _box(locations: str) -> Box:
    x0, y0, x1, y1 = (min(int(number[:9]) / _GRID, 1.0) for number in re.findall(r"\d+", locations))
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)
