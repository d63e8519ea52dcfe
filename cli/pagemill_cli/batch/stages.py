"""The stages of a local run, as its child processes see them. Pages meet in a job's scratch folder.

Each function imports its own stage, so that a process loads only the libraries that it comes to need.
"""

import functools
import multiprocessing
import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pagemill.blocks import Notice, Page
from pagemill.logs import configure_logs
from pagemill.options import Options
from pagemill.page_result import PageResult, page_of_image
from pagemill.settings import Settings
from pagemill.source_info import SourceInfo
from pagemill_cli.batch.files import replacing
from pagemill_cli.batch.parser import Request

if TYPE_CHECKING:
    from pagemill.sources import Source


@dataclass(frozen=True)
class Work:
    """One document."""

    path: Path
    filename: str
    scratch: Path
    options: Options
    max_pixels: int
    request: Request

    def page_file(self, number: int) -> Path:
        return self.scratch / f"{number}.page"

    def keep(self, result: PageResult) -> None:
        with replacing(self.page_file(result.page.number)) as file:
            file.write(result.pack())

    def kept(self, number: int) -> PageResult:
        return PageResult.unpack(self.page_file(number).read_bytes())


def start_child(settings: Settings) -> None:
    # There is a process for each CPU already.
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ.setdefault(name, "1")
    configure_logs(settings)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@functools.lru_cache(maxsize=2)
def _source(path: Path, password: str | None) -> "Source":
    """Kept open, because the next page is likely to be from the same file."""
    from pagemill.sources import open_source

    return open_source(path, password)


def probe(work: Work) -> SourceInfo:
    from pagemill.sources import probe

    return probe(work.path, work.request.password)


def read_fast(work: Work, number: int) -> None:
    from pagemill.fast.reader import read_page

    work.keep(read_page(_source(work.path, work.request.password), number, work.options, work.max_pixels))


def split(work: Work, number: int) -> bytes:
    from pagemill.split import split_page

    return split_page(_source(work.path, work.request.password), number, work.options, work.max_pixels).pack()


def write_archive(
    work: Work, info: SourceInfo, read: Sequence[int], failed: Sequence[Page], archive: Path
) -> tuple[Notice, ...]:
    """Assemble the document into `archive`, and give its warnings."""
    from pagemill.assemble import assemble
    from pagemill.export import export
    from pagemill.export.formats import Format

    pages = [*(work.kept(number).page for number in read), *failed]
    document = assemble(pages, filename=work.filename, options=work.options, source=info)
    kept = functools.lru_cache(maxsize=1)(work.kept)
    with replacing(archive) as file:
        export(
            document,
            Format.ZIP,
            file,
            images=lambda name: kept(page_of_image(name)).images[name],
            page_markers=work.request.page_markers,
            keep_headers=work.request.keep_headers,
        )
    return tuple(document.warnings)
