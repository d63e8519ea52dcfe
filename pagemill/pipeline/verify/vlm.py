"""Rule 2: the model's text stands. A disagreement with a sound layer is flagged, and what it left out is added.

Models miss what is small: a raised digit, a stroke through a price, a tick. So where the model read the same letters
and digits as the layer has, they are written as the layer has them.
"""

import re
from collections import Counter

from rapidfuzz.distance import Indel, LCSseq, Prefix

from pagemill.blocks import BlockSource, BlockType, Mark
from pagemill.layout.tables.fit import measure_fit
from pagemill.pipeline.confidence import Candidate, Evidence, fit_evidence
from pagemill.pipeline.plan import NOT_FROM_THE_FILE, PlannedRegion
from pagemill.pipeline.recognise import Reading
from pagemill.pipeline.verify import formulas, tables
from pagemill.pipeline.verify.characters import (
    INLINE_LATEX,
    changed_quantity,
    holds_line,
    matched_places,
    skeleton,
    wording,
)
from pagemill.pipeline.verify.verdict import TEXT_DIFFERS, Verdict, from_model
from pagemill.tables import read_table, write_table
from pagemill.text.line import UNSOUND, paragraph
from pagemill.text.marks import STROKE

_DISAGREEMENT = 0.45
"""Of two readers that differ, one is wrong, and it is seldom the text layer."""
_LEAST_FIT = 0.75
"""Under this, cells that have the right words have been merged or split."""
_FIGURE = re.compile(r"[\d-]")
_WORD_OR_NUMBER = re.compile(r"[A-Za-zÀ-ž][a-zà-ž]{4,}|\d+")
_LONG_NUMBER = re.compile(r"\d{2,}")
_SCRIPT_ALONE = re.compile(r"\s*(?:\{\})?[_^]\s*(?:\w|\{[^{}\\]*\})\s*")
_DIFFERS = "The model read “{}” where the text layer has “{}”."
_QUOTED = 24
"""Characters of each side in a warning."""


def check(region: PlannedRegion, reading: Reading) -> Verdict:
    lines = region.printed.lines
    if region.type is BlockType.FORMULA:
        latex, printed = formulas.with_number(reading.text, lines)
        candidate = formulas.compared(from_model(region, latex), printed)
        is_sound = not any(line.traits & UNSOUND for line in lines)
        differs = is_sound and not candidate.block.warnings and formulas.likeness(latex, printed) < 1
        return Verdict(
            [_flagged(candidate, "The model's LaTeX differs from the text layer.") if differs else candidate]
        )
    candidate = _table(region, reading) if region.type is BlockType.TABLE else _prose(region, reading)
    if not candidate.block.warnings:
        return Verdict([candidate])
    said = skeleton(wording(region.type, candidate.block.text))
    missing = [line for line in lines if not line.traits & UNSOUND and not holds_line(said, skeleton(line.text))]
    # A line that was misread is not missing: then the answer is as long as the print.
    is_short = len(said) <= len(skeleton(_printed(region))) - sum(len(skeleton(line.text)) for line in missing) / 2
    return Verdict([candidate], omitted=missing if is_short else ())


def _table(region: PlannedRegion, reading: Reading) -> Candidate:
    table = read_table(reading.text)
    lines = region.printed.lines
    if cells := tables.cells_on_words(table, lines):
        keeps_latex = _has_mathematics(reading) and not any(STROKE in line.text for line in lines)
        text = reading.text if keeps_latex else write_table(tables.with_text_of(table, cells))
        fit = measure_fit(cells, region.printed.rules)
        candidate = from_model(region, text, fit_evidence(fit))
        return (
            candidate if fit >= _LEAST_FIT else _flagged(candidate, "The model's rows or columns are not as printed.")
        )
    candidate = from_model(region, reading.text)
    if tables.is_cut_short(region, reading):
        cut = candidate.warning("table_incomplete", "The model left out much of this table. Its text follows it.")
        return cut.adding(Evidence(_DISAGREEMENT**2, "the model left out much of this table"))
    return _flagged(candidate, "The model's cells differ from the text layer, in their words or in their places.")


def _prose(region: PlannedRegion, reading: Reading) -> Candidate:
    lines = region.printed.lines
    said, printed = skeleton(wording(region.type, reading.text)), skeleton(_printed(region))
    text = _as_printed(region, reading, said) or reading.text
    candidate = from_model(region, text).changed(marks=_marks(region, text))
    if said == printed:
        changed = changed_quantity(wording(region.type, text), _printed(region))
        return _flagged(candidate, _DIFFERS.format(*changed)) if changed else candidate
    if (any(line.traits & UNSOUND for line in lines) or region.printed.unread) and _agrees_in_part(region, reading):
        return candidate
    same = Prefix.similarity(said, printed)
    ours, theirs = (text[max(same - _QUOTED // 2, 0) :][:_QUOTED] for text in (said, printed))
    flagged = _flagged(candidate, _DIFFERS.format(ours, theirs))
    return flagged.adding(Evidence(Indel.normalized_similarity(said, printed), "the model's text is unlike the page's"))


def _as_printed(region: PlannedRegion, reading: Reading, said: str) -> str | None:
    """The layer's text, if the model read that and nothing else. It may have left some out."""
    draft = region.draft.block if region.draft else None
    if not draft or draft.source is not BlockSource.TEXT_LAYER or region.type is BlockType.CODE:
        return None
    if _has_mathematics(reading) or any(line.traits & UNSOUND for line in region.printed.lines):
        return None
    return draft.text if LCSseq.similarity(said, skeleton(draft.text)) == len(said) else None


def _has_mathematics(reading: Reading) -> bool:
    """LaTeX for more than a note mark or an exponent, which plain text holds too."""
    return any(not _SCRIPT_ALONE.fullmatch(latex) for latex in INLINE_LATEX.findall(reading.text))


def _agrees_in_part(region: PlannedRegion, reading: Reading) -> bool:
    """The layer is no witness to the order within mathematics, nor to what it could not give. It is to the rest."""
    lines = [line for line in region.printed.lines if not line.traits & NOT_FROM_THE_FILE]
    ours, theirs = wording(region.type, reading.text), paragraph(lines)
    said, printed = skeleton(ours), skeleton(theirs)
    if any(skeleton(line.text.rstrip("-")) not in said for line in lines if not line.traits & UNSOUND):
        return False
    figures = [Counter(_FIGURE.findall(text)) for text in (said, printed)]
    if len(lines) < len(region.printed.lines) or region.printed.unread:
        return figures[1] <= figures[0]
    prose = INLINE_LATEX.sub(" ", reading.text)
    return (
        figures[0] == figures[1]
        and all(skeleton(each) in printed for each in _WORD_OR_NUMBER.findall(prose))
        and all(skeleton(word) in said for word in _WORD_OR_NUMBER.findall(theirs) if word.isalpha())
        and all(number in printed for number in _LONG_NUMBER.findall(reading.text))
    )


def _marks(region: PlannedRegion, text: str) -> tuple[Mark, ...]:
    """A model does not see strikethrough, so the layer's marks are moved to the same characters of its text."""
    if not region.draft or not (draft := region.draft.block).marks:
        return ()
    places = matched_places(draft.text, text)
    moved = ([places[place] for place in range(mark.start, mark.end) if place in places] for mark in draft.marks)
    return tuple(
        mark.model_copy(update={"start": found[0], "end": found[-1] + 1})
        for mark, found in zip(draft.marks, moved, strict=True)
        if found
    )


def _printed(region: PlannedRegion) -> str:
    return region.draft.block.text if region.draft else paragraph(region.printed.lines)


def _flagged(candidate: Candidate, message: str) -> Candidate:
    return candidate.warning(TEXT_DIFFERS, message).adding(Evidence(_DISAGREEMENT, "the text layer says otherwise"))
