"""A folder or an S3 prefix, as a place to keep files."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import IO, TYPE_CHECKING, BinaryIO, Protocol

import obstore
from obstore.exceptions import BaseError, PermissionDeniedError, UnauthenticatedError
from obstore.store import S3Store

from pagemill.errors import BadInput, Misconfigured, Unavailable

if TYPE_CHECKING:
    from obstore.store import ClientConfig, RetryConfig

# Only an endpoint that the user wrote with http:// is reached without TLS.
_CLIENT: "ClientConfig" = {"allow_http": True, "timeout": "1h"}
_RETRIES: "RetryConfig" = {"retry_timeout": timedelta(seconds=30)}


class Files(Protocol):
    """A write is atomic. A missing file reads as None, and removing it does nothing."""

    def read(self, name: str) -> bytes | None: ...
    def has(self, name: str) -> bool: ...
    def write(self, name: str, content: IO[bytes]) -> None: ...
    def remove(self, name: str) -> None: ...


def is_s3(address: str) -> bool:
    return address.startswith("s3://")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class Folder:
    def __init__(self, root: Path) -> None:
        try:
            root.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise BadInput(f"Cannot make the folder {root}: {error.strerror}.") from None
        if not os.access(root, os.W_OK):
            raise BadInput(f"Cannot write to the folder {root}.")
        self._root = root

    def read(self, name: str) -> bytes | None:
        return (self._root / name).read_bytes() if self.has(name) else None

    def has(self, name: str) -> bool:
        return (self._root / name).is_file()

    def write(self, name: str, content: IO[bytes]) -> None:
        with replacing(self._root / name) as file:
            shutil.copyfileobj(content, file)

    def remove(self, name: str) -> None:
        (self._root / name).unlink(missing_ok=True)


class Bucket:
    """Credentials, region and endpoint come from the usual `AWS_*` variables."""

    def __init__(self, address: str) -> None:
        self.name, _, prefix = address.removeprefix("s3://").partition("/")
        if not self.name:
            raise BadInput(f"{address} names no bucket. Write s3://bucket/prefix.")
        self.prefix = prefix.strip("/")
        if self.prefix and {"", ".", ".."} & set(self.prefix.split("/")):
            raise BadInput(f"{address} has //, . or .. in it. Write s3://bucket/prefix.")
        with self._errors():
            self._store = S3Store(self.name, client_options=_CLIENT, retry_config=_RETRIES)

    def objects(self) -> Iterator[tuple[str, str]]:
        """The key and version of the object at the prefix, or else of each one under it, a listing page at a time."""
        with self._errors():
            if self.prefix:
                with suppress(FileNotFoundError):
                    found = obstore.head(self._store, self.prefix)
                    if found["size"]:
                        yield self.prefix, f"{found['size']} {found['e_tag']}"
                        return
            for page in obstore.list(self._store, self.prefix or None, chunk_size=1000):
                for found in page:
                    yield found["path"], f"{found['size']} {found['e_tag']}"

    def download(self, path: Path) -> None:
        """Copy the object at the prefix to `path`."""
        with self._errors(), replacing(path) as file:
            for chunk in obstore.get(self._store, self.prefix).stream():
                file.write(chunk)

    def read(self, name: str) -> bytes | None:
        with self._errors(), suppress(FileNotFoundError):
            return bytes(obstore.get(self._store, self._key(name)).bytes())
        return None

    def has(self, name: str) -> bool:
        with self._errors(), suppress(FileNotFoundError):
            return bool(obstore.head(self._store, self._key(name)))
        return False

    def write(self, name: str, content: IO[bytes]) -> None:
        with self._errors():
            obstore.put(self._store, self._key(name), content.read())

    def remove(self, name: str) -> None:
        with self._errors():
            obstore.delete(self._store, self._key(name))

    def _key(self, name: str) -> str:
        return f"{self.prefix}/{name}".lstrip("/")

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (PermissionDeniedError, UnauthenticatedError):
            raise Misconfigured(
                f"Access to s3://{self.name} was refused. Check the keys in the AWS_* variables, and their rights."
            ) from None
        except BaseError as error:
            if "NoSuchBucket" in str(error):
                raise Misconfigured(f"There is no bucket {self.name}. Check its name and AWS_ENDPOINT_URL.") from None
            raise Unavailable(f"Cannot use s3://{self.name}: {str(error).splitlines()[0]}") from None
