"""Giving each printed line to one of a model's regions, or to none."""

from collections.abc import Iterable, Sequence

from pagemill.blocks import WHOLE_PAGE, Page
from pagemill.pipeline.recognise import Proposal
from pagemill.pipeline.verify.characters import TELLING, holds_line, skeleton, wording
from pagemill.rect import Rect
from pagemill.text.line import Line

_SLACK = 2
"""Points by which a model's box may miss."""


def share_out(lines: Sequence[Line], proposals: Sequence[Proposal], page: Page) -> tuple[list[list[Line]], list[Line]]:
    """The lines of each region, and those of none.

    A model's words are more exact than its boxes, and some models give no boxes. So a line goes to the region that
    quotes it, by choice one whose box holds it too. Failing that it goes to the smallest box that holds it, and last to
    a region that misquotes it.
    """
    rects = {
        index: Rect.of_box(each.bbox, page).grown(_SLACK, _SLACK)
        for index, each in sorted(enumerate(proposals), key=lambda pair: Rect(*pair[1].bbox).area)
        if each.bbox != WHOLE_PAGE or len(proposals) == 1
    }
    quotes = _Quotes(proposals)
    parts = [part for line in lines for part in _parts(line, list(rects.values()))]
    letters = [skeleton(part.text) for part in parts]
    holders = [[index for index, rect in rects.items() if rect.holds(part.rect)] for part in parts]

    def others(at: int) -> list[int]:
        return [index for index in quotes.unclaimed if index not in rects or len(letters[at]) >= TELLING]

    # The longest lines claim their text first, since a short one may stand within a longer one by chance.
    by_length = sorted(range(len(parts)), key=lambda at: -len(letters[at]))
    homes = {at: home for at in by_length if (home := quotes.claim(letters[at], holders[at])) is not None}
    for at in by_length:
        if at not in homes and (home := quotes.claim(letters[at], others(at))) is not None:
            homes[at] = home
    shares: list[list[Line]] = [[] for _ in proposals]
    left_out: list[Line] = []
    for at, part in enumerate(parts):
        misquoting = (index for index in others(at) if holds_line(quotes.unclaimed[index], letters[at]))
        home = homes[at] if at in homes else holders[at][0] if holders[at] else next(misquoting, None)
        (left_out if home is None else shares[home]).append(part)
    return shares, left_out


class _Quotes:
    """The text of each region that was read with the page. Each part of it can stand for only one line."""

    def __init__(self, proposals: Sequence[Proposal]) -> None:
        read = ((index, each.type, each.reading) for index, each in enumerate(proposals))
        self.unclaimed = {index: skeleton(wording(kind, reading.text)) for index, kind, reading in read if reading}

    def claim(self, letters: str, among: Iterable[int]) -> int | None:
        home = next((index for index in among if letters and letters in self.unclaimed.get(index, "")), None)
        if home is not None:
            self.unclaimed[home] = self.unclaimed[home].replace(letters, " ", 1)
        return home


def _parts(line: Line, rects: Sequence[Rect]) -> list[Line]:
    """A line that runs through two regions, as across a narrow gutter, is shared out word by word."""
    level = [rect for rect in rects if rect.y0 <= line.rect.y <= rect.y1]
    crossed = [rect for rect in level if 2 * line.size < rect.shared_width(line.rect) < line.rect.width - 2 * line.size]
    return line.words() if line.is_level and len(crossed) > 1 else [line]
