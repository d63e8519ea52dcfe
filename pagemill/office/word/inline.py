"""What is inside a paragraph: runs, fields, links, check boxes, formulas and the marks of notes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from docvortex.analyzers.native.office.equation.omml import oMath2Latex
from docvortex.analyzers.native.office.equation.ooxml import OoxmlEquationDecoder
from lxml import etree

from pagemill.office.content import Content
from pagemill.office.package import Element, PackagePart, attribute, local_name
from pagemill.office.runs import SCRIPTS, Run, Script, formula_run
from pagemill.office.symbols import in_unicode
from pagemill.office.word.controls import activex_control, check_box, form_field
from pagemill.office.word.notes import Notes
from pagemill.office.word.styles import Settings, Styles, W, is_on

NOT_SHOWN = frozenset({"del", "moveFrom", "pPr", "sdtPr", "rt"})
"""Deleted text, properties, and the phonetic guides above East Asian words."""

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LEAST_SHIFT = 6
"""Half points. A smaller shift only aligns two fonts."""
_LONGEST_SHIFTED = 3
"""Characters. Longer text is moved to align it with a picture or a formula."""
_WHITE, _BLACK = "FFFFFF", ("auto", "000000")
_HYPERLINK = re.compile(r'\s*HYPERLINK\s+"([^"]+)"')
_DRAWN_FIELD = re.compile(r"\s*((?:EQ|SYMBOL) .*)", re.IGNORECASE)
"""Word draws a fraction or a sign from such a code, and stores no result."""


@dataclass
class Paragraph:
    runs: list[Run] = field(default_factory=list)
    formulas: list[str] = field(default_factory=list)
    """The LaTeX of those runs that are formulas."""
    drawings: list[Element] = field(default_factory=list)
    has_sequence: bool = False
    """It has a field that counts figures or tables."""


@dataclass
class _Field:
    code: str = ""
    in_result: bool = False


class InlineReader:
    """Reads the paragraphs of one part in order: a field or a comment's range may run over several."""

    def __init__(self, part: PackagePart, styles: Styles, notes: Notes, content: Content) -> None:
        self._part, self._styles, self._notes, self._content = part, styles, notes, content
        self._fields: list[_Field] = []
        self._commented: dict[str | None, list[str]] = {}
        self._paragraph = Paragraph()
        self._style: str | None = None
        self._hides_white = False

    def read(self, element: Element, style: str | None, paragraph: Paragraph) -> None:
        """Add what `element` holds to `paragraph`."""
        self._paragraph, self._style = paragraph, style
        self._hides_white = self._is_on_paper(element)
        for run in self._children(element):
            paragraph.runs.append(run)
            for subject in self._commented.values():
                subject.append(run.text)

    def _is_on_paper(self, element: Element) -> bool:
        """A page, a cell or a shape may be dark. So may a picture behind a paragraph, unless it has black text too."""
        if (parent := element.getparent()) is None or parent.tag != f"{W}body":
            return False
        if attribute(parent.find(f"../{W}background"), "color") not in (None, "auto", _WHITE):
            return False
        worded = (run for run in element.iterchildren(f"{W}r") if (run.findtext(f"{W}t") or "").strip())
        has_black = any(self._styles.of_run(run, self._style).get("color", "auto") in _BLACK for run in worded)
        return has_black and "shd" not in self._styles.of_paragraph(element)

    def _is_hidden(self, child: Element, run: Settings) -> bool:
        is_white = run.get("color", "").upper() == _WHITE and not run.keys() & {"shd", "highlight"}
        return is_on(run.get("vanish")) or (is_white and self._hides_white and bool((child.text or "").strip()))

    def _children(self, parent: Element) -> Iterator[Run]:
        for child in parent:
            match local_name(child):
                case "r":
                    yield from self._run(child)
                case "oMath":
                    etree.strip_tags(child, f"{W}ins", f"{W}moveTo")
                    yield from self._formula(str(oMath2Latex(child)))
                case "hyperlink":
                    yield from _linked(self._children(child), self._part.url(attribute(child, "id")))
                case "fldSimple":
                    yield from _linked(self._children(child), self._read_code(child.get(f"{W}instr", "")))
                case "sdt" if box := check_box(child):
                    yield Run(box)
                case "commentRangeStart":
                    self._commented[child.get(f"{W}id")] = []
                case "AlternateContent":
                    yield from self._children(_alternative(child))
                case name if name not in NOT_SHOWN:
                    yield from self._children(child)

    def _run(self, run: Element) -> Iterator[Run]:
        settings = self._styles.of_run(run, self._style)
        for child in run:
            if child.tag == f"{W}fldChar":
                yield from self._field_character(child)
            elif child.tag == f"{W}instrText" and self._fields:
                self._fields[-1].code += child.text or ""
            elif child.tag == f"{W}commentReference":
                id = child.get(f"{W}id")
                self._notes.comment(id, "".join(self._commented.pop(id, ())))
            elif not all(each.in_result for each in self._fields):
                continue
            elif not self._is_hidden(child, settings):
                url = next(filter(None, (self._read_code(each.code) for each in self._fields)), None)
                yield from _linked(self._shown(child, settings), url)
            elif child.tag == f"{W}t" and (child.text or "").strip():
                self._content.warn_of_hidden_text()

    def _shown(self, child: Element, settings: Settings) -> Iterator[Run]:
        text = ""
        match name := local_name(child):
            case "t":
                text = in_unicode(child.text or "", settings.get("font"))
            case "sym":
                text = in_unicode(chr(int(child.get(f"{W}char", "20"), 16)), child.get(f"{W}font"))
            case "footnoteReference" | "endnoteReference":
                has_own_mark = is_on(child.get(f"{W}customMarkFollows"))
                yield self._notes.cite(name.removesuffix("Reference"), child.get(f"{W}id"), has_own_mark=has_own_mark)
            case "object" | "pict" if (shown := activex_control(child, self._part)) is not None:
                text = shown
            case "object" if latex := self._embedded_formula(child):
                yield from self._formula(latex)
            case "drawing" | "pict" | "object":
                self._paragraph.drawings.append(child)
                if child.find("{*}OLEObject") is not None:
                    self._content.warn_of_embedded_file()
                if word_art := attribute(child.find("{*}shape/{*}textpath"), "string"):
                    text = f"{word_art}\n"
            case "AlternateContent":
                for inner in _alternative(child):
                    yield from self._shown(inner, settings)
            case "ruby":
                yield from self._children(child)
            case _:
                text = _CHARACTERS.get(name, "")
        if text:
            is_struck = is_on(settings.get("strike")) or is_on(settings.get("dstrike"))
            yield Run(text, _script(text, settings), is_struck)

    def _field_character(self, character: Element) -> Iterator[Run]:
        match character.get(f"{W}fldCharType"):
            case "begin":
                self._fields.append(_Field())
                yield Run(form_field(character))
            case "separate" if self._fields:
                self._fields[-1].in_result = True
            case "end" if self._fields:
                ended = self._fields.pop()
                yield Run("", is_note_mark=ended.code.split()[:1] == ["NOTEREF"])
                if not ended.in_result and (drawn := _DRAWN_FIELD.match(ended.code)):
                    self._content.warn(f"What the field “{drawn[1].strip()}” shows was left out.")

    def _read_code(self, code: str) -> str | None:
        """Note what a field's code says of the paragraph, and give its address if it is a link."""
        self._paragraph.has_sequence |= code.split()[:1] == ["SEQ"]
        return link[1] if (link := _HYPERLINK.match(code)) else None

    def _formula(self, latex: str) -> Iterator[Run]:
        if latex := latex.strip():
            self._paragraph.formulas.append(latex)
            yield formula_run(latex)

    def _embedded_formula(self, embedded: Element) -> str | None:
        """One made with MathType or the old Equation Editor."""
        program = embedded.find("{*}OLEObject")
        part = self._part.related(attribute(program, "id"))
        return OoxmlEquationDecoder().decode(part.read(), prog_id=attribute(program, "ProgID")) if part else None


def _script(text: str, settings: Settings) -> Script | None:
    """Some writers, and converters from PDF, move a run up or down instead of calling it a superscript."""
    if script := SCRIPTS.get(settings.get("vertAlign")):
        return script
    shift = settings.get("position", "")
    if len(text) > _LONGEST_SHIFTED or not shift.removeprefix("-").isdecimal() or abs(int(shift)) < _LEAST_SHIFT:
        return None
    return "sup" if int(shift) > 0 else "sub"


def _alternative(choices: Element) -> Element:
    """The same content is stored twice, for new readers and for old ones."""
    if not len(choices):
        return choices
    return choices[0] if next(choices[0].iter(f"{W}drawing", "{*}oMath"), None) is not None else choices[-1]


def _linked(runs: Iterator[Run], url: str | None) -> Iterator[Run]:
    return (replace(run, url=url) for run in runs) if url else runs
