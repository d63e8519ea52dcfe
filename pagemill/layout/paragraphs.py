"""Where paragraphs, headings and list items begin and end. The network runs some together, and cuts others in two."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median, median_low
from typing import NamedTuple

from pagemill.blocks import BlockType
from pagemill.layout.addresses import are_addresses
from pagemill.layout.cards import are_cards
from pagemill.layout.ink import Ink
from pagemill.layout.nearby import extent, split_at_gaps
from pagemill.layout.region import Region
from pagemill.rect import Rect
from pagemill.text.joining import width_in_ems
from pagemill.text.line import CONTENTS_LINE, Line, Trait, is_right_to_left, mostly, row_text, rows, usual_size
from pagemill.text.patterns import BULLET, CHECK_BOX, CLAUSE_NUMBER, LIST_MARKER, SENTENCE_END

_MARKER = re.compile(rf"{LIST_MARKER.pattern}|{CLAUSE_NUMBER.pattern}|[o\ufffd]\s|\[\w{{5,8}}\]")
"""With Word's hollow bullet, which is the letter o, a bullet that has no Unicode, and the keys of a bibliography."""
_GUESSED = Trait.OCR | Trait.HIDDEN
_TAB = 3
"""In ems: a gap in a row that is wider than any between words."""
_PARAGRAPH_GAP, _SHORT_ROW = 0.7, 30
"""In ems. Only double-spaced text has such gaps inside a paragraph, and its rows are longer."""


class _Row(NamedTuple):
    lines: list[Line]
    rect: Rect
    text: str
    size: float
    bold: bool

    @classmethod
    def of(cls, lines: list[Line]) -> "_Row":
        return cls(lines, extent(lines), row_text(lines), usual_size(lines), mostly(Trait.BOLD, lines, 0.9))

    @property
    def ends_sentence(self) -> bool:
        return bool(SENTENCE_END.search(self.text[-12:]))

    @property
    def is_marked(self) -> bool:
        """As a list item. The number of an entry in a table of contents is its section's."""
        return bool(_MARKER.match(self.text)) and not CONTENTS_LINE.search(self.text[-30:])

    @property
    def has_tab(self) -> bool:
        """Other than after a marker."""
        pieces = self.lines[1:] if _MARKER.match(self.text) else self.lines
        return any(right.rect.x0 - left.rect.x1 > _TAB * self.size for left, right in pairwise(pieces))

    def leaves_room_for(self, below: "_Row", right: float) -> bool:
        """Whether the next word would have fitted, so that the row was ended on purpose."""
        if self.rect.x1 + self.size >= right:
            return False
        word = min(below.lines[0].words(), key=lambda word: word.rect.x0, default=below.lines[0])
        return self.rect.x1 + word.rect.width + self.size < right

    def stands_alone(self, below: "_Row") -> bool:
        """Whether it is a paragraph of one short row. Several of those give no wrapped line to compare gaps with."""
        is_spaced = below.rect.y0 - self.rect.y1 > _PARAGRAPH_GAP * self.size
        are_starts = all(row.text[:1].isupper() or row.text[:1].isdecimal() for row in (self, below))
        return is_spaced and are_starts and self.rect.width < _SHORT_ROW * self.size

    def differs_in_face(self, other: "_Row") -> bool:
        """In weight, font or colour. A formula or a name from a program may fill most of a row of prose."""
        if self.bold != other.bold:
            return True
        lines = self.lines + other.lines
        if any(line.traits & (_GUESSED | Trait.MATHEMATICS | Trait.MONOSPACED) for line in lines):
            return False
        ours, theirs = ({(line.font, line.colour) for line in row.lines} for row in (self, other))
        return ours.isdisjoint(theirs)

    def differs_in_size(self, other: "_Row", ratio: float = 1.12) -> bool:
        traits = self.lines[0].traits | other.lines[0].traits
        if traits & Trait.MATHEMATICS or self.rect.shared_height(other.rect) > 0.3 * min(self.size, other.size):
            return False
        return max(self.size, other.size) > (1.5 if traits & _GUESSED else ratio) * min(self.size, other.size)


def split_paragraphs(region: Region, ink: Ink) -> Iterator[Region]:
    """One region for each column, paragraph, list item and heading in a region of text or a heading."""
    printed = [_Row.of(row) for row in rows(region.lines)]
    is_plain = all(line.is_level for line in region.lines) and not is_right_to_left(region.lines)
    if is_plain and len(region.lines) > len(printed) + 1 and (columns := _columns_in(printed)):
        region.doubt()
        for lines in columns:
            yield from split_paragraphs(region.part(lines), ink)
        return
    if region.type is BlockType.HEADING:
        yield from (region.part([line for row in run for line in row.lines]) for run in _heading_runs(printed))
        return
    is_list = region.type is BlockType.LIST_ITEM or _marked(printed) > max(1, len(printed) / 2)
    runs = _runs(printed) if is_plain else [printed]
    for run in runs:
        for kind, item in _items(run, is_list, ink):
            yield region.part([line for row in item for line in row.lines], kind)


def text_columns(lines: Sequence[Line]) -> list[list[Line]]:
    """The lines, parted at each gutter if there are cards, addresses or running text on all sides."""
    strips = split_at_gaps(lines, 0, 0.5 * usual_size(lines)) if lines else []

    def is_running(strip: Sequence[Line]) -> bool:
        is_wordy = median(width_in_ems(line.text) for line in strip) > 8
        return len(strip) > 1 and is_wordy and sum(line.text[:1].islower() for line in strip) > 0.3 * len(strip)

    are_texts = len(strips) > 1 and (all(map(is_running, strips)) or are_cards(strips) or are_addresses(strips))
    return strips if are_texts else [list(lines)]


def _columns_in(printed: Sequence[_Row]) -> list[list[Line]]:
    """The columns, after any title that runs across them. Empty if there is only one."""
    for start in range(min(len(printed), 3)):
        columns = text_columns([line for row in printed[start:] for line in row.lines])
        if len(columns) > 1:
            title = [line for row in printed[:start] for line in row.lines]
            return [title, *columns] if title else columns
    return []


def _runs(printed: list[_Row]) -> list[list[_Row]]:
    """Cut where the type changes, at a blank line, at an indent, and after a row with tabs."""
    left, right = min(row.rect.x0 for row in printed), max(row.rect.x1 for row in printed)
    gaps = [below.rect.y0 - above.rect.y1 for above, below in pairwise(printed)]
    usual_gap = max(median_low(gaps), 0) if gaps else 0
    is_loose = any(row.text[:1].islower() and gap >= usual_gap for row, gap in zip(printed[1:], gaps, strict=True))
    runs = [[printed[0]]]
    for (above, below), gap in zip(pairwise(printed), gaps, strict=True):
        em, is_ended = below.size, above.leaves_room_for(below, right)
        is_spaced = gap > min(usual_gap + 0.6 * em, 2 * em) or (not is_loose and above.stands_alone(below))
        is_flush = all(row.rect.x0 < left + 0.3 * em for row in runs[-1][-2:])
        is_indented = is_flush and 0.8 * em < below.rect.x0 - left < 5 * em and (is_ended or len(runs[-1]) > 1)
        changes_type = (is_ended and above.differs_in_face(below)) or above.differs_in_size(below)
        is_new = is_spaced or changes_type or above.has_tab or (is_indented and above.ends_sentence)
        # A phrase inside a sentence may be set a little larger or smaller, and fill most of a row.
        runs_on = below.text[:1].islower() or not (is_ended or is_spaced or above.ends_sentence or above.has_tab)
        if (is_new and not runs_on) or above.differs_in_size(below, 1.3):
            runs.append([])
        runs[-1].append(below)
    return runs


def _heading_runs(printed: list[_Row]) -> list[list[_Row]]:
    """What is set otherwise, over or under a heading, is a label, a subtitle or the start of its text."""
    runs = [[printed[0]]]
    for above, below in pairwise(printed):
        is_restyled = above.differs_in_face(below) and not below.text[:1].islower()
        if (is_restyled or (above.differs_in_size(below) and not below.bold)) and len(above.text) > 3:
            runs.append([])
        runs[-1].append(below)
    return runs


def _marked(printed: Sequence[_Row]) -> int:
    return sum(row.is_marked for row in printed)


def _items(run: Sequence[_Row], is_list: bool, ink: Ink) -> list[tuple[BlockType, list[_Row]]]:
    parts: list[tuple[BlockType, list[_Row]]] = []
    indent = min((row.rect.x0 for row in run if row.is_marked), default=0.0)
    for row in run:
        first, is_marked = row.lines[0], row.is_marked
        is_next_item = is_list and is_marked and row.rect.x0 < indent + row.size
        if not is_marked and _has_drawn_bullet(first, ink):
            lines = [first._replace(text=f"• {first.text}"), *row.lines[1:]]
            parts.append((BlockType.LIST_ITEM, [row._replace(lines=lines)]))
        elif BULLET.match(row.text) or CHECK_BOX.match(row.text) or is_next_item:
            parts.append((BlockType.LIST_ITEM, [row]))
        elif parts:
            parts[-1][1].append(row)
        else:
            parts.append((BlockType.TEXT, [row]))
    return parts


def _has_drawn_bullet(line: Line, ink: Ink) -> bool:
    """A spot of ink just before the line, with none above it, below it or further out."""
    rect, em = line.rect, line.size
    before = Rect(rect.x0 - 2 * em, rect.y - 0.2 * em, rect.x0 - 0.4 * em, rect.y + 0.2 * em)
    over = Rect(before.x0, rect.y0 - 0.15 * em, rect.x0 - 0.2 * em, rect.y0 - 0.1 * em)
    under = over._replace(y0=rect.y1 + 0.1 * em, y1=rect.y1 + 0.15 * em)
    beyond = before.moved(-1.8 * em, 0)._replace(x0=rect.x0 - 3 * em)
    return line.is_level and ink.share(before) > 0.05 and not any(map(ink.share, (over, under, beyond)))


def join_wrapped(ordered: Sequence[Region]) -> list[Region]:
    """The network cuts widely spaced text between its lines, and a listing at each blank line."""
    joined: list[Region] = []
    for previous, region in zip([None, *ordered], ordered, strict=False):
        if previous and (_continues_code(previous, region) or _continues_row(previous, region, joined[-1].type)):
            joined[-1].absorb(region)
        else:
            joined.append(region)
    return joined


def _continues_code(above: Region, below: Region) -> bool:
    return above.type is below.type is BlockType.CODE and -1 < (below.rect.y0 - above.rect.y1) / below.size < 2.5


def _continues_row(above: Region, below: Region, kind: BlockType) -> bool:
    """`kind` is that of the region that `above` is the end of."""
    both_text = kind in (BlockType.TEXT, BlockType.LIST_ITEM) and below.type is BlockType.TEXT
    if not (both_text or kind is below.type is BlockType.HEADING) or above.frame != below.frame:
        return False
    if not -0.5 < (below.rect.y0 - above.rect.y1) / below.lines[0].size < 1.5:
        return False
    last, first = _Row.of(rows(above.lines)[-1]), _Row.of(rows(below.lines)[0])
    if last.differs_in_size(first) or last.bold != first.bold or last.has_tab or CONTENTS_LINE.search(last.text[-30:]):
        return False
    if both_text and last.stands_alone(first):
        return False
    is_under = -5 * last.size < first.rect.x0 - last.rect.x0 < 0.5 * last.size or abs(first.rect.x - last.rect.x) < 2
    is_full = width_in_ems(last.text) > 15 and not last.leaves_room_for(first, max(above.rect.x1, below.rect.x1))
    is_mid_sentence = first.text[:1].islower() or (both_text and last.text.split()[-1].islower())
    return is_under and is_full and is_mid_sentence and not last.ends_sentence and not _MARKER.match(first.text)
