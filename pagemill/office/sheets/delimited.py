"""CSV and TSV. Every value stays as it was typed."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from pagemill.errors import BadInput
from pagemill.office.content import Content
from pagemill.office.sheets.sheet import Sheet, add_sheets
from pagemill.sources.file_types import MAX_TEXT_BYTES

_DELIMITERS = "\t;,|"
"""Where two fit equally, the first wins: values hold commas far more often than tabs or semicolons."""
_DECLARATION = re.compile(r'"?sep=(.)"?[\r\n]+')
_ONE_NUMBER = re.compile(r"[^\w,;\t|]*\d[\d.]*(?:,\d+)?[^\w,;\t|]*")
_SAMPLE_ROWS = 200

csv.field_size_limit(MAX_TEXT_BYTES)


def read_delimited(path: Path, content: Content) -> None:
    text = content.decoded(path)
    if declared := _DECLARATION.match(text):
        text = text[declared.end() :]
    lines = io.StringIO(text, newline=None).readlines()
    sheet = Sheet()
    for row, values in enumerate(_records(lines, declared[1] if declared else _delimiter(lines))):
        for column, value in enumerate(values):
            sheet.put(row, column, value)
    add_sheets([sheet], content)


def _records(lines: list[str], delimiter: str) -> Iterator[list[str]]:
    records, start = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 0
    for values in records:
        # A value may run over several lines, but so does a stray quote, which would swallow the rows after it.
        if records.line_num > start + 1:
            try:
                list(csv.reader(lines[start : records.line_num], records.dialect, strict=True))
            except csv.Error:
                message = f"Line {start + 1} opens a quote that is not closed. Close it, or remove it."
                raise BadInput(message, "damaged_file") from None
        start = records.line_num
        yield values


def _delimiter(lines: list[str]) -> str:
    """The one that cuts the most rows into the same number of values. In a single column, none cuts many."""
    sample = list(islice(filter(str.strip, lines), _SAMPLE_ROWS))
    if sample[1:] and set(_DELIMITERS).isdisjoint(sample[0]) and all(map(_ONE_NUMBER.fullmatch, sample[1:])):
        return "\t"  # One column under its name, saved where the comma is the decimal sign.
    fits = {delimiter: _fit(sample, delimiter) for delimiter in _DELIMITERS}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] >= min(len(sample), 2) else ","


def _fit(lines: list[str], delimiter: str) -> int:
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
