"""A value as Excel shows it. A format has up to three sections for amounts or dates, and one for text."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from openpyxl.styles.numbers import BUILTIN_FORMATS

from pagemill.office.sheets.amounts import amount_format, general
from pagemill.office.sheets.dates import DateFormat, is_date
from pagemill.office.sheets.format_tokens import literal, literals, split_sections

Formatter = Callable[[float], str]
_Condition = tuple[str, float] | None
"""A comparison and a limit. None holds for every number."""

BUILT_IN: dict[int, str] = (
    BUILTIN_FORMATS
    # Excel shows these in the order of the reader's own country, which the file does not state.
    | dict.fromkeys((14, *range(27, 32), 36, *range(50, 59)), "yyyy-mm-dd")
    | {22: "yyyy-mm-dd h:mm", 47: "mm:ss.0"}
    | dict.fromkeys(range(32, 36), "h:mm:ss")
    | {44: '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'}
)

_COLOUR = re.compile(r"\[[a-z]{3,} ?\d*]", re.IGNORECASE)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)\s*(-?\d+\.?\d*)]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_USUAL_CONDITIONS: dict[int, list[_Condition]] = {
    1: [None],
    2: [(">=", 0.0), ("<", 0.0)],
    3: [(">", 0.0), ("<", 0.0), None],
}
"""By the number of sections."""


@dataclass(frozen=True)
class _Section:
    condition: _Condition
    show: Formatter
    """Takes a number that is not negative."""
    has_sign: bool
    """It is for negative numbers, and says how to mark them, such as with brackets."""

    def applies_to(self, number: float) -> bool:
        return self.condition is None or _COMPARISONS[self.condition[0]](number, self.condition[1])

    def signed(self, number: float) -> str:
        """Zero has no sign."""
        text = self.show(abs(number))
        return text if number >= 0 or self.has_sign or text == self.show(0) else f"-{text}"


@lru_cache(maxsize=1024)
def formatter(code: str, *, from_1904: bool) -> Formatter:
    """`from_1904` is the calendar of old workbooks from a Mac."""
    patterns = [tokens for tokens in split_sections(code)[:3] if "@" not in tokens]
    if not patterns or code.lower() in ("", "general"):
        return general
    sections = [
        _Section(
            condition,
            DateFormat(tokens, from_1904) if is_date(tokens) else amount_format(tokens),
            _has_sign(tokens, condition, patterns[0]),
        )
        for tokens, condition in zip(patterns, _conditions(patterns), strict=True)
    ]

    def show(number: float) -> str:
        section = next((section for section in sections if section.applies_to(number)), None)
        return " ".join(section.signed(number).split()) if section else general(number)

    return show


@lru_cache(maxsize=1024)
def text_formatter(code: str) -> Callable[[str], str]:
    """The section for text is the fourth, or a last one with `@`, which stands for the text."""
    sections = split_sections(code)[:4]
    if len(sections) < 4 and "@" not in sections[-1]:
        return str
    pieces = [None if token.lower() in ("@", "general") else literal(token) for token in sections[-1]]
    return lambda text: text and "".join(text if piece is None else piece for piece in pieces)


def _has_sign(tokens: list[str], condition: _Condition, first: list[str]) -> bool:
    """One of Excel's usual formats sets negative numbers apart by red type alone, which plain text cannot show."""
    if not (condition and condition[0] in ("<", "<=") and condition[1] <= 0):
        return False
    return not any(map(_COLOUR.fullmatch, tokens)) or marks_as_negative(literals(tokens), literals(first))


def marks_as_negative(negative: str, positive: str) -> bool:
    """Whether the text that a format puts around negative numbers tells them from positive ones."""
    signs = set(negative.lower()) - set("0#?,. ")
    return bool(signs - set(positive.lower()) or signs & set("-−("))


def _conditions(patterns: list[list[str]]) -> list[_Condition]:
    found = (next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in patterns)
    stated = [(match[1], float(match[2])) if match else None for match in found]
    usual = _USUAL_CONDITIONS[len(patterns)]
    if not any(stated):
        return usual
    return [*(own or other for own, other in zip(stated[:-1], usual, strict=False)), stated[-1]]
