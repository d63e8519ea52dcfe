"""Getting the true lines of a page: from its text layer where that holds up, and by OCR elsewhere."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import Levenshtein

from pagemill.blocks import Notice
from pagemill.layout.ink import Ink
from pagemill.ocr import engine as ocr
from pagemill.ocr.ligatures import with_ligatures
from pagemill.ocr.survey import Survey, find_unwritten, survey_page
from pagemill.page_image import PageImage
from pagemill.rect import Rect
from pagemill.text.layer import HIDDEN_TEXT
from pagemill.text.line import Line, Trait, length

_SPOT_CHECKS = 10
_GOOD_OLD_OCR = 0.99
"""How well an old OCR layer must agree with ours to be kept."""
_LEAST_SHAPE = 4
"""An illegible mark that is less than this many times as wide as it is tall is not taken for text."""
_NOTICEABLE_SHARE = 0.15
"""Of the page's width: how much illegible text gives a warning."""
_STAMP_SHARE = 1 / 20
"""Of the page's width: larger type may be a stamp across other text."""
_MARGIN = 6
"""In points: the paper that the detector needs around text."""
_BEYOND_OCR = re.compile("[\u0370-\u1cff\u1ea0-\u1eff\uac00-\ud7af]")
"""Greek, Cyrillic, Hebrew, Arabic, the Indic scripts, Thai, Korean and their neighbours."""
_VIETNAMESE = re.compile("[ơư]")
_LOST_LETTERS = Notice(
    code="unreadable_text",
    message="OCR in mode fast lacks many Vietnamese letters, and leaves them out. Use mode vlm.",
)
_UNREADABLE = Notice(
    code="unreadable_text",
    message="Some text could not be read and was kept as a picture. OCR in mode fast reads Chinese, Japanese and "
    "Latin scripts in print; for other scripts or handwriting, use mode vlm.",
)


@dataclass
class Lines:
    legible: list[Line] = field(default_factory=list)
    illegible: list[Rect] = field(default_factory=list)
    """Lines that OCR found and could not read."""
    warnings: list[Notice] = field(default_factory=list)


def read_lines(page: PageImage, ink: Ink, survey: Survey | None = None) -> Lines:
    """All the page's lines. `survey` saves making one."""
    survey = survey or survey_page(page, ink)
    kept, patches = with_ligatures(survey.sound, page), survey.patches
    if survey.old_ocr and _is_good(page, survey.old_ocr):
        kept = [*kept, *survey.old_ocr]
        _, patches = find_unwritten(ink, [*kept, *survey.garbled])
    readings = [_read_again(page, line) for line in survey.garbled]
    known = [*kept, *readings]
    result = _judge([*readings, *(line for patch in patches for line in _read_part(page, patch, known))], page)
    result.legible[:0] = kept
    unpainted = [line for line in page.layer.lines if Trait.HIDDEN in line.traits]
    is_blank = not survey.old_ocr and length(line for line in unpainted if ink.is_blank(line.rect)) > 3
    if is_blank and not page.layer.has_hidden_text:
        result.warnings.insert(0, HIDDEN_TEXT)
    return result


def read_rects(page: PageImage, rects: Sequence[Rect], known: Sequence[Line] = ()) -> Lines:
    """What OCR finds in `rects`, apart from the lines that are `known` already."""
    return _judge([line for rect in rects for line in _read_part(page, rect, known)], page)


def _judge(readings: Sequence[Line], page: PageImage) -> Lines:
    result = Lines()
    for line in readings:
        if ocr.is_legible(line):
            result.legible.append(line)
        elif line.rect.width > _LEAST_SHAPE * line.rect.height:
            result.illegible.append(line.rect)
    if sum(rect.width for rect in result.illegible) > _NOTICEABLE_SHARE * page.page.width:
        result.warnings.append(_UNREADABLE)
    if sum(len(_VIETNAMESE.findall(line.text)) for line in readings) >= 2:
        result.warnings.append(_LOST_LETTERS)
    return result


def _read_again(page: PageImage, line: Line) -> Line:
    margin = 0.15 * line.size
    picture = page.crop(line.rect.grown(margin, margin).box(page.page.width, page.page.height))
    reading = ocr.read_line(picture.rotate(90 if Trait.VERTICAL in line.traits else -line.turn, expand=True))
    traits = line.traits & (Trait.BOLD | Trait.MONOSPACED | Trait.VERTICAL) | Trait.OCR
    return line._replace(text=reading.text, traits=traits, confidence=reading.confidence, edges=())


def _is_good(page: PageImage, old_ocr: Sequence[Line]) -> bool:
    """Reading a few lines again takes a fraction of the time of reading the page."""
    if 2 * sum(len(_BEYOND_OCR.findall(line.text)) for line in old_ocr) > length(old_ocr):
        return True
    long = [line for line in old_ocr if len(line.text) >= 4] or old_ocr
    sample = long[:: max(len(long) // _SPOT_CHECKS, 1)]
    allowed = (1 - _GOOD_OLD_OCR) * length(sample)
    for line in sample:
        allowed -= Levenshtein.distance(line.text.replace(" ", ""), _read_again(page, line).text.replace(" ", ""))
        if allowed < 0:
            return False
    return True


def _read_part(page: PageImage, part: Rect, known: Sequence[Line]) -> list[Line]:
    width, height = page.page.width, page.page.height
    bbox = part.grown(_MARGIN, _MARGIN).box(width, height)
    image, window = page.crop(bbox), Rect.of_box(bbox, page.page)
    near = [line for line in known if line.rect.share_in(window)]
    # Wiping out a large stamp would wipe out the text under it.
    for line in (line for line in near if line.size < _STAMP_SHARE * width):
        x0, y0, x1, y1 = map(round, line.rect.moved(-window.x0, -window.y0).scaled(page.zoom, page.zoom).grown(2, 2))
        image.paste("white", (x0, y0, x1, y1))
    found = (line._replace(rect=line.rect.moved(window.x0, window.y0)) for line in ocr.read_lines(image, page.zoom))
    return [line for line in found if not any(_repeats(line, other) for other in near)]


def _repeats(line: Line, other: Line) -> bool:
    return line.rect.share_in(other.rect) > 0.5 and line.text in other.text
