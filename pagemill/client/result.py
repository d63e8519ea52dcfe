"""A parsed document, as the client hands it over."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from pagemill.document import Document
from pagemill.status import DocumentStatus


@dataclass(frozen=True)
class Result:
    status: DocumentStatus
    """How the document ended: `done`, or `partial` with the failed pages among its warnings."""
    markdown: str = field(repr=False)
    document: Document = field(repr=False)
    """Every page and block."""
    images: Mapping[str, bytes] = field(repr=False)
    """By file name. The Markdown links them as `images/<name>`."""

    @classmethod
    def from_zip(cls, status: DocumentStatus, data: bytes) -> Self:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            files = {name: archive.read(name) for name in archive.namelist()}
        images = {name.removeprefix("images/"): file for name, file in files.items() if name.startswith("images/")}
        by_suffix = {name.rpartition(".")[2]: file for name, file in files.items() if "/" not in name}
        return cls(status, by_suffix["md"].decode(), Document.model_validate_json(by_suffix["json"]), images)
