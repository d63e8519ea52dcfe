"""Whether a paragraph goes on in another block. With no language model, the evidence is punctuation and position."""

import re

from pagemill.assemble.sizes import size_ratio
from pagemill.blocks import Block, BlockType
from pagemill.text.joining import width_in_ems
from pagemill.text.patterns import LIST_MARKER, SENTENCE_END

_ABBREVIATION = re.compile(r"\b(?:e\.\s?g|i\.\s?e|et al|cf|vs?|Figs?|Eqs?|No|Mrs?|Dr|pp?|z\.\s?B|bzw|vgl)\.$")
_BROKEN_WORD = re.compile(r"[^\W\d]{2}[-‐\u00ad]$")
_IN_WORDS = re.compile(r"[^\W\d]{2,},? [^\W\d]")
_CONTENTS_LINE = re.compile(r"(?:[.·…]\s?){4}\s*\w{1,5}$")
_LINE, _LINES = 15, 45
"""In ems: the least that a full line measures, and more than most single lines do."""


def is_contents_line(text: str) -> bool:
    return bool(_CONTENTS_LINE.search(text[-30:]))


def is_unfinished(text: str) -> bool:
    ending = text.rstrip()[-40:]
    return bool(_ABBREVIATION.search(ending)) or not (SENTENCE_END.search(ending) or is_contents_line(ending))


def goes_on(above: Block, below: Block, *, after_break: bool, past_float: bool, column_full: bool) -> bool:
    """`after_break`: `below` is in a later column or page. `past_float`: a figure or a table lies between them.

    `column_full`: nothing more would have fitted under `above`.
    """
    ending, opening = above.text.strip(), below.text.strip()
    size, length = size_ratio(below, above.font_size), width_in_ems(ending)
    if not is_unfinished(ending) or not 0.87 < size < 1.15:
        return False
    if LIST_MARKER.match(opening) and (below.type is BlockType.LIST_ITEM or not opening[0].isdecimal()):
        return False
    if opening[0].islower():
        far_enough = length > _LINE if after_break else (past_float or _is_next_line(above, below)) and length > _LINES
        return far_enough or bool(_BROKEN_WORD.search(ending[-3:]))
    if not after_break or size != 1 or above.bold != below.bold or below.type is BlockType.LIST_ITEM:
        return False
    # A capital, a digit or a script without case may as well begin a paragraph. So the last one must be prose that
    # fills its column's width and stops in the middle of a phrase.
    word, width = ending.rsplit(maxsplit=1)[-1], above.bbox[2] - above.bbox[0]
    in_words = (word[-1].isalpha() and not word.isupper()) if word.isascii() else word[-1].isalnum()
    mid_phrase = in_words or word[-1] in ",，、.-‐\u00ad"
    prose = max(length, width_in_ems(opening)) > _LINES or (width > 0.3 and not word[0].isupper())
    if past_float and length <= _LINES:  # One line over a table or a figure is more likely its title.
        return False
    return column_full and mid_phrase and prose and length > _LINE and width > 0.85 * (below.bbox[2] - below.bbox[0])


def _is_next_line(above: Block, below: Block) -> bool:
    """A layout model sometimes cuts a paragraph between two of its lines."""
    in_line = abs(below.bbox[1] - above.bbox[3]) < 0.005 and abs(below.bbox[0] - above.bbox[0]) < 0.005
    return in_line and above.font_size == below.font_size and bool(_IN_WORDS.match(below.text))
