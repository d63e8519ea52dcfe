"""The files that docvortex reads. Its tree of nodes is flattened into blocks."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import docvortex

from pagemill.blocks import BlockType, Link, Part
from pagemill.office.content import Content
from pagemill.office.runs import SCRIPTS, Run, formula_run
from pagemill.office.symbols import in_unicode
from pagemill.tables import read_table

Node = dict[str, Any]
Inserts = dict[str, Callable[[Content], None]]
"""What is read without docvortex, by the text of the paragraph that holds its place."""

OWN_NUMBER = "\ufdd0"
"""A code that is no character. It starts an item whose number is in its text, and which so needs no bullet."""

_TYPES = {
    "doc_title": BlockType.HEADING,
    "paragraph_title": BlockType.HEADING,
    "header": BlockType.HEADER,
    "footer": BlockType.FOOTER,
    "page_number": BlockType.PAGE_NUMBER,
    "page_footnote": BlockType.FOOTNOTE,
    "equation": BlockType.FORMULA,
    "code_body": BlockType.CODE,
}
_CONTAINERS = {"image", "table", "chart", "code"}
_SLIDES = {"pptx", "ppt", "odp"}
_LINK = re.compile(r'<a href="([^"]+)"[^<>]*>([^<>]+)</a>')
_NOTE_MARK = re.compile(r"\[(\d+)]")
_BOXES = {ord(code): in_unicode(code, "Wingdings") for code in "\uf0a8\uf0fb\uf0fc\uf0fd\uf0fe"}
"""docvortex does not name a run's font, and these codes mean nothing else in running text."""
_PICTURE = re.compile(r"<img\b([^<>]*)>")


def read_converted(data: bytes, file_type: str, content: Content, inserts: Inserts | None = None) -> None:
    # Given bytes and no path, docvortex has no folder in which to look for what the file refers to.
    parsed = docvortex.parse(data, file_suffix=file_type)
    for diagnostic in parsed.diagnostics:
        if "metadata" not in diagnostic.code:
            content.warn(diagnostic.message)
    tree = _Tree(parsed.assets, content, inserts or {})
    for page in parsed.middle_json.pages:
        if file_type in _SLIDES:
            content.part = Part(kind="slide", number=page.page_idx + 1)
        elif file_type == "epub" and not page.blocks:
            content.warn(f"Part {page.page_idx + 1} of the book is empty, or could not be read.")
        for node in page.model_dump(mode="json", exclude_none=True)["blocks"]:
            tree.add(node)


class _Tree:
    def __init__(self, assets: Any, content: Content, inserts: Inserts) -> None:
        self._assets, self._content, self._inserts = assets, content, inserts

    def add(self, node: Node, depth: int = 0) -> None:
        kind, inside = node["type"], node.get("content", "")
        role = _TYPES.get(kind, BlockType.CAPTION if kind.endswith("_caption") else BlockType.TEXT)
        if kind in ("list", "index") or kind in _CONTAINERS:
            for child in inside:
                self.add(child, 0 if kind in _CONTAINERS else depth + 1)
        elif kind in ("table_body", "chart_body") and "<table" in inside:
            self._add_table(inside.replace(OWN_NUMBER, ""))
        elif ("image_path" in node or "image_url" in node) and not (kind == "equation" and inside):
            self._add_picture(node.get("image_path", ""), inside)
        elif isinstance(inside, str):
            self._content.add_text(role, inside.strip("\n"))
        elif depth and role is not BlockType.FOOTNOTE:
            self._add_paragraph(BlockType.LIST_ITEM, list(_runs(inside)), depth)
        else:
            self._add_paragraph(role, list(_runs(inside)), node.get("level"))

    def _add_paragraph(self, role: BlockType, runs: list[Run], level: int | None) -> None:
        if numbered := [index for index, run in enumerate(runs) if OWN_NUMBER in run.text]:
            first, *rest = runs[numbered[0] :]
            runs = [replace(first, text=first.text.partition(OWN_NUMBER)[2]), *rest]
        if insert := self._inserts.get("".join(run.text for run in runs)):
            insert(self._content)
        elif role is BlockType.FOOTNOTE:
            self._add_note(runs)
        else:
            self._content.add_runs(role, runs, level)

    def _add_note(self, runs: list[Run]) -> None:
        if runs and (mark := _NOTE_MARK.match(runs[0].text)):
            rest = runs[0].text[mark.end() :].lstrip()
            runs[:1] = [Run(mark[1], "sup"), Run(" "), replace(runs[0], text=rest)]
        self._content.add_runs(BlockType.FOOTNOTE, runs)

    def _add_table(self, markup: str) -> None:
        links = [Link(text=html.unescape(text), url=html.unescape(url)) for url, text in _LINK.findall(markup)]
        self._content.add_table(read_table(_PICTURE.sub("", markup)), links)
        for attributes in _PICTURE.findall(markup):
            found = {name: html.unescape(text) for name, text in re.findall(r'(\w+)="([^"]*)"', attributes)}
            self._add_picture(found.get("src", ""), found.get("alt", ""))

    def _add_picture(self, path: str, description: str) -> None:
        if path and path in self._assets:
            self._content.add_picture(self._assets[path], PurePosixPath(path).suffix.lower(), description)
        else:
            self._content.add_missing_picture(description)


def _runs(spans: list[Node]) -> Iterator[Run]:
    for span in spans:
        if span["type"] == "hyperlink":
            yield from (replace(run, url=span["url"]) for run in _runs(span["content"]))
        elif span["type"] == "equation_inline":
            yield formula_run(span["content"])
        else:
            styles = span.get("styles", ())
            script = next((SCRIPTS[style] for style in styles if style in SCRIPTS), None)
            text = span["content"].translate(_BOXES)
            if script == "sup" and (mark := _NOTE_MARK.fullmatch(text)):
                yield Run(mark[1], script, "strikethrough" in styles, is_note_mark=True)
            else:
                yield Run(text, script, "strikethrough" in styles)
