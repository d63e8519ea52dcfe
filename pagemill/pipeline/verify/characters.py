"""Comparing a model's text with the page's, character by character. Typography does not count; meaning does."""

import re
import unicodedata
from functools import cache

from latex2mathml.commands import FUNCTIONS, LIMIT
from latex2mathml.symbols_parser import convert_symbol
from rapidfuzz import fuzz
from rapidfuzz.distance import Indel

from pagemill.blocks import BlockType
from pagemill.tables import read_table
from pagemill.text.marks import STROKE

INLINE_LATEX = re.compile(r"\\\((.+?)\\\)", re.DOTALL)
TELLING = 12
"""Characters. A shorter line may stand in any block's text by chance."""

_ALIKE = {
    **str.maketrans("−–—‐‑‒‘’ʼ′“”„∗⋅•ϵϕ∆⩽⩾∣◦", "------''''\"\"\"*··εφΔ≤≥|∘", f"{STROKE}\u00ad\u200b"),
    **str.maketrans({"∥": "||", "‖": "||", "⋯": "···"}),
}
_MEANING = re.compile(
    r"[^\W_]|[\u0900-\u0eff]"  # Letters and digits, and the vowel signs that are not counted as letters.
    r"|[%‰$€£¥+=<>≤≥±×÷≠≈∈∉]"
    r"|[-(](?=\s?[$€£¥]?\s?\.?\d)|(?<=\d)-|(?<=\d )-|(?<=[A-Z])-(?!\w)"  # A minus, or a rating's.
    r"|(?<=\d)[.,/:](?=\d)|(?<![\w.])\.(?=\d)"
)
_QUANTITY = re.compile(r"(\d+)\s*(?:([A-Za-z]{1,3})\b)?")
_LATEX_MARKUP = re.compile(
    r"\\begin\s*\{\s*array\s*\}\s*\{[^}]*\}|\\(?:begin|end|[hv]space|[hv]?phantom|label|color)\*?\s*\{[^}]*\}"
    r"|\\\\|\\[ ,;:!]|[{}^_&~]|(?<!,)\s"
)
_LATEX_TOKEN = re.compile(rf"{_LATEX_MARKUP.pattern}|(?P<command>\\(?:[A-Za-z]+|\|))|\\(?P<escaped>.)")
_OPERATORS = frozenset((*FUNCTIONS, *LIMIT, r"\det", r"\gcd", r"\arg", r"\liminf", r"\limsup", r"\mod", r"\Pr"))
_SAME_LINE = 80
"""The likeness, out of 100, from which a passage is a reading of a line, though perhaps a wrong one."""


def folded(text: str) -> str:
    """With one form for each character that can be written in several."""
    return unicodedata.normalize("NFKC", text).translate(_ALIKE)


def skeleton(text: str) -> str:
    """The letters and digits in order, with the signs that change what a number means."""
    return "".join(_MEANING.findall(folded(text))).casefold()


def changed_quantity(one: str, other: str) -> tuple[str, str] | None:
    """What the same skeleton can hide: digits that are grouped otherwise, and the case of a unit, as in mW and MW."""
    for ours, theirs in zip(*(_QUANTITY.findall(folded(text)) for text in (one, other)), strict=False):
        if ours[0] != theirs[0] or (ours[1] != theirs[1] and ours[1].lower() == theirs[1].lower()):
            return " ".join(ours).strip(), " ".join(theirs).strip()
    return None


def spelt_out(latex: str) -> str:
    """The characters that the LaTeX prints."""
    return _LATEX_TOKEN.sub(lambda token: token["escaped"] or _symbol(token["command"] or ""), latex)


def wording(kind: BlockType, text: str) -> str:
    """A block's text as it would be printed, without HTML or LaTeX."""
    if kind is BlockType.FORMULA:
        return spelt_out(text)
    if kind is BlockType.TABLE:
        text = " ".join(cell.text for row in read_table(text) for cell in row)
    return INLINE_LATEX.sub(lambda latex: spelt_out(latex[1]), text)


def matched_places(one: str, other: str) -> dict[int, int]:
    """For each character that the two share, and for the places just beyond both ends, where it is in `other`."""
    blocks = Indel.editops(one, other).as_matching_blocks()
    inside = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
    return {-1: -1, **inside, len(one): len(other)}


def holds_line(text: str, line: str) -> bool:
    """Whether a block's skeleton has a reading of a line's skeleton."""
    return line in text or (
        5 * len(text) >= 4 * len(line) and bool(fuzz.partial_ratio(line, text, score_cutoff=_SAME_LINE))
    )


@cache
def _symbol(command: str) -> str:
    if command == r"\|":
        return "‖"
    if command in _OPERATORS:
        return command[1:]
    code = convert_symbol(command)
    character = chr(int(code, 16)) if code else ""
    return "" if character and unicodedata.category(character) in ("Mn", "Lm", "Sk", "Zs") else character
