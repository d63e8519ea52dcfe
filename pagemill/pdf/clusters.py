"""Syllables in the scripts of India and South-East Asia, whose glyphs do not match their characters one to one.

A file spells such a cluster out beside its glyphs. MuPDF gives the first glyph all of those characters, all but one
with no width. It then gives the last glyphs' own characters again, or leaves a gap in their place.
"""

import re
import unicodedata
from itertools import pairwise

from pagemill.pdf.glyphs import Glyph, Run

CLUSTERED = re.compile("[\u0900-\u109f\u1780-\u17ff]")
_WIDEST_GAP = 1.3
"""In ems: what the glyphs of a cluster leave after its first."""
_LONG_CLUSTER = 3
"""Characters with no width: enough for such a gap."""
_LONGEST_REPEAT = 3


def join_clusters(runs: list[Run]) -> None:
    clustered = [run for run in runs if run.is_straight and CLUSTERED.search(run.text)]
    for before, after in reversed(list(pairwise(clustered))):
        if _ends_in_cluster(before, after):
            before.set_glyphs([*before.glyphs, *after.glyphs])
            after.set_glyphs([])
    for run in clustered:
        run.set_glyphs(_without_repeats(run.glyphs))


def _ends_in_cluster(run: Run, following: Run) -> bool:
    last, first = run.glyphs[-1], following.glyphs[0]
    is_next = abs(first.baseline - last.baseline) < run.size / 2 and 0 <= first.x0 - last.x1 < _WIDEST_GAP * run.size
    is_open = is_sign(first) or all(glyph.x0 == glyph.x1 for glyph in run.glyphs[-_LONG_CLUSTER:])
    return is_next and is_open and run.turn == following.turn and bool(CLUSTERED.match(last.text))


def _without_repeats(glyphs: list[Glyph]) -> list[Glyph]:
    texts = [glyph.text for glyph in glyphs]
    repeated: set[Glyph] = set()
    for end, glyph in enumerate(glyphs, 1):
        # A letter that has a sign after it begins a syllable of its own, and is no repeat.
        ends_cluster = glyph.x0 == glyph.x1 and not any(map(is_sign, glyphs[end + 1 : end + 2]))
        if CLUSTERED.match(glyph.text) and (ends_cluster or is_sign(glyph)):
            for count in range(1, min(_LONGEST_REPEAT, end) + 1):
                first = glyphs[end - count : end]
                if texts[end - count : end] == texts[end : end + count] and (count == 1 or all(map(is_sign, first))):
                    repeated.update(first)
    return [glyph for glyph in glyphs if glyph not in repeated]


def is_sign(glyph: Glyph) -> bool:
    """A vowel sign or an accent, which belongs to the letter before it."""
    return unicodedata.category(glyph.text[0]).startswith("M")
