"""Finds the documents that the command line names, lazily and in a fixed order."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

import xxhash

from pagemill.errors import BadInput, UnsupportedFile
from pagemill.export.formats import Format
from pagemill.sources.file_types import named_type
from pagemill.sources.sniff import sniff
from pagemill_cli.batch.files import Bucket, is_s3

RECEIPT = ".pagemill-receipt"
CSV_FOLDER_SUFFIX = ".tables"
"""In each folder of outputs. It also keeps the files there from being taken for inputs."""

_FIRST_SUFFIXES = {".pdf", ".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".gif", ".bmp", ".docx", ".pptx", ".xlsx"}
"""These are listed before all others, so that `a.pdf` gets the folder `a` also where `a.csv` lies beside it."""
_UNKNOWN_SUFFIX = "Its name does not end like that of a document. To try it, name it in the command."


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

    @cached_property
    def size(self) -> int:
        """In bytes, and at least 1."""
        if self.version:
            return max(int(self.version.split()[0]), 1)
        with suppress(OSError):  # That is reported when the file is read.
            return max(Path(self.address).stat().st_size, 1)
        return 1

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
    """Without the undecodable bytes that a file name may hold."""
    return name.encode(errors="replace").decode()


class Inputs:
    """A file that is named is always tried. Folders give what looks like a document, and never our own outputs."""

    def __init__(self, addresses: Sequence[str], output: str) -> None:
        self._addresses = list(dict.fromkeys(addresses))
        self._output = output
        self._later: list[Input] = []
        self.skipped: list[tuple[str, str]] = []
        """The address of each file that was found and is not tried, and the reason."""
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
        yield from self._later

    def _top(self, name: str) -> PurePosixPath:
        """One folder is mirrored straight into the output. Several keep their names."""
        return PurePosixPath(printable(name) if len(self._addresses) > 1 else "")

    def _in_folder(self, folder: Path, relative: PurePosixPath, above: set[Path]) -> Iterator[Input]:
        if (real := folder.resolve()) in above:
            self.skipped.append((str(folder), "It is a link to a folder that holds it."))
            return
        if not os.access(folder, os.R_OK | os.X_OK):
            # Reading it will fail, which lists it with the other failures.
            yield Input(str(folder), relative / "unreadable")
            return
        results = _results_in(real)
        for path in sorted(folder.iterdir()):
            # The pictures of a result are read only for a user who names its folder.
            if path.name in results and (above or path.name != "images"):
                continue
            if _is_hidden(path.name):
                self._skip_hidden(str(path))
            elif not path.is_dir():
                yield from self._file(path, Input(str(path), relative / printable(path.name)))
            elif path.resolve() != Path(self._output).resolve():
                yield from self._in_folder(path, relative / printable(path.name), above | {real})

    def _file(self, path: Path, input: Input) -> Iterator[Input]:
        if path.exists() and not path.is_file():
            self.skipped.append((input.address, "It is a pipe or a device."))
        elif path.suffix.lower() in _FIRST_SUFFIXES or _starts_like_pdf(path):
            yield input
        elif reason := _reason_to_skip(path):
            self.skipped.append((input.address, reason))
        else:
            self._later.append(input)

    def _in_bucket(self, bucket: Bucket) -> Iterator[Input]:
        top, outputs = self._top(PurePosixPath(bucket.name, bucket.prefix).name), f"{self._output.rstrip('/')}/"
        holds_outputs = outputs.startswith(f"s3://{bucket.name}/{bucket.prefix}".rstrip("/") + "/")
        results: set[PurePosixPath] = set()
        for key, version in bucket.objects():
            address, path = f"s3://{bucket.name}/{key}", PurePosixPath(key)
            if key == bucket.prefix:
                yield Input(address, PurePosixPath(path.name), version)
            elif path.name == RECEIPT:  # Keys come in order, so it comes before the files that it is about.
                results |= {path.parent / name for name in _result_names(path.parent.name)}
            elif path in results or path.parent in results or (holds_outputs and address.startswith(outputs)):
                continue
            elif _is_hidden(path.name):
                self._skip_hidden(address)
            elif path.suffix.lower() in _FIRST_SUFFIXES:
                yield Input(address, top / path.relative_to(bucket.prefix), version)
            elif named_type(key):
                self._later.append(Input(address, top / path.relative_to(bucket.prefix), version))
            else:
                self.skipped.append((address, _UNKNOWN_SUFFIX))

    def _skip_hidden(self, address: str) -> None:
        if not PurePosixPath(address).name.startswith(".pagemill"):
            self.skipped.append((address, "It is hidden, or a lock file of Office."))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$"))


def _result_names(folder: str) -> set[str]:
    return {"images", folder + CSV_FOLDER_SUFFIX, *(folder + format.suffix for format in Format)}


def _results_in(folder: Path) -> set[str]:
    """The names of what Pagemill wrote there. The folder may also hold the user's own files."""
    return _result_names(folder.name) if (folder / RECEIPT).exists() else set()


def _starts_like_pdf(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(5) == b"%PDF-"
    except OSError:
        return False


def _reason_to_skip(path: Path) -> str | None:
    """A file that is named like a document is tried, so that a broken one counts as a failure."""
    try:
        if named_type(path.name):
            return None if path.stat().st_size else "The file is empty."
        return _UNKNOWN_SUFFIX if sniff(path, path.name) == "txt" else None
    except UnsupportedFile:
        return "This kind of file is not supported."
    except BadInput as error:
        return error.message
    except OSError as error:
        return f"{error.strerror}."
