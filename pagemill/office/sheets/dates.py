"""Excel's formats of dates, times and durations. It stores each as a number of days."""

import calendar
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from itertools import groupby

from pagemill.office.sheets.amounts import general
from pagemill.office.sheets.format_tokens import literal

_Piece = Callable[[datetime, float], str]
"""Takes the moment, and the same as a number of seconds."""

_UNIT = re.compile(r"y+|m+|d+|h+|s+|\[(h+|m+|s+)]", re.IGNORECASE)
_SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
_FIELDS = {"m": "month", "d": "day", "h": "hour", "s": "second"}
_HALF_DAY = ("am/pm", "a/p")
_LAST_DAY = 2_958_465
"""31 December 9999."""
_FALSE_LEAP_DAY = 60
"""Excel counts a 29 February 1900 that never was."""
_DAYS_TO_1904 = 1462
_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def is_date(tokens: list[str]) -> bool:
    return any(map(_UNIT.fullmatch, tokens)) and not {"0", "#"} & set(tokens)


class DateFormat:
    def __init__(self, tokens: list[str], from_1904: bool) -> None:
        tokens = _in_western_years(tokens)
        names = [token.lower() for token in tokens]
        self._offset = _DAYS_TO_1904 if from_1904 else 0
        self._decimals = next((len(name) - 1 for name in names if name.startswith(".0")), 0)
        self._has_half_day = any(name in _HALF_DAY for name in names)
        minutes = _minutes(names)
        self._pieces = [self._piece(token, is_minute=index in minutes) for index, token in enumerate(tokens)]
        hour = next((index for index, name in enumerate(names) if name[0] == "h"), 0)
        is_timestamp = "ss" in names[hour:] and {"y", "d"} <= {name[0] for name in names[:hour]}
        self._at_midnight = self._pieces[:hour] if is_timestamp else self._pieces
        """Programs write plain dates with the format of a timestamp, and 0:00:00 adds nothing to those."""

    def __call__(self, days: float) -> str:
        if days + self._offset >= _LAST_DAY + 1:
            return general(days)
        seconds = round(days * _SECONDS["d"], self._decimals)
        offset = self._offset or int(days < _FALSE_LEAP_DAY)
        moment = _EPOCH + timedelta(days=offset, seconds=min(seconds, (_LAST_DAY - offset + 1) * _SECONDS["d"] - 1))
        pieces = self._pieces if seconds % _SECONDS["d"] else self._at_midnight
        return "".join(piece(moment, seconds) for piece in pieces).removesuffix("T")

    def _piece(self, token: str, *, is_minute: bool) -> _Piece:
        name, width = token.lower(), len(token)
        if name in _HALF_DAY:
            return lambda moment, _: ("PM" if moment.hour >= 12 else "AM")[: name.index("/")]
        if name.startswith(".0"):
            return lambda _, seconds: f"{seconds % 1:.{self._decimals}f}"[1:]
        if not (unit := _UNIT.fullmatch(name)):
            text = literal(token)
            return lambda *_: text
        if elapsed := unit[1]:
            return lambda _, seconds: f"{int(seconds // _SECONDS[elapsed[0]]):0{len(elapsed)}}"
        if name[0] == "y":
            return lambda moment, _: str(moment.year)[-2 if width <= 2 else 0 :]
        if name[0] == "m" and width > 2:
            return lambda moment, _: calendar.month_name[moment.month][: {3: 3, 5: 1}.get(width)]
        if name[0] == "d" and width > 2:
            return lambda moment, _: calendar.day_name[moment.weekday()][: 3 if width == 3 else None]
        if name[0] == "h" and self._has_half_day:
            return lambda moment, _: f"{moment.hour % 12 or 12:0{width}}"
        field = "minute" if is_minute else _FIELDS[name[0]]
        return lambda moment, _: f"{getattr(moment, field):0{width}}"


def _in_western_years(tokens: list[str]) -> list[str]:
    """`g` and `e` stand for an East Asian era and its year, and `b` for the Buddhist year."""
    runs = groupby(tokens, lambda token: token.lower() in ("g", "e", "b"))
    return [token for is_year, same in runs for token in (["yyyy"] if is_year else same)]


def _minutes(names: list[str]) -> set[int]:
    """Where `m` is not the month: after hours, or before seconds."""
    places = [index for index, name in enumerate(names) if _UNIT.fullmatch(name)]
    units = ["", *(names[index].lstrip("[")[0] for index in places), ""]
    neighbours = zip(places, units, units[1:], units[2:], strict=False)
    return {index for index, before, unit, after in neighbours if unit == "m" and (before == "h" or after == "s")}
