"""Numbers that count the lines in the margin, as in court papers, bills, patents and manuscripts."""

from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

from pagemill.layout.nearby import extent, split_at_gaps
from pagemill.text.joining import width_in_ems
from pagemill.text.line import Line, row_text, rows
from pagemill.text.patterns import SENTENCE_END

_FEWEST = 5
_LINES_OF_PAPER = 22
"""Numbered paper usually has 25 or 28 lines."""
_STEPS = (1, 5, 10)
"""Every line has a number, or every fifth or tenth."""
_FULL_LINE = 15
"""In ems: the least that a full line of running text measures."""


def find_line_numbers(lines: Sequence[Line]) -> list[list[Line]]:
    """Each column of them."""
    numbers = [line for line in lines if line.is_level and len(line.text) <= 5 and line.text.strip().isdecimal()]
    runs = [run for strip in split_at_gaps(numbers, 0, 0) for run in _counting_runs(strip)]
    # A page has at most two columns of text with numbers on both sides. More runs are a table's.
    return [run for run in runs if _numbers_text(run, lines)] if len(runs) <= 4 else []


def _counting_runs(strip: Sequence[Line]) -> Iterator[list[Line]]:
    runs: list[list[Line]] = []
    for line in sorted(strip, key=lambda line: line.rect.y):
        if not runs or int(line.text) - int(runs[-1][-1].text) not in _STEPS:
            runs.append([])
        runs[-1].append(line)
    return (run for run in runs if len(run) >= _FEWEST)


def _numbers_text(run: Sequence[Line], lines: Sequence[Line]) -> bool:
    """Unlike the numbers of a table's rows or a list's items, they have no heading and ignore where sentences end."""
    column, size, own = extent(run), run[0].size, set(run)
    level = [line for line in lines if line.rect.shared_height(column.grown(0, 2 * size)) > 0 and line not in own]
    if any(line.rect.shared_width(column) > 0 and not line.text.strip().isdecimal() for line in level):
        return False
    beside = [line for line in level if column.y0 - size < line.rect.y < column.y1 + size]
    printed = rows(beside) if beside else []
    counted = int(run[-1].text) - int(run[0].text) + 1
    if not printed or counted < 0.5 * len(printed) or len(beside) > 2.5 * len(printed) + len(run):
        return False
    texts = [row_text(row) for row in printed]
    is_running_text = 4 * sum(_runs_on(above, below) for above, below in pairwise(texts)) >= len(texts)
    if counted == len(run) < len(printed):
        # Where no sentence runs on into a numbered line, the numbers are those of items or clauses.
        numbered = (any(abs(row[0].rect.y - number.rect.y) < size / 2 for number in run) for row in printed[1:])
        is_running_text = is_running_text and any(_runs_on(*pair) for pair in compress(pairwise(texts), numbered))
    return is_running_text or _is_numbered_paper(run, printed)


def _is_numbered_paper(run: Sequence[Line], printed: Sequence[list[Line]]) -> bool:
    """Pleadings and transcripts have the same evenly spaced numbers on every page, whatever is typed beside them."""
    steps, size = [below.rect.y - above.rect.y for above, below in pairwise(run)], run[0].size
    if int(run[0].text) != 1 or len(run) < _LINES_OF_PAPER or max(steps) - min(steps) > 0.3 * size:
        return False
    blank = sum(all(abs(row[0].rect.y - number.rect.y) > size for row in printed) for number in run)
    lefts = [row[0].rect.x0 for row in printed]
    is_typed_freely = max(lefts) - min(lefts) > 2 * size and 2 * sum(len(row) > 2 for row in printed) < len(printed)
    return is_typed_freely and (blank >= 2 or any(SENTENCE_END.search(row_text(row)) for row in printed))


def _runs_on(above: str, below: str) -> bool:
    is_cut = width_in_ems(above) > _FULL_LINE and not SENTENCE_END.search(above[-10:])
    return is_cut and below[:1].isalpha() and not below[0].isupper()
