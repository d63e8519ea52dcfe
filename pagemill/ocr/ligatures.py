"""Ligatures that the text layer lacks, as in "informa\ufffdon". OCR reads the word, and may add only a ligature."""

import re
from collections.abc import Sequence

from pagemill.ocr import engine as ocr
from pagemill.page_image import PageImage
from pagemill.text.line import Line, Trait

_GAP = "[\ufffd\u014c\u019e\u019f\u01a9\u01ab]"
"""No Unicode, or what Calibri's ligatures become when a printer driver gives their glyph numbers as characters."""
_BROKEN_WORD = re.compile(f"[A-Za-z]*(?:(?<=[A-Za-z]){_GAP}[a-z]*|\ufffd[a-z]+|{_GAP}(?<!\u014c)[a-z]+)+")
_LIGATURE = "(?:ff?[bhijklt]|ff(?!c)|tt?[iy]|t[tf]|[cs]t|Th)"
"""OCR may miss an i whose dot is joined to an f, so "ffc" is no answer."""
_MARGIN = 0.15
"""In ems: the paper around a word that OCR needs."""
_MOST_WORDS = 200
"""Different ones on a page."""


def with_ligatures(lines: Sequence[Line], page: PageImage) -> list[Line]:
    whole: dict[str, str] = {}
    for line in lines:
        if line.is_level and not line.text.isascii() and Trait.MATHEMATICS not in line.traits:
            for word in line.words() if _BROKEN_WORD.search(line.text) else ():
                for broken in _BROKEN_WORD.findall(word.text):
                    if broken not in whole and len(whole) < _MOST_WORDS:
                        whole[broken] = _completed(broken, word, page)
    return [_with_words(line, whole) for line in lines] if whole else list(lines)


def _completed(broken: str, word: Line, page: PageImage) -> str:
    """Unchanged unless OCR finds all its other letters too."""
    place = word.rect.grown(_MARGIN * word.size, _MARGIN * word.size).box(page.page.width, page.page.height)
    reading = ocr.read_line(page.crop(place)).text.replace(" ", "")
    found = re.search(f"(?<![A-Za-z]){re.sub(_GAP, _LIGATURE, broken)}(?![A-Za-z])", reading)
    return found[0] if found else broken


def _with_words(line: Line, whole: dict[str, str]) -> Line:
    text = _BROKEN_WORD.sub(lambda found: whole.get(found[0], found[0]), line.text)
    return line._replace(text=text, traits=line.traits if "\ufffd" in text else line.traits & ~Trait.GAPPY)
