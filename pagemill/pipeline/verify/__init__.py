"""Checking each reading against the page. It is the same for every model.

1. In `hybrid`, a model may propose structure and LaTeX, but a sound text layer keeps every one of its characters.
2. In `vlm`, the model's text stands. A disagreement with a sound layer is flagged, and what it left out is added.
3. Where the page has no sound text, the evidence is the model's own probabilities, the amount of ink, and any OCR.
"""

from pagemill.blocks import BlockSource, BlockType
from pagemill.modes import Mode
from pagemill.pipeline.confidence import Candidate, Evidence
from pagemill.pipeline.drafts import from_lines
from pagemill.pipeline.plan import Plan, PlannedRegion
from pagemill.pipeline.policy import is_invented
from pagemill.pipeline.recognise import Failure, Reading
from pagemill.pipeline.verify import hybrid, scans, vlm
from pagemill.pipeline.verify.characters import skeleton
from pagemill.pipeline.verify.verdict import TEXT_DIFFERS, Verdict, from_model

__all__ = ["Verdict", "verify"]


def verify(plan: Plan, mode: Mode, region: PlannedRegion, answer: Reading | Failure | None) -> Verdict:
    """`answer` is None where the model was not asked."""
    if answer is None:
        return Verdict([region.draft] if region.draft else [])
    if isinstance(answer, Failure):
        return Verdict(_in_place_of(answer, region, plan))
    if not answer.text:
        return Verdict([], omitted=region.printed.lines)
    if is_invented(region, plan):
        if not skeleton(answer.text):  # A bullet or a tick, which the layer has in the line beside it.
            return Verdict([], is_rejected=True)
        invented = from_model(region, answer.text, Evidence(0.2, "nothing is printed where the model read this"))
        return Verdict([invented.warning(TEXT_DIFFERS, "The text layer has nothing here.")])
    if not region.printed.is_sound:
        return scans.check(region, answer, mode)
    if mode is Mode.VLM:
        return vlm.check(region, answer)
    accepted = hybrid.check(region, answer, plan.layer)
    if isinstance(accepted, Candidate):
        return Verdict([accepted], is_rejected=accepted is region.draft)
    return Verdict(_in_place_of(accepted, region, plan), is_rejected=True)


def _in_place_of(failure: Failure, region: PlannedRegion, plan: Plan) -> list[Candidate]:
    """A table with no rows and columns is kept twice: as a picture for its shape, and as text for its words."""
    lines = region.printed.legible
    draft = region.draft or from_lines(region.type, region.bbox, lines, plan.layer)
    draft = draft.in_place_of(failure.reason)
    if draft.block.source is not BlockSource.PICTURE:
        return [draft]
    picture = draft.adding(Evidence(0.3, "this block could not be read"))
    if region.type is not BlockType.TABLE or not lines:
        return [picture]
    words = from_lines(BlockType.CODE, region.bbox, lines, plan.layer)
    return [picture.changed(text=""), words.changed(type=BlockType.TEXT)]
