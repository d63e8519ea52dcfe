"""What runs in a CPU worker's child processes. Each imports only the libraries of its own stage."""

import importlib
import os
import tempfile
import time
from collections import OrderedDict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from pagemill.blocks import Page
from pagemill.options import Options
from pagemill.page_result import PageResult
from pagemill.runtime.disk import disk_errors
from pagemill.runtime.logs import configure_logs
from pagemill.runtime.store import Missing, Store
from pagemill.settings import Settings
from pagemill.status import PageState, Stage
from pagemill_queue.records import Entry, PageTable, Record
from pagemill_queue.storage.files import Files, output_key
from pagemill_queue.storage.result_cache import ResultCache
from pagemill_queue.storage.sources import SourceFile
from pagemill_queue.summary import Summary

if TYPE_CHECKING:
    from pagemill.sources import Source

_MODULES = {
    Stage.SPLIT: ("pagemill.pipeline.start",),
    Stage.FAST: ("pagemill.pipeline.start",),
    Stage.ASSEMBLE: ("pagemill.assemble", "pagemill.export"),
}
_OPEN_SOURCES = 4

# Opening a long PDF takes far longer than rendering a page of it.
_open: "OrderedDict[SourceFile, Source]" = OrderedDict()


def prepare(stage: Stage) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # There is a process for each CPU already.
    if stage is Stage.FAST:
        os.nice(10)  # OCR gives way to whatever feeds a GPU.
    configure_logs(Settings.load())
    for module in _MODULES[stage]:
        importlib.import_module(module)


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
    file: SourceFile, number: int, options: Options, max_pixels: int, cache: ResultCache | None = None
) -> tuple[PageResult | bytes, str]:
    """The finished page, or else a packed `ModelJob`. With it, the page's digest where there is a cache."""
    from pagemill.pipeline.start import start

    started = start(_source(file), number, options, max_pixels, cache.get if cache else None)
    return started.outcome if isinstance(started.outcome, PageResult) else started.outcome.pack(), started.digest


@dataclass(frozen=True)
class Assembled:
    summary: Summary
    seconds: float


@dataclass(frozen=True)
class PagesLost:
    positions: list[int]


def assemble(store_location: str, id: str, record: Record, attempt: str) -> Assembled | PagesLost:
    """Write the document's JSON and Markdown to the store, under `attempt`."""
    from pagemill.assemble import assemble
    from pagemill.export import export
    from pagemill.export.formats import Format

    began, files = time.perf_counter(), _files(store_location)
    entry = Entry.model_validate({**record.fields, "id": id, "errors": record.errors})
    pages = list(_pages(files, entry, PageTable(record.pages, entry.total)))
    if lost := [position for position, page in enumerate(pages) if page is None]:
        return PagesLost(lost)
    source = files.manifest(id).source
    document = assemble(filter(None, pages), filename=entry.filename, options=entry.spec.options, source=source)
    document = document.model_copy(update={"id": id, "metadata": entry.metadata})
    del pages

    for output in ("json", "markdown"):
        # A file with no name, so that a process that is killed leaves none of the document behind.
        with disk_errors(), tempfile.TemporaryFile() as file:
            export(document, Format(output), file, images=_no_images)
            file.seek(0)
            files.store.put(output_key(id, attempt, output), file)
    return Assembled(Summary.of_document(document), time.perf_counter() - began)


@cache
def _files(store_location: str) -> Files:
    return Files(Store(store_location))


def _pages(files: Files, entry: Entry, table: PageTable) -> Iterator[Page | None]:
    """In order, without their pictures, and with None for a page whose file is gone."""

    def load(position: int) -> Page | None:
        if table.state(position) is PageState.FAILED:
            number = entry.spec.number_at(position)
            error = entry.errors[position].model_copy(update={"page": number})
            return Page(number=number, width=0, height=0, error=error)
        try:
            return files.page(entry.id, position, table.attempt(position)).page
        except Missing:
            return None

    with ThreadPoolExecutor(files.store.parallel_requests) as threads:
        yield from threads.map(load, range(entry.total))


def _no_images(name: str) -> bytes:
    raise LookupError(f"JSON and Markdown only name their pictures, yet {name} was asked for.")
