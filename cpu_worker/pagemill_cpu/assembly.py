"""Assembling a document from its stored pages, in a child process."""

import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

from pagemill.blocks import Page
from pagemill.runtime.disk import disk_errors
from pagemill.runtime.store import Missing, Store
from pagemill.status import PageState
from pagemill_queue.records import Entry, PageTable, Record
from pagemill_queue.storage.files import Files, output_key
from pagemill_queue.summary import Summary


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
