"""The steps that run on a CPU, in a process that has the file open: render, layout, plan, and the drafts."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pagemill.blocks import BlockType, Timings
from pagemill.layout.ink import Ink
from pagemill.layout.region import Region
from pagemill.layout.regions import find_regions
from pagemill.layout.tables.drawings import has_drawn_cells
from pagemill.modes import Mode
from pagemill.ocr.lines import read_lines
from pagemill.ocr.orientation import correct_orientation
from pagemill.ocr.survey import Survey, survey_page
from pagemill.options import Options
from pagemill.page_image import PageImage
from pagemill.page_result import PageResult, jpeg
from pagemill.pipeline import policy
from pagemill.pipeline.drafts import draft
from pagemill.pipeline.finish import finish, finish_office
from pagemill.pipeline.job import ModelJob
from pagemill.pipeline.plan import Plan, PlannedRegion, Printed
from pagemill.pipeline.verify.coverage import unread_ink
from pagemill.rect import Rect
from pagemill.sources import Source
from pagemill.sources.office import OfficeSource
from pagemill.text.layer import TextLayer
from pagemill.text.line import Trait


@dataclass(frozen=True)
class Started:
    outcome: PageResult | ModelJob
    digest: str = ""
    """Of the page's content, where there is a cache."""


def start(
    source: Source,
    number: int,
    options: Options,
    max_pixels: int,
    cache: Callable[[str], PageResult | None] | None = None,
) -> Started:
    """`cache` gives the earlier result for a digest, if there is one."""
    if isinstance(source, OfficeSource):
        from pagemill.office.reader import read_office

        return Started(finish_office(read_office(source), options))
    began = time.perf_counter()
    shown = source.render(number, max_pixels, with_layer=not options.ocr)
    digest = shown.digest() if cache else ""
    if cache and (earlier := cache(digest)):
        return Started(earlier, digest)
    page = correct_orientation(shown)
    rendered = time.perf_counter()
    plan = make_plan(source, page, options)
    planned = time.perf_counter()
    if plan.reasons:
        # On a page that goes to the model, the other timings are the GPU worker's.
        described = plan.page.model_copy(update={"timings": Timings(split=planned - began)})
        return Started(ModelJob.of(plan.model_copy(update={"page": described}), page), digest)
    drafts = [region.draft for region in plan.regions if region.draft]
    result = finish(plan, drafts, options, lambda bbox: jpeg(page.crop(bbox)))
    timings = Timings(split=rendered - began, layout=planned - rendered, blocks=time.perf_counter() - planned)
    return Started(result.updated(timings=timings), digest)


def make_plan(source: Source, page: PageImage, options: Options) -> Plan:
    ink = Ink.of_page(page)
    seen = survey_page(page, ink)
    layer = TextLayer(width=page.page.width, height=page.page.height, anchors=page.layer.anchors)
    # As a header, a watermark is left out of the Markdown once it is seen on several pages.
    watermarks = [
        Region(BlockType.HEADER, line.rect, [line]) for line in page.layer.lines if Trait.WATERMARK in line.traits
    ]
    if options.mode is Mode.VLM or (options.mode is Mode.HYBRID and seen.needs_ocr):
        printed = _printed(seen, ink)
        if reason := policy.reason_before_layout(printed, options, is_scan=seen.is_scan):
            regions = _planned(watermarks, layer, ink, Mode.FAST)
            return Plan(page=page.page, layer=layer, regions=regions, layout_reason=reason, printed=printed)

    lines = read_lines(page, ink, seen)
    found = find_regions(source, page, ink, lines.legible, lines.illegible)
    regions = (
        *_planned(watermarks, layer, ink, Mode.FAST),
        *_planned(found, layer, ink, options.mode, lines.illegible),
    )
    printed = Printed(lines=tuple(lines.legible), unread=unread_ink(ink, [region.rect for region in found]))
    return Plan(
        page=page.page.model_copy(update={"warnings": (*page.page.warnings, *lines.warnings)}),
        layer=layer,
        regions=regions,
        layout_reason=policy.reason_after_layout(regions, options),
        printed=printed,
    )


def _printed(seen: Survey, ink: Ink) -> Printed:
    lines = (*seen.sound, *seen.garbled, *seen.old_ocr)
    return Printed(lines=lines, unread=unread_ink(ink, [line.rect for line in lines]))


def _planned(
    regions: Sequence[Region], layer: TextLayer, ink: Ink, mode: Mode, illegible: Sequence[Rect] = ()
) -> tuple[PlannedRegion, ...]:
    planned = []
    for region in regions:
        drafted = draft(region, layer)
        if region.type is BlockType.TABLE and has_drawn_cells(region, ink):
            drafted = drafted.warning("unread_ink", "Some cells hold a drawing or a picture, and are given as empty.")
        unread = tuple(rect for rect in illegible if region.type is BlockType.FIGURE and region.rect.holds(rect))
        # Lines that OCR could not read are a picture, unless a model reads them.
        is_text = Printed(unread=unread).fills(region.rect)
        each = PlannedRegion.model_construct(
            type=BlockType.TEXT if is_text else region.type,
            bbox=drafted.block.bbox,
            printed=Printed.model_construct(lines=tuple(region.lines), unread=unread, rules=region.rules),
            draft=drafted,
            fit=region.fit,
        )
        planned.append(each.model_copy(update={"reason": policy.reason_for(each, mode)}))
    return tuple(planned)
