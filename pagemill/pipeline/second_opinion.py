"""OCR as a second reader of a scan. It is slow, so it gets tables, doubtful blocks and a sample of the rest."""

from collections.abc import Sequence

from pagemill.blocks import WHOLE_PAGE, BlockSource, BlockType
from pagemill.layout.region import Region
from pagemill.layout.tables.find import find_tables
from pagemill.layout.tables.rules import Rules
from pagemill.modes import Mode
from pagemill.pipeline.confidence import Candidate, Evidence
from pagemill.pipeline.drafts import draft, from_lines
from pagemill.pipeline.fallback import read_by_ocr
from pagemill.pipeline.job import ModelJob
from pagemill.pipeline.plan import PlannedRegion
from pagemill.pipeline.verify import Verdict
from pagemill.pipeline.verify.characters import INLINE_LATEX
from pagemill.pipeline.verify.scans import surer_of
from pagemill.pipeline.verify.tables import cells_on_words
from pagemill.pipeline.verify.verdict import confirmed
from pagemill.rect import Rect
from pagemill.tables import read_table
from pagemill.text.layer import TextLayer
from pagemill.text.line import Line, Trait

_DOUBTFUL = 0.75
"""The confidence under which a block is worth OCR's time."""
_UNCONFIRMED = 0.5
_SAMPLES, _SAMPLE_EMS = 2, 20
"""How many sure blocks are checked, and how long each is at least."""


def checkable(regions: Sequence[PlannedRegion], verdicts: Sequence[Verdict], mode: Mode) -> list[int]:
    """The places of the blocks that OCR may read again. In `vlm`, prose is left to the model."""
    return [
        place
        for place, (region, verdict) in enumerate(zip(regions, verdicts, strict=True))
        if (mode is Mode.HYBRID or region.type is BlockType.TABLE) and _may_be_checked(region, verdict)
    ]


def with_second_opinions(
    job: ModelJob, regions: Sequence[PlannedRegion], verdicts: Sequence[Verdict], places: Sequence[int]
) -> list[Verdict]:
    """A model can be sure and wrong, as in a script that it knows poorly. So a few of its sure blocks are checked too,
    unless the file has an old OCR layer to compare with. If one of those is wrong, all are checked.
    """
    checked = list(verdicts)
    places = sorted(places, key=lambda place: verdicts[place].candidates[0].confidence)
    doubtful = [place for place in places if _is_doubtful(verdicts[place].candidates[0])]
    others = [place for place in places if place not in doubtful and _is_plain(regions[place], verdicts[place])]
    sample = [place for place in others if regions[place].printed.ems >= _SAMPLE_EMS][:_SAMPLES]
    for place in (*doubtful, *sample):
        checked[place] = _checked(job, verdicts[place])
    if any(checked[place].is_rejected for place in sample):
        for place in (place for place in others if place not in sample):
            checked[place] = _checked(job, verdicts[place])
    return checked


def _may_be_checked(region: PlannedRegion, verdict: Verdict) -> bool:
    has_had_one = any(Trait.OCR in line.traits for line in region.printed.lines)
    if region.printed.is_sound or has_had_one or region.type is BlockType.FORMULA or region.bbox == WHOLE_PAGE:
        return False
    blocks = [each.block for each in verdict.candidates]
    return len(blocks) == 1 and blocks[0].source is BlockSource.MODEL and not verdict.omitted


def _is_plain(region: PlannedRegion, verdict: Verdict) -> bool:
    """It has no old OCR layer, and no LaTeX, which OCR would lose."""
    return not region.printed.lines and not INLINE_LATEX.search(verdict.candidates[0].block.text)


def _is_doubtful(read: Candidate) -> bool:
    return read.block.type is BlockType.TABLE or read.confidence < _DOUBTFUL


def _checked(job: ModelJob, verdict: Verdict) -> Verdict:
    """The verdict stands where OCR cannot read the whole block, as in a script that it does not know."""
    (read,) = verdict.candidates
    area = Rect.of_box(read.block.bbox, job.plan.page)
    found = read_by_ocr(job, [area])
    if found.illegible or not (lines := [line for line in found.legible if area.holds(line.rect)]):
        return verdict
    block = read.block
    if block.type is BlockType.TABLE:
        chosen = _table(read, area, lines, job.plan.layer)
    else:
        other = from_lines(block.type, block.bbox, lines, job.plan.layer)
        chosen = surer_of(read, other.changed(level=block.level, continues=block.continues))
    return Verdict([chosen], is_rejected=chosen.block.source is not BlockSource.MODEL)


def _table(read: Candidate, area: Rect, lines: Sequence[Line], layer: TextLayer) -> Candidate:
    if cells_on_words(read_table(read.block.text), lines):
        return confirmed(read)
    tables = find_tables([Region(BlockType.TABLE, area)], lines, Rules())
    if len(tables) == 1:
        return surer_of(read, draft(tables[0], layer))
    return read.adding(Evidence(_UNCONFIRMED, "OCR reads other words in this table, or finds them in other places"))
