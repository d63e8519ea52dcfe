"""The number formats that are not dates: amounts, percentages, codes, fractions and powers of ten."""

import math
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from pagemill.office.sheets.format_tokens import literal, literals

_DIGITS = frozenset("0#?")
"""`0` always shows a digit, and the others only one that counts."""
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
"""Wide enough for any float."""
_FRACTION = re.compile(r"(?:(?P<whole>[0#?,]+) +)?[0#?]+ */ *(?:(?P<fixed>[1-9]\d*)|(?P<places>[0#?]+))")


def general(number: float) -> str:
    """With the 15 digits that Excel keeps, so that 0.1 + 0.2 is 0.3."""
    return f"{number + 0:.15G}"


def amount_format(tokens: list[str]) -> Callable[[float], str]:
    """For numbers that are not negative."""
    names = [token.lower() for token in tokens]
    if "general" in names:
        return _between(tokens[: names.index("general")], general, tokens[names.index("general") + 1 :])
    if _DIGITS.isdisjoint(tokens):
        return lambda _: literals(tokens)
    if exponent := next((index for index, name in enumerate(names) if name in ("e+", "e-")), None):
        return _scientific(_Decimal(tokens[:exponent]), tokens[exponent], _Decimal(tokens[exponent + 1 :]))
    shape = "".join(token if len(token) == 1 else " " for token in tokens)
    if fraction := _FRACTION.search(shape):
        return _between(tokens[: fraction.start()], _fraction(fraction), tokens[fraction.end() :])
    return _Decimal(tokens)


class _Decimal:
    def __init__(self, tokens: list[str]) -> None:
        shape = "".join("0" if token in _DIGITS else token if token in (".", ",") else " " for token in tokens)
        self._is_grouped = "0,0" in shape
        thousands = sum(map(len, re.findall(r"(?<=0),+(?![0,])", shape)))
        self._scale = 2 * tokens.count("%") - 3 * thousands
        kept = [
            token for index, token in enumerate(tokens) if token != "," or not shape[:index].rstrip(",").endswith("0")
        ]
        point = kept.index(".") if "." in kept else len(kept)
        whole, fraction = kept[:point], kept[point + 1 :]
        self._before, self._between, after_whole = _around_digits(whole)
        _, _, after_fraction = _around_digits(fraction)
        self._fewest = whole.count("0")
        self.whole_places = sum(token in _DIGITS for token in whole)
        self.decimals = sum(token in _DIGITS for token in fraction)
        self._fewest_decimals = fraction.count("0")
        self._step = Decimal(1).scaleb(-self.decimals)
        self._after = after_fraction if self.decimals else after_whole + literals(kept[point:])

    def __call__(self, number: float) -> str:
        rounded = Decimal(f"{number:.15g}").scaleb(self._scale).quantize(self._step, context=_ROUNDING)
        whole, _, fraction = f"{rounded:f}".partition(".")
        whole = whole.lstrip("0").zfill(self._fewest)
        if self._is_grouped and whole:
            whole = f"{int(whole):0{self._fewest},}"
        elif any(self._between):
            whole = self._masked(whole)
        fraction = fraction.rstrip("0").ljust(self._fewest_decimals, "0")
        return f"{self._before}{whole}{'.' if fraction else ''}{fraction}{self._after}"

    def _masked(self, digits: str) -> str:
        """With signs between the digits, as in a telephone number. The first place takes all that are left."""
        shown = ""
        for sign in reversed(self._between):
            is_spare_comma = sign == "," and len(digits) <= 1
            digits, shown = digits[:-1], ("" if is_spare_comma else sign) + digits[-1:] + shown
        return digits + shown


def _around_digits(tokens: list[str]) -> tuple[str, list[str], str]:
    """The text before the first digit, between each two, and after the last."""
    texts = [""]
    for token in tokens:
        if token in _DIGITS:
            texts.append("")
        else:
            texts[-1] += literal(token)
    return texts[0], texts[1:-1], texts[-1] if len(texts) > 1 else ""


def _between(before: list[str], show: Callable[[float], str], after: list[str]) -> Callable[[float], str]:
    prefix, suffix = literals(before), literals(after)
    return lambda number: prefix + show(number) + suffix


def _scientific(mantissa: _Decimal, marker: str, power: _Decimal) -> Callable[[float], str]:
    """With several places before the point, the power is a multiple of their number."""
    step = max(mantissa.whole_places, 1)

    def show(number: float) -> str:
        rounded = f"{number:.{mantissa.decimals + step - 1}e}"
        exponent = int(rounded.partition("e")[2]) // step * step
        sign = "-" if exponent < 0 else marker[1].strip("-")
        return f"{mantissa(float(Decimal(number).scaleb(-exponent)))}{marker[0]}{sign}{power(abs(exponent))}"

    return show


def _fraction(pattern: re.Match[str]) -> Callable[[float], str]:
    def show(number: float) -> str:
        if pattern["fixed"]:
            below = int(pattern["fixed"])
            above = math.floor(number * below + 0.5)
        else:
            above, below = Fraction(number).limit_denominator(10 ** len(pattern["places"]) - 1).as_integer_ratio()
        if not pattern["whole"]:
            return f"{above}/{below}"
        whole, above = divmod(above, below)
        return f"{whole or ''} {above}/{below}".strip() if above else str(whole)

    return show
