"""The steps that need a model: its layout where the plan asks for that, its readings, and their verification.

One event loop serves every page in flight, so all work on pixels and text goes to threads.
"""

import asyncio
import time
from collections.abc import Awaitable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple, TypeVar

from pagemill.blocks import MODEL_FALLBACK, WHOLE_PAGE, BlockSource, BlockType, Notice
from pagemill.modes import Mode
from pagemill.options import Options
from pagemill.page_result import PageResult
from pagemill.pipeline import fallback, second_opinion
from pagemill.pipeline.confidence import Candidate
from pagemill.pipeline.finish import finish
from pagemill.pipeline.job import ModelJob
from pagemill.pipeline.plan import PlannedRegion
from pagemill.pipeline.proposals import Placed, replan
from pagemill.pipeline.recognise import Failure, Layout, Reading, Recogniser, Target
from pagemill.pipeline.verify import verify
from pagemill.pipeline.verify.coverage import with_left_out
from pagemill.pipeline.verify.tables import is_cut_short
from pagemill.text.line import Line

T = TypeVar("T")

_UNFINISHED = Notice(
    code=MODEL_FALLBACK, message="The model did not finish this page. Text may be missing or out of order."
)


class _Read(NamedTuple):
    candidates: Sequence[Candidate]
    regions: int = 0
    """This and the tokens are as in `Usage`."""
    rejected_tokens: int = 0


async def complete(job: ModelJob, options: Options, model: Recogniser, ocr: Executor) -> PageResult:
    """`ocr` bounds the CPU that is spent on what the model fails to read, or is unsure of."""
    began = time.perf_counter()
    layout = await _lay_out(job, model)
    laid_out = time.perf_counter()
    if isinstance(layout, Failure):
        read = _Read(await asyncio.get_running_loop().run_in_executor(ocr, fallback.for_page, job, layout))
    else:
        read = await _read(job, layout, options.mode, model, ocr)
    result = await asyncio.to_thread(finish, job.plan, read.candidates, options, job.picture)

    page = result.page
    spent = {"layout": laid_out - began, "blocks": time.perf_counter() - laid_out}
    counts = {"regions": read.regions, "rejected_tokens": read.rejected_tokens}
    # Without a text layer, nothing says how much the unfinished answer lacks.
    is_unfinished = isinstance(layout, Layout) and not layout.is_whole and not job.plan.printed.is_sound
    return result.updated(
        warnings=(*page.warnings, _UNFINISHED) if is_unfinished else page.warnings,
        model_reasons=job.plan.reasons,
        timings=page.timings.model_copy(update=spent),
        usage=model.usage.model_copy(update=counts),
    )


async def _lay_out(job: ModelJob, model: Recogniser) -> Layout | Failure | None:
    """None where the CPU's layout stands."""
    plan = job.plan
    if not plan.layout_reason:
        return None
    has_layout = any(region.type is not BlockType.HEADER for region in plan.regions)
    printed = plan.printed
    page = Target(
        partial(job.crop, WHOLE_PAGE), size=printed.size, has_fallback=has_layout, has_text_layer=printed.is_sound
    )
    layout = await model.lay_out(page)
    return None if isinstance(layout, Failure) and has_layout else layout


async def _read(job: ModelJob, layout: Layout | None, mode: Mode, model: Recogniser, ocr: Executor) -> _Read:
    plan, loop = job.plan, asyncio.get_running_loop()
    left_out: list[Line] = []
    placed = [Placed(region) for region in plan.regions]
    if layout:
        placed, left_out = await asyncio.to_thread(replan, plan, layout.proposals, mode)
    answers = await _all(_recognise(job, each, model) for each in placed)
    regions = [each.region for each in placed]
    verdicts = await asyncio.to_thread(lambda: list(map(partial(verify, plan, mode), regions, answers)))
    if layout and (places := second_opinion.checkable(regions, verdicts, mode)):
        verdicts = await loop.run_in_executor(ocr, second_opinion.with_second_opinions, job, regions, verdicts, places)
    left_out += (line for verdict in verdicts for line in verdict.omitted)
    accepted = [each for verdict in verdicts for each in verdict.candidates]
    candidates = await asyncio.to_thread(with_left_out, accepted, left_out, plan, mode)
    if layout and (task := fallback.ocr_task(job, candidates)):
        candidates = await loop.run_in_executor(ocr, task)
    rejected = (answer for answer, verdict in zip(answers, verdicts, strict=True) if verdict.is_rejected)
    tokens = sum(answer.tokens for answer in rejected if isinstance(answer, Reading))
    return _Read(candidates, sum(answer is not None for answer in answers), tokens)


async def _recognise(job: ModelJob, placed: Placed, model: Recogniser) -> Reading | Failure | None:
    """None for a region that needs no model."""
    region, proposal = placed.region, placed.proposal
    if region.reason is None:
        return None
    if proposal and proposal.reading and not is_cut_short(region, proposal.reading):
        return proposal.reading
    target = Target(
        proposal.cut if proposal and proposal.cut else partial(job.crop, region.bbox),
        region.type,
        region.bbox,
        size=region.printed.size,
        has_fallback=_has_good_draft(region) or bool(proposal and proposal.is_unfinished),
        has_text_layer=region.printed.is_sound,
        may_be_empty=bool(proposal and proposal.may_be_empty),
    )
    return await model.read(target)


def _has_good_draft(region: PlannedRegion) -> bool:
    is_text = region.draft is not None and region.draft.block.source is not BlockSource.PICTURE
    return is_text and not region.printed.unread


async def _all(reads: Iterable[Awaitable[T]]) -> list[T]:
    """The first failure aborts the other requests and is raised as itself, not in a group."""
    tasks = [asyncio.ensure_future(read) for read in reads]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
