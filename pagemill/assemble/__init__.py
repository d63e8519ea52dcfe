"""From pages that were read one by one to a whole document."""

from collections.abc import Iterable

from pagemill.blocks import Page
from pagemill.document import Document
from pagemill.options import Options
from pagemill.source_info import SourceInfo


def assemble(pages: Iterable[Page], *, filename: str, options: Options, source: SourceInfo) -> Document:
    ordered = sorted(pages, key=lambda page: page.number)
    return Document(
        filename=filename,
        kind=source.kind,
        mode=options.mode,
        model=options.model,
        page_count=source.page_count,
        warnings=(*source.warnings, *(notice for page in ordered for notice in page.notices)),
        pages=tuple(ordered),
    )
