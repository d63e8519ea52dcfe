"""Uploads as local files. A folder store's are opened where they lie; from S3, each host downloads one once."""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from filelock import FileLock

from pagemill.runtime.disk import disk_errors
from pagemill.runtime.store import Missing, Store, store_errors
from pagemill.source_info import SourceFile
from pagemill_queue.records import Spec, is_document_id
from pagemill_queue.storage.files import password_key, source_key

_IN_USE_SECONDS = 60
_LEFT_OVER_SECONDS = 24 * 3600


class Sources:
    def __init__(self, store: Store, cache_dir: Path, cache_bytes: int) -> None:
        self._store = store
        self._cache_dir = cache_dir
        self._cache_bytes = cache_bytes

    def file_errors(self) -> AbstractContextManager[None]:
        """For work on an upload's local file, which is in the store only if the store is a folder."""
        if self._store.folder:
            return store_errors()
        return disk_errors("folder for local copies of uploads", "PAGEMILL_SOURCE_CACHE_DIR")

    def landing_place(self, id: str) -> Path:
        """Where to write an upload. Nothing reads it before `keep`."""
        path = self._store.folder / source_key(id) if self._store.folder else self._copy(id).with_suffix(".part")
        with self.file_errors():
            path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def keep(self, id: str, landed: Path) -> None:
        if not self._store.folder:
            self._store.put(source_key(id), landed)
            with self.file_errors():
                landed.rename(self._copy(id))

    def open(self, id: str, spec: Spec) -> SourceFile:
        """Raises `Missing` if the upload is gone."""
        password = self._store.get(password_key(id)).decode() if spec.has_password else None
        if not self._store.folder:
            return SourceFile(id, self._download(id), spec.kind, password, spec.file_type)
        path = self._store.folder / source_key(id)
        with store_errors(source_key(id)):
            path.stat()
        return SourceFile(id, path, spec.kind, password, spec.file_type)

    def forget(self, id: str) -> None:
        shutil.rmtree(self._cache_dir / id, ignore_errors=True)

    def trim(self, exist: Callable[[list[str]], list[bool]]) -> None:
        """Remove this host's copies of documents that are gone, then the least used until the rest fit."""
        if self._store.folder or not self._cache_dir.is_dir():
            return
        now, copies = time.time(), dict[str, os.stat_result]()
        for folder in filter(lambda folder: is_document_id(folder.name), self._cache_dir.iterdir()):
            with suppress(FileNotFoundError):
                if self._copy(folder.name).exists():
                    copies[folder.name] = self._copy(folder.name).stat()
                elif now - folder.stat().st_mtime > _LEFT_OVER_SECONDS:
                    self.forget(folder.name)
        ids = sorted(copies, key=lambda id: copies[id].st_mtime, reverse=True)
        kept_bytes = 0
        for id, exists in zip(ids, exist(ids), strict=True):
            fits = kept_bytes + copies[id].st_size <= self._cache_bytes
            if exists and (fits or now - copies[id].st_mtime < _IN_USE_SECONDS):
                kept_bytes += copies[id].st_size
            else:
                self.forget(id)

    def _copy(self, id: str) -> Path:
        return self._cache_dir / id / "source"

    def _download(self, id: str) -> Path:
        copy = self._copy(id)
        with self.file_errors():
            with suppress(FileNotFoundError):
                os.utime(copy)
                return copy
            copy.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(copy.with_suffix(".lock")):
                if not copy.exists():
                    self._fetch(id, copy)
        return copy

    def _fetch(self, id: str, copy: Path) -> None:
        try:
            chunks = self._store.stream(source_key(id))
        except Missing:
            self.forget(id)
            raise
        part = copy.with_suffix(".part")
        with part.open("wb") as file:
            file.writelines(chunks)
        part.rename(copy)
