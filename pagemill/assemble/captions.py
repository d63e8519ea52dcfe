"""Captions that a reader took for text or for headings."""

import re

from pagemill.blocks import BlockType, Page

# The number must be set off from what follows: "Figure 2 shows" begins a sentence.
_LABEL = re.compile(
    r"(?i:fig(?:ure|ura|\.)?|table(?:au)?|tabelle|tabla|abb(?:ildung|\.)|chart|exhibit|listing|рис\.|таблица)"
    r"\s*[A-Z]?(?:\d+(?:[.-]\d+)*+|[IVX]+)[a-z]?(?:\s*[.:|–—-]|\s+[A-Z(]|$)|[图圖図表]\s*\d+(?:[.-]\d+)*+(?:[\s:：]|$)"
)
_CAPTIONED = (BlockType.FIGURE, BlockType.TABLE, BlockType.CODE)


def mark_captions(page: Page) -> Page:
    blocks = list(page.blocks)
    for index, block in enumerate(blocks):
        if (
            block.type in (BlockType.TEXT, BlockType.HEADING)
            and _LABEL.match(block.text)
            and any(other.type in _CAPTIONED for other in blocks[max(index - 1, 0) : index + 2])
        ):
            blocks[index] = block.model_copy(update={"type": BlockType.CAPTION, "level": None})
    return page.model_copy(update={"blocks": tuple(blocks)})
