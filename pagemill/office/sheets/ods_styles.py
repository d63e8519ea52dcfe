"""What the styles of an ODS file say of its sheets and numbers."""

from pagemill.office.opendocument.styles import Styles
from pagemill.office.package import Element, attribute
from pagemill.office.sheets.number_formats import marks_as_negative

_NUMBER = "{urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0}"


class SheetStyles(Styles):
    def __init__(self, roots: list[Element]) -> None:
        super().__init__(roots)
        formats = {attribute(each, "name"): each for root in roots for each in root.iterfind(f"*/{_NUMBER}*")}
        self._unsigned = {name for name, format in formats.items() if _signs_by_colour(format, formats)}

    def hides_sheet(self, name: str | None) -> bool:
        properties = (style.find("{*}table-properties") for style in self.lineage("table", name))
        return any(attribute(each, "display") == "false" for each in properties)

    def signs_by_colour(self, name: str | None) -> bool:
        """Whether only its colour shows that a number in a cell of this style is negative."""
        formats = (attribute(style, "data-style-name") for style in self.lineage("table-cell", name))
        return next(filter(None, formats), "") in self._unsigned


def _signs_by_colour(format: Element, formats: dict[str | None, Element]) -> bool:
    """A format names others for some ranges of numbers, and shows the rest itself."""
    others = {
        attribute(rule, "condition"): formats.get(attribute(rule, "apply-style-name"))
        for rule in format.iterfind("{*}map")
    }
    positive, negative = others.get("value()>=0", others.get("value()>0")), others.get("value()<0", format)
    if positive is None or negative is None or not attribute(negative.find("{*}text-properties"), "color"):
        return False
    return not marks_as_negative(_literals(negative), _literals(positive))


def _literals(format: Element) -> str:
    return "".join(piece.text or "" for piece in format)
