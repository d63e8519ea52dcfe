"""Writing a document in each format. The same document always gives the same bytes."""

import zipfile
from collections.abc import Callable
from html import escape
from pathlib import PurePosixPath
from typing import BinaryIO

from pagemill.assemble.flow import Element, reading_flow
from pagemill.blocks import Page
from pagemill.document import Document
from pagemill.export.formats import Format

__all__ = ["Format", "export", "page_html"]


def export(
    document: Document,
    format: Format,
    out: BinaryIO,
    *,
    images: Callable[[str], bytes],
    page_markers: bool = False,
    keep_headers: bool = False,
) -> None:
    elements = [e for e in reading_flow(document, keep_headers=keep_headers) if isinstance(e, Element)]
    text = "\n\n".join(f"![](images/{e.first.image})" if e.first.image else e.text for e in elements) + "\n"
    if format is Format.JSON:
        out.write(document.model_dump_json().encode())
    elif format is Format.ZIP:
        stem = PurePosixPath(document.filename).stem
        with zipfile.ZipFile(out, "w") as archive:
            archive.writestr(f"{stem}.md", text)
            archive.writestr(f"{stem}.json", document.model_dump_json())
            for name in filter(None, (e.first.image for e in elements)):
                archive.writestr(f"images/{name}", images(name))
    else:
        out.write(text.encode())


def page_html(page: Page, image_url: Callable[[str], str]) -> list[str]:
    return [f"<p>{escape(block.text)}</p>" for block in page.blocks]
