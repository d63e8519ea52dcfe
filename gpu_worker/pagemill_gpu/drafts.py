"""A table that split built from a sound text layer, and the model's reading of it, held against each other."""

from collections import Counter
from dataclasses import replace

from pagemill.blocks import Block, BlockSource, BlockType
from pagemill.tables import read_table
from pagemill.text import letters
from pagemill_gpu.models import Blocks, Request


def is_draft(block: Block) -> bool:
    return block.type is BlockType.TABLE and block.source is BlockSource.TEXT_LAYER


def checked_against(draft: Block, request: Request[Blocks]) -> Request[Blocks]:
    """The file's own letters and digits are beyond doubt, so an answer that drops or adds any loses to the draft."""

    def parse(answer: str) -> Blocks:
        read = request.parse(answer)
        return read if _letters_in(read) == _letters_in([draft]) else [draft]

    return replace(request, parse=parse)


def _letters_in(blocks: Blocks) -> Counter[str]:
    tables = (read_table(block.text) for block in blocks if block.type is BlockType.TABLE)
    return Counter(letters("".join(cell.text for table in tables for row in table for cell in row)))
