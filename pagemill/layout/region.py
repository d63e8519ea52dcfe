"""A part of a page on its way to becoming a block."""

from dataclasses import dataclass, field
from typing import NamedTuple

from pagemill.blocks import BlockType
from pagemill.layout.tables.cells import PlacedCell
from pagemill.layout.tables.rules import Rules
from pagemill.rect import Rect
from pagemill.tables import Row
from pagemill.text.line import Line, row_text, rows, usual_size

DOUBTFUL = 0.5
"""The score of a region whose type, extent or place could as well be another."""


class Vote(NamedTuple):
    """What the layout network makes of one line."""

    rect: Rect
    heading: float
    """The probability of a heading."""


@dataclass(eq=False)
class Region:
    type: BlockType
    rect: Rect
    lines: list[Line] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    """A table's cells."""
    score: float = 1.0
    """From 0 to 1: how sure the layout is of the region's type and extent."""
    fit: float = 1.0
    """From 0 to 1: how well a table's grid explains where its words and rules are printed."""
    margin: float = 1.0
    """From 0 to 1: by how much that grid beat the best grid that differs from it."""
    cells: list[PlacedCell] = field(default_factory=list)
    """The cells of `rows`, in the same order, with their places and words."""
    rules: Rules = field(default_factory=Rules)
    """Those in and around a table."""
    votes: list[Vote] = field(default_factory=list)
    """For the lines of the network's region that this is, or is a part of."""
    heading_chance: float | None = None
    """The probability that it is a heading, on all the evidence. None where it cannot be one."""

    frame: Rect | None = None
    """The box that is drawn around it, as around a card or a sidebar."""

    @property
    def size(self) -> float:
        """Of its type. It must have lines."""
        return usual_size(self.lines)

    @property
    def text(self) -> str:
        """On one line, for telling its role."""
        return " ".join(map(row_text, rows(self.lines)))

    @property
    def is_picture(self) -> bool:
        return self.type in (BlockType.FIGURE, BlockType.FORMULA)

    @property
    def is_prose(self) -> bool:
        return not self.is_picture and self.type is not BlockType.TABLE

    def part(self, lines: list[Line], kind: BlockType | None = None) -> "Region":
        """Some of its lines, as a region of their own."""
        rect = Rect.around(line.rect for line in lines)
        return Region(kind or self.type, rect, lines, score=self.score, votes=self.votes, frame=self.frame)

    def absorb(self, other: "Region") -> None:
        if other.lines:
            weight = len(other.lines) / (len(self.lines) + len(other.lines))
            self.score += weight * (other.score - self.score)
        self.rect = Rect.around((self.rect, other.rect))
        self.lines += other.lines

    def doubt(self) -> None:
        self.score = min(self.score, DOUBTFUL)

    def overrule(self, kind: BlockType) -> None:
        """Give it another type than the network did. One of the two is wrong."""
        if kind is not self.type:
            self.type = kind
            self.doubt()
