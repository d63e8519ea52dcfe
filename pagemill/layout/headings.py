"""Telling headings from text, by one score of the layout network's opinion, the type, the place and the wording."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from pagemill.blocks import BlockType
from pagemill.layout.nearby import Nearby
from pagemill.layout.region import Region
from pagemill.rect import Rect
from pagemill.text.line import CONTENTS_LINE, Look, Trait, length, usual_look
from pagemill.text.numbering import Scheme, read_number
from pagemill.text.patterns import ADDRESS, AMOUNT, BULLET, CAPTION_LABEL, CAPTION_START, NOTE_LABEL


class Signs(NamedTuple):
    """What speaks for or against a heading. Each is from 0 to 1, unless it says otherwise."""

    network: float
    """The log-odds that the layout network gives."""
    peers: float
    """What it makes of the other regions that look the same: from -0.5, all text, to 0.5, all headings."""
    larger: float
    """1 at twice the size of the body."""
    largest: float
    """No type on the page is larger."""
    plain: float
    """It looks just like the body."""
    capitals: float
    near_its_text: float
    """It has more space above than below."""
    like_header: float
    """It stands apart in the top margin, or the network takes it for a header."""
    stacked: float
    """The share of its two neighbours, above and below, that look the same."""
    numbered: float
    """As a section or a chapter is, and a list's item is not."""
    starts_midway: float
    """With a small letter."""
    starts_with_sign: float
    """Such as a dash or a bracket."""
    ends_sentence: float
    ends_with_colon: float
    has_value: float
    """It is an equation, an entry with its page number, or the label of an amount under it."""


WEIGHTS = Signs(
    network=0.8,
    peers=2.9,
    larger=1.7,
    largest=1.1,
    plain=-1.2,
    capitals=0.7,
    near_its_text=1.1,
    like_header=-2.4,
    stacked=-1.0,
    numbered=1.0,
    starts_midway=-2.0,
    starts_with_sign=-3.6,
    ends_sentence=-2.9,
    ends_with_colon=-0.6,
    has_value=-2.3,
)
BIAS = -1.1
"""In log-odds, by logistic regression. docs/quality.md says on what."""
LEAST_CHANCE = 0.4
"""Under a half: a missed heading puts all its text in the wrong section, and a false one only cuts a section."""

_RIVALS = (BlockType.HEADING, BlockType.TEXT, BlockType.LIST_ITEM, BlockType.HEADER, BlockType.CAPTION)
_BODY = (BlockType.TEXT, BlockType.LIST_ITEM)
_LONGEST, _LEAST_BODY = 250, 200
"""In characters: the longest heading, and the least text that shows what the body looks like."""
_SHORT_WORD = 4
"""In letters."""
_SUREST = 0.99
"""The network is wrong more often than a higher probability says."""
_UNSEEN = 0.1
"""The probability for lines that the network did not see."""
_LARGER, _LARGER_GUESSED = 1.1, 1.25
"""The ratio of two sizes that a reader notices, and the one that is no error of OCR."""
_TOP_MARGIN, _LARGEST_HEADER = 0.08, 0.016
"""As shares of the page's height and of its long side."""
_FAR, _APART = 4, 1.5
"""In ems: the gap beyond which all gaps are alike, and the least gap under a header."""
_OPENING = re.compile(r"[\w\"“„«‘¿¡《「]")
_FULL_STOP = re.compile(r"[.,;。，；][\"”’)]?$")


def mark_headings(regions: Sequence[Region], sheet: Rect) -> None:
    """Give each region that could be a heading its `heading_chance`, and the type that follows from it."""
    chances = {region: _chance(signs) for region, signs in read_signs(regions, sheet)}
    for region in regions:
        region.heading_chance = chances.get(region)
        if chances.get(region, 0) > LEAST_CHANCE:
            region.type = BlockType.HEADING
        elif region.type is BlockType.HEADING:
            region.type = BlockType.TEXT


def read_signs(regions: Sequence[Region], sheet: Rect) -> Iterator[tuple[Region, Signs]]:
    """For each region that could be a heading."""
    if candidates := [region for region in regions if _could_be_heading(region)]:
        page = _Page(regions, sheet)
        yield from ((region, page.signs(region)) for region in candidates)


def _chance(signs: Signs) -> float:
    return 1 / (1 + math.exp(-BIAS - sum(weight * sign for weight, sign in zip(WEIGHTS, signs, strict=True))))


def _could_be_heading(region: Region) -> bool:
    if region.type not in _RIVALS or length(region.lines) > _LONGEST:
        return False
    text = region.text
    is_labelled = any(pattern.match(text) for pattern in (CAPTION_LABEL, CAPTION_START, BULLET))
    is_value = AMOUNT.fullmatch(text) or ADDRESS.fullmatch(text) or CONTENTS_LINE.search(text)
    # A chapter's number may stand alone, but so may a large figure on a slide.
    has_words = any(map(str.isalnum if region.type is BlockType.HEADING else str.isalpha, text))
    return has_words and not (is_labelled or is_value or NOTE_LABEL.match(text[:-1]))


def _is_title_case(text: str) -> bool:
    """Short words, such as "of" and "the", keep their small letters."""
    initials = [word[0] for word in text.split() if len(word) > _SHORT_WORD and word[0].isalpha()]
    return len(initials) > 1 and all(map(str.isupper, initials)) and "," not in text


def _ends_with_lone_number(region: Region) -> bool:
    return len(region.lines) > 1 and max(region.lines, key=lambda line: line.rect.x0).text.isdecimal()


def _is_amount(region: Region) -> bool:
    return region.is_prose and length(region.lines) <= _LONGEST and bool(AMOUNT.fullmatch(region.text))


def _vote(region: Region) -> float:
    """The network's probability of a heading, for those of its lines that are in the region."""
    own = [vote.heading for vote in region.votes if region.rect.holds(vote.rect)]
    return min(max(fmean(own or [vote.heading for vote in region.votes] or [_UNSEEN]), 1 - _SUREST), _SUREST)


def _body_look(regions: Sequence[Region], title: Region | None) -> Look:
    """A slide's title may be most of its text, and a form may have no paragraphs."""
    others = [region for region in regions if region is not title and region.lines] or regions
    body = [line for region in others if region.type in _BODY for line in region.lines]
    return usual_look(body if length(body) > _LEAST_BODY else [line for region in others for line in region.lines])


class _Page:
    """What a region is compared with."""

    def __init__(self, regions: Sequence[Region], sheet: Rect) -> None:
        self._sheet, self._nearby = sheet, Nearby(regions)
        self._looks = {region: usual_look(region.lines) for region in regions if region.is_prose and region.lines}
        self._votes = {region: _vote(region) for region in self._looks}
        phrases = [region for region in self._looks if length(region.lines) > 3]
        largest = max(phrases, key=lambda region: self._looks[region].size, default=None)
        self._largest = self._looks[largest].size if largest else 0
        self._body = _body_look(regions, largest if largest and length(largest.lines) <= _LONGEST else None)
        self._counts = Counter(self._looks.values())
        self._totals: dict[Look, float] = defaultdict(float)
        for region, look in self._looks.items():
            self._totals[look] += self._votes[region]

    def signs(self, region: Region) -> Signs:
        text, look, vote, body = region.text, self._looks[region], self._votes[region], self._body
        is_guessed = bool(region.lines[0].traits & (Trait.OCR | Trait.HIDDEN))
        step = _LARGER_GUESSED if is_guessed else _LARGER
        (above, gap_above), (below, gap_below) = self._neighbours(region)
        around = [self._looks.get(other) for other in (above, below) if other]
        peers = self._counts[look] - 1 if look != body else 0
        is_large = look.size > _LARGEST_HEADER * max(self._sheet.width, self._sheet.height)
        outdoes_body = look.size > step * body.size or (is_large and self._counts[look] == 1)
        is_largest = look.size >= self._largest and outdoes_body
        is_at_top = region.rect.y < _TOP_MARGIN * self._sheet.height and not is_large and gap_below > _APART
        number = read_number(text)
        title = number.title if number else text
        return Signs(
            network=math.log(vote / (1 - vote)),
            peers=(self._totals[look] - vote) / peers - 0.5 if peers else 0,
            larger=min(max(math.log2(look.size / body.size), 0), 1),
            largest=is_largest,
            plain=look == body and not is_guessed,
            capitals=text.isupper(),
            near_its_text=gap_above > gap_below,
            like_header=is_at_top or (region.type is BlockType.HEADER and not is_largest),
            stacked=around.count(look) / 2 if look != body else 0,
            numbered=bool(number and (number.depth > 1 or number.scheme < Scheme.ROMAN)),
            starts_midway=text[0].islower(),
            starts_with_sign=not (number or _OPENING.match(text)),
            ends_sentence=bool(_FULL_STOP.search(title)) and not _is_title_case(title),
            ends_with_colon=text.endswith((":", "：")),
            has_value="=" in title or _ends_with_lone_number(region) or bool(below and _is_amount(below)),
        )

    def _neighbours(self, region: Region) -> list[tuple[Region | None, float]]:
        """The nearest region above and the nearest below, each with its distance in ems."""
        rect, em = region.rect, self._body.size
        near = self._nearby.touching(rect.grown(0, _FAR * em))
        above = [(other, (rect.y0 - other.rect.y1) / em) for other in near if other.rect.y < rect.y0]
        below = [(other, (other.rect.y0 - rect.y1) / em) for other in near if other.rect.y > rect.y1]
        return [min(side, key=lambda pair: pair[1], default=(None, _FAR)) for side in (above, below)]
