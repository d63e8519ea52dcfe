"""What counts as a number in a table, and the signs that go with one."""

import re

from pagemill.text.marks import STROKE

_CURRENCY_NAME = r"USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SGD|HKD|SEK|NOK|DKK|PLN|CZK|ZAR|AED|kr\.?|zł|Kč|Rs\.?"
_NUMBER = re.compile(
    rf"(?:[-–—−+±<>≤≥~(\[$€£¥₹▲△▼↑↓\s]|{_CURRENCY_NAME}|[A-Z]{{1,2}}\$)*"
    r"[.,]?\d[\d\s.,'’:/%‰()\[\]±–−+*†‡§¶⁰¹²³⁴-⁹⁽⁾-]*"
    rf"(?:[a-zA-Z$€£¥₹]|{_CURRENCY_NAME}|[ap]\.?m\.?)?(?:\s?[CD]R)?"
    r"|[$€£¥₹]?\s*[-–—−]+\s*%?|[†‡#*…]|\.{2,3}|n[./]?a\.?",
    re.IGNORECASE,
)
MINUS = frozenset("-−")
CURRENCY = frozenset(minus + sign for minus in ("", *MINUS) for sign in "$€£¥₹")
CLOSERS = frozenset({"%", ")", ")%", "%)"})


def is_number(text: str) -> bool:
    """Or a sign that stands where a number is missing."""
    return bool(_NUMBER.fullmatch(text.replace(STROKE, "")))


def is_sign(text: str) -> bool:
    """Whether it belongs to a number beside it."""
    return text in CURRENCY or text in CLOSERS
