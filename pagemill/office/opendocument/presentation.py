"""Rewriting what docvortex would drop or misread in an ODP file."""

import re

from lxml import etree

from pagemill.office.converted import OWN_NUMBER
from pagemill.office.opendocument.lists import Counter, Lists
from pagemill.office.opendocument.styles import Styles, TextFormat
from pagemill.office.package import Element, PackagePart, attribute, local_name
from pagemill.office.runs import BULLET, marked_text

_VISIBILITY = "{urn:oasis:names:tc:opendocument:xmlns:presentation:1.0}visibility"
_PLACE = [f"{{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}}{axis}" for axis in "yx"]
_LENGTH = re.compile(r"-?\d*\.?\d+")


def edit_presentation(root: Element, part: PackagePart) -> None:
    # A hidden slide is read, as in PPTX, and so the later ones keep their numbers.
    for properties in root.iter("{*}drawing-page-properties"):
        properties.attrib.pop(_VISIBILITY, "")
    for field in root.iter("{*}page-number"):
        field.text = ""  # It holds a placeholder.
    for arrow in root.iter("{*}connector", "{*}line"):
        arrow.tag = etree.QName(etree.QName(arrow).namespace, "custom-shape")  # docvortex would skip its label.
    roots = [named.xml(), root] if (named := part.member("styles.xml")) else [root]
    _write_marks(root, Styles(roots))
    lists = Lists(roots)
    for body in root.iter("{*}text-box", "{*}custom-shape", "{*}table-cell"):
        _write_numbers(body, lists)
    titles = [frame for frame in root.iter("{*}frame") if attribute(frame, "class") in ("title", "subtitle")]
    for plain in (*titles, *root.findall(".//{*}notes")):
        _unwrap_lists(plain)
    for group in root.findall(".//{*}page/{*}g"):
        _keep_together(group)


def _write_marks(root: Element, styles: Styles) -> None:
    """docvortex reads a title and the speaker's notes as plain text."""
    for span in root.iter("{*}span"):
        format = styles.applied("text", attribute(span, "style-name"), TextFormat())
        if format.script or format.is_struck:
            span.attrib.clear()
            for inner in span.iter():
                inner.text = marked_text([format.run(inner.text or "")])
                if inner is not span:
                    inner.tail = marked_text([format.run(inner.tail or "")])


def _write_numbers(body: Element, lists: Lists) -> None:
    """A level counts on, also into the next list, until it is numbered in another way or a plain paragraph follows."""
    counter = Counter({})
    for child in body:
        if local_name(child) != "list" and "".join(child.itertext()).strip():
            counter = Counter({})
        for item in child.iter("{*}list-item") if local_name(child) == "list" else ():
            if (paragraph := item.find("{*}p")) is None or not "".join(paragraph.itertext()).strip():
                continue
            styles = [attribute(each, "style-name") for each in item.iterancestors("{*}list")]
            counter.adopt(depth := len(styles), lists.levels(next(filter(None, styles), None)))
            if (label := counter.label(depth, attribute(item, "start-value"))) not in ("", BULLET):
                paragraph.text = f"{OWN_NUMBER}{label} {paragraph.text or ''}"


def _unwrap_lists(plain: Element) -> None:
    """docvortex drops the lists of a title and of the speaker's notes."""
    etree.strip_tags(plain, "{*}list", "{*}list-item", "{*}list-header")
    for paragraph in plain.iter("{*}p"):
        paragraph.text = (paragraph.text or "").removeprefix(OWN_NUMBER)


def _keep_together(group: Element) -> None:
    """docvortex orders all shapes from the top down, which would mix groups that stand side by side."""

    def place(shape: Element) -> list[float]:
        return [float(found[0]) if (found := _LENGTH.match(shape.get(axis, ""))) else 0 for axis in _PLACE]

    shapes = (each for inner in group.iter("{*}g") for each in inner if local_name(each) != "g")
    placed = sorted((shape for shape in shapes if _PLACE[0] in shape.attrib), key=place)
    for shape in placed:
        shape.attrib.update({axis: placed[0].get(axis, "0") for axis in _PLACE})
        group.append(shape)
