"""Finding the blocks that carry on an earlier one, in a new column or on a new page."""

import re
from collections.abc import Iterator, Sequence

from pagemill.assemble.flow import RUNNING, Part, family
from pagemill.assemble.lists import has_marker
from pagemill.assemble.long_tables import carries_on
from pagemill.assemble.sizes import size_ratio
from pagemill.blocks import Block, BlockSource, BlockType, Page
from pagemill.tables import Row, read_table
from pagemill.text import width_in_ems

_FLOATS = frozenset({BlockType.FIGURE, BlockType.TABLE, BlockType.CAPTION})
_SENTENCE_END = re.compile(
    r"[.!?:。！？：；…؟।∎□■][\"'”’»)\]）」』】]*(?:\s?\[[\d, –-]+\]|(?<!\d\.)\d{1,3}|[¹²³⁰⁴-⁹]+)?$"
)
_ABBREVIATION = re.compile(r"\b(?:e\.\s?g|i\.\s?e|et al|cf|vs?|etc|Figs?|Eqs?|No|Mrs?|Dr|pp?|z\.\s?B|bzw|vgl)\.$")
_BROKEN_WORD = re.compile(r"[^\W\d]{2}[-‐\u00ad]$")
_CONTINUED = re.compile(
    r"[(（]\s*(?:cont(?:inued|'d|’d|d|\.)|concluded|fortsetzung|suite|续|續)|[.,:–—-]\s*(?:continued|concluded)\W*$"
    r"|^\W*(?:(?:table \S+ )?continued\b|fortsetzung|[续續]上?表|接上页|[续續]下页)",
    re.IGNORECASE,
)
_LINE, _LINES = 15, 45
"""In ems: the least that a full line measures, and more than most single lines do."""


def mark_joins(pages: Sequence[Page]) -> Iterator[Page]:
    """Set `continues` where a block does, and clear a model's hint where there is nothing to carry on."""
    joiner, expected = _Joiner(), 0
    for page in pages:
        if page.number != expected or not page.blocks:
            joiner = _Joiner()
        expected = page.number + 1
        yield joiner.mark(page)


class _Joiner:
    """Remembers what is open at the end of an unbroken run of pages."""

    def __init__(self) -> None:
        self._open: dict[BlockType, Part] = {}
        """The last block of each family that nothing has closed since."""
        self._table: tuple[list[Row], list[Row]] = ([], [])
        """The first and the latest piece of the open table."""
        self._past_float = False

    def mark(self, page: Page) -> Page:
        blocks = list(page.blocks)
        for index, block in enumerate(page.blocks):
            if block.type in RUNNING or not (block.image or block.text.strip()):
                continue
            if BlockType.TABLE in self._open and _says_continued(block):
                continue
            part = Part(page.number, block)
            announced = index > 0 and _says_continued(page.blocks[index - 1])
            if (
                block.type is not BlockType.HEADING
                and (continues := self._continues(part, announced)) != block.continues
            ):
                blocks[index] = block.model_copy(update={"continues": continues})
            if block.type is BlockType.TABLE and announced and blocks[index].continues:
                # "Table 2 (continued)" says nothing once the table is whole.
                blocks[index - 1] = blocks[index - 1].model_copy(update={"type": BlockType.HEADER, "level": None})
            self._advance(part)
        return page.model_copy(update={"blocks": tuple(blocks)})

    def _continues(self, part: Part, announced: bool) -> bool:
        block, previous = part.block, self._open.get(family(part.block))
        if block.type is BlockType.TABLE:
            return self._table_continues(previous, part, announced or block.continues)
        if (
            not previous
            or part.page - previous.page > 2
            or BlockSource.PICTURE in (block.source, previous.block.source)
        ):
            return False
        match family(block):
            case BlockType.TEXT:
                return block.continues or _paragraph_continues(previous, part, past_float=self._past_float)
            case BlockType.FOOTNOTE:
                return previous.page < part.page and block.text[0].islower() and _is_unfinished(previous.block.text)
            case BlockType.CODE:
                return block.continues or _after_break(previous, part)
            case _:
                return False

    def _table_continues(self, previous: Part | None, part: Part, announced: bool) -> bool:
        rows = [] if part.block.source is BlockSource.PICTURE else read_table(part.block.text)
        first, latest = self._table
        continues = False
        if previous and _after_break(previous, part):
            above, below = previous.block.bbox, part.block.bbox
            as_wide = abs((above[2] - above[0]) - (below[2] - below[0])) < 0.06
            room_left = 1 - above[3] if as_wide and below[1] < 0.3 else 1
            continues = carries_on(first, latest, rows, announced=announced, room_left=room_left)
        self._table = (first if continues else rows, rows)
        return continues

    def _advance(self, part: Part) -> None:
        kind = family(part.block)
        if kind is not BlockType.FOOTNOTE:
            survivors = {BlockType.FOOTNOTE, BlockType.TEXT} if kind in _FLOATS else {BlockType.FOOTNOTE}
            self._open = {other: last for other, last in self._open.items() if other in survivors}
            self._past_float = kind in _FLOATS
        self._open[kind] = part


def _says_continued(block: Block) -> bool:
    could = block.type in (BlockType.CAPTION, BlockType.TEXT, BlockType.HEADING, BlockType.HEADER)
    return could and len(block.text) < 200 and bool(_CONTINUED.search(block.text))


def _after_break(previous: Part, part: Part) -> bool:
    """`part` is on a later page, or higher up in a column beside that of `previous`."""
    above, below = previous.block.bbox, part.block.bbox
    beside = below[0] > above[2] - 0.02 or below[2] < above[0] + 0.02
    # Blocks side by side with their tops in line are a row of a form, unless they are as tall as columns.
    higher = below[1] < above[1] - 0.02 or (below[1] < above[3] and above[3] - above[1] > 0.04)
    return previous.page < part.page or (beside and higher)


def _paragraph_continues(previous: Part, part: Part, *, past_float: bool) -> bool:
    above, below = previous.block, part.block
    ending, opening = above.text.rstrip(), below.text.lstrip()
    if not _is_unfinished(ending) or size_ratio(below, above.font_size) != 1 or above.bold != below.bold:
        return False
    if has_marker(opening) and (below.type is BlockType.LIST_ITEM or not opening[0].isalnum()):
        return False
    lower_case = opening[0].islower() and not has_marker(opening)
    if lower_case and _BROKEN_WORD.search(ending[-3:]):
        return True
    length = width_in_ems(ending)
    if not _after_break(previous, part):
        return past_float and lower_case and length > _LINES
    if lower_case:
        return length > _LINE and not re.search(r"(?:\.\s?){3}\s*\d+$", ending[-20:])
    # A capital, a digit or a script without case may as well begin a paragraph, so the last one must be cut mid-phrase,
    # at the foot of its column.
    word = ending.rsplit(maxsplit=1)[-1]
    mid_phrase = ending[-1] in ",，、-‐\u00ad" or (word[-1].isalpha() and not word.isupper()) or word.endswith(".")
    at_foot = above.bbox[3] > 0.7 or (previous.page == part.page and length > 3 * _LINES)
    sure = not word[0].isupper() and word[-1].isalpha() and above.bbox[2] - above.bbox[0] > 0.3
    return (
        mid_phrase
        and at_foot
        and length > (_LINE if sure else _LINES)
        and above.bbox[2] - above.bbox[0] > 0.85 * (below.bbox[2] - below.bbox[0])
    )


def _is_unfinished(text: str) -> bool:
    ending = text.rstrip()[-40:]
    return not _SENTENCE_END.search(ending) or bool(_ABBREVIATION.search(ending))
