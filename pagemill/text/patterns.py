"""How text shows its role by the way it begins: captions, notes, list items and page numbers.

Layout and assembly both ask, and must agree. Use `match` on a block's text, unless a pattern says otherwise.
"""

import re

_TABLE = r"table(?:au)?|tabelle|tabla|tabella|tab\.|таблица"
_FIGURE = r"fig(?:ure|ura|\.)?|abb(?:ildung|\.)|chart|diagram|graph|image|map|photo|picture|plate|рис\.|рисунок"
_EITHER = r"exhibit|listing"


def _label(names: str, signs: str) -> re.Pattern[str]:
    # The number must be set off from what follows: "Figure 2 shows" begins a sentence.
    return re.compile(
        rf"(?i:{names})\s*[A-Z]{{0,2}}[.-]?(?:\d+(?:[.-]\d+)*+|[IVX]+)[a-z]?(?:\s*[.:：|–—-]|\s+[A-Z(]|$)"
        rf"|[{signs}]\s*\d+(?:[.-]\d+)*+(?:[\s.:：]|$)|(?i:{names})\s?:"
    )


CAPTION_LABEL = _label(f"{_TABLE}|{_FIGURE}|{_EITHER}", "图圖図表")
"""Such as "Figure 2:" or "Table A.1 Sales"."""
CAPTION_START = re.compile(rf"(?i:{_TABLE}|{_FIGURE}|{_EITHER})\s*\d")
"""Enough to tell a caption from a heading, but not from a sentence."""
TABLE_LABEL = _label(_TABLE, "表")
FIGURE_LABEL = _label(_FIGURE, "图圖図")
NOTE_LABEL = re.compile(
    r"(?i:sources?|notes?|quellen?|fuentes?|notas?)\s*[:：.]|(?:注|(?:资料|数据)?来源)\s*\d*\s*[:：]"
)
"""What begins a note under a table or a figure."""

RAISED_NUMBER = re.compile(r"⁽?[¹²³⁴-⁹][⁰¹²³⁴-⁹]*⁾?\s*[^\s⁰¹²³⁴-⁹]")
NOTE_MARK = re.compile(rf"{RAISED_NUMBER.pattern}|[*∗†‡①-⑳]|\\\(\s*(?:\{{\}})?\^")
"""What begins a footnote and little else. A model writes a raised number as LaTeX."""
NOTE_NUMBER = re.compile(r"\d{1,3}\s?[^\d\s.)、]")
"""What begins a footnote whose number is not raised, but also many other things."""

# The private-use range holds the bullets of the Symbol and Wingdings fonts.
BULLET = re.compile("[•◦▪▫‣⁃●○■□◆◇►▶▸➢➤❖✓\uf000-\uf8ff]\\s*(?=\\S)")
DASH = re.compile(r"[-–—*·∙]\s+(?=\S)")
"""A bullet in a list, and something else elsewhere."""
ITEM_LABEL = re.compile(
    r"[(（\[]\w{1,4}[)）\]]|(?:\d{1,3}|[a-zA-Z]|[ivxIVX]{1,5})[.)）](?!\d|[A-Za-z]\.)"
    r"|[\d一二三四五六七八九十]{1,3}、|[①-⒇]"
)
"""Such as "1.", "(a)", "iv)" or "[12]"."""
CLAUSE_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})+\.?\s+(?=[A-Z“\"])")
CHECK_BOX = re.compile("[☐☑☒◉✗✘]")
"""Or the cross of a checklist. Unlike a bullet, it stays in its item's text."""
LIST_MARKER = re.compile(f"{BULLET.pattern}|{DASH.pattern}|{ITEM_LABEL.pattern}|{CHECK_BOX.pattern}")

SENTENCE_END = re.compile(
    r"[.!?:。！？：；…؟।∎□■][\"'”’»)\]）」』】]*(?:\s?\[[\d, –-]+\]|(?<!\d\.)\d{1,3}|[¹²³⁰⁴-⁹]+)?$"
)
"""With any closing quotes, citation or note mark. Use `search`."""
ADDRESS = re.compile(r"www\.\S+|\S*(?:@|://|\w\.(?:com|org|net|edu|gov|io)/)\S*")
"""Of a web page, or for email. Use `fullmatch`."""
AMOUNT = re.compile(
    r"\W*(?:[A-Z]{0,3}[$€£¥₹]\s?\d[\d.,]*(?:\s?[^\W\d]+)?|\d[\d.,]*\s?(?:[%‰×$€£+]|[KMB]|[a-z]{1,7})"
    r"|\d{1,3}(?:[,\s]\d{3})+(?:\.\d+)?|\([\d.]+\))\W*"
)
"""Such as "$580K", "147%", "1,247" or "(3.2)": never a heading, however large. Use `fullmatch`."""

PAGE_NUMBER = re.compile(
    r"[-–—·•|\[(\s]*(?:page|p\.|seite|página|pagina|стр\.|第)?\s*(\d{1,6}|[ivxlc]{1,8})\s*[页頁]?"
    r"(?:[\s,，]*(?:/|of|von|de|sur|di|из|共)\s*共?\s*\d{1,6}\s*[页頁]?)?[-–—·•|\])\s]*",
    re.IGNORECASE,
)
"""Its one group is the number. Use `fullmatch`."""


def is_bare_marker(text: str) -> bool:
    """A list item's marker and nothing else. "2.1" with no full stop is none, since it may be an amount."""
    text = text.strip()
    item = f"{text} A"
    marker = LIST_MARKER.match(item) or (CLAUSE_NUMBER.match(item) if text.endswith(".") else None)
    return bool(marker and marker.end() >= len(text))
