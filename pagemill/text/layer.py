"""A page's own text, apart from the file that it came from."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, Self

from pagemill.blocks import Box, Link, Notice, Value
from pagemill.rect import Rect
from pagemill.text.joining import Vocabulary
from pagemill.text.line import Line, Trait, listing, mostly, paragraph, usual_size

HIDDEN_TEXT = Notice(code="hidden_text", message="Text that the page holds but does not show was left out.")


class Passage(Value):
    """The text inside one box."""

    text: str
    font_size: float | None = None
    bold: bool = False
    links: tuple[Link, ...] = ()


class Anchor(NamedTuple):
    """The part of a link that lies on one line."""

    rect: Rect
    text: str
    """Without its spaces."""
    url: str


class TextLayer(Value):
    width: float = 1.0
    """Of the page, in points."""
    height: float = 1.0
    lines: tuple[Line, ...] = ()
    anchors: tuple[Anchor, ...] = ()
    has_hidden_text: bool = False
    """Whether text that the page does not show was left out of `lines`."""
    graphic_count: int = 0
    """How many paths the page draws."""
    has_underlines: bool = False
    """Whether a thin line runs through or just under any text."""

    def passage(self, bbox: Box, *, keep_lines: bool = False) -> Passage | None:
        """Whatever legible text lies in `bbox`, with its lines joined unless `keep_lines`."""
        rect = Rect.of_box(bbox, self)
        lines = [
            part
            for line in self._level_with(rect)
            if Trait.GARBLED not in line.traits
            for part in (line.words() if _is_cut(line, rect) else [line])
            if rect.holds(part.rect)
        ]
        return self.passage_of(lines, keep_lines=keep_lines) if lines else None

    def passage_of(self, lines: Sequence[Line], *, keep_lines: bool = False) -> Passage:
        text = listing(lines) if keep_lines else paragraph(lines, self._vocabulary if self.lines else None)
        anchors = [anchor for anchor in self.anchors if any(line.rect.holds(anchor.rect) for line in lines)]
        links = [
            Link(text=words, url=url)
            for url, parts in groupby(anchors, key=lambda anchor: anchor.url)
            if (words := _as_written("".join(anchor.text for anchor in parts), text))
        ]
        return Passage(
            text=text,
            font_size=round(usual_size(lines), 1),
            bold=mostly(Trait.BOLD, lines, 0.7),
            links=tuple(links),
        )

    def turned(self, degrees: int) -> Self:
        """The layer of the page once it is turned clockwise."""
        size = self.width, self.height
        width, height = size[::-1] if degrees % 180 else size
        lines = (
            line._replace(rect=line.rect.turned(degrees, *size), turn=(line.turn - degrees) % 360)
            for line in self.lines
        )
        anchors = (anchor._replace(rect=anchor.rect.turned(degrees, *size)) for anchor in self.anchors)
        return self.model_copy(
            update={"width": width, "height": height, "lines": tuple(lines), "anchors": tuple(anchors)}
        )

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary([line.text for line in self.lines])

    def _level_with(self, rect: Rect) -> list[Line]:
        top, bottom = rect.y0 - 1, rect.y1 + 1
        near = (line for line in self.lines if line.rect.y1 > top and line.rect.y0 < bottom)
        return [line for line in near if Trait.WATERMARK not in line.traits]


def _as_written(letters: str, text: str) -> str | None:
    """The part of `text` with these letters, whatever joining did to the spaces and hyphens between them."""
    match = re.search(r"[\s-]*".join(map(re.escape, letters.replace("-", ""))), text)
    return match[0] if match else None


def _is_cut(line: Line, rect: Rect) -> bool:
    """Whether a side of `rect` runs through `line`, by more than a loose box would."""
    inside = line.rect.shared_width(rect)
    slack = max(2 * line.size, 0.1 * line.rect.width)
    return line.is_level and inside > slack and line.rect.width - inside > slack
