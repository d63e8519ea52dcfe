"""Plain text and Markdown."""

import re
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, reference
from markdown_it.rules_block.table import escapedSplit
from markdown_it.token import Token

from pagemill.blocks import BlockType
from pagemill.errors import TooLarge
from pagemill.office.content import Content
from pagemill.office.symbols import box
from pagemill.office.web import add_html

_FRONT_MATTER = re.compile(r"---\n([\w-]+:.*?)\n(?:---|\.\.\.)\n", re.DOTALL)
_TASK = re.compile(r"(?<=<li>)(\s*<p>)?\[([ xX])](?= )")
_TAG = re.compile(r"<([a-z][\w-]*+)[^<>=]*(?<!/)>", re.IGNORECASE)
_OPEN_TAGS = {"br", "hr", "wbr", "img", "input", "source", "col", "p", "li", "dt", "dd", "tr", "td", "th"}
"""Those that HTML lets stand with no closing tag."""
_MOST_LINES = 300_000
"""The parser holds several tokens for each."""
_DEEPEST = 100
"""Levels of quotes and lists, of which a list takes two. The parser drops what lies deeper."""


def read_plain(path: Path, content: Content) -> None:
    """A blank line ends a paragraph."""
    lines = "\n".join(line.rstrip() for line in content.decoded(path).splitlines())
    for paragraph in re.split(r"\n{2,}", lines):
        content.add_text(BlockType.TEXT, paragraph.strip("\n"))


def read_markdown(path: Path, content: Content) -> None:
    """CommonMark with GitHub's tables, strikethrough and task lists."""
    text = re.sub(r"\r\n?", "\n", content.decoded(path))
    if front_matter := _FRONT_MATTER.match(text):
        content.add_text(BlockType.CODE, front_matter[1])
        text = text[front_matter.end() :]
    if text.count("\n") > _MOST_LINES:
        raise TooLarge(f"This Markdown file has more than {_MOST_LINES:,} lines. Split it into smaller files.")
    parser = MarkdownIt("commonmark", {"maxNesting": _DEEPEST}).enable(["table", "strikethrough"])
    parser.block.ruler.at("reference", _link_definition)
    tokens = parser.parse(text)
    if any(token.level >= _DEEPEST - 1 for token in tokens):
        raise TooLarge("This Markdown file is too deeply nested to be read.")
    if _has_spare_cells(tokens, text.split("\n")):
        content.warn("A row of a table has more cells than its header. The last ones were left out.")
    markup = _with_placeholders(parser.renderer.render(tokens, parser.options, {}))
    add_html(_TASK.sub(lambda task: (task[1] or "") + box(is_ticked=task[2] != " "), markup), content)


def _link_definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A footnote of one word, such as `[^1]: Net.`, would be taken for one and not shown."""
    is_note = state.src.startswith("[^", state.bMarks[start] + state.tShift[start])
    return not is_note and reference(state, start, end, silent)


def _has_spare_cells(tokens: list[Token], lines: list[str]) -> bool:
    width = 0
    for token in tokens:
        width = 0 if token.type == "table_open" else width + (token.type == "th_open")
        if token.type == "tr_open" and token.map and width:
            cells = escapedSplit(lines[token.map[0]].lstrip("> \t").removeprefix("|"))
            if any(map(str.strip, cells[width:])):
                return True
    return False


def _with_placeholders(markup: str) -> str:
    """What looks like a tag but is never closed, such as `<Customer name>`, is text."""
    tags = _OPEN_TAGS | set(re.findall(r"</([\w-]+)", markup.lower()))
    return _TAG.sub(lambda tag: tag[0] if tag[1].lower() in tags else f"&lt;{tag[0][1:]}", markup)
