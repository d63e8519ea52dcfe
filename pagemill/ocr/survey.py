"""Finding what of a page needs OCR, without running any."""

from collections.abc import Sequence
from dataclasses import dataclass

from pagemill.layout.ink import Ink
from pagemill.page_image import PageImage
from pagemill.rect import Rect
from pagemill.text.line import Line, Trait

_PROSE_SHAPE = 15
"""A strip of ink that is this many times as wide as it is tall is a line of prose, not a figure's label."""
_PROSE_LINES = 4
"""This many lines of prose that the layer lacks make a page a scan."""
_LEAST_PROSE_HEIGHT = 5.5
"""In points: a strip of 5-point type is taller. Smaller lines beside a page's own text are those of a thumbnail."""
_LINE_SHAPE = 6
"""A patch that is this many times as wide as it is tall may be a line or two of text."""
_WORD_GAP = 25
"""In pixels of the overview: wider than the space between words in a title."""


@dataclass(frozen=True)
class Survey:
    sound: list[Line]
    """The lines of the text layer that can be taken as they are."""
    garbled: list[Line]
    """Lines whose place is known, but not their text."""
    old_ocr: list[Line]
    """Lines of a hidden layer that lie on ink. They may be right, but only OCR can tell."""
    is_scan: bool
    """Whether the page shows much text that is in neither `sound` nor `garbled`."""
    patches: list[Rect]
    """Where it shows that text: a line or two in each, or for a scan one rectangle around it all."""

    @property
    def needs_ocr(self) -> bool:
        return bool(self.garbled or self.old_ocr or self.patches)

    @property
    def rects(self) -> list[Rect]:
        """All that OCR would look at."""
        return [*(line.rect for line in (*self.garbled, *self.old_ocr)), *self.patches]


def survey_page(page: PageImage, ink: Ink) -> Survey:
    painted = [line for line in page.layer.lines if not line.traits & (Trait.HIDDEN | Trait.WATERMARK)]
    hidden = [line for line in page.layer.lines if line.traits & (Trait.HIDDEN | Trait.WATERMARK) == Trait.HIDDEN]
    sound = [line for line in painted if Trait.GARBLED not in line.traits]
    garbled = [line for line in painted if Trait.GARBLED in line.traits]
    old_ocr = [line for line in hidden if not ink.is_blank(line.rect) and not _is_covered(line, sound)]
    return Survey(sound, garbled, old_ocr, *find_unwritten(ink, painted))


def find_unwritten(ink: Ink, lines: Sequence[Line]) -> tuple[bool, list[Rect]]:
    """Whether the page is a scan, given that `lines` are known, and where it shows other text."""
    rest = ink.without(line.rect for line in lines)
    return (True, [rest.extent]) if _is_scan(rest, lines) else (False, _unwritten_patches(rest))


def _is_scan(rest: Ink, lines: Sequence[Line]) -> bool:
    """Whether `rest`, the ink that `lines` do not account for, holds much text, and not just a figure's labels."""
    if not lines:
        return bool(rest.mask.any())
    strips = rest.without_rules().strips()
    prose = [strip for strip in strips if _LEAST_PROSE_HEIGHT <= strip.height < strip.width / _PROSE_SHAPE]
    return len(prose) >= _PROSE_LINES or sum(strip.width for strip in strips) > sum(line.rect.width for line in lines)


def _unwritten_patches(rest: Ink) -> list[Rect]:
    """Where `rest` has a line or two of text standing alone, such as a title drawn as curves."""
    wide = [patch for patch in rest.patches(reach=_WORD_GAP) if patch.width > _LINE_SHAPE * patch.height]
    strips = rest.without_rules().strips() if wide else []
    return [patch for patch in wide if sum(strip.area for strip in strips if patch.holds(strip)) > 0.5 * patch.area]


def _is_covered(line: Line, others: Sequence[Line]) -> bool:
    return sum(line.rect.share_in(other.rect) for other in others) > 0.5
