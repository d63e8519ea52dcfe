"""MinerU 4's `page_range`, such as `1-5,8,r3-r1`, where `r1` is the last page."""

import re

from pagemill.errors import BadInput

_PART = re.compile(r"\s*(r?[1-9][0-9]{0,8})\s*(?:-\s*(r?[1-9][0-9]{0,8})\s*)?")


def read_ranges(typed: str | None) -> list[tuple[int, int]]:
    """The two ends of each range. A negative one counts from the end."""
    if typed is None or typed.strip() in ("", "all"):
        return [(1, -1)]
    ranges = []
    for part in typed.split(","):
        if not (match := _PART.fullmatch(part)):
            raise _refuse(f"{part[:40]!r} is not a page or a range. Write pages like 1-5,8,r3-r1")
        ranges.append((int(match[1].replace("r", "-")), int((match[2] or match[1]).replace("r", "-"))))
    return ranges


def choose_range(typed: str | None, count: int) -> list[int]:
    """The page numbers, in order. As in MinerU, those that the file lacks are left out."""
    pages: set[int] = set()
    for ends in read_ranges(typed):
        first, last = (end if end > 0 else count + 1 + end for end in ends)
        if last < first:
            raise _refuse("a range runs backwards")
        pages.update(range(max(first, 1), min(last, count) + 1))
    if not pages:
        raise _refuse(f"it names none of the file's {count} pages")
    return sorted(pages)


def _refuse(why: str) -> BadInput:
    return BadInput(f"page_range: {why}.", "page_range_invalid")
