"""The tree of outputs: a folder for each input, with a receipt that says what it was made from."""

import asyncio
import functools
import io
import itertools
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal
from weakref import WeakValueDictionary

from pydantic import Field, ValidationError

from pagemill.blocks import Value
from pagemill.document import Document
from pagemill.errors import PagemillError
from pagemill_cli.batch.files import Files, is_s3
from pagemill_cli.batch.formats import Formats
from pagemill_cli.batch.inputs import RECEIPT, Input

_LONGEST_STEM_BYTES = 200


class Added(Value):
    """A format that `--format` added."""

    recipe: str
    files: tuple[str, ...]
    """As paths in the result's folder."""


class Receipt(Value):
    """Written before the result too, so that a half-written result is never taken for the user's own files."""

    format_version: Literal[1] = 1
    source: str
    digest: str
    recipe: str
    complete: bool
    """Every file is written, and no page failed."""
    images: tuple[str, ...]
    added: dict[str, Added] = Field(default_factory=dict)
    """By format."""


@dataclass(frozen=True)
class Place:
    folder: PurePosixPath
    receipt: Receipt | None

    def file(self, suffix: str) -> str:
        return f"{self.folder / self.folder.name}{suffix}"


class Outputs:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._taken: set[str] = set()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def claim(self, input: Input) -> tuple[Place, str]:
        """A folder that no other input has, in this run or from an earlier one; and the input's digest."""
        # Files of one name choose in the order they were listed, so that every run gives the same folders.
        async with self._locks.setdefault(first_choice(input), asyncio.Lock()):
            digest = await asyncio.to_thread(input.digest)
            for folder in _folders(input):
                receipt = await asyncio.to_thread(self._receipt, folder)
                if _fold(folder) not in self._taken and not (receipt and _is_anothers(receipt, input, digest)):
                    self._taken.add(_fold(folder))
                    return Place(folder, receipt), digest
        raise AssertionError("the names never run out")

    def is_current(self, place: Place, digest: str, recipe: str) -> bool:
        receipt = place.receipt
        if not (receipt and receipt.complete and (receipt.digest, receipt.recipe) == (digest, recipe)):
            return False
        return self._files.has(place.file(".md")) and self._files.has(place.file(".json"))

    def save(self, place: Place, archive: Path, *, source: str, digest: str, recipe: str, complete: bool) -> None:
        """Unpack a result into `place`, removing the pictures and added formats of the result that was there."""
        if place.receipt:
            self._write_receipt(place, place.receipt.model_copy(update={"complete": False}))
            pictures = (f"images/{PurePosixPath(name).name}" for name in place.receipt.images)
            self._remove(place, [*pictures, *(name for added in place.receipt.added.values() for name in added.files)])
        try:
            with zipfile.ZipFile(archive) as result:
                targets = {name: _target(place, PurePosixPath(name)) for name in result.namelist()}
                images = tuple(PurePosixPath(name).name for name in targets if _is_image(PurePosixPath(name)))
                receipt = Receipt(source=source, digest=digest, recipe=recipe, complete=False, images=images)
                self._write_receipt(place, receipt)
                for name, target in targets.items():
                    with result.open(name) as content:
                        self._files.write(target, content)
        except zipfile.BadZipFile as error:
            raise PagemillError(f"The result is damaged: {error}.") from None
        self._write_receipt(place, receipt.model_copy(update={"complete": complete}))

    def add_formats(self, place: Place, formats: Formats) -> None:
        """Write each of `formats` that the result in `place` lacks, or has with other options."""
        if not formats.recipes or (receipt := self._receipt(place.folder)) is None:
            return
        stem, added = place.folder.name, dict(receipt.added)
        document = functools.cache(lambda: self._document(place))
        for format, recipe in formats.recipes.items():
            if old := added.get(format):
                if old.recipe == recipe and all(self._files.has(f"{place.folder}/{name}") for name in old.files):
                    continue
                self._remove(place, old.files)
            files = dict(formats.files(document(), format, stem, lambda name: self._read(place, f"images/{name}")))
            for name, content in files.items():
                self._write(place, name, content)
            added[format] = Added(recipe=recipe, files=tuple(files))
            self._write_receipt(place, receipt.model_copy(update={"added": added}))

    def _document(self, place: Place) -> Document:
        try:
            return Document.model_validate_json(self._read(place, f"{place.folder.name}.json"))
        except ValidationError:
            raise PagemillError(f"{place.file('.json')} is damaged. Use --force to parse the file again.") from None

    def _read(self, place: Place, name: str) -> bytes:
        if (content := self._files.read(f"{place.folder}/{name}")) is None:
            raise PagemillError(f"{place.folder}/{name} is missing. Use --force to parse the file again.")
        return content

    def _write(self, place: Place, name: str, content: bytes) -> None:
        self._files.write(f"{place.folder}/{name}", io.BytesIO(content))

    def _write_receipt(self, place: Place, receipt: Receipt) -> None:
        self._write(place, RECEIPT, receipt.model_dump_json().encode())

    def _remove(self, place: Place, names: Iterable[str]) -> None:
        for name in names:
            if ".." not in PurePosixPath(name).parts:  # A receipt can be edited, and must not lead out of its folder.
                self._files.remove(f"{place.folder}/{name}")

    def _receipt(self, folder: PurePosixPath) -> Receipt | None:
        try:
            return Receipt.model_validate_json(self._files.read(f"{folder}/{RECEIPT}") or b"")
        except ValidationError:
            return None


def first_choice(input: Input) -> str:
    """The same for all inputs that want the same folder."""
    return _fold(next(_folders(input)))


def _is_image(member: PurePosixPath) -> bool:
    return member.parent.name == "images"


def _target(place: Place, member: PurePosixPath) -> str:
    """Only the last part of a name in the archive is used, so that no reply can write outside the folder."""
    return f"{place.folder}/images/{member.name}" if _is_image(member) else place.file(member.suffix)


def _folders(input: Input) -> Iterator[PurePosixPath]:
    """For report.pdf: report, report-pdf, report-pdf-2, and so on."""
    name = input.relative
    # An arXiv number such as 2301.01234 has a dot and no suffix.
    stem, kind = (name.stem, name.suffix[1:].lower()) if name.suffix[1:].isalpha() else (name.name, "file")
    stem = stem.encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore").strip(". ") or "document"
    yield name.parent / stem
    yield name.parent / f"{stem}-{kind[:8]}"
    for number in itertools.count(2):
        yield name.parent / f"{stem}-{kind[:8]}-{number}"


def _fold(folder: PurePosixPath) -> str:
    """The same for names that macOS and Windows take to be the same."""
    return unicodedata.normalize("NFC", str(folder)).casefold()


def _is_anothers(receipt: Receipt, input: Input, digest: str) -> bool:
    """Whether the folder holds some other file's result. A file that was moved or copied keeps its own."""
    if receipt.source == input.absolute:
        return False
    if PurePosixPath(receipt.source).name != input.relative.name:
        return True
    return receipt.digest != digest and (is_s3(receipt.source) or Path(receipt.source).exists())
