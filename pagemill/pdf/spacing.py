"""Where one word ends and the next begins.

MuPDF takes a gap of over 0.15 em for a space, but only in some scripts. That splits letter-spaced words, and joins the
words of a tight line.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median_low

from pagemill.pdf.clusters import CLUSTERED, is_sign
from pagemill.pdf.glyphs import Glyph, Run, space_between
from pagemill.text.joining import UNSPACED
from pagemill.text.line import RIGHT_TO_LEFT, Trait

_WORD_GAP = 0.17
"""In ems, beyond the usual gap between letters: narrower than a word space, and wider than kerning."""
_TIGHT_WORD_GAP = 0.08
"""The same, in a line that was squeezed until MuPDF found no spaces."""
_PADDING = 0.38
"""In ems. Listings are often set with a little room around each word, to keep columns straight."""
_TRACKING = (0.07, 0.75)
"""In ems: the gaps between the letters of a letter-spaced word."""
_LEAST_LETTERS = 4
"""In a letter-spaced word or heading, to tell it from initials and variables."""

_SINGLE_LETTERS = re.compile(r"(?<!\S)\w \w(?!\S)")
_OVERLONG_WORD = re.compile(r"[!-\u052f’]{16}|^[!-\u052f’]{8,}$")
"""In Latin, Greek or Cyrillic letters: a very long word, or a line that is one word."""
_WORD_BOUNDARY = re.compile(f"(?:[^\\W_{UNSPACED}]|[,.;])[^\\W_{UNSPACED}]")
_UNSPACED_BY_MUPDF = re.compile("[\u0700-\u1fff\u20d0-\U0010ffff](?=\\S)")
_PARTED_NUMBER = re.compile(r"\d[.,] \d")
_BOTH_UNSPACED = re.compile(f"[{UNSPACED}][{UNSPACED}\u2000-\u206f]")


def respace(runs: list[Run]) -> None:
    # A file that paints its spaces means it where it paints none.
    has_spaces = any(_is_painted_space(glyph) for run in runs for glyph in run.glyphs[1:-1])
    for run in runs:
        _respace(run, has_spaces)


def _respace(run: Run, has_spaces: bool) -> None:
    if not run.is_straight or RIGHT_TO_LEFT.search(text := run.text):
        return
    if all(glyph.style.font.is_monospaced for glyph in run.glyphs):
        run.set_glyphs([g for g in run.glyphs if not (g.is_inferred and g.x1 - g.x0 < _PADDING * g.style.size)])
    elif _OVERLONG_WORD.search(text) and Trait.HIDDEN not in run.traits:
        _split_tight_words(run)
    if _PARTED_NUMBER.search(text):
        _close_numbers(run)
    if _UNSPACED_BY_MUPDF.search(text) and not (has_spaces and CLUSTERED.search(text)):
        _add_spaces(run, [pair for pair in pairwise(run.glyphs) if _lacks_space(*pair)])
    if _SINGLE_LETTERS.search(text):
        _join_spaced_letters(run, has_spaces)


def _is_painted_space(glyph: Glyph) -> bool:
    return glyph.text == " " and not glyph.is_inferred


def _gap(before: Glyph, after: Glyph) -> float:
    """In ems."""
    return (after.x0 - before.x1) / before.style.size


def _add_spaces(run: Run, pairs: list[tuple[Glyph, Glyph]]) -> None:
    spaces = {before: space_between(before, after) for before, after in pairs}
    run.set_glyphs([each for glyph in run.glyphs for each in (glyph, spaces.get(glyph)) if each])


def _lacks_space(before: Glyph, after: Glyph) -> bool:
    """A glyph with no width, such as a vowel sign, does not tell where its letter ends."""
    if _gap(before, after) <= _WORD_GAP or before.x0 == before.x1:
        return False
    pair = before.text[-1:] + after.text[:1]
    return bool(_UNSPACED_BY_MUPDF.match(pair)) and not _BOTH_UNSPACED.match(pair) and not is_sign(after)


def _close_numbers(run: Run) -> None:
    """A decimal point that the file gives as `ActualText` may have no width. MuPDF then takes its place for a space."""
    pairs = pairwise(run.glyphs)
    false = {id(gap) for point, gap in pairs if gap.is_inferred and point.x0 == point.x1 and point.text in ".,"}
    run.set_glyphs([glyph for glyph in run.glyphs if id(glyph) not in false])


def _split_tight_words(run: Run) -> None:
    if any(map(_is_painted_space, run.glyphs)):
        return
    pairs = [(one, two) for one, two in pairwise(run.glyphs) if " " not in (one.text, two.text) and one.x1 > one.x0]
    least = median_low([_gap(*pair) for pair in pairs] or [0]) + _TIGHT_WORD_GAP
    _add_spaces(run, [(one, two) for one, two in pairs if _gap(one, two) > least and _are_prose(one, two)])


def _are_prose(before: Glyph, after: Glyph) -> bool:
    is_one_font = before.style is after.style and not before.style.font.is_mathematical
    return is_one_font and bool(_WORD_BOUNDARY.fullmatch(before.text + after.text))


def _join_spaced_letters(run: Run, has_spaces: bool) -> None:
    """The whole run may be letter-spaced, even with typed spaces, or only a word between painted spaces."""
    is_typed = all(len(word) == 1 for word in run.text.split()) and not any(g.is_inferred for g in run.glyphs)
    needless = set(_tracking_spaces(run.glyphs, typed=is_typed, is_sure=has_spaces and not is_typed and _is_title(run)))
    for word in (list(glyphs) for is_space, glyphs in groupby(run.glyphs, _is_painted_space) if not is_space):
        needless.update(_tracking_spaces(word, is_sure=has_spaces and _is_spaced_number(word)))
    run.set_glyphs([glyph for glyph in run.glyphs if glyph not in needless])


def _tracking_spaces(glyphs: list[Glyph], *, typed: bool = False, is_sure: bool = False) -> Iterator[Glyph]:
    """The spaces that are no wider than the usual gap between these letters."""
    places = [place for place, glyph in enumerate(glyphs) if glyph.text.strip()]
    if not is_sure and not _is_wording([glyphs[place] for place in places]):
        return
    gaps = {(start, end): _gap(glyphs[start], glyphs[end]) for start, end in pairwise(places)}
    tracking = median_low(gaps.values())
    if _TRACKING[0] < tracking < _TRACKING[1]:
        for (start, end), gap in gaps.items():
            if gap < tracking + _WORD_GAP:
                yield from (space for space in glyphs[start + 1 : end] if typed or space.is_inferred)


def _is_spaced_number(word: list[Glyph]) -> bool:
    """An amount or a code with a gap after each sign, too narrow to be between the cells of a table."""
    signs, gaps = word[::2], word[1::2]
    is_even = all(gap.is_inferred and gap.x1 - gap.x0 < _PADDING * gap.style.size for gap in gaps)
    is_plain = len({sign.style for sign in signs}) == 1 and not signs[0].style.font.is_mathematical
    return len(signs) >= _LEAST_LETTERS and is_even and is_plain and any(sign.text.isdigit() for sign in signs)


def _is_title(run: Run) -> bool:
    """Such as "FAQ" or "FY 2024": too short or too mixed for `_is_wording`, in one style and with gaps as spaces."""
    capitals = [glyph.text for glyph in run.glyphs if glyph.text.isupper()]
    is_plain = len({glyph.style for glyph in run.letters}) == 1 and not run.glyphs[0].style.font.is_mathematical
    is_ordered = capitals == sorted(capitals) and not any(map(_is_painted_space, run.glyphs[1:-1]))
    return is_plain and run.text.isupper() and len(run.letters) > 2 and len(set(capitals)) > 1 and not is_ordered


def _is_wording(glyphs: list[Glyph]) -> bool:
    """Not figures or a formula, and not a row of choices or labels such as "A B C D" or "Y N Y N"."""
    letters = [glyph.text for glyph in glyphs if glyph.text.isalpha() and not glyph.style.font.is_mathematical]
    is_mostly_letters = len(letters) >= max(_LEAST_LETTERS, len(glyphs) / 2)
    has_operator = any(unicodedata.category(glyph.text[0]) == "Sm" and glyph.text != "|" for glyph in glyphs)
    return is_mostly_letters and not has_operator and len(set(letters)) > 2 and letters != sorted(letters)
