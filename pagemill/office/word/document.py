"""A whole DOCX file: the body with its drawings and notes, then the headers and footers."""

import zipfile
from pathlib import Path

from pagemill.blocks import BlockType
from pagemill.office.content import Content
from pagemill.office.drawings import GRAPHICS, add_graphic
from pagemill.office.package import Element, PackagePart, attribute, main_part
from pagemill.office.runs import Run, links_of, marked_text
from pagemill.office.word.notes import Note, Notes
from pagemill.office.word.numbering import Numbering
from pagemill.office.word.story import Passage, StoryReader, inline_runs
from pagemill.office.word.styles import Styles, W, is_on, value

_TEXT_BOX = f"{W}txbxContent"


def read_docx(path: Path, content: Content) -> None:
    with zipfile.ZipFile(path) as archive:
        _Document(main_part(archive), content).read()


class _Document:
    def __init__(self, main: PackagePart, content: Content) -> None:
        self._main, self._root, self._content = main, main.xml(), content
        styles, numbering = main.of_kind("styles"), main.of_kind("numbering")
        self._styles = Styles(styles.xml() if styles else None)
        self._numbering = Numbering(numbering.xml() if numbering else None, self._styles)
        self._notes = Notes(main, self._root)

    def read(self) -> None:
        if next(self._root.iter(f"{W}ins", f"{W}del", f"{W}moveTo"), None) is not None:
            self._content.warn_of_tracked_changes()
        self._add_story(self._root)
        self._add_notes(self._notes.endnotes)
        self._add_notes(self._notes.cited)
        self._add_running_text(BlockType.HEADER)
        self._add_running_text(BlockType.FOOTER)

    def _reader(self, part: PackagePart) -> StoryReader:
        return StoryReader(part, self._styles, self._numbering, self._notes, self._content)

    def _add_story(self, story: Element) -> None:
        """A note follows the paragraph that cites it, or the end of the list that does."""
        held: list[Note] = []
        for passage in self._reader(self._main).passages(story):
            if passage.type is not BlockType.LIST_ITEM:
                self._add_notes(held)
            self._add(passage)
            held += self._notes.cited
            self._notes.cited.clear()
        self._add_notes(held)

    def _add(self, passage: Passage) -> None:
        # A picture in a caption's paragraph stands above the words.
        if passage.type is BlockType.CAPTION:
            self._add_drawings(passage, self._main)
        if passage.type is BlockType.TABLE:
            self._content.add_table(passage.rows, links_of(passage.runs))
        else:
            self._content.add_runs(passage.type, passage.runs, passage.level)
        if passage.type is not BlockType.CAPTION:
            self._add_drawings(passage, self._main)

    def _add_drawings(self, passage: Passage, part: PackagePart) -> None:
        for element in _outermost(passage, _TEXT_BOX, *GRAPHICS):
            if element.tag != _TEXT_BOX:
                add_graphic(element, part, self._content)
            elif part is self._main:
                self._add_story(element)

    def _add_notes(self, notes: list[Note]) -> None:
        while notes:
            note = notes.pop(0)
            passages = list(self._reader(note.part).passages(note.body))
            runs = self._joined(passages, note.part)
            gap = "" if marked_text(runs).startswith(" ") else " "
            self._content.add_runs(BlockType.FOOTNOTE, [note.label, Run(gap), *runs])
            for passage in passages:
                self._add_drawings(passage, note.part)

    def _add_running_text(self, kind: BlockType) -> None:
        seen, settings = set(), self._main.of_kind("settings")
        # Word keeps the text for first and for even pages after they are switched off.
        is_used = {
            "first": any(is_on(each.get(f"{W}val", "1")) for each in self._root.iter(f"{W}titlePg")),
            "even": settings is not None and is_on(value(settings.xml(), "evenAndOddHeaders")),
        }
        for reference in self._root.iter(f"{W}{kind.value}Reference"):
            if part := self._main.related(attribute(reference, "id")):
                runs = self._joined(list(self._reader(part).passages(part.xml())), part)
                # A number alone is that of whichever page was laid out last.
                if not (text := marked_text(runs).strip()) or text in seen or text.isdigit():
                    continue
                if not is_used.get(reference.get(f"{W}type", ""), True):
                    self._content.warn_of_hidden_text()
                else:
                    seen.add(text)
                    self._content.add_runs(kind, runs)

    def _joined(self, passages: list[Passage], part: PackagePart) -> list[Run]:
        """As one text, with that of their text boxes."""
        runs: list[Run] = []
        for passage in passages:
            boxes = (list(self._reader(part).passages(box)) for box in _outermost(passage, _TEXT_BOX))
            for line in (inline_runs(passage), *(self._joined(box, part) for box in boxes)):
                runs += [Run("\n" if runs else ""), *line] if marked_text(line).strip() else []
        return runs


def _outermost(passage: Passage, *tags: str) -> list[Element]:
    """The elements of the passage's drawings, but for those inside a text box, which is read by itself."""
    return [
        element
        for drawing in passage.drawings
        for element in drawing.iter(*tags)
        if next(element.iterancestors(_TEXT_BOX), None) is next(drawing.iterancestors(_TEXT_BOX), None)
    ]
