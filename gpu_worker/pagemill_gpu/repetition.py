"""Telling an answer that will never end from text that merely repeats."""

import re
from collections.abc import Sequence
from itertools import pairwise

from pagemill.blocks import WHOLE_PAGE
from pagemill.pipeline.recognise import Proposal

_WINDOW = 1500
"""Characters. Real pages repeat (dot leaders, empty rows, a refrain), but seldom for this long in one block."""
_SHORT_WINDOW, _SHORT_PERIOD = 300, 12
"""A round of so few characters ends with its line, as a dot leader does."""
_LAST_BOXES = 16
"""No page has the same box again and again among so many."""
_LEAST_ROUNDS = 3
_LEAST_COUNT = 120
"""Numbers in a row with one step between them: more than a page has rows."""

_TAG = re.compile(r"<[^<>\s]{1,30}>")
_BOX = re.compile(r"(?:<loc_\d+>){4}")
_ANY_BOX = "".join(map(chr, range(0xF800, 0xF850)))
"""It weighs as much as a line of text, so that a loop of short blocks is soon seen."""
_NUMBER = re.compile(r"\d{1,12}")


def is_endless(text: str) -> bool:
    """Whether `text` ends in a long loop, or in a long count such as "470, 471, 472"."""
    recent = text[-12 * _WINDOW :]
    boxes = _BOX.findall(recent)[-_LAST_BOXES:]
    if boxes and boxes.count(boxes[-1]) > _LEAST_ROUNDS:
        return True
    # A tag is one token, and should weigh no more than a letter. A loop may move down the page as it goes.
    tail = _TAG.sub(lambda tag: chr(0xE000 + hash(tag[0]) % 0x1800), _BOX.sub(_ANY_BOX, recent))
    return _is_periodic(tail, _WINDOW, len(tail)) or _is_periodic(tail, _SHORT_WINDOW, _SHORT_PERIOD) or _counts(tail)


def without_loop(proposals: Sequence[Proposal]) -> Sequence[Proposal]:
    """The regions of an answer that did not end, up to where they begin to repeat."""
    keys = [(each.type, each.reading.text if each.reading else _shape(each)) for each in proposals]
    # The last one may be cut short.
    last = len(keys) - 2
    for period in range(1, last // 2 + 1):
        start = next(
            (index + 1 for index in range(last, period - 1, -1) if keys[index] != keys[index - period]), period
        )
        if last - start + 1 >= period * (_LEAST_ROUNDS - 1):
            return proposals[:start]
    return proposals


def without_doubles(proposals: Sequence[Proposal]) -> list[Proposal]:
    """The same text in the same box is printed once, however often it is read."""
    first: dict[object, Proposal] = {}
    for index, each in enumerate(proposals):
        first.setdefault(index if each.bbox == WHOLE_PAGE else (each.type, each.bbox, _text(each)), each)
    return list(first.values())


def _text(proposal: Proposal) -> str | None:
    return proposal.reading.text if proposal.reading else None


def _shape(proposal: Proposal) -> tuple[float, float]:
    x0, y0, x1, y1 = proposal.bbox
    return round(x1 - x0, 2), round(y1 - y0, 2)


def _is_periodic(text: str, window: int, longest_period: int) -> bool:
    if len(text) < window:
        return False
    # The last `window` characters occur again one period earlier, and so on for each further round.
    earlier = text.rfind(text[-window:], 0, len(text) - 1)
    if earlier < 0:
        return False
    period = len(text) - window - earlier
    return period <= longest_period and text.endswith(text[-period:] * _LEAST_ROUNDS)


def _counts(text: str) -> bool:
    # The last number may be cut short.
    numbers = list(_NUMBER.finditer(text))[:-1]
    for per_round in range(1, 5):
        recent = numbers[-_LEAST_COUNT * per_round :]
        if len(recent) < _LEAST_COUNT * per_round or len(text) - recent[-1].end() > 200:
            return False
        steps = [int(later[0]) - int(earlier[0]) for earlier, later in zip(recent, recent[per_round:], strict=False)]
        between = [text[earlier.end() : later.start()] for earlier, later in pairwise(recent)]
        if any(steps) and steps[per_round:] == steps[:-per_round] and between[per_round:] == between[:-per_round]:
            return True
    return False
