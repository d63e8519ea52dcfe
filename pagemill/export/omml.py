"""LaTeX as one of Word's own equations."""

import unicodedata

import mathml2omml
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from lxml import etree

from pagemill.export.mathml import mathml


def equation(latex: str, *, display: bool) -> etree._Element | None:
    """What to append to a paragraph, or None where the LaTeX cannot be converted."""
    if (source := mathml(latex, display=display)) is None:
        return None
    try:
        # mathml2omml closes the properties of an accent or a brace with the wrong tag.
        markup = mathml2omml.convert(source).replace("</m:groupChr><m:e>", "</m:groupChrPr><m:e>")
        paragraph: etree._Element = parse_xml(f"<m:oMathPara {nsdecls('m')}>{markup}</m:oMathPara>")
    except Exception:  # It has no errors of its own: MathML that it does not expect raises whatever comes.
        return None
    # It also leaves out a square root's degree, which Word requires, if only as an empty and hidden one.
    for root in paragraph.iter(qn("m:rad")):
        if root.find(qn("m:deg")) is None:
            root[:0] = [OxmlElement("m:radPr"), OxmlElement("m:deg")]
            root[0].append(OxmlElement("m:degHide", {qn("m:val"): "1"}))
    for run in paragraph.iter(qn("m:r")):
        _show_literally_if_unpaired(run)
    return paragraph if display else paragraph[0]


def _show_literally_if_unpaired(run: etree._Element) -> None:
    """LibreOffice parses equations anew, and gives up at a bracket or an operator that lacks its other side."""
    text = run.findtext(qn("m:t")) or ""
    at_an_end = any(side is None or not "".join(side.itertext()) for side in (run.getprevious(), run.getnext()))
    if len(text) == 1 and (text in "()[]{}|" or (at_an_end and unicodedata.category(text) in ("Sm", "Po"))):
        properties = OxmlElement("m:rPr")
        properties.append(OxmlElement("m:nor"))
        run[:] = [properties, run[-1]]
