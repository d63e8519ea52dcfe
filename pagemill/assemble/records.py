"""Headers and footers that are the only place where a document says something, such as an account's number.

They repeat like any other, so they are left out only after they have been shown once. In a batch of invoices or
statements, they are also what tells one record from the next.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from pagemill.assemble.flow import RUNNING
from pagemill.assemble.margins import NEIGHBOURS, Candidate, body_blocks
from pagemill.assemble.sizes import is_exact
from pagemill.blocks import Block, BlockType, Page
from pagemill.text.joining import letters
from pagemill.text.patterns import PAGE_NUMBER

_MONEY = re.compile(r"[$€£¥₹]\s?\d|\d\s?[€£]|(?<=[\s(+−-])\d+(?:[.,]\d{3})*[.,]\d\d(?![.,/]?\w)")
_DATE_OR_LONG_NUMBER = re.compile(
    r"\b\d\d?(?:[./-]\d\d?[./-]|,? (?:[^\W\d]+ )?)(?:19|20)\d\d\b|\b\d{4}-\d\d-\d\d|\d{5,}|\b(?!19|20)\d{4}\b"
)
_UNITS = re.compile(r"\b[Ii]n (?:(?i:thousands|millions|billions)|[A-Z]{3})\b|\w['’]000\b")
_LABELLED_VALUE = re.compile(r"^[^\d:：]*[^\W\d](?::\s|：)\s*([^\s|]+(?: [^\W\d]+)?)")
_LABELLED_NUMBER = re.compile(r"[^\W\d]+[ .:#№-]*(\d{1,20})")
_SHORT_LABEL = re.compile(r"[^\W\d]{2,}(?: [^\W\d]+)?[ .:#№-]+\d")
_PAGE_PHRASE = re.compile(
    r"\b(?:page|seite|p[aá]gina|p\.):?\s*\d+(?:\s*(?:/|of|von|de|sur|di)\s*\d+)?|\b\d+ of \d+|\d+\s*[页頁]",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\d{1,20}")
_LAST_PAGE = 9999
_COPYRIGHT = re.compile(r"©|\bcopyright\b", re.IGNORECASE)


def informative(pages: Sequence[Page], marks: Sequence[list[Candidate]]) -> Iterator[list[Candidate]]:
    """For each page, those of its `marks` that must stay in the text."""
    bodies = [body_blocks(page, found) for page, found in zip(pages, marks, strict=True)]
    wordings: dict[tuple[int, int, int], set[str]] = defaultdict(set)
    for mark in (mark for found in marks for mark in found if _is_worded(mark) and is_exact(mark.block)):
        wordings[_place(mark)].add(mark.words)
    for at, (own, body) in enumerate(zip(marks, bodies, strict=True)):
        first = max(at - NEIGHBOURS, 0)
        before = [mark for found in marks[first:at] for mark in found]
        near = before + [mark for found in marks[at + 1 : at + NEIGHBOURS + 1] for mark in found]
        shown = [block for blocks in bodies[first : at + 1] for block in blocks]
        values = {line: _values(line, near, own) for line in own if body and _is_worded(line)}
        new = [
            line
            for line, stated in values.items()
            if _states_anew(line, stated, before, shown)
            # A header that changes, right over a table, says whose table it is.
            or (body[0].type is BlockType.TABLE and len(wordings[_place(line)]) > 1 and _is_unseen(line, before, shown))
        ]
        # No record begins in the middle of a sentence.
        if any(line.side == "top" for line in new) and not body[0].text[:1].islower():
            yield [line for line, stated in values.items() if line.side == "top" or stated]
        else:
            yield [line for line in new if line.side == "bottom"]


def is_first_page(page: Page) -> bool:
    """It calls itself page 1, so nothing from the page before carries on in it."""
    lines = (block.text for block in page.blocks if block.type in RUNNING)
    numbers = (PAGE_NUMBER.fullmatch(text) for line in lines for text in (line, *_PAGE_PHRASE.findall(line)))
    return any(number and number[1] == "1" for number in numbers)


def _is_worded(mark: Candidate) -> bool:
    is_line = mark.side != "edge" and mark.page_number is None and not mark.block.image
    return is_line and bool(mark.words) and not _COPYRIGHT.search(mark.block.text)


def _place(mark: Candidate) -> tuple[int, int, int]:
    """Odd or even page, height, and which third of the width it begins in."""
    return mark.page % 2, round(mark.block.bbox[3] * 100), int(mark.block.bbox[0] * 3)


def _values(line: Candidate, near: list[Candidate], own: list[Candidate]) -> list[str]:
    """What it states, apart from the page's number."""
    twins = [other for other in near if other.words == line.words]
    if _MONEY.search(line.block.text):
        return [line.block.text]
    if line.side == "bottom":
        # Its other numbers and dates are those of the page, the edition or the firm.
        return [str(n) for n in line.numbers if n > _LAST_PAGE and any(n not in twin.numbers for twin in twins)]
    if _numbers_a_record(line, _counting(line, twins), own):
        return [line.block.text]
    counting = _counting(line, near)
    text = _NUMBER.sub(lambda n: "|" if int(n[0]) in counting else n[0], _PAGE_PHRASE.sub("|", line.block.text))
    changing = [n[0] for n in _LABELLED_NUMBER.finditer(text) if any(int(n[1]) not in twin.numbers for twin in twins)]
    return [
        *changing,
        *(value for kind in (_DATE_OR_LONG_NUMBER, _UNITS, _LABELLED_VALUE) for value in kind.findall(text)),
    ]


def _counting(line: Candidate, others: list[Candidate]) -> set[int]:
    """Its numbers that go up by one with each page."""
    ours = set(line.numbers)
    return {n for other in others for n in ours if n + other.page - line.page in set(other.numbers) - ours}


def _numbers_a_record(line: Candidate, counting: set[int], own: list[Candidate]) -> bool:
    """Invoices of one page each count along with the pages too: "Invoice 231", "Invoice 232"."""
    text = line.block.text
    if phrase := _PAGE_PHRASE.search(text):
        return any(int(number) in counting for number in _NUMBER.findall(text[: phrase.start()]))
    if page_numbers := {mark.page_number for mark in own} - {None}:
        return bool(counting - page_numbers)
    return min(counting, default=0) > line.page and bool(_SHORT_LABEL.match(text))


def _states_anew(line: Candidate, values: list[str], before: list[Candidate], shown: list[Block]) -> bool:
    """`before` are the running lines of the last few pages, and `shown` is their body and this page's."""
    if line.side == "bottom" and _MONEY.search(line.block.text):
        return True  # Two invoices may well have the same total.
    # Under a label that an earlier page has, another value is a change even if some row of a table mentions it.
    earlier = [other.block for other in before if other.words == line.words][-1:]
    known = [block for block in shown if not (earlier and block.type is BlockType.TABLE)]
    known += earlier or [other.block for other in before]
    return not all(any(value in block.text for block in known) for value in values)


def _is_unseen(line: Candidate, before: list[Candidate], shown: list[Block]) -> bool:
    if line.side != "top" or any(line.words == other.words for other in before):
        return False
    return not any(line.words in _NUMBER.sub("", letters(b.text)) for b in shown if b.type is not BlockType.TABLE)
