"""What each mode sends to the model. `fast` sends nothing, `vlm` everything, and `hybrid` what needs it."""

from collections.abc import Sequence
from itertools import combinations

from pagemill.blocks import BlockType
from pagemill.modes import LayoutSource, Mode
from pagemill.options import Options
from pagemill.pipeline.confidence import page_confidence
from pagemill.pipeline.plan import NOT_FROM_THE_FILE, Plan, PlannedRegion, Printed, Reason
from pagemill.text.line import UNSOUND, Line, Trait, rows

DOUBTFUL_TABLE = 0.55
"""The confidence under which a table is worth the model's time."""
DOUBTFUL_LAYOUT = 0.7
"""The same for a page's layout. About one page in five hundred is under it."""


def reason_before_layout(printed: Printed, options: Options, *, is_scan: bool) -> Reason | None:
    """Why the model takes the whole page, before the CPU has spent OCR or layout on it."""
    if options.mode is Mode.VLM:
        return Reason.REQUESTED if printed.rects or is_scan else None
    # On a photograph or a stained blank sheet, a model makes text up. OCR is quick where there is little to read.
    if options.mode is Mode.FAST or printed.is_sound or not printed.rects:
        return None
    return Reason.SCAN if is_scan or not printed.lines else Reason.UNSOUND_TEXT


def reason_after_layout(regions: Sequence[PlannedRegion], options: Options) -> Reason | None:
    """Why the model lays out a page that the CPU has laid out."""
    if options.mode is Mode.FAST or options.layout is LayoutSource.CPU or not regions:
        return None
    if options.layout is LayoutSource.MODEL:
        return Reason.REQUESTED
    # A model's layout can do nothing for a table, whose cells are fitted to the words, or for a picture with no text.
    drafts = [each.draft for each in regions if each.draft and each.type is not BlockType.TABLE and each.printed.lines]
    is_doubtful = page_confidence(drafts) < DOUBTFUL_LAYOUT
    return Reason.DOUBTFUL_LAYOUT if is_doubtful else None


def reason_for(region: PlannedRegion, mode: Mode) -> Reason | None:
    """Why the model reads this region."""
    if mode is Mode.FAST or region.type is BlockType.FIGURE:
        return None
    if mode is Mode.VLM:
        return Reason.REQUESTED
    if region.type is BlockType.FORMULA:
        return Reason.FORMULA
    lines = region.printed.lines
    if not lines or region.printed.unread:
        return Reason.SCAN
    if any(line.traits & NOT_FROM_THE_FILE for line in lines):
        return Reason.UNSOUND_TEXT
    if region.type is BlockType.TABLE:
        return None if region.draft and region.draft.confidence >= DOUBTFUL_TABLE else Reason.DOUBTFUL_TABLE
    if any(Trait.MATHEMATICS in line.traits for line in lines):
        return Reason.INLINE_MATHEMATICS if _needs_latex(lines) else None
    return Reason.UNSOUND_TEXT if any(line.traits & UNSOUND for line in lines) else None


def is_invented(region: PlannedRegion, plan: Plan) -> bool:
    """Whether a model found text at a place where a page with a sound layer has none."""
    is_empty = not (region.printed.lines or region.printed.unread)
    return is_empty and region.type is not BlockType.FIGURE and plan.printed.is_sound


def is_prose(kind: BlockType) -> bool:
    return kind not in (BlockType.TABLE, BlockType.FORMULA, BlockType.FIGURE)


def _needs_latex(lines: Sequence[Line]) -> bool:
    """Plain text holds symbols, exponents and indices. It cannot hold what is stacked, as in a fraction."""
    if any(Trait.GAPPY in line.traits for line in lines):
        return True
    return any(
        one.rect.shared_width(other.rect) > 0.5 * min(one.rect.width, other.rect.width)
        for row in rows(lines)
        for one, other in combinations(row, 2)
    )
