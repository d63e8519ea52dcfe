"""Starting a page in a child process, which keeps its last few files open."""

from collections import OrderedDict
from typing import TYPE_CHECKING

from pagemill.options import Options
from pagemill.page_result import PageResult
from pagemill.source_info import SourceFile

if TYPE_CHECKING:
    from pagemill.sources import Source
    from pagemill_queue.storage.result_cache import ResultCache

_OPEN_SOURCES = 4

# Opening a long PDF takes far longer than rendering a page of it.
_open: "OrderedDict[SourceFile, Source]" = OrderedDict()


def close_sources() -> None:
    """A deleted upload keeps its place on the disk for as long as it is open."""
    while _open:
        _open.popitem()[1].close()


def _source(file: SourceFile) -> "Source":
    from pagemill.sources import open_source

    if file not in _open:
        if len(_open) == _OPEN_SOURCES:
            _open.popitem(last=False)[1].close()
        _open[file] = open_source(file.path, file.password, file.file_type)
    _open.move_to_end(file)
    return _open[file]


def start_page(
    file: SourceFile, number: int, options: Options, max_pixels: int, cache: "ResultCache | None" = None
) -> tuple[PageResult | bytes, str]:
    """The finished page, or else a packed `ModelJob`. With it, the page's digest where there is a cache."""
    from pagemill.pipeline.start import start

    started = start(_source(file), number, options, max_pixels, cache.get if cache else None)
    return started.outcome if isinstance(started.outcome, PageResult) else started.outcome.pack(), started.digest
