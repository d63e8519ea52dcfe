"""The numbers before the items of a list, and before headings."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from pagemill.office.numerals import LETTER_FORMS, numeral
from pagemill.office.package import Element, attribute, local_name
from pagemill.office.runs import BULLET


@dataclass
class Counter:
    """One list with all those inside it. Depths count from 1."""

    levels: dict[int, Element]
    counts: dict[int, int] = field(default_factory=dict)

    def label(self, depth: int, restart: str | None = None) -> str:
        """Counts one more item."""
        self.counts = {above: self.counts.get(above, self._start(above)) for above in range(1, depth)} | {
            depth: int(restart) if restart else self.counts.get(depth, self._start(depth) - 1) + 1
        }
        level = self.levels.get(depth)
        if level is None or local_name(level).endswith(("bullet", "image")):
            return BULLET
        if pattern := attribute(level, "num-list-format"):  # LibreOffice's, for such as 1(a).
            return re.sub(r"%(\d+)%", lambda found: self._numeral(int(found[1])), pattern).strip()
        shown = range(max(depth - int(attribute(level, "display-levels") or 1), 0) + 1, depth + 1)
        numbers = ".".join(filter(None, map(self._numeral, shown)))
        return f"{attribute(level, 'num-prefix') or ''}{numbers}{attribute(level, 'num-suffix') or ''}".strip()

    def adopt(self, depth: int, levels: dict[int, Element]) -> None:
        """Take one level from another style. It starts again if that numbers it in another way."""
        before, level = self.levels.pop(depth, None), levels.get(depth)
        if before is None or level is None or dict(before.attrib) != dict(level.attrib):
            self.counts.pop(depth, None)
        if level is not None:
            self.levels[depth] = level

    def _start(self, depth: int) -> int:
        return int(attribute(self.levels.get(depth), "start-value") or 1)

    def _numeral(self, depth: int) -> str:
        form = LETTER_FORMS.get(attribute(self.levels.get(depth), "num-format") or "", "decimal")
        return numeral(self.counts.get(depth, self._start(depth)), form)


class Lists:
    def __init__(self, roots: Iterable[Element]) -> None:
        styles = [style for root in roots for style in root.iter("{*}list-style", "{*}outline-style")]
        self._levels = {attribute(style, "name"): _levels(style) for style in styles}
        self.outline = Counter(next((_levels(style) for style in styles if local_name(style) == "outline-style"), {}))
        """Of the headings that are in no list."""
        self._by_id: dict[str | None, Counter] = {}
        self._by_style: dict[str | None, Counter] = {}

    def levels(self, style: str | None) -> dict[int, Element]:
        return self._levels.get(style, {})

    def counter(self, outermost: Element, style: str | None) -> Counter:
        """For a list or a numbered paragraph: a new one, or that of the list which it continues."""
        counter, shared_id = None, attribute(outermost, "list-id")
        if earlier := shared_id or attribute(outermost, "continue-list"):
            counter = self._by_id.get(earlier)
        elif attribute(outermost, "continue-numbering") == "true":
            counter = self._by_style.get(style)
        counter = counter or Counter(self.levels(style))
        self._by_id[shared_id or attribute(outermost, "id")] = self._by_style[style] = counter
        return counter


def _levels(style: Element) -> dict[int, Element]:
    return {int(attribute(level, "level") or 1): level for level in style}
