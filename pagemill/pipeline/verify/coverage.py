"""Accounting for everything: each printed word is in a block, and ink that is in none is noticed."""

from collections.abc import Sequence
from statistics import median

from pagemill.blocks import Box
from pagemill.layout.ink import Ink
from pagemill.modes import Mode
from pagemill.pipeline.confidence import Candidate, Evidence
from pagemill.pipeline.drafts import paragraphs
from pagemill.pipeline.plan import Plan
from pagemill.pipeline.verify.characters import TELLING, skeleton, wording
from pagemill.pipeline.verify.verdict import TEXT_DIFFERS
from pagemill.rect import Rect
from pagemill.text.layer import TextLayer
from pagemill.text.line import Line, Trait

_PLACED_BY_POSITION = Evidence(0.7, "the model left this text out, and its place in the reading order is a guess")
_ENOUGH_INK = 200
"""Pixels: less than one short word has."""


def unread_ink(ink: Ink, covered: Sequence[Rect]) -> tuple[Rect, ...]:
    """The shapes like lines of text that lie outside `covered`."""
    rest = ink.without(covered)
    if rest.pixel_count <= _ENOUGH_INK or not (words := (rest := rest.without_rules()).strips()):
        return ()
    # The space between words grows with the type, and is less than its height.
    return tuple(rest.strips(gap=median(word.height for word in words)))


def uncovered(strips: Sequence[Rect], boxes: Sequence[Box], layer: TextLayer) -> tuple[Rect, ...]:
    rects = [Rect.of_box(bbox, layer) for bbox in boxes]
    return tuple(strip for strip in strips if not any(strip.share_in(rect) > 0.2 for rect in rects))


def with_left_out(candidates: Sequence[Candidate], lines: Sequence[Line], plan: Plan, mode: Mode) -> list[Candidate]:
    """In `vlm`, where the text should be the model's, what is added says so unless it is a mere scrap."""
    legible = [line for line in lines if Trait.GARBLED not in line.traits]
    found = paragraphs(missing(candidates, legible, plan.printed.lines), plan.layer)
    told = [
        each.warning(TEXT_DIFFERS, "The model left this out. It was added from the text layer.")
        if mode is Mode.VLM and len(each.block.text) >= TELLING
        else each
        for each in found
    ]
    return inserted(candidates, [each.adding(_PLACED_BY_POSITION) for each in told])


def missing(candidates: Sequence[Candidate], lines: Sequence[Line], page: Sequence[Line]) -> list[Line]:
    """Those of `lines` that the blocks have less often than the `page` has. A model's text may reach beyond its box."""
    if not lines:
        return []
    said = skeleton(" ".join(wording(each.block.type, each.block.text) for each in candidates))
    printed = "".join(skeleton(line.text) for line in page)

    def is_missing(letters: str) -> bool:
        return len(letters) < TELLING or said.count(letters) < max(printed.count(letters), 1)

    return [line for line in lines if is_missing(skeleton(line.text))]


def inserted(candidates: Sequence[Candidate], others: Sequence[Candidate]) -> list[Candidate]:
    merged, rects = list(candidates), [Rect(*each.block.bbox) for each in candidates]
    for other in others:
        place = place_of(rect := Rect(*other.block.bbox), rects)
        merged.insert(place, other)
        rects.insert(place, rect)
    return merged


def place_of(rect: Rect, order: Sequence[Rect]) -> int:
    """Its index in a reading order: after the nearest block that is above it in the same column."""
    left, right, middle = rect.x0, rect.x1, rect.y
    above = ((x0 < right and left < x1, y0, place) for place, (x0, y0, x1, _) in enumerate(order, 1) if y0 < middle)
    return max(above, default=(False, 0, 0))[2]
