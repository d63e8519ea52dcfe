"""Finds the documents that the command line names, lazily and in a fixed order."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import xxhash

from pagemill.errors import BadInput
from pagemill_cli.batch.files import Bucket, is_s3

RECEIPT = ".pagemill-receipt"
"""In each folder of outputs. It also keeps the pictures there from being taken for inputs."""

_SUFFIXES = {".pdf", ".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".gif", ".bmp", ".docx", ".pptx", ".xlsx"}


@dataclass(frozen=True)
class Input:
    address: str
    """A path or an `s3://` address."""
    relative: PurePosixPath
    """Where it belongs in the tree of outputs."""
    version: str | None = None
    """An S3 object's size and ETag."""

    @property
    def absolute(self) -> str:
        return self.address if is_s3(self.address) else printable(str(Path(self.address).resolve()))

    def digest(self) -> str:
        """Changes whenever the content does."""
        if self.version:
            return self.version
        digest = xxhash.xxh3_128()
        with Path(self.address).open("rb") as file:
            while chunk := file.read(1 << 20):
                digest.update(chunk)
        return digest.hexdigest()


def printable(name: str) -> str:
    """Without the stray bytes that a file name may hold."""
    return name.encode(errors="replace").decode()


class Inputs:
    """A file that is named is always tried. Folders give what looks like a document, and never our own outputs."""

    def __init__(self, addresses: Sequence[str], output: str) -> None:
        self._addresses = list(dict.fromkeys(addresses))
        self._output = output
        self.passed_over = 0
        """Files of other kinds."""
        for address in self._addresses:
            if is_s3(address):
                if address.rstrip("/") == output.rstrip("/"):
                    raise BadInput("The output must have a prefix of its own, so that no source is changed.")
            elif address.startswith(("http://", "https://")):
                raise BadInput(f"{address}: Pagemill does not fetch web addresses. Download the file first.")
            elif not Path(address).exists():
                raise BadInput(f"{address}: there is no such file or folder.")
            elif not (Path(address).is_file() or Path(address).is_dir()):
                raise BadInput(f"{address} is a pipe or a device. Save its content to a file first.")

    def __iter__(self) -> Iterator[Input]:
        for address in self._addresses:
            if is_s3(address):
                yield from self._in_bucket(Bucket(address))
            elif (path := Path(address)).is_dir():
                yield from self._in_folder(path, self._top(path.resolve().name), set())
            else:
                yield Input(address, PurePosixPath(printable(path.name)))

    def _top(self, name: str) -> PurePosixPath:
        """One folder is mirrored straight into the output. Several keep their names."""
        return PurePosixPath(printable(name) if len(self._addresses) > 1 else "")

    def _in_folder(self, folder: Path, relative: PurePosixPath, above: set[Path]) -> Iterator[Input]:
        if (real := folder.resolve()) in above:
            return
        if not os.access(folder, os.R_OK | os.X_OK):
            # Reading it will fail, which lists it with the other failures.
            yield Input(str(folder), relative / "unreadable")
            return
        holds_outputs = bool(above) and (folder / RECEIPT).exists()
        for path in sorted(folder.iterdir()):
            if _is_hidden(path.name) or (holds_outputs and path.name == "images"):
                continue
            if path.is_dir():
                if path.resolve() != Path(self._output).resolve():
                    yield from self._in_folder(path, relative / printable(path.name), above | {real})
            elif _looks_like_document(path):
                yield Input(str(path), relative / printable(path.name))
            elif not holds_outputs:
                self.passed_over += 1

    def _in_bucket(self, bucket: Bucket) -> Iterator[Input]:
        top, outputs = self._top(PurePosixPath(bucket.name, bucket.prefix).name), f"{self._output.rstrip('/')}/"
        holds_outputs = outputs.startswith(f"s3://{bucket.name}/{bucket.prefix}".rstrip("/") + "/")
        for key, version in bucket.objects():
            address, path = f"s3://{bucket.name}/{key}", PurePosixPath(key)
            if key == bucket.prefix:
                yield Input(address, PurePosixPath(path.name), version)
            elif _is_hidden(path.name) or (holds_outputs and address.startswith(outputs)):
                continue
            elif path.suffix.lower() in _SUFFIXES:
                yield Input(address, top / path.relative_to(bucket.prefix), version)
            else:
                self.passed_over += 1


def _is_hidden(name: str) -> bool:
    # Office leaves a "~$" file beside each open document.
    return name.startswith((".", "~$"))


def _looks_like_document(path: Path) -> bool:
    if path.exists() and not path.is_file():
        return False
    if path.suffix.lower() in _SUFFIXES:
        return True
    try:
        with path.open("rb") as file:
            return file.read(5) == b"%PDF-"
    except OSError:
        return False
