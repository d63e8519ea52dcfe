"""What is known of an uploaded file before any page is read."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from pydantic import field_validator

from pagemill.blocks import Notice, Value
from pagemill.open_enum import OpenEnum

_LONGEST_PROPERTY = 1000
"""Characters. A property is repeated on every chunk, and no real title is longer."""


class SourceKind(OpenEnum):
    """The family of a file: `docx` is any text document, `xlsx` any sheet and `pptx` any presentation."""

    PDF = "pdf"
    IMAGE = "image"
    DOCX = "docx"
    PPTX = "pptx"
    XLSX = "xlsx"

    @property
    def is_office(self) -> bool:
        """An Office file has no page images. It counts as one page, and is read on a CPU in every mode."""
        return self not in (SourceKind.PDF, SourceKind.IMAGE)


@dataclass(frozen=True)
class SourceFile:
    """Where a document is on this machine, and how to open it."""

    id: str
    """Tells it from an earlier document at the same path, which a process may still have open."""
    path: Path
    kind: SourceKind
    password: str | None = field(default=None, repr=False)
    file_type: str | None = None


class Bookmark(Value):
    level: int
    title: str
    page: int


class Properties(Value):
    """What a file says about itself, and its hash. Each is null where it is not known."""

    title: str | None = None
    author: str | None = None
    created: datetime | None = None
    """Without a time zone if the file gives none."""
    modified: datetime | None = None
    sha256: str | None = None
    """Of the file's bytes, in hexadecimal."""

    @field_validator("title", "author", mode="before")
    @classmethod
    def _one_line(cls, text: str | None) -> str | None:
        words = (text or "").encode(errors="ignore").decode().replace("\0", "").split()
        return " ".join(words)[:_LONGEST_PROPERTY] or None

    @field_validator("created", "modified", mode="before")
    @classmethod
    def _readable_date(cls, date: datetime | str | None) -> datetime | None:
        """ISO 8601, or a PDF's `D:20240131120000+01'00'`. A broken date is no reason to refuse a file."""
        if not isinstance(date, str):
            return date
        compact = date.strip().removeprefix("D:").replace("'", "").replace("Z0000", "Z")
        with suppress(ValueError):
            return datetime.fromisoformat(f"{compact[:8]}T{compact[8:]}" if compact[:9].isdigit() else compact)
        return None


class SourceInfo(Value):
    kind: SourceKind
    file_type: str | None = None
    """The exact type, named by its usual suffix: `pdf`, `png`, `docx`, `rtf`, `csv` and so on."""
    properties: Properties = Properties()
    page_count: int
    bookmarks: tuple[Bookmark, ...] = ()
    warnings: tuple[Notice, ...] = ()
