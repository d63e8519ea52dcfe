"""A general VLM, such as Qwen2.5-VL, asked to write a page out as Markdown."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from pagemill.blocks import BlockType, Link
from pagemill.pipeline.verify.characters import INLINE_LATEX
from pagemill.tables import Cell, clean_table, read_table, write_table
from pagemill.text.joining import join_lines
from pagemill.text.marks import with_scripts
from pagemill_gpu.models import Model, Proposal, Reading, Request, Sampling, Target, Unparsable

PAGE_PROMPT = (
    "Transcribe this image into Markdown, in reading order, exactly as it is written. Write tables as HTML, display "
    "formulas as LaTeX between $$ and $$, and inline formulas between \\( and \\). Reply with the transcription alone."
)
_SMALLEST_EDGE = 28  # Qwen's processors refuse less.

_FENCED_ANSWER = re.compile(r"\s*```(?:markdown|md|html)[ \t]*\n(.*)\n```\s*", re.DOTALL)
# Markdown would eat the backslashes, stars and underscores of LaTeX, so formulas are set aside while it is parsed.
_CODE_OR_FORMULA = re.compile(
    r"(?P<code>```.*?```|`[^`\n]+`)|\$\$(?P<display>.+?)\$\$|\\\[(?P<bracketed>\s.+?\s)\\\]|\\\((?P<inline>.+?)\\\)"
    r"|(?<![\\\w])\$(?P<dollars>[^\s$](?:[^$\n]*[^\s$\\])?)\$(?!\w)",
    re.DOTALL,
)
_SET_ASIDE = re.compile("\ue000(\\d+)\ue001")


class MarkdownModel(Model):
    weights = "Qwen/Qwen2.5-VL-3B-Instruct"
    may_be_large = True

    def page_request(self, page: Target) -> Request[Sequence[Proposal]]:
        return Request(page.image, self.settings.prompt or PAGE_PROMPT, Sampling(), parse_markdown)

    def region_request(self, region: Target) -> Request[str]:
        part = region.image
        if min(part.size) < _SMALLEST_EDGE:
            part = part.resize((max(part.width, _SMALLEST_EDGE), max(part.height, _SMALLEST_EDGE)))
        return Request(part, self.settings.prompt or PAGE_PROMPT, Sampling(), partial(_parse_region, region.type))


def _parse_region(kind: BlockType, answer: str) -> str:
    """On a crop the model cannot tell a caption or a footer from a paragraph, so the layout's type stands."""
    found = [(each.type, each.reading.text) for each in parse_markdown(answer) if each.reading]
    if kind is BlockType.TABLE:
        if not (tables := [text for seen, text in found if seen is kind]):
            raise Unparsable("it is not a table")
        return write_table([row for table in tables for row in read_table(table)])
    if kind is BlockType.FORMULA:
        return " ".join(INLINE_LATEX.sub(r"\1", text) for _, text in found)
    return "\n".join(f"\\({text}\\)" if seen is BlockType.FORMULA else _as_prose(seen, text) for seen, text in found)


def _as_prose(kind: BlockType, text: str) -> str:
    return " ".join(cell.text for row in read_table(text) for cell in row) if kind is BlockType.TABLE else text


def parse_markdown(answer: str) -> list[Proposal]:
    """The model gives no positions. A heading or an item with nothing in it is left out."""
    if fenced := _FENCED_ANSWER.fullmatch(answer):
        answer = fenced[1]
    proposals = [each for each in _Transcript(answer).blocks() if each.reading and each.reading.text.strip()]
    if not proposals:
        raise Unparsable("it holds no text")
    return proposals


class _Transcript:
    def __init__(self, markdown: str) -> None:
        self._formulas: list[re.Match[str]] = []
        shielded = _CODE_OR_FORMULA.sub(self._set_aside, markdown.replace("\ue000", ""))
        self._root = SyntaxTreeNode(MarkdownIt().enable("table").parse(shielded))

    def blocks(self) -> Iterator[Proposal]:
        for node in self._root.children:
            yield from self._walk(node, depth=0)

    def _set_aside(self, match: re.Match[str]) -> str:
        if match["code"]:
            return match[0]
        self._formulas.append(match)
        return f"\ue000{len(self._formulas) - 1}\ue001"

    def _latex(self, mark: re.Match[str]) -> str:
        formula = self._formulas[int(mark[1])]
        return formula[formula.lastgroup or 0].strip()

    def _restored(self, text: str) -> str:
        return _SET_ASIDE.sub(lambda mark: f"\\({self._latex(mark)}\\)", text)

    def _block(self, kind: BlockType, text: str, level: int | None = None, links: tuple[Link, ...] = ()) -> Proposal:
        return Proposal(kind, reading=Reading(text), level=level, links=links)

    def _walk(self, node: SyntaxTreeNode, depth: int) -> Iterator[Proposal]:
        match node.type:
            case "heading":
                yield self._block(BlockType.HEADING, self._restored(_text(node)), int(node.tag[1]))
            case "paragraph":
                yield from self._paragraph(node)
            case "fence" | "code_block":
                as_written = _SET_ASIDE.sub(lambda mark: self._formulas[int(mark[1])][0], node.content)
                yield self._block(BlockType.CODE, as_written.rstrip("\n"))
            case "html_block" if "<table" in node.content.lower():
                yield self._block(BlockType.TABLE, clean_table(self._restored(node.content)))
            case "html_block":
                yield self._block(BlockType.TEXT, self._restored(node.content).strip())
            case "table":
                rows = [row.children for row in node.walk() if row.type == "tr"]
                cells = [tuple(Cell(self._restored(_text(c)), header=c.type == "th") for c in row) for row in rows]
                yield self._block(BlockType.TABLE, write_table(cells))
            case "list_item" if node.children and node.children[0].type == "paragraph":
                first, *rest = node.children
                marker = f"{node.info}{node.markup}" if node.info else "•"
                text = f"{marker} {self._restored(_text(first))}"
                yield self._block(BlockType.LIST_ITEM, text, depth + 1, _links(first))
                for child in rest:
                    yield from self._walk(child, depth + 1)
            case _:
                for child in node.children:
                    yield from self._walk(child, depth)

    def _paragraph(self, node: SyntaxTreeNode) -> Iterator[Proposal]:
        """A display formula is a block of its own, even with no blank line around it."""
        text, start = _text(node), 0
        displayed = [m for m in _SET_ASIDE.finditer(text) if self._formulas[int(m[1])].lastgroup in _DISPLAYED]
        for mark in (*displayed, None):
            if prose := self._restored(text[start : mark.start() if mark else None]).strip():
                yield self._block(BlockType.TEXT, prose, links=tuple(k for k in _links(node) if k.text in prose))
            if mark:
                yield self._block(BlockType.FORMULA, self._latex(mark))
                start = mark.end()


_DISPLAYED = ("display", "bracketed")


def _text(node: SyntaxTreeNode) -> str:
    leaves = (leaf for leaf in node.walk() if not leaf.children and leaf.token is not None)
    text = "".join("\n" if leaf.type.endswith("break") else leaf.content for leaf in leaves)
    return join_lines(with_scripts(text).split("\n"))


def _links(node: SyntaxTreeNode) -> tuple[Link, ...]:
    return tuple(Link(text=_text(link), url=str(link.attrs["href"])) for link in node.walk() if link.type == "link")
