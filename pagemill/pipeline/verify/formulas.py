"""Checking LaTeX against the characters that are printed, and putting it into a paragraph of the text layer."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from pagemill.pipeline.confidence import Candidate, Evidence
from pagemill.pipeline.drafts import UNMAPPED
from pagemill.pipeline.verify.characters import INLINE_LATEX, folded, matched_places, spelt_out
from pagemill.pipeline.verify.verdict import TEXT_DIFFERS
from pagemill.text.line import Line, row_text

_EQUATION_NUMBER = re.compile(r"\((\d[\d.a-z-]*|[A-Z]\.?\d+)\)")
_NUMBER_IN_LATEX = re.compile(
    r"\s*\\tag\s*\{[^}]*\}|(?:\s|&|\\q?quad|\\eqno)*\(\s*(?:[A-Z]\s*)?[\d.][\d.a-z\s-]*\)\s*$"
)
_STRICTNESS = 4
"""A formula with one character in twenty wrong is about this many times as likely to mislead."""
_COMPARED = re.compile(r"[^\W_ˆˇ]|[-+=<>≤≥±%×÷≠≈∉]")
"""Brackets, accents and large operators are left out: they are often drawn, or have no Unicode."""
_ARROW_SHAFT = re.compile(r"[-=]+(?=[→⇒])|(?<=[←⇐])[-=]+")
"""TeX builds a long arrow from other signs."""
_WORD = re.compile(r"(?<![^\W\d_])[A-ZÀ-Ža-z][a-zà-ž]{4,}")
_SCRIPT = re.compile(r"[\^_](?:\(([^()]*)\))?")
"""How the text layer writes an exponent or an index that has no character of its own."""
_STACKING = re.compile(r"\\(?:[dt]?frac|binom|begin|stackrel|over|under|sqrt|sum|prod|int|lim|\\)|_.*\^|\^.*_")
_LEGIBLE = 0.9
"""The share of the layer's letters and signs that the LaTeX has too, where the layer is not nonsense."""
_SAME_FORMULA, _ANOTHER_FORMULA = 0.8, 0.5
"""Likenesses: what a true reading has with a legible layer, and what it has even with nonsense."""
_FIGURES = frozenset("0123456789-+%×÷≠≈∉")
_DIGITS = re.compile(r"\d(?:\s*(?:\.\s*)?\d)*")


def likeness(latex: str, printed: str) -> float:
    """The share of characters that the two have in common. Order does not count: a formula is not one line."""
    ours, theirs = _characters(spelt_out(latex)), _characters(printed)
    unknown = min(printed.count(UNMAPPED), (ours - theirs).total())
    shared, total = (ours & theirs).total() + unknown, ours.total() + theirs.total() + unknown
    return 2 * shared / total if total else 1.0


def contradicts(latex: str, printed: str) -> bool:
    """Whether the LaTeX changes what even a mathematical font gives reliably: its words and its numbers.

    Some such fonts give nonsense for every sign. Then the layer has characters that the LaTeX lacks, and the LaTeX has
    others, and neither can be said to be wrong.
    """
    spelt = folded(spelt_out(latex))
    if any(folded(word) not in spelt for word in _WORD.findall(printed)):
        return True
    ours, theirs = (_characters(re.sub(r"[\d-]", "", folded(text))) for text in (spelt, printed))
    is_legible = ours <= theirs or (ours & theirs).total() >= _LEGIBLE * theirs.total()
    alike = likeness(latex, printed)
    return alike < _ANOTHER_FORMULA or (is_legible and (alike < _SAME_FORMULA or not has_same_numbers(latex, printed)))


def has_same_numbers(latex: str, printed: str) -> bool:
    """The same digits and signs of arithmetic, and no number that is not printed as such."""
    ours, theirs = _characters(spelt_out(latex)), _characters(printed)
    if any(ours[figure] != theirs[figure] for figure in _FIGURES):
        return False
    unspaced = "".join(folded(printed).split())
    return all("".join(number.split()) in unspaced for number in _DIGITS.findall(re.sub(r"[_^]\s*\d", "", latex)))


def is_same(latex: str, printed: str) -> bool:
    """Every character is the same, and so is their order unless the formula stacks them."""
    ours, theirs = _unspaced(spelt_out(latex)), _unspaced(_SCRIPT.sub(lambda found: found[1] or "", printed))
    is_stacked = _STACKING.search(latex) and Counter(ours) == Counter(theirs) and not contradicts(latex, printed)
    return ours == theirs or bool(is_stacked)


def with_inline_latex(printed: str, answer: str) -> str:
    """`printed`, with each formula of `answer` that has the same characters as what stands in its place."""
    formulas, flat = [], ""
    for index, piece in enumerate(INLINE_LATEX.split(answer)):
        glyphs = _unspaced(spelt_out(piece) if index % 2 else piece)
        if index % 2:
            formulas.append((piece.strip(), len(flat), len(flat) + len(glyphs)))
        flat += glyphs
    places = [place for place, character in enumerate(printed) for _ in _unspaced(character)]
    matches = matched_places(flat, "".join(map(_unspaced, printed)))
    pieces, done = [], 0
    for latex, start, end in formulas:
        # The characters on both sides must be found, or else it is not known where the formula is.
        if start - 1 in matches and end in matches and (first := matches[start - 1] + 1) < matches[end]:
            left, right = places[first], places[matches[end] - 1] + 1
            if left >= done and bisect_left(places, left) == first and is_same(latex, printed[left:right]):
                pieces += [printed[done:left], f"\\({latex}\\)"]
                done = right
    return "".join(pieces) + printed[done:]


def _characters(text: str) -> Counter[str]:
    return Counter(_COMPARED.findall(_ARROW_SHAFT.sub("", folded(text))))


def _unspaced(text: str) -> str:
    return "".join(folded(text).split())


def with_number(latex: str, lines: Sequence[Line]) -> tuple[str, str]:
    """The LaTeX with the equation's number as it is printed, and the printed text in the same form."""
    words = [word for line in lines for word in line.words()]
    last = max(words, key=lambda word: word.rect.x1)
    rest = [word for word in words if word is not last]
    number = _EQUATION_NUMBER.fullmatch(last.text)
    if not (number and rest and last.rect.x0 - max(word.rect.x1 for word in rest) > last.size):
        return latex, row_text(words)
    return f"{_NUMBER_IN_LATEX.sub('', latex)} \\tag{{{number[1]}}}", f"{row_text(rest)} {number[1]}"


def compared(formula: Candidate, printed: str) -> Candidate:
    """With the evidence that the printed characters give."""
    latex = formula.block.text
    doubt = "the LaTeX and the text layer have different characters"
    formula = formula.adding(Evidence(likeness(latex, printed) ** _STRICTNESS, doubt))
    if has_same_numbers(latex, printed):
        return formula
    flagged = formula.warning(TEXT_DIFFERS, "The model's numbers or signs differ from those in the text layer.")
    return flagged.adding(Evidence(0.4, "the LaTeX and the text layer have different numbers"))
