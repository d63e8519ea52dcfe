"""Opening a file of any supported kind. Importing this loads no PDF library."""

from pathlib import Path

from pagemill.source_info import SourceInfo, SourceKind
from pagemill.sources.image import ImageSource
from pagemill.sources.office import OfficeSource
from pagemill.sources.sniff import sniff
from pagemill.sources.source import Source

__all__ = ["Source", "open_source", "probe"]


def open_source(path: Path, password: str | None = None) -> Source:
    """Raises `BadInput` with a code that names the cause."""
    kind = sniff(path)
    if kind is SourceKind.PDF:
        from pagemill.sources.pdf import PdfSource

        return PdfSource(path, password)
    return ImageSource(path) if kind is SourceKind.IMAGE else OfficeSource(path, kind)


def probe(path: Path, password: str | None = None) -> SourceInfo:
    """Check that the file opens, and count its pages."""
    with open_source(path, password) as source:
        return source.info
