"""Writing a run of glyphs as a line of the text layer."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress, groupby
from operator import attrgetter

from pagemill.pdf.bidi import logical_order
from pagemill.pdf.garble import UNMAPPED
from pagemill.pdf.glyphs import Glyph, Run, Style, line_box
from pagemill.pdf.scripts import place_by_ink, write_scripts
from pagemill.pdf.spelling import attach_accents, normalised
from pagemill.rect import Rect
from pagemill.text.line import EDGE_STEPS, RIGHT_TO_LEFT, Line, Trait
from pagemill.text.marks import struck

_WATERMARK_AREA = 120 * 120
"""In square points: more than the slanting label of a chart takes."""
_WATERMARK_SLANT = 0.2
"""The sine of an angle that no crooked scan has."""
_MOST = 0.7
"""The share of a line's glyphs that makes it bold or monospaced."""
_SHORT = 12
"""Glyphs in a line so short that an index or exponent may be most of it."""
_LEAST_SIDE = 0.2
"""In points, so that every line has an area."""

# What prose borrows from a mathematics font, and what plain text writes faithfully.
_PROSE_SIGNS = re.compile(r"[\s\d.,;:/()\[\]{}|\\*∗⋆†‡§¶•◦·∙▪■□●○♦◇△▶►✓-✘☐-☒◉©®™⃝°′″%±×−–+=<>≤≥∼~≈→µμ⁰¹²³⁴-⁾₀-₎]")
_MATH_SIGNS = re.compile("[∀∂∃∅∇∈∉∏∑√∝∞∧∨∩∪∫∮≠≡⊂⊃⊆⊇⊕⊗⊥\U0001d400-\U0001d7ff]| ¼ |ð[^ ]{1,8}.{0,12}Þ")
"""With what the equals sign and brackets become in the fonts of some journals."""

_Span = tuple[Style, list[Glyph]]


def line_of(run: Run, garbled: set[str]) -> Line | None:
    """`garbled` names the fonts whose Unicode is wrong."""
    place_by_ink(run)
    spans = [(style, list(glyphs)) for style, glyphs in groupby(run.letters, attrgetter("style"))]
    if not spans:
        return None
    attach_accents(run)
    main = _main(spans)
    rect = line_box(run.rect, main) if run.is_straight else run.rect
    is_lossy = run.is_straight and Trait.HIDDEN not in run.traits and write_scripts(run, main)
    if run.is_straight and RIGHT_TO_LEFT.search(run.text):
        run.set_glyphs(logical_order(run.glyphs, main.style.size))
    text, gaps = UNMAPPED.subn("\ufffd", _written(run))
    if not text.strip():
        return None
    most = _MOST * sum(len(glyphs) for _, glyphs in spans)
    signs = {
        Trait.BOLD: sum(len(glyphs) for style, glyphs in spans if style.is_bold) > most,
        Trait.MONOSPACED: sum(len(glyphs) for style, glyphs in spans if style.font.is_monospaced) > most,
        Trait.MATHEMATICS: is_lossy or _is_mathematics(text, spans),
        Trait.GARBLED: any(style.font.name in garbled for style, _ in spans),
        Trait.GAPPY: gaps > 0,
        Trait.WATERMARK: run.slant > _WATERMARK_SLANT and rect.area > _WATERMARK_AREA,
    }
    traits = run.traits | Trait(sum(compress(signs, signs.values())))
    turn = (run.turn + 90) % 360 if Trait.VERTICAL in traits else run.turn
    x0, y0, x1, y1 = rect.turned(-run.turn % 360, 0, 0)
    place = Rect(round(x0, 1), round(y0, 1), round(max(x1, x0 + _LEAST_SIDE), 1), round(max(y1, y0 + _LEAST_SIDE), 1))
    usual, _ = max(spans, key=lambda span: len(span[1]))
    size, edges = round(main.style.size, 2), _edges(run.glyphs, rect)
    return Line(place, text, size, traits, turn, edges=edges, font=usual.font.name, colour=usual.colour)


def _written(run: Run) -> str:
    if not any(map(attrgetter("is_struck"), run.glyphs)):
        return normalised(run.text)
    pieces = []
    for is_struck, glyphs in groupby(run.glyphs, attrgetter("is_struck")):
        text = "".join(glyph.text for glyph in glyphs)
        pieces.append(struck(normalised(text)) if is_struck else text)
    return normalised("".join(pieces))


def _main(spans: Sequence[_Span]) -> Glyph:
    """A glyph with the size and baseline of most of the line, or of the largest type in a short line."""
    largest, is_short = max(style.size for style, _ in spans), sum(len(glyphs) for _, glyphs in spans) < _SHORT
    counts: Counter[tuple[float, int]] = Counter()
    examples = {}
    for style, glyphs in spans:
        if style.size == largest or not is_short:
            middle = glyphs[(len(glyphs) - 1) // 2]
            counts[style.size, round(middle.baseline)] += len(glyphs)
            examples[style.size, round(middle.baseline)] = middle
    return examples[max(counts, key=counts.__getitem__)]


def _is_mathematics(text: str, spans: Sequence[_Span]) -> bool:
    """Whether plain text would lose something that LaTeX keeps."""
    borrowed = "".join(glyph.text for style, glyphs in spans if style.font.is_mathematical for glyph in glyphs)
    return bool(_PROSE_SIGNS.sub("", borrowed) or _MATH_SIGNS.search(text))


def _edges(glyphs: Sequence[Glyph], line: Rect) -> tuple[int, ...]:
    edges: list[float] = []
    is_new = True
    for glyph in glyphs:
        if glyph.text.isspace():
            is_new = True
        elif is_new:
            edges += glyph.x0, glyph.x1
            is_new = False
        elif glyph.x1 > edges[-1]:
            edges[-1] = glyph.x1
        elif glyph.x0 < edges[-2]:
            edges[-2] = glyph.x0
    scale = EDGE_STEPS / max(line.width, _LEAST_SIDE)
    return tuple([round((edge - line.x0) * scale) for edge in edges])
