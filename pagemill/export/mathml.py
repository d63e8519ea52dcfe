"""LaTeX as MathML, which browsers draw with no script and which Word's equations are made from."""

import html
import re
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element

_TAGS = frozenset(
    {"math", "mrow", "mi", "mn", "mo", "mtext", "mspace", "mfrac", "msqrt", "mroot", "mstyle", "mpadded", "mphantom"}
    | {"menclose", "msub", "msup", "msubsup", "munder", "mover", "munderover", "mtable", "mtr", "mtd"}
)
# Neither `href` nor `style`, which \href and \style would hand to the document's author.
_ATTRIBUTES = frozenset(
    {"display", "displaystyle", "scriptlevel", "mathvariant", "stretchy", "fence", "form", "accent", "largeop"}
    | {"movablelimits", "minsize", "maxsize", "lspace", "rspace", "width", "linethickness", "columnalign", "notation"}
)
# Macros that call each other can grow without bound.
_DEFINES_MACRO = re.compile(r"\\(?:(?:re)?new(?:command|environment)|def|DeclareMathOperator)(?![a-zA-Z])")
_TAG = re.compile(r"\\tag\*?\s*\{([^{}]*)\}")


def mathml(latex: str, *, display: bool) -> str | None:
    """Safe MathML, or None where the LaTeX cannot be converted and should be shown as it is."""
    if _DEFINES_MACRO.search(latex):
        return None
    latex = re.sub(r"(?<!\\)%", r"\\%", _TAG.sub(r"\\qquad\\text{(\1)}", latex))
    # The converter knows `aligned` only by this name.
    latex = re.sub(r"\\(begin|end)\{aligned\}", r"\\\1{split}", latex)
    try:
        root = convert_to_element(latex, display="block" if display else "inline")
        _clean(root)
        return tostring(root, encoding="unicode", short_empty_elements=False)
    except Exception:  # Its errors have no common base, and bad input also raises IndexError and the like.
        return None


def _clean(root: Element) -> None:
    for element in root.iter():
        element.tag = element.tag if element.tag in _TAGS else "mrow"
        element.attrib = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
        # The converter writes symbols as character references, in text that it leaves unescaped.
        element.text = re.sub(r"&#x[0-9A-Fa-f]{1,6};", lambda match: html.unescape(match[0]), element.text or "")
