"""What has been read of a document."""

from collections.abc import Iterator

from pagemill.blocks import Page
from pagemill.document import Document
from pagemill.errors import Conflict, NotFound
from pagemill.page_result import PageResult, page_of_image
from pagemill.source_info import SourceFile
from pagemill.status import PageState
from pagemill_queue.documents import Documents
from pagemill_queue.ledger import Ledger
from pagemill_queue.storage.files import Files, Output, output_key
from pagemill_queue.storage.sources import Sources


class Results:
    def __init__(self, documents: Documents, ledger: Ledger, files: Files, sources: Sources) -> None:
        self._documents = documents
        self._ledger = ledger
        self._files = files
        self._sources = sources

    def stream(self, id: str, output: Output) -> Iterator[bytes]:
        entry = self._documents.entry(id)
        if entry.result is None:
            cause = f" {entry.error.message}" if entry.error else ""
            raise Conflict(f"The document is {entry.status}, and has no result.{cause}", "no_result")
        return self._files.store.stream(output_key(id, entry.result, output))

    def document(self, id: str) -> Document:
        return Document.model_validate_json(b"".join(self.stream(id, "json")))

    def page(self, id: str, number: int) -> PageResult:
        entry = self._documents.entry(id)
        position = entry.spec.position_of(number)
        if position is None:
            raise NotFound(f"Page {number} is not among the document's pages.")
        table = self._documents.page_table(entry)
        if table.state(position) is PageState.DONE:
            return self._files.page(id, position, table.attempt(position))
        if error := self._ledger.page_error(id, position):
            return PageResult(Page(number=number, width=0, height=0, error=error.model_copy(update={"page": number})))
        raise Conflict(f"Page {number} has not been read yet.", "page_not_ready")

    def image(self, id: str, name: str) -> bytes:
        number = page_of_image(name)
        picture = self.page(id, number).images.get(name) if number else None
        if picture is None:
            raise NotFound("The document has no picture of that name.")
        return picture

    def source(self, id: str) -> SourceFile:
        return self._sources.open(id, self._documents.entry(id).spec)
