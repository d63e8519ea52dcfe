"""Keeping a table to its column of the page. The lines of the next column line up with its rows by chance."""

from collections.abc import Iterable, Sequence

from pagemill.blocks import BlockType
from pagemill.layout.region import Region
from pagemill.rect import Rect

_BODY = (BlockType.TEXT, BlockType.LIST_ITEM)


def within_columns(guesses: Iterable[Rect], predicted: Sequence[Region]) -> list[Rect]:
    """Without the guesses that reach from one of the network's tables into a column of text beside it."""
    texts = [region.rect for region in predicted if region.type in _BODY]
    tables = [region.rect for region in predicted if region.type is BlockType.TABLE]
    return [guess for guess in guesses if not any(_leaves_column(guess, table, texts) for table in tables)]


def _leaves_column(guess: Rect, table: Rect, texts: Sequence[Rect]) -> bool:
    """What the network left out of a table ends where the table does. A column of text goes on for longer."""
    if not guess.share_in(table):
        return False
    beside = (text for text in texts if text.shared_width(table) < 0 < text.shared_width(guess))
    return sum(text.height - max(text.shared_height(table), 0) for text in beside) > table.height
