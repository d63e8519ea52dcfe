"""Filling the gaps in a text layer from a model's reading, and changing nothing else."""

import re
from collections.abc import Sequence

from pagemill.blocks import BlockType
from pagemill.pipeline.drafts import UNMAPPED
from pagemill.pipeline.verify.characters import folded, wording

_GAP = re.compile(f"({UNMAPPED}(?:\\s*{UNMAPPED})*)")
_ROOM = 3
"""The most characters that one unknown glyph may stand for, as a ligature does."""


def with_gaps_filled(printed: str, answer: str) -> str | None:
    """None unless the answer has all the rest of `printed`, and nothing besides what fits the gaps."""
    first, *rest = _GAP.split(printed)
    places = [place for place, character in enumerate(answer) for _ in _glyphs(character)]
    glyphs = "".join(map(_glyphs, answer))
    if not glyphs.startswith(_glyphs(first)):
        return None
    pieces, done = [first], len(_glyphs(first))
    for index in range(0, len(rest), 2):
        gap, known = rest[index], _glyphs(rest[index + 1])
        is_last = index + 2 == len(rest)
        found = len(glyphs) - len(known) if is_last else glyphs.find(known, done + 1)
        if found <= done or not glyphs.startswith(known, found):
            return None
        filling = _between(answer, places, done, found)
        if len(_glyphs(wording(BlockType.TEXT, filling))) > _ROOM * gap.count(UNMAPPED):
            return None
        pieces += [filling, rest[index + 1]]
        done = found + len(known)
    return "".join(pieces)


def _glyphs(text: str) -> str:
    """Hyphens are left out, since the two may differ on one at the end of a line."""
    return "".join(folded(text).split()).replace("-", "")


def _between(answer: str, places: Sequence[int], start: int, end: int) -> str:
    left = places[start - 1] + 1 if start else 0
    return answer[left : places[end] if end < len(places) else None].strip()
