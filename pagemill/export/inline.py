"""What is inside a block's text: plain runs, links and inline formulas."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from pagemill.assemble.flow import Element
from pagemill.blocks import BlockSource, Link
from pagemill.tables import Row

_INLINE_MATH = re.compile(r"\\\(((?:[^\\\0]|\\[^()\0])+)\\\)")
_SAFE_URL = re.compile(r"(?:https?|ftp)://[^\s/]|(?:mailto|tel):\S", re.IGNORECASE)
# XML cannot hold these at all, and no other format gains by them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
_NEWLINE = re.compile("\r\n|[\r\x0b\x0c\x85\u2028\u2029]")
_BETWEEN_CELLS = "\0"


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    url: str | None = None
    """Safe to follow, and percent-encoded."""
    math: bool = False


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", _NEWLINE.sub("\n", text))


def spans_of(element: Element, text: str | None = None) -> list[Span]:
    """The spans of an element's text, or of `text`, a part of it."""
    return _spans(_trimmed(element.text if text is None else text), element)


def cell_spans(element: Element, rows: Sequence[Row]) -> Iterator[list[Span]]:
    """The spans of each cell of `rows` in turn. Links belong to the whole table, so it is searched as one text."""
    cell: list[Span] = []
    for span in _spans(_BETWEEN_CELLS.join(printable(cell.text) for row in rows for cell in row), element):
        for index, text in enumerate(span.text.split(_BETWEEN_CELLS)):
            if index:
                yield cell
                cell = []
            if text:
                cell.append(Span(text, span.url, span.math))
    yield cell


def _trimmed(text: str) -> str:
    return "\n".join(filter(None, map(str.strip, printable(text).split("\n"))))


def _spans(text: str, element: Element) -> list[Span]:
    marked: list[tuple[int, int, Span]] = []
    if any(part.block.source in (BlockSource.MODEL, BlockSource.OFFICE) for part in element.parts):
        marked += [(*m.span(), Span(m[1].strip(), math=True)) for m in _INLINE_MATH.finditer(text) if m[1].strip()]
    marked += _find_links(text, element.links)
    spans: list[Span] = []
    position = 0
    for start, end, span in sorted(marked, key=lambda mark: mark[0]):
        if start < position:
            continue
        if start == position and span.math and spans and spans[-1].math:
            # Formulas that touch are one: in Markdown, their two dollar signs would open a displayed formula.
            spans[-1] = Span(f"{spans[-1].text}{{}}{span.text}", math=True)
        else:
            spans += [Span(text[position:start]), span]
        position = end
    return [span for span in (*spans, Span(text[position:])) if span.text]


def _find_links(text: str, links: Sequence[Link]) -> Iterator[tuple[int, int, Span]]:
    position = 0
    for link in links:
        url, label = _safe_url(link.url), _trimmed(link.text)
        if not url or not label:
            continue
        # Joining two columns may have taken the hyphen off the label's end.
        for wanted, since in ((label, position), (label.rstrip("-") or label, position), (label, 0)):
            if (start := _find_words(text, wanted, since)) >= 0:
                position = start + len(wanted)
                yield start, position, Span(wanted, url)
                break


def _find_words(text: str, label: str, since: int) -> int:
    """Where `label` stands as whole words, or failing that anywhere."""
    first = start = text.find(label, since)
    while start >= 0:
        neighbours = text[max(start - 1, 0) : start] + text[start + len(label) : start + len(label) + 1]
        if not any(character.isascii() and character.isalnum() for character in neighbours):
            return start
        start = text.find(label, start + 1, first + 2000)
    return first


def _safe_url(url: str) -> str | None:
    url = printable(url).strip()
    if url.startswith("www."):
        url = f"http://{url}"
    return quote(url, safe="%/:?#[]@!$&+,;=*'()") if _SAFE_URL.match(url) else None
