"""Formatted runs of text, and how they become a block's text and links."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from docvortex.content.links import OFFICE_EXTERNAL_HYPERLINK_SCHEMES, sanitize_hyperlink_target

from pagemill.blocks import Link
from pagemill.text.marks import STROKE, scripted, struck

Script = Literal["sup", "sub"]

BULLET = "-"
SCRIPTS: dict[str | None, Script] = {"superscript": "sup", "subscript": "sub"}
"""By the names that Word, Excel and docvortex give them."""


@dataclass(frozen=True, slots=True)
class Run:
    text: str
    script: Script | None = None
    is_struck: bool = False
    url: str | None = None
    is_note_mark: bool = False
    """If it has no text, it stands at the edge of a mark that other runs spell."""


def formula_run(latex: str) -> Run:
    return Run(rf"\({latex}\)")


def marked_text(runs: Iterable[Run]) -> str:
    """Editors cut a word into runs at will, so neighbours of one format are joined before they are marked."""
    pieces = []
    for (script, is_struck), same in groupby(_with_note_marks_apart(runs), lambda run: (run.script, run.is_struck)):
        text = "".join(run.text for run in same)
        if script and (core := text.strip()):
            text = text.replace(core, scripted(script, core))
        pieces.append(struck(text) if is_struck else text)
    return "".join(pieces)


def _with_note_marks_apart(runs: Iterable[Run]) -> Iterator[Run]:
    """Notes 1 and 2 are not note 12, and m² with note 3 is not m²³. On a web page, a note's mark is a raised link."""
    last, at_edge = Run(""), False
    for run in runs:
        at_edge |= run.is_note_mark
        if not run.text:
            continue
        if run.script == last.script == "sup" and (at_edge or run.url != last.url):
            touching = last.text[-1] + run.text[0]
            if touching.isalnum():
                yield Run("," if touching.isdigit() else "")
        yield run
        last, at_edge = run, run.is_note_mark


def links_of(runs: Iterable[Run]) -> list[Link]:
    labels = ((url, marked_text(same)) for url, same in groupby(runs, lambda run: run.url) if url)
    return [
        Link(text=label.replace(STROKE, "").strip(), url=url)
        for url, label in labels
        if label.strip() and _is_safe(url)
    ]


def _is_safe(url: str) -> bool:
    """No script, no absolute path on the author's disk, and no place in this file, which the result does not mark."""
    schemes = OFFICE_EXTERNAL_HYPERLINK_SCHEMES
    return bool(sanitize_hyperlink_target(url, allowed_schemes=schemes, allow_relative=True, allow_root_relative=True))
