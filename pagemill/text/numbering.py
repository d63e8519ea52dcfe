"""The numbers that headings begin with: 1.2.3, Chapter 4, 第一章, 一、, IV., (b)."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum


class Scheme(IntEnum):
    """In the order in which they usually nest."""

    PART = 1
    CHAPTER = 2
    SECTION = 3
    ARTICLE = 4
    CHINESE = 5
    CHINESE_BRACKETED = 6
    ROMAN = 7
    LETTER = 8
    DECIMAL = 9
    SMALL_LETTER = 10
    BRACKETED = 11
    BRACKETED_LETTER = 12


@dataclass(frozen=True, slots=True)
class Number:
    scheme: Scheme
    label: str
    """As written, without punctuation around it: `1.2`, `IV`, `三`."""
    title: str
    """The rest of the heading."""

    @property
    def depth(self) -> int:
        return self.label.count(".") + 1


_HAN = "[一二三四五六七八九十百零〇]{1,6}"
_COUNT = r"(\d{1,3}|[IVXLC]{1,7}|[A-Z]|(?i:one|two|three|four|five|six|seven|eight|nine|ten))(?!\w|\.\d)"
_PATTERNS = [
    (scheme, re.compile(rf"(?:{pattern})[\s.:：、–—-]*"))
    for scheme, pattern in [
        (Scheme.PART, rf"第\s*({_HAN}|\d+)\s*(?:部分|[篇编編卷部])"),
        (Scheme.CHAPTER, rf"第\s*({_HAN}|\d+)\s*章"),
        (Scheme.SECTION, rf"第\s*({_HAN}|\d+)\s*[节節]"),
        (Scheme.ARTICLE, rf"第\s*({_HAN}|\d+)\s*[条條]"),
        (Scheme.PART, rf"(?i:part|teil|partie|parte|часть)\s+{_COUNT}"),
        (Scheme.CHAPTER, rf"(?i:chapter|kapitel|chapitre|capítulo|capitolo|hoofdstuk|глава)\s+{_COUNT}"),
        (Scheme.SECTION, rf"(?i:section|abschnitt)\s+{_COUNT}"),
        (Scheme.ARTICLE, rf"(?:(?i:article|artikel|artículo)\s+|§\s*){_COUNT}"),
        (Scheme.CHINESE, rf"({_HAN})\s*[、．.]"),
        (Scheme.CHINESE_BRACKETED, rf"[(（]\s*({_HAN})\s*[)）]"),
        (Scheme.DECIMAL, r"(?:(?i:section)\s+|§\s*)?((?:\d{1,2}|[A-Z]|[IVX]{2,5})(?:\.\d{1,3})++)(?![%a-z])"),
        (Scheme.DECIMAL, r"(\d{1,2})(?=[.、．](?!\d)|\s|$)"),
        (Scheme.ROMAN, r"([IVX]{1,6})(?=\.(?:\s|$)|$)|([IVX]{2,6})(?=\s)"),
        (Scheme.LETTER, r"([A-Z])(?=[.)](?:\s|$)|\s|$)"),
        (Scheme.SMALL_LETTER, r"([a-z])[.)](?=\s)"),
        (Scheme.BRACKETED, r"[(（]?(\d{1,2})[)）]"),
        (Scheme.BRACKETED_LETTER, r"[(（]([a-z]{1,4})[)）]"),
    ]
]
_ROMAN = {"i": 1, "v": 5, "x": 10, "l": 50, "c": 100}


def read_number(heading: str) -> Number | None:
    text = heading.strip()
    for scheme, pattern in _PATTERNS:
        if match := pattern.match(text):
            return Number(scheme, match[match.lastindex or 0], text[match.end() :])
    return None


def read_numbers(headings: Sequence[str]) -> list[Number | None]:
    """The number of each of a document's headings, with what one heading alone leaves in doubt settled."""
    numbers = [read_number(heading) for heading in headings]
    labels = {number.label for number in numbers if number}
    letter = ""
    for index, (heading, number) in enumerate(zip(headings, numbers, strict=True)):
        if number and number.scheme is Scheme.ROMAN and letter and number.label == chr(ord(letter) + 1):
            number = numbers[index] = Number(Scheme.LETTER, number.label, number.title)
        if number and number.scheme is Scheme.LETTER:
            letter = number.label
            # "A Proofs" is an appendix and "A Short History" is not.
            in_series = bool(labels & {chr(ord(letter) - 1), chr(ord(letter) + 1), f"{letter}.1"})
            if heading.strip()[1:2].isspace() and not in_series:
                numbers[index] = None
    return numbers


def roman(numeral: str) -> int:
    values = [_ROMAN.get(character, 0) for character in numeral.lower()]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))
