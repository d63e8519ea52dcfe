"""Footnotes, endnotes and comments: what marks each in the text, and where its words are."""

from dataclasses import dataclass
from itertools import count

from pagemill.office.numerals import numeral
from pagemill.office.package import Element, PackagePart
from pagemill.office.runs import Run
from pagemill.office.word.styles import W, value

_USUAL_FORMS = {"footnote": "decimal", "endnote": "lowerRoman"}
_LONGEST_QUOTE = 80
"""Characters of the text that a comment is about: enough to find the place."""


@dataclass(frozen=True)
class Note:
    label: Run
    body: Element
    part: PackagePart


class Notes:
    def __init__(self, document: PackagePart, root: Element) -> None:
        self.cited: list[Note] = []
        """Footnotes and comments that wait to be written, in the order of their marks."""
        self.endnotes: list[Note] = []
        self._bodies: dict[tuple[str, str | None], tuple[Element, PackagePart]] = {}
        for kind in (*_USUAL_FORMS, "comment"):
            if part := document.of_kind(f"{kind}s"):
                self._bodies |= {(kind, body.get(f"{W}id")): (body, part) for body in part.xml()}
        rules = {kind: root.find(f".//{W}sectPr/{W}{kind}Pr") for kind in _USUAL_FORMS}
        self._forms = {kind: value(rules[kind], "numFmt") or usual for kind, usual in _USUAL_FORMS.items()}
        self._numbers = {kind: count(int(value(rules[kind], "numStart") or 1)) for kind in _USUAL_FORMS}

    def cite(self, kind: str, id: str | None, *, has_own_mark: bool) -> Run:
        """The mark of a footnote or an endnote. An author's own mark is in the text and the note already."""
        mark = "" if has_own_mark else numeral(next(self._numbers[kind]), self._forms[kind])
        if found := self._bodies.pop((kind, id), None):
            (self.endnotes if kind == "endnote" else self.cited).append(Note(Run(mark, "sup"), *found))
        return Run(mark, "sup", is_note_mark=True)

    def comment(self, id: str | None, subject: str) -> None:
        if found := self._bodies.pop(("comment", id), None):
            author, quote = found[0].get(f"{W}author"), " ".join(subject.split())
            quote = quote if len(quote) <= _LONGEST_QUOTE else f"{quote[:_LONGEST_QUOTE]}…"
            label = "Comment" + (f" by {author}" if author else "") + (f" on “{quote}”" if quote else "")
            self.cited.append(Note(Run(f"{label}:"), *found))
