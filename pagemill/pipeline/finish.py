"""The last step: the accepted blocks become the page's result, with their confidence and their pictures."""

import re
from collections.abc import Callable, Sequence

from pagemill.blocks import BlockSource, BlockType, Box, Notice
from pagemill.options import Options
from pagemill.page_result import PageResult
from pagemill.pipeline.confidence import Candidate, Evidence, page_confidence
from pagemill.pipeline.plan import Plan, ems
from pagemill.pipeline.verify.coverage import uncovered
from pagemill.rect import Rect

_UNREAD_INK = Notice(code="unread_ink", message="Some marks that look like text are in no block of this page.")
_TAG = re.compile(r"\\tag\s*\{([^}]*)\}")
_NOTICEABLE_EMS = 8
"""A few words. Less is dust, or the edge of a scan."""


def finish(
    plan: Plan, candidates: Sequence[Candidate], options: Options, picture: Callable[[Box], bytes]
) -> PageResult:
    joined = _with_formulas_joined(candidates)
    blocks = tuple(candidate.scored(options.min_confidence) for candidate in joined)
    lost = ems(uncovered(plan.printed.unread, [block.bbox for block in blocks], plan.layer))
    is_noticeable = lost > _NOTICEABLE_EMS
    fields = {
        "blocks": blocks,
        "confidence": page_confidence(joined, lost / plan.printed.ems if is_noticeable else 0),
        "warnings": (*plan.page.warnings, _UNREAD_INK) if is_noticeable else plan.page.warnings,
    }
    return PageResult.with_pictures(plan.page.model_copy(update=fields), picture)


def finish_office(result: PageResult, options: Options) -> PageResult:
    """Such a file states its own structure. Its reader gives a block less than 1 only where it had to guess."""
    doubt = "the file does not state this block's structure"
    candidates = [
        Candidate(block=block, evidence=(Evidence(block.confidence or 1, doubt),)) for block in result.page.blocks
    ]
    blocks = tuple(
        each.block if each.block.confidence == 1 else each.scored(options.min_confidence) for each in candidates
    )
    return result.updated(blocks=blocks, confidence=page_confidence(candidates))


def _with_formulas_joined(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The rows of a formula are read and verified one by one."""
    groups: list[list[Candidate]] = []
    for candidate in candidates:
        if groups and candidate.block.continues and _is_latex(candidate) and _is_latex(groups[-1][-1]):
            groups[-1].append(candidate)
        else:
            groups.append([candidate])
    return [_joined(group) if len(group) > 1 else group[0] for group in groups]


def _is_latex(candidate: Candidate) -> bool:
    return candidate.block.type is BlockType.FORMULA and candidate.block.source is BlockSource.MODEL


def _joined(rows: Sequence[Candidate]) -> Candidate:
    latex = "".join(f"{row.block.text} \\\\ " for row in rows)
    if len(_TAG.findall(latex)) > 1:  # A formula may have only one.
        latex = _TAG.sub(r"(\1)", latex)
    return (
        rows[0]
        .adding(*(each for row in rows[1:] for each in row.evidence))
        .changed(
            text=f"\\begin{{array}}{{l}} {latex}\\end{{array}}",
            bbox=tuple(Rect.around(Rect(*row.block.bbox) for row in rows)),
            warnings=tuple(dict.fromkeys(warning for row in rows for warning in row.block.warnings)),
        )
    )
