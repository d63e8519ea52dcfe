"""Comparing a result's text with a reference. Every parser's output is treated alike."""

import html
import re
import unicodedata

import lxml.html
from markdown_it import MarkdownIt
from rapidfuzz.distance import Indel


def plain(markdown):
    """Without its markup. A picture counts as its description."""
    tree = lxml.html.fromstring(f"<div>{MarkdownIt().enable('table').render(markdown)}</div>")
    for element in tree.iter("img", "td", "th", "br"):
        element.tail = f"{element.get('alt', '')} {element.tail or ''}"
    return tree.text_content()


def similarity(text, reference):
    """One less the share of characters that must be inserted or deleted, with each run of spaces as one."""
    return Indel.normalized_similarity(" ".join(text.split()), " ".join(reference.split()))


def prose(text):
    """The words of four letters or more, which leaves out mathematics however it is written."""
    return " ".join(re.findall(r"[^\W\d_]{4,}", re.sub(r"\\(?:begin|end)\{\w+\*?\}|\\[A-Za-z]+", " ", text)))


def characters(text):
    """Spaces, the dots of a table of contents and the width of punctuation make no difference."""
    return re.sub(r"\.{3,}", "", "".join(unicodedata.normalize("NFKC", text).split()))


def block_text(block):
    return html.unescape(re.sub(r"<[^>]*>", "", block.text)) if block.type == "table" else block.text
