"""From evidence to one figure between 0 and 1, for a block and for a page."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, Self

from pagemill.blocks import MODEL_FALLBACK, Block, BlockSource, BlockType, Notice, Value
from pagemill.rect import Rect

LOW_CONFIDENCE = "low_confidence"
_KEPT_AS = {
    BlockSource.TEXT_LAYER: "Taken from the text layer",
    BlockSource.OCR: "Read by OCR",
    BlockSource.PICTURE: "Kept as a picture",
}
_FALSE_HEADING, _MISSED_HEADING = "this may not be a heading", "this may be a heading"
_FALSE_TABLE = "this may not be a table, or not the whole of one"
_MISFIT = "the rows and columns do not fit where the words are printed"
_OTHER_GRID = "other rows and columns fit almost as well"
_OF_STRUCTURE = (_FALSE_HEADING, _MISSED_HEADING, _FALSE_TABLE, _MISFIT, _OTHER_GRID)
_BY_TYPE = {
    BlockType.HEADING: (0.5, 0.9, _FALSE_HEADING),
    BlockType.TABLE: (0.5, 0.92, _FALSE_TABLE),
    BlockType.FIGURE: (0.3, 0.8, "some text in this picture may belong to the body"),
}
"""The certainty at a layout score of 0 and of 1, and the doubt. docs/quality.md says how they were chosen."""
_PROSE = (0.88, 0.995, "the layout is unsure of this block's type or extent")
_PICTURE = 0.8
_TIE = 0.25
"""The chance that a grid is wrong where another fits just as well. The two often differ in little."""
_SECTIONS_SHARE, _TABLE_SHARE = 0.3, 0.15
"""Of a page's worth: what wrong sections lose, and what a wrong table loses, which is seldom wrong throughout."""
_STACKED_HEADINGS = 0.35
"""The chance that two headings in a row are one, or a title and its byline."""
_PICTURE_CHARACTERS, _PAGE_PICTURE_CHARACTERS = 20, 60
"""The text that a picture leaves unread on average, and how much more if it has no labels and fills the page."""
_LABEL_LOSS = 0.25
"""The share of a picture's labels that belong to the body, or are out of order."""
_FEW_CHARACTERS = 100
"""So that a page with only a picture is not taken to be all lost."""


class Evidence(NamedTuple):
    certainty: float
    """The chance that the block is right in one respect."""
    doubt: str
    """What may be wrong, as a clause for the user."""


class Candidate(Value):
    """A finished block, and all that is known about whether it is right."""

    block: Block
    evidence: tuple[Evidence, ...] = ()
    failure: str | None = None
    """Why this stands in place of the model's reading."""

    @property
    def confidence(self) -> float:
        return math.prod(each.certainty for each in self.evidence)

    @property
    def certainty_of_text(self) -> float:
        """That its words are right and in their place, whatever its type and its grid."""
        return math.prod(each.certainty for each in self.evidence if each.doubt not in _OF_STRUCTURE)

    def certainty_of(self, *doubts: str) -> float:
        return math.prod(each.certainty for each in self.evidence if each.doubt in doubts)

    def adding(self, *evidence: Evidence) -> Self:
        return self.model_copy(update={"evidence": (*self.evidence, *evidence)})

    def changed(self, **fields: object) -> Self:
        """With other values for some of the block's fields."""
        return self.model_copy(update={"block": self.block.model_copy(update=fields)})

    def in_place_of(self, failure: str) -> Self:
        return self.model_copy(update={"failure": failure})

    def warning(self, code: str, message: str) -> Self:
        return self.changed(warnings=(*self.block.warnings, Notice(code=code, message=message)))

    def scored(self, threshold: float) -> Block:
        """The block with its confidence, and with the greatest doubt as a warning if that is under `threshold`."""
        confidence = round(self.confidence, 3)
        candidate = self
        if self.failure:
            candidate = candidate.warning(MODEL_FALLBACK, f"{_KEPT_AS[self.block.source]}, because {self.failure}.")
        if confidence < threshold:
            candidate = candidate.warning(
                LOW_CONFIDENCE, f"Confidence is {confidence:.2f}: {min(self.evidence).doubt}."
            )
        return candidate.block.model_copy(update={"confidence": confidence})


def layout_evidence(kind: BlockType, score: float, *, has_text: bool) -> Evidence:
    """From the layout's own score, which is far too gloomy about prose, to the chance of being right."""
    if kind is BlockType.FIGURE and not has_text:
        return Evidence(_PICTURE, "this picture may hold text")
    least, most, doubt = _BY_TYPE.get(kind, _PROSE)
    return Evidence(least + (most - least) * score, doubt)


def fit_evidence(fit: float) -> Evidence:
    """A cell is in its place only if both its row and its column are."""
    return Evidence(fit**2, _MISFIT)


def margin_evidence(margin: float) -> Evidence:
    """`margin` is by how much a table's grid beat the next best."""
    return Evidence(1 - _TIE * (1 - margin), _OTHER_GRID)


def heading_evidence(chance: float, *, is_heading: bool) -> Evidence:
    """`chance` is the probability that the block is a heading."""
    return Evidence(chance, _FALSE_HEADING) if is_heading else Evidence(1 - chance, _MISSED_HEADING)


def page_confidence(candidates: Sequence[Candidate], unread_share: float = 0) -> float:
    """The share of the page that is expected to be right: its text, its sections and its tables.

    `unread_share` of the page's text is in no block at all.
    """
    tables = (each.confidence for each in candidates if each.block.type is BlockType.TABLE)
    table_loss = 1 - min(tables, default=1)
    structure = (1 - _SECTIONS_SHARE * _section_loss(candidates)) * (1 - _TABLE_SHARE * table_loss)
    return round(_text_certainty(candidates) * structure * (1 - unread_share), 3)


def _section_loss(candidates: Sequence[Candidate]) -> float:
    """The expected number of false and missed headings for each section. One costs most where there are few."""
    wrong = sum(1 - each.certainty_of(_FALSE_HEADING, _MISSED_HEADING) for each in candidates)
    are_headings = [each.block.type is BlockType.HEADING for each in candidates]
    wrong += _STACKED_HEADINGS * sum(map(all, pairwise(are_headings)))
    return min(wrong / (1 + sum(are_headings)), 1)


def _text_certainty(candidates: Sequence[Candidate]) -> float:
    """The share of the characters that are expected to be right, counting those that pictures leave unread."""
    total, lost = float(_FEW_CHARACTERS), 0.0
    for each in candidates:
        characters = len(each.block.text)
        if each.block.source is BlockSource.PICTURE:
            unread = _PICTURE_CHARACTERS + (0 if characters else _PAGE_PICTURE_CHARACTERS * Rect(*each.block.bbox).area)
            total += characters + unread
            lost += characters * _LABEL_LOSS + unread
        else:
            total += characters
            lost += characters * (1 - each.certainty_of_text)
    return 1 - lost / total
