"""What has been read from a file so far: its blocks, pictures and warnings."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from docvortex.analyzers.native.office.image import serialize_office_image

from pagemill.blocks import WHOLE_PAGE, Block, BlockSource, BlockType, Link, Notice, Part
from pagemill.errors import TooLarge
from pagemill.office.runs import Run, links_of, marked_text
from pagemill.page_result import image_name
from pagemill.sources.decoding import decode
from pagemill.tables import Row, write_table
from pagemill.text.marks import split_marks

MAX_BLOCKS = 300_000
"""So many take under 1 GiB to read and export. A novel has about 5,000."""

_PICTURE_SUFFIXES = {".jpg", ".jpeg", ".png", ".gif", ".webp"}
_GUESSED_ENCODING = 0.9
"""The confidence in such text: most of it is Western European, and digits are right in any case."""


class Content:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.images: dict[str, bytes] = {}
        self.warnings: list[Notice] = []
        self.part: Part | None = None
        """The slide or sheet that the next blocks are on."""
        self._confidence = 1.0
        """Of the next blocks. Where the file states its text and its structure, nothing is in doubt."""

    @contextmanager
    def guessing(self, confidence: float) -> Iterator[None]:
        """Lower the confidence of the blocks that are added meanwhile."""
        before = self._confidence
        self._confidence = round(before * confidence, 3)
        yield
        self._confidence = before

    @contextmanager
    def diverted(self) -> Iterator[list[Block]]:
        """The blocks that are added meanwhile go to this list, and not to the page."""
        outer, self.blocks = self.blocks, []
        yield self.blocks
        self.blocks = outer

    def decoded(self, path: Path, *, is_html: bool = False) -> str:
        """The text of a file. If its encoding is a guess, so is every block from here on."""
        text, guess = decode(path, is_html=is_html)
        if guess:
            message = f"The file is not in Unicode, so it was read as {guess}. If letters are wrong, save it as UTF-8."
            self.warn(message, "guessed_encoding")
            self._confidence = _GUESSED_ENCODING
        return text

    def add_runs(self, kind: BlockType, runs: Sequence[Run], level: int | None = None) -> None:
        self.add_text(kind, marked_text(runs).strip(), level, links_of(runs))

    def add_text(self, kind: BlockType, marked: str, level: int | None = None, links: Iterable[Link] = ()) -> None:
        """Does nothing if the text is blank."""
        if marked.strip():
            text, marks = split_marks(marked)
            self._add(kind, text=text, marks=marks, level=level, links=tuple(links))

    def add_table(self, rows: Sequence[Row], links: Iterable[Link] = ()) -> None:
        if any(cell.text for row in rows for cell in row):
            self._add(BlockType.TABLE, text=write_table(rows), links=tuple(links))

    def add_picture(self, data: bytes, suffix: str, description: str = "") -> None:
        if suffix not in _PICTURE_SUFFIXES:
            self.add_missing_picture(description)
            return
        name = image_name(1, len(self.images) + 1, suffix)
        self.images[name] = data
        self._add(BlockType.FIGURE, BlockSource.PICTURE, image=name, text=" ".join(description.split()))

    def add_stored_picture(self, data: bytes, description: str = "") -> None:
        """In any format, also a vector one. It becomes a JPEG or a PNG."""
        self.add_encoded_picture(serialize_office_image(data), description)

    def add_encoded_picture(self, data_uri: str | None, description: str = "") -> None:
        media_type, _, data = (data_uri or "").partition(";base64,")
        suffix = media_type.replace("data:image/", ".").replace("jpeg", "jpg")
        self.add_picture(base64.b64decode(data), suffix, description)

    def add_missing_picture(self, description: str) -> None:
        self.warn("A picture was left out: it is not stored in the file, or its format cannot be read.")
        if description.strip():
            self._add(BlockType.FIGURE, text=" ".join(description.split()))

    def warn(self, message: str, code: str = "office_content") -> None:
        if (notice := Notice(code=code, message=message)) not in self.warnings:
            self.warnings.append(notice)

    def warn_of_tracked_changes(self) -> None:
        self.warn("The file has tracked changes. It was read with all accepted.", "tracked_changes")

    def warn_of_embedded_file(self) -> None:
        self.warn("The text of a document that is embedded in this one was left out.")

    def warn_of_hidden_text(self) -> None:
        self.warn("Text that is formatted as hidden was left out.", "hidden_text")

    def _add(self, kind: BlockType, source: BlockSource = BlockSource.OFFICE, **fields: Any) -> None:
        if len(self.blocks) >= MAX_BLOCKS:
            raise TooLarge(f"This file has more than {MAX_BLOCKS:,} paragraphs. Split it into smaller files.")
        fields |= {"part": self.part, "confidence": self._confidence}
        self.blocks.append(Block(type=kind, bbox=WHOLE_PAGE, source=source, **fields))
