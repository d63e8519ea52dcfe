"""PPTX and ODP. docvortex reads them, from a copy in which what it would drop or misread has been rewritten."""

import io
import re
import zipfile
from collections.abc import Callable
from functools import partial
from itertools import groupby
from pathlib import Path

from lxml import etree

from pagemill.blocks import BlockType
from pagemill.office.content import Content
from pagemill.office.converted import OWN_NUMBER, Inserts, read_converted
from pagemill.office.drawings import add_graphic, drawn_text, script_of, unicode_text
from pagemill.office.numerals import numeral
from pagemill.office.opendocument.presentation import edit_presentation
from pagemill.office.package import Element, PackagePart, attribute
from pagemill.office.runs import Run, marked_text

_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"
_TEXT_BOX = (
    f'<sp xmlns="http://schemas.openxmlformats.org/presentationml/2006/main" xmlns:a="{_DRAWING}">'
    '<nvSpPr><cNvPr id="0" name=""/><cNvSpPr txBox="1"/><nvPr/></nvSpPr><spPr><a:xfrm/></spPr>'
    "<txBody><a:bodyPr/><a:p><a:r><a:t>{}</a:t></a:r></a:p></txBody></sp>"
)
_FORMS = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
"""The name of a list's numbering starts with one of the forms and ends with one of these, as in `alphaLcParenR`."""


def read_pptx(path: Path, content: Content) -> None:
    inserts: Inserts = {}
    with zipfile.ZipFile(path) as archive:
        edit = partial(_edit_slide, inserts=inserts, content=content)
        read_converted(_edited(archive, r"ppt/(slides|notesSlides)/[^/]+\.xml", edit), "pptx", content, inserts)


def read_odp(path: Path, content: Content) -> None:
    with zipfile.ZipFile(path) as archive:
        read_converted(_edited(archive, r"content\.xml", edit_presentation), "odp", content)


def _edited(archive: zipfile.ZipFile, names: str, edit: Callable[[Element, PackagePart], None]) -> bytes:
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as rewritten:
        for name in dict.fromkeys(archive.namelist()):
            part = PackagePart(archive, name)
            if re.fullmatch(names, name):
                edit(root := part.xml(), part)
                rewritten.writestr(name, etree.tostring(root))
            else:
                rewritten.writestr(name, part.read())
    return copy.getvalue()


def _edit_slide(slide: Element, part: PackagePart, inserts: Inserts, content: Content) -> None:
    _remove_hidden_shapes(slide, content)
    _write_marks(slide)
    for body in slide.iter("{*}txBody"):
        _write_numbers(body)
    for line_break in slide.findall(".//{*}sp/{*}txBody/{*}p/{*}br"):
        line_break.tag = f"{{{_DRAWING}}}r"  # docvortex would make it a space, and two numbers one.
        etree.SubElement(line_break, f"{{{_DRAWING}}}t").text = "\n"
    for placeholder in slide.findall(".//{*}nvPicPr/{*}nvPr/{*}ph"):
        _remove(placeholder)  # docvortex skips a picture that fills one.
    if any("Equation" not in each.get("progId", "") for each in slide.iter("{*}oleObj")):
        content.warn_of_embedded_file()
    if (shapes := slide.find("{*}cSld/{*}spTree")) is None:
        return
    for graphic in list(slide.iter("{*}chart", "{*}relIds")):
        if (frame := next(graphic.iterancestors("{*}graphicFrame"), None)) is not None:
            box = _text_box(partial(add_graphic, graphic, part), inserts)
            next(box.iter("{*}xfrm")).extend(frame.findall("{*}xfrm/*"))
            outer = next(frame.iterancestors("{*}AlternateContent"), frame)
            outer.addprevious(box)
            _remove(frame)
    if comments := part.of_kind("comments"):
        shapes.append(_text_box(partial(_add_comments, comments), inserts))


def _text_box(add: Callable[[Content], None], inserts: Inserts) -> Element:
    """It holds the place, in the reading order, of what `add` reads."""
    inserts[key := f"\ufdd1{len(inserts)}"] = add
    return etree.fromstring(_TEXT_BOX.format(key))


def _add_comments(comments: PackagePart, content: Content) -> None:
    for body in comments.xml().iter("{*}text", "{*}txBody"):
        if text := drawn_text(body) or (body.text or "").strip():
            content.add_text(BlockType.FOOTNOTE, f"Comment: {text}")


def _remove(element: Element) -> None:
    next(element.iterancestors()).remove(element)


def _remove_hidden_shapes(slide: Element, content: Content) -> None:
    for shape in slide.findall(".//{*}spTree/*/*//{*}cNvPr[@hidden='1']/../.."):
        if drawn_text(shape):
            content.warn_of_hidden_text()
        _remove(shape)


def _write_marks(slide: Element) -> None:
    for paragraph in slide.iter("{*}p"):
        for script, same in groupby(paragraph, script_of):
            texts = [text for run in same for text in run.iterfind("{*}t")]
            for text in texts:
                text.text = unicode_text(text)
            if script and texts:
                joined = marked_text(Run(text.text or "", script) for text in texts)
                for text in texts:
                    text.text, joined = joined, ""


def _write_numbers(body: Element) -> None:
    """A list counts on until a paragraph of its level, or of one above, is numbered in another way or not at all."""
    lists: dict[int, tuple[tuple[str, int], int]] = {}
    for paragraph in filter(drawn_text, body.iterfind("{*}p")):
        level = int(attribute(paragraph.find("{*}pPr"), "lvl") or 0)
        last_rule, last_number = lists.get(level, (None, 0))
        lists = {above: state for above, state in lists.items() if above < level}
        if (numbering := paragraph.find("{*}pPr/{*}buAutoNum")) is None:
            continue
        name, start = rule = numbering.get("type", ""), int(numbering.get("startAt", 1))
        lists[level] = rule, (number := last_number + 1 if rule == last_rule else start)
        form = next((form for prefix, form in _FORMS.items() if name.startswith(prefix)), "decimal")
        label = next((label for suffix, label in _PUNCTUATION.items() if name.endswith(suffix)), "{}.")
        numbering.tag = f"{{{_DRAWING}}}buChar"
        paragraph.insert(1, run := etree.Element(f"{{{_DRAWING}}}r"))
        etree.SubElement(run, f"{{{_DRAWING}}}t").text = f"{OWN_NUMBER}{label.format(numeral(number, form))} "
