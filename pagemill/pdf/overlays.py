"""Text that is laid over other text: what is typed on a form's blanks, and stamps."""

from collections.abc import Sequence
from itertools import dropwhile

from pagemill.pdf.glyphs import Glyph, Run
from pagemill.pdf.index import RunIndex
from pagemill.text.line import Trait

_BLANK = "___"
_RISE = (-0.3, 0.7)
"""In ems: how far above a blank's baseline its value stands."""
_SPARE = 2.0
"""In ems: how much of the blank on each side of a value goes with it."""
_STAMP_SIZE = 2.5
"""How many times larger than the page's usual type a stamp is."""
_STAMP_SLANT = 0.1
"""The sine of its angle."""


def fill_blanks(index: RunIndex) -> None:
    """A value takes the place of the underscores that it is typed on."""
    for host in (run for run in index.runs if _BLANK in run.text):
        for value in index.touching(host.rect.grown(0, host.size / 2), host.turn):
            if value is not host and _BLANK not in value.text and value.traits == host.traits:
                _fill(host, value)


def _fill(host: Run, value: Run) -> None:
    under = [place for place, glyph in enumerate(host.glyphs) if value.rect.x0 < glyph.rect.x < value.rect.x1]
    if not under or any(host.glyphs[place].text not in "_ " for place in under):
        return
    start, stop, baseline = under[0], under[-1] + 1, host.glyphs[under[0]].baseline
    rise = baseline - value.glyphs[0].baseline
    if host.glyphs[start].text != "_" or not _RISE[0] < rise / host.size < _RISE[1]:
        return
    for glyph in value.glyphs:
        glyph.baseline += rise
    reach = value.rect.grown(_SPARE * host.size, 0)

    def is_spare(glyph: Glyph) -> bool:
        return glyph.text == "_" and reach.x0 < glyph.x0 and glyph.x1 < reach.x1

    before = list(dropwhile(is_spare, reversed(host.glyphs[:start])))
    host.set_glyphs([*reversed(before), *dropwhile(is_spare, host.glyphs[stop:])])
    if host.glyphs:
        host.insert(value.glyphs)
        value.set_glyphs([])


def mark_stamps(runs: Sequence[Run], index: RunIndex) -> None:
    """A large word at a slant, or across several lines, belongs to none of them. Old OCR has such boxes by mistake."""
    for run in (run for run in runs if run.glyphs and Trait.HIDDEN not in run.traits):
        if run.size > _STAMP_SIZE * index.em and sum(map(str.isalpha, run.text)) > 2:
            small = (other for other in index.touching(run.rect, run.turn) if _STAMP_SIZE * other.size < run.size)
            if run.slant > _STAMP_SLANT or sum(run.rect.y0 < other.rect.y < run.rect.y1 for other in small) > 1:
                run.traits |= Trait.WATERMARK
