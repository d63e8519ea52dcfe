"""The pictures, charts and diagrams that Word, Excel and PowerPoint place in a file."""

from contextlib import suppress

from docvortex.analyzers.native.office.ooxml_chart import extract_chart_html_from_ooxml
from lxml import etree

from pagemill.blocks import BlockType
from pagemill.office.content import Content
from pagemill.office.package import Element, PackagePart, attribute, local_name
from pagemill.office.runs import Run, Script, marked_text
from pagemill.office.sheets.dates import is_date
from pagemill.office.sheets.format_tokens import split_sections
from pagemill.office.sheets.number_formats import formatter
from pagemill.office.symbols import in_unicode
from pagemill.tables import read_table

GRAPHICS = ("{*}blip", "{*}imagedata", "{*}chart", "{*}relIds")
"""The elements that refer to a picture, a picture in the older VML, a chart and a SmartArt diagram."""


def add_graphic(graphic: Element, part: PackagePart, content: Content) -> None:
    """`graphic` is one of `GRAPHICS`, in `part`."""
    id = attribute(graphic, "embed") or attribute(graphic, "id") or attribute(graphic, "dm")
    target = part.related(id)
    match local_name(graphic):
        case "chart" if target:
            _add_chart(target, content)
        case "relIds" if target:
            for paragraph in target.xml().iter("{*}p"):
                content.add_text(BlockType.TEXT, drawn_text(paragraph))
        case "blip" | "imagedata" if target:
            content.add_stored_picture(target.read(), _description(graphic))
        case "blip" | "imagedata" if id or attribute(graphic, "link"):
            content.add_missing_picture(_description(graphic))


def drawn_text(element: Element) -> str:
    """With its marks and line breaks."""
    runs = []
    for each in element.iter("{*}p", "{*}br", "{*}t"):
        if local_name(each) == "t":
            run = next(each.iterancestors())
            is_struck = attribute(run.find("{*}rPr"), "strike") in ("sngStrike", "dblStrike")
            runs.append(Run(unicode_text(each), script_of(run), is_struck))
        else:
            runs.append(Run("\n"))
    return marked_text(runs).strip()


def script_of(run: Element) -> Script | None:
    baseline = float((attribute(run.find("{*}rPr"), "baseline") or "0").rstrip("%"))
    return "sup" if baseline > 0 else "sub" if baseline < 0 else None


def unicode_text(text: Element) -> str:
    """A run names one font for letters, and another for the codes of the private-use range."""
    is_symbol = any("\uf000" <= character <= "\uf0ff" for character in text.text or "")
    font = text.find("../{*}rPr/{*}" + ("sym" if is_symbol else "latin"))
    return in_unicode(text.text or "", attribute(font, "typeface"))


def _add_chart(chart: PackagePart, content: Content) -> None:
    """As its title, those of its axes of values, which give the units, and a table of the values that it draws."""
    root = chart.xml()
    for title in (*root.iterfind("{*}chart/{*}title"), *root.iterfind(".//{*}valAx/{*}title")):
        content.add_text(BlockType.CAPTION, drawn_text(title) or title.findtext(".//{*}v") or "")
    # A chart keeps a copy of the values that it shows. Some programs write only the workbook.
    is_copied = all(values.find(".//{*}pt") is not None for values in root.iter("{*}val", "{*}yVal"))
    workbook = None if is_copied and root.find(".//{*}numCache") is not None else chart.of_kind("package")
    _format_numbers(root)
    if rows := read_table(extract_chart_html_from_ooxml(etree.tostring(root), workbook.read() if workbook else None)):
        content.add_table(rows)
    else:
        content.warn("A chart was left out: its values are not stored with it.")


def _format_numbers(chart: Element) -> None:
    from_1904 = attribute(chart.find("{*}date1904"), "val") in ("1", "true")
    for point in chart.iterfind(".//{*}numCache/{*}pt"):
        code = point.get("formatCode") or point.findtext("../{*}formatCode") or ""
        if is_date(tokens := split_sections(code)[0]) and any(token[0] in "dD" for token in tokens):
            code = "yyyy-mm-dd hh:mm:ss"  # A chart writes the American order where a cell leaves it open.
        for value in point.iterfind("{*}v"):
            with suppress(ValueError, ArithmeticError):
                value.text = formatter(code, from_1904=from_1904)(float(value.text or "")) or value.text


def _description(picture: Element) -> str:
    """The alternative text of the nearest shape or frame around the picture that has one."""
    for frame in picture.iterancestors("{*}pic", "{*}inline", "{*}anchor", "{*}shape"):
        for labelled in (frame, *frame.iterfind("{*}docPr"), *frame.iterfind("{*}nvPicPr/{*}cNvPr")):
            if text := labelled.get("descr") or labelled.get("alt") or labelled.get("title"):
                return text
    return ""
