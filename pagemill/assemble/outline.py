"""The level of every heading in a document.

Bookmarks are trusted first, then numbering. Those headings are anchors, and each other heading is placed among them
by how it is set. The outermost sections are level 1, as they are in bookmarks, and so is the title.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import mode
from typing import NamedTuple, TypeVar

from pagemill.text.numbering import Number, Scheme, read_numbers

_SHORT_DOCUMENT = 4
"""Up to this many pages, a document with no numbering is one section, under its title."""
_MAIN_SECTION = re.compile(
    r"(?:abstract|(?:table of )?contents|preface|foreword|references|bibliography|acknowledge?ments?|index"
    r"|inhaltsverzeichnis|vorwort|literatur(?:verzeichnis)?|摘\s*要|目\s*录|前\s*言|参考文献|致\s*谢)[:：]?"
    r"|(?:appendix|appendices|annex|anhang)(?:\s+\w{1,4}\b(?!\.\d).*)?|附\s*录(?!.*\.\d).*",
    re.IGNORECASE,
)
_SECTION_OF_A_PAPER = re.compile(
    r"introduction|background|related work|(?:materials? and )?methods|results(?: and discussion)?|discussion"
    r"|conclusions?|引\s*言|方\s*法|结\s*果|讨\s*论|结\s*论",
    re.IGNORECASE,
)
_Key = TypeVar("_Key", bound=Hashable)
_Value = TypeVar("_Value", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Heading:
    text: str
    page: int
    size: float
    exact: bool
    """The size is the font's own, and not a guess."""
    bold: bool
    empty: bool
    """Another heading follows it at once."""
    bookmarked: int | None
    """The level of its bookmark."""
    suggested: int | None
    """The level that a model gave it, having seen only its page."""


class _Style(NamedTuple):
    """The greater is the more prominent."""

    size: float
    capitals: bool
    bold: bool


def heading_levels(headings: Sequence[Heading], page_count: int) -> list[int]:
    styles = _styles(headings)
    numbers = _without_step_numbers(read_numbers([heading.text for heading in headings]), headings, styles)
    numbered = _numbered_levels(numbers, headings, styles)
    anchors = [heading.bookmarked or level for heading, level in zip(headings, numbered, strict=True)]
    anchors = _extended(anchors, headings, styles) if any(anchors) else _named_sections(headings, styles)
    anchored = any(anchors)
    anchors = [anchor or heading.suggested for anchor, heading in zip(anchors, headings, strict=True)]
    titles = _title_styles(headings, styles) if anchored or page_count > _SHORT_DOCUMENT else set()
    return _placed(anchors, styles, titles)


def _styles(headings: Sequence[Heading]) -> list[_Style]:
    """Sizes too close to tell apart become the commonest among them."""
    usual: dict[float, float] = {}
    for (size, exact), _ in Counter((round(h.size, 1), h.exact) for h in headings).most_common():
        tolerance = 0.03 if exact else 0.16
        usual.setdefault(size, next((s for s in usual.values() if abs(math.log(size / s)) < tolerance), size))
    # Only a run of words shows capitals to be a style: "FAQ" is written so at any level.
    capitals = [h.text.isupper() and sum(map(str.isupper, h.text)) > 0.6 * len(h.text) > 3 for h in headings]
    return [_Style(usual[round(h.size, 1)], caps, h.bold) for h, caps in zip(headings, capitals, strict=True)]


def _without_step_numbers(
    numbers: list[Number | None], headings: Sequence[Heading], styles: list[_Style]
) -> list[Number | None]:
    """A "1." that counts steps inside section 3.2 is no chapter, and is placed like an unnumbered heading."""
    decimal = [(at, n) for at, n in enumerate(numbers) if n and n.scheme is Scheme.DECIMAL and n.label[0].isdigit()]
    sizes = _commonest((n.depth, styles[at].size) for at, n in decimal if headings[at].exact)
    largest = max((styles[at].size for at, n in decimal if n.depth == 1 and n.label != "1"), default=0)
    kept = list(numbers)
    chapter, step = 0, None
    for at, number in decimal:
        first = int(number.label.partition(".")[0])
        if number.depth > 1:
            chapter, step = first, None
        elif headings[at].exact and (styles[at].size < max(sizes.get(2, 0), 0.9 * largest)):
            kept[at] = None
        elif headings[at].exact and styles[at].size > sizes.get(2, math.inf):
            continue
        elif first - 1 == step or first == 1 <= chapter:
            kept[at], step = None, first
    return kept


def _numbered_levels(
    numbers: list[Number | None], headings: Sequence[Heading], styles: list[_Style]
) -> list[int | None]:
    """One level for each kind of number: the depth at which the document mostly nests it."""
    kinds = {at: (number.scheme, number.depth) for at, number in enumerate(numbers) if number}
    sizes = _commonest((kind, styles[at].size) for at, kind in kinds.items() if headings[at].exact)
    inner = _inside_decimals(numbers)

    def rank(kind: tuple[Scheme, int]) -> tuple[float, float, int]:
        size = sizes[kind] if len(sizes) == len(set(kinds.values())) else 0
        return -size, Scheme.DECIMAL + kind[0] / 100 if kind[0] in inner else kind[0], kind[1]

    ranks = {kind: rank(kind) for kind in set(kinds.values())}
    nested: list[tuple[tuple[Scheme, int], int]] = []
    above: list[tuple[Scheme, int]] = []
    for kind in kinds.values():
        above = [*(other for other in above if ranks[other] < ranks[kind]), kind]
        nested.append((kind, max(len(above), kind[1])))
    outer = _styles_around(list(kinds), headings, styles)
    levels = _commonest((kind, depth + outer) for kind, depth in nested)
    told = _commonest((kind, level) for at, kind in kinds.items() if (level := headings[at].bookmarked))
    levels |= told
    for scheme, depth in sorted(levels.keys() - told.keys()):
        if (scheme, depth - 1) in levels:
            levels[scheme, depth] = levels[scheme, depth - 1] + 1
    # The lesser kinds are used under sections of any depth, and have to lie below whichever they are in.
    found: list[int | None] = [None] * len(numbers)
    for (at, kind), (_, depth) in zip(kinds.items(), nested, strict=True):
        found[at] = max(levels[kind], depth + outer) if kind[0] > Scheme.DECIMAL else levels[kind]
    return found


def _styles_around(numbered: list[int], headings: Sequence[Heading], styles: list[_Style]) -> int:
    """How many levels of larger, unnumbered headings hold the numbered ones, as chapters may hold numbered steps."""
    if not numbered:
        return 0
    largest = max(styles[at].size for at in numbered)
    larger = [
        (at, style)
        for at, (heading, style) in enumerate(zip(headings, styles, strict=True))
        if heading.exact and style.size > largest and not _MAIN_SECTION.fullmatch(heading.text)
    ]
    # A title has no peer further on, unless it is repeated.
    before = {style: headings[at].text for at, style in larger if at < numbered[0]}
    return len({s for at, s in larger if at > numbered[0] and before.get(s, headings[at].text) != headings[at].text})


def _inside_decimals(numbers: list[Number | None]) -> set[Scheme]:
    """Letters and Roman numerals usually hold 1, 2, 3. Where they first come between 1 and 2, it is the other way."""
    tops = [(at, n.label) for at, n in enumerate(numbers) if n and n.scheme is Scheme.DECIMAL and n.depth == 1]
    first = {n.scheme: at for at, n in reversed(list(enumerate(numbers))) if n}
    return {
        scheme
        for scheme in first.keys() & {Scheme.ROMAN, Scheme.LETTER}
        if any(start < first[scheme] < end and int(a) + 1 == int(b) for (start, a), (end, b) in pairwise(tops))
    }


def _extended(anchors: list[int | None], headings: Sequence[Heading], styles: list[_Style]) -> list[int | None]:
    """Also anchor what is set just like the anchors of one level, and what is by its name a main section."""
    seen: dict[_Style, Counter[int]] = defaultdict(Counter)
    for style, level in zip(styles, anchors, strict=True):
        if level:
            seen[style][level] += 1
    alike = {style: level for style, count in seen.items() for level, n in count.items() if n > 0.7 * count.total()}
    top = min(filter(None, anchors))
    extended, following = list(anchors), top
    for at, heading in reversed(list(enumerate(headings))):
        if anchor := anchors[at]:
            following = anchor
        # Guessed sizes say something only if they at least tell the anchors apart.
        elif styles[at] in alike and (heading.exact or len(set(alike.values())) > 1):
            extended[at] = alike[styles[at]]
        # "References" in the middle of a chapter belongs to that chapter.
        elif following == top and _MAIN_SECTION.fullmatch(heading.text):
            extended[at] = top
    return extended


def _named_sections(headings: Sequence[Heading], styles: list[_Style]) -> list[int | None]:
    """Anchor a paper's usual sections, if "Methods" with a like heading right under it shows that type is no guide."""
    named = [bool(_SECTION_OF_A_PAPER.fullmatch(heading.text)) for heading in headings]
    alike = any(named[at] and headings[at].empty and one == other for at, (one, other) in enumerate(pairwise(styles)))
    return [
        1 if alike and (is_named or _MAIN_SECTION.fullmatch(heading.text)) else None
        for heading, is_named in zip(headings, named, strict=True)
    ]


def _title_styles(headings: Sequence[Heading], styles: list[_Style]) -> set[_Style]:
    """Those of the first page that outdo all that come later. Nothing is nested under them."""
    later = [style for heading, style in zip(headings, styles, strict=True) if heading.page > headings[0].page]
    greatest = max(later or styles[1:], default=None)
    return {style for style in styles if greatest and style > greatest}


def _placed(anchors: list[int | None], styles: list[_Style], titles: set[_Style]) -> list[int]:
    """Put each free heading under the last one that outdoes it, at the level where its style mostly lands."""

    def walk(usual: dict[_Style, int]) -> list[int]:
        levels = []
        above: list[tuple[_Style, int, bool]] = []
        for anchor, style in zip(anchors, styles, strict=True):
            if anchor:
                above = [entry for entry in above if entry[1] < anchor]
            else:
                # Where the type does not tell them apart, a free heading lies under an anchor but beside a free one.
                above = [entry for entry in above if entry[0] > style or (entry[0] == style and entry[2])]
            levels.append(anchor or (max(above[-1][1] + 1, usual.get(style, 1)) if above else 1))
            if anchor or style not in titles:
                above.append((style, levels[-1], anchor is not None))
        return levels

    free = ((style, level) for style, level, anchor in zip(styles, walk({}), anchors, strict=True) if not anchor)
    return walk(_commonest(free))


def _commonest(pairs: Iterable[tuple[_Key, _Value]]) -> dict[_Key, _Value]:
    values: dict[_Key, list[_Value]] = defaultdict(list)
    for key, value in pairs:
        values[key].append(value)
    return {key: mode(found) for key, found in values.items()}
