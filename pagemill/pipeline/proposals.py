"""Planning a page again, on a model's layout."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from pagemill.blocks import WHOLE_PAGE, BlockType, Box
from pagemill.modes import Mode
from pagemill.pipeline import policy
from pagemill.pipeline.confidence import Evidence, layout_evidence
from pagemill.pipeline.drafts import box_of, from_lines
from pagemill.pipeline.matching import share_out
from pagemill.pipeline.plan import Plan, PlannedRegion, Printed, ems
from pagemill.pipeline.recognise import Proposal
from pagemill.pipeline.verify.characters import skeleton, wording
from pagemill.pipeline.verify.coverage import place_of
from pagemill.rect import Rect
from pagemill.text.line import Line, Trait

_A_FEW_WORDS = 10
"""In ems. A logo has less."""
_A_PARAGRAPH = 3
"""Lines."""
_TITLE_SIZE = 1.4
"""Times the page's usual type. No running header is this large."""
_SAME_PLACE = 0.5
"""The share of a region that must lie in another for the two to be taken for one."""


@dataclass(frozen=True)
class Placed:
    region: PlannedRegion
    proposal: Proposal | None = None
    """None for a region of the CPU's that was kept."""


def replan(plan: Plan, proposals: Sequence[Proposal], mode: Mode) -> tuple[list[Placed], list[Line]]:
    """The regions in reading order, and the lines that the model's layout leaves out.

    The CPU's tables stay, since they have been fitted to the words. So do its watermarks.
    """
    tables = [region for region in plan.regions if region.type is BlockType.TABLE]
    watermarks = [region for region in plan.regions if any(map(_is_watermark, region.printed.lines))]
    taken = {line for table in tables for line in table.printed.lines}
    free = [each for each in proposals if not any(_is_part_of(each, table) for table in tables)]
    shares, left_out = share_out([line for line in plan.printed.lines if line not in taken], free, plan.page)
    unread = _unread_of(free, shares, plan)
    placed = [Placed(_planned(*parts, plan, mode), parts[0]) for parts in zip(free, shares, unread, strict=True)]
    if mode is Mode.HYBRID:
        placed = [each for each in placed if not policy.is_invented(each.region, plan)]
    for table in tables:
        placed.insert(place_of(Rect(*table.bbox), [Rect(*each.region.bbox) for each in placed]), Placed(table))
    return [*map(Placed, watermarks), *placed], left_out


def _is_watermark(line: Line) -> bool:
    return Trait.WATERMARK in line.traits


def _is_part_of(seen: Proposal, table: PlannedRegion) -> bool:
    if seen.bbox != WHOLE_PAGE:
        return Rect(*seen.bbox).share_in(Rect(*table.bbox)) > _SAME_PLACE
    text = skeleton(wording(seen.type, seen.reading.text)) if seen.reading else ""
    held = sum(skeleton(line.text) in text for line in table.printed.lines)
    return seen.type is BlockType.TABLE and held > _SAME_PLACE * len(table.printed.lines)


def _box(proposal: Proposal, lines: Sequence[Line], plan: Plan) -> Box:
    """A region with no position gets that of its lines."""
    if proposal.bbox == WHOLE_PAGE and lines and proposal.reading:
        return box_of(Rect.around(line.rect for line in lines), plan.layer)
    return proposal.bbox


def _unread_of(proposals: Sequence[Proposal], shares: Sequence[Sequence[Line]], plan: Plan) -> list[Sequence[Rect]]:
    """The ink in each region. Regions with no position share the page's, by the length of their text."""
    ink, boxes = plan.printed.unread, [_box(*pair, plan) for pair in zip(proposals, shares, strict=True)]
    lengths = [len(each.reading.text) if each.reading else 1 for each in proposals]
    ends = list(accumulate((size * (bbox == WHOLE_PAGE) for size, bbox in zip(lengths, boxes, strict=True)), initial=0))
    return [
        ink[len(ink) * start // ends[-1] : len(ink) * end // ends[-1]]
        if end > start
        else list(filter(Rect.of_box(bbox, plan.page).holds, ink))
        for bbox, (start, end) in zip(boxes, pairwise(ends), strict=True)
    ]


def _planned(
    proposal: Proposal, lines: Sequence[Line], unread: Sequence[Rect], plan: Plan, mode: Mode
) -> PlannedRegion:
    bbox = _box(proposal, lines, plan)
    area = Rect.of_box(bbox, plan.page)
    printed = Printed(lines=tuple(lines), unread=tuple(unread))
    legible = printed.legible
    kind = _type(proposal, printed, area, plan)
    draft = from_lines(kind, bbox, legible, plan.layer)
    is_prose_inside = kind is BlockType.FIGURE and sum(map(_is_prose_line, printed.rects)) >= _A_PARAGRAPH
    draft = draft.adding(layout_evidence(kind, 0 if is_prose_inside else 1, has_text=bool(printed.rects)))
    if plan.regions and legible:
        draft = draft.adding(_agreement(proposal, legible, plan))
    region = PlannedRegion(
        type=kind,
        bbox=bbox,
        printed=printed,
        draft=draft.changed(level=proposal.level, continues=proposal.continues),
        links=proposal.links,
        level=proposal.level,
        continues=proposal.continues,
    )
    return region.model_copy(update={"reason": policy.reason_for(region, mode)})


def _type(proposal: Proposal, printed: Printed, area: Rect, plan: Plan) -> BlockType:
    """The model's, but where the page shows otherwise and the text would be lost: in a picture, or as a header."""
    if proposal.type is BlockType.FIGURE and ems(printed.rects) >= _A_FEW_WORDS and printed.fills(area):
        return BlockType.TEXT
    if proposal.type is BlockType.HEADER and (printed.height or 0) > _TITLE_SIZE * (plan.printed.height or 0):
        return BlockType.HEADING
    return proposal.type


def _is_prose_line(rect: Rect) -> bool:
    return ems([rect]) > 2 * _A_FEW_WORDS


def _agreement(proposal: Proposal, lines: Sequence[Line], plan: Plan) -> Evidence:
    """Where the CPU's layout gave these lines another type, one of the two is wrong."""
    against = [
        region.draft.confidence
        for region in plan.regions
        if region.draft and region.type is not proposal.type and lines[0] in region.printed.lines
    ]
    return Evidence(1 - max(against, default=0) / 2, "the model and the layout network give this block different types")
