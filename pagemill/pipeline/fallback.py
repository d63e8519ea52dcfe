"""Reading by OCR what the model failed to read, or did not see, on a page that the CPU has not read."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from pagemill.blocks import WHOLE_PAGE, BlockSource, BlockType
from pagemill.page_image import PageImage
from pagemill.pipeline.confidence import Candidate, Evidence
from pagemill.pipeline.drafts import from_lines, paragraphs
from pagemill.pipeline.job import ModelJob
from pagemill.pipeline.plan import Plan, ems
from pagemill.pipeline.recognise import Failure
from pagemill.pipeline.verify.coverage import inserted, missing, uncovered
from pagemill.rect import Rect
from pagemill.text.line import Line, Trait

if TYPE_CHECKING:
    from pagemill.ocr.lines import Lines

_NO_LAYOUT = Evidence(0.6, "the page has no layout, so types and reading order are a guess")
_WORTH_OCR = 15
"""Ems of text: about half a line."""


def for_page(job: ModelJob, failure: Failure) -> list[Candidate]:
    """The text layer and OCR as plain paragraphs, or else the picture."""
    plan = job.plan
    lines = plan.printed.legible
    if _ink(plan):
        lines += read_by_ocr(job, [Rect(0, 0, plan.page.width, plan.page.height)], lines).legible
    found = [each.adding(_NO_LAYOUT) for each in paragraphs(lines, plan.layer)]
    first, *rest = found or [from_lines(BlockType.FIGURE, WHOLE_PAGE, (), plan.layer)]
    return [first.in_place_of(failure.reason), *rest]


def ocr_task(job: ModelJob, candidates: Sequence[Candidate]) -> Callable[[], list[Candidate]] | None:
    """What completes `candidates` by OCR, or None if they need none."""
    missed = _missed(job.plan, candidates)
    is_needed = missed or any(_is_unread(each, job.plan) for each in candidates)
    return partial(_with_ocr, job, candidates, missed) if is_needed else None


def _with_ocr(job: ModelJob, candidates: Sequence[Candidate], missed: Sequence[Rect]) -> list[Candidate]:
    plan = job.plan
    known = plan.printed.legible
    repaired = [part for each in candidates for part in (_read_again(job, each) if _is_unread(each, plan) else [each])]
    if not missed:
        return repaired
    read = [Rect.of_box(each.block.bbox, plan.page) for each in candidates if each.block.text]
    lines = [
        line
        for line in read_by_ocr(job, _patches(missed), known).legible
        if not any(rect.holds(line.rect) for rect in read)
    ]
    found = (
        each.adding(_NO_LAYOUT).in_place_of("the model left it out")
        for each in paragraphs(missing(candidates, lines, ()), plan.layer)
    )
    return inserted(repaired, list(found))


def _is_unread(candidate: Candidate, plan: Plan) -> bool:
    """The model failed on it, and the text layer has nothing there."""
    if not candidate.failure or candidate.block.source is not BlockSource.PICTURE:
        return False
    area = Rect.of_box(candidate.block.bbox, plan.page)
    return not any(area.holds(line.rect) for line in plan.printed.legible)


def _read_again(job: ModelJob, picture: Candidate) -> list[Candidate]:
    """Plain text loses the shape of a table or a formula, so their picture stays."""
    block, page = picture.block, job.plan.page
    lines = read_by_ocr(job, [Rect.of_box(block.bbox, page)]).legible
    if not lines:
        return [picture]
    if block.type in (BlockType.TABLE, BlockType.FORMULA):
        return [picture, from_lines(BlockType.TEXT, block.bbox, lines, job.plan.layer)]
    return [from_lines(block.type, block.bbox, lines, job.plan.layer).model_copy(update={"failure": picture.failure})]


def _ink(plan: Plan) -> tuple[Rect, ...]:
    """All that looks like text, and that the text layer cannot give."""
    return (*plan.printed.unread, *(line.rect for line in plan.printed.lines if Trait.GARBLED in line.traits))


def _missed(plan: Plan, candidates: Sequence[Candidate]) -> tuple[Rect, ...]:
    strips = uncovered(_ink(plan), [each.block.bbox for each in candidates], plan.layer)
    return strips if ems(strips) >= _WORTH_OCR else ()


def _patches(strips: Sequence[Rect]) -> list[Rect]:
    """Strips that lie close together are read together, with room for the short words at their ends."""
    patches: list[Rect] = []
    for strip in sorted(strips, key=lambda rect: rect.y0):
        reach = strip.grown(3 * strip.height, 1.5 * strip.height)
        near = [patch for patch in patches if reach.share_in(patch)]
        patches = [
            *(patch for patch in patches if patch not in near),
            Rect.around((strip.grown(3 * strip.height, 0.2 * strip.height), *near)),
        ]
    return patches


def read_by_ocr(job: ModelJob, rects: Sequence[Rect], known: Sequence[Line] = ()) -> "Lines":
    from pagemill.ocr.lines import read_rects  # Its libraries load only if they are ever needed.

    return read_rects(PageImage(job.plan.page, job.crop(WHOLE_PAGE), job.plan.layer), rects, known)
