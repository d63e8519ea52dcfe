"""What a local run's child processes do besides the CPU worker's own stages. Pages meet in a job's scratch folder.

Each function imports its own stage, so that a process loads only the libraries that it comes to need.
"""

import functools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pagemill.blocks import Notice, Page
from pagemill.options import Options
from pagemill.page_result import PageResult, page_of_image
from pagemill.runtime.logs import configure_logs
from pagemill.settings import Settings
from pagemill.source_info import SourceInfo
from pagemill_cli.batch.files import replacing
from pagemill_cli.batch.parser import Request


@dataclass(frozen=True)
class Work:
    """One document."""

    filename: str
    scratch: Path
    options: Options
    request: Request

    def page_file(self, number: int) -> Path:
        return self.scratch / f"{number}.page"

    def keep(self, result: PageResult) -> None:
        with replacing(self.page_file(result.page.number)) as file:
            file.write(result.pack())

    def kept(self, number: int) -> PageResult:
        return PageResult.unpack(self.page_file(number).read_bytes())


def prepare(settings: Settings) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # There is a process for each CPU already.
    configure_logs(settings)


def probe(path: Path, password: str | None, name: str) -> SourceInfo:
    from pagemill.sources import probe

    return probe(path, password, name)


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
