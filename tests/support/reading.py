"""Short ways to read a file's page in a test."""

from pagemill.fast.reader import read_page
from pagemill.modes import Mode, ModelName
from pagemill.options import Options
from pagemill.sources import open_source
from pagemill.split import split_page

MAX_PIXELS = 12_250_000


def read(path, number=1, **options):
    with open_source(path) as source:
        return read_page(source, number, Options(mode=Mode.FAST, **options), MAX_PIXELS)


def split(path, number=1, *, model=ModelName.MINERU, max_pixels=MAX_PIXELS, **options):
    with open_source(path) as source:
        return split_page(source, number, Options(mode=Mode.HYBRID, model=model, **options), max_pixels)


def text_of(result):
    return " ".join(block.text for block in result.page.blocks)


def typed(result):
    return [(block.type, block.text) for block in result.page.blocks]


def codes(result):
    return [notice.code for notice in result.page.notices]
