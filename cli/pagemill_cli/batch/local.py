"""Parsing on this machine: the service's stages in child processes, with no Redis.

Each page is kept as soon as it is read, so an interrupted document goes on from where it was.
"""

import asyncio
import multiprocessing
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pebble
import psutil
import tenacity

from pagemill.blocks import Page
from pagemill.errors import Misconfigured, PagemillError, TooLarge, Unavailable
from pagemill.options import Options, choose_pages
from pagemill.page_image import PageImage
from pagemill.page_result import PageResult
from pagemill.version import PIPELINE_VERSION
from pagemill_cli.batch import stages
from pagemill_cli.batch.files import Bucket, is_s3
from pagemill_cli.batch.parser import Job, Outcome, Request
from pagemill_cli.batch.stages import Work
from pagemill_cli.console import err
from pagemill_gpu.engines import EngineDead
from pagemill_gpu.settings import GpuSettings
from pagemill_queue.cpus import cpu_limit

if TYPE_CHECKING:
    from pagemill_gpu.reader import Reader

T = TypeVar("T")

_BYTES_PER_PROCESS = 1 << 30
"""About what the layout and OCR models need."""
_OUTAGE_SECONDS = 120


class LocalParser:
    def __init__(self, settings: GpuSettings, options: Options, request: Request) -> None:
        processes = max(1, min(cpu_limit(), psutil.virtual_memory().available // _BYTES_PER_PROCESS))
        self._settings = settings
        self._options = options
        self._request = request
        self._pool = pebble.ProcessPool(
            processes,
            initializer=stages.start_child,
            initargs=[settings],
            context=multiprocessing.get_context("spawn"),
        )
        # A page waits behind each running one, so that no process idles while the next is handed over.
        self._cpu_slots = asyncio.Semaphore(2 * processes)
        self._model_slots = asyncio.Semaphore(settings.pages_in_flight)
        self._reader: asyncio.Task[Reader] | None = None
        self._pages_at_once = 2 * processes + (settings.pages_in_flight if options.model else 0)
        self.at_once = 2 * self._pages_at_once
        self.recipe = request.recipe(
            f"{PIPELINE_VERSION} {options.mode} {options.model} {settings.weights if options.model else None} "
            f"{settings.max_page_pixels}"
        )

    async def parse(self, job: Job) -> Outcome:
        path = await asyncio.to_thread(_fetch, job)
        settings = self._settings
        work = Work(path, job.input.relative.name, job.scratch, self._options, settings.max_page_pixels, self._request)
        info = await self._in_child(stages.probe, work)
        numbers = choose_pages(self._request.pages, info.page_count)
        if len(numbers) > settings.max_pages:
            raise TooLarge(f"{len(numbers):,} pages are more than PAGEMILL_MAX_PAGES. Raise it, or use --pages.")
        read = [number for number in numbers if work.page_file(number).exists()]
        failed: list[Page] = []
        job.report(len(read), len(numbers))

        async def read_pages(unread: Iterator[int]) -> None:
            for number in unread:
                try:
                    await (self._read_with_model if uses_model else self._read_fast)(work, number)
                    read.append(number)
                except (Unavailable, Misconfigured):
                    raise
                except PagemillError as error:
                    failed.append(Page(number=number, width=0, height=0, error=error.notice(number)))
                job.report(len(read) + len(failed), len(numbers))

        uses_model = self._options.model is not None and not info.kind.is_office
        unread = iter(sorted(set(numbers).difference(read)))
        try:
            async with asyncio.TaskGroup() as tasks:
                for _ in range(min(len(numbers), self._pages_at_once)):
                    tasks.create_task(read_pages(unread))
        except* (PagemillError, OSError) as errors:
            raise errors.exceptions[0] from None
        if not read and (error := failed[0].error):
            raise PagemillError(error.message, error.code)
        return Outcome(await self._in_child(stages.write_archive, work, info, read, failed, job.archive), len(failed))

    async def close(self) -> None:
        self._pool.stop()  # type: ignore[no-untyped-call]
        await asyncio.to_thread(self._pool.join)
        if self._reader:
            self._reader.cancel()
            (reader,) = await asyncio.gather(self._reader, return_exceptions=True)
            if not isinstance(reader, BaseException):
                await reader.close()

    async def _read_fast(self, work: Work, number: int) -> None:
        async with self._cpu_slots:
            await self._in_child(stages.read_fast, work, number)

    async def _read_with_model(self, work: Work, number: int) -> None:
        # Started by the first page that needs it, so a run with nothing left to do loads no model.
        self._reader = self._reader or asyncio.create_task(self._start_reader())
        async with self._model_slots:
            async with self._cpu_slots:
                packed = await self._in_child(stages.split, work, number)
            reader = await asyncio.shield(self._reader)
            page = await asyncio.to_thread(PageImage.unpack, packed)
            try:
                result = await self._ask(reader, page)
            except PagemillError:
                raise
            except Exception as error:
                raise self._failure(error) from error
        await asyncio.to_thread(work.keep, result)

    @tenacity.retry(
        # A model server may be away for a moment. A dead engine stays dead.
        retry=tenacity.retry_if_exception_type(Unavailable) & tenacity.retry_if_not_exception_type(EngineDead),
        wait=tenacity.wait_random_exponential(max=10),
        stop=tenacity.stop_after_delay(_OUTAGE_SECONDS),
        reraise=True,
    )
    async def _ask(self, reader: "Reader", page: PageImage) -> PageResult:
        async with asyncio.timeout(self._settings.page_timeout):
            return await reader.read(page, self._options)

    async def _start_reader(self) -> "Reader":
        from pagemill_gpu.reader import Reader

        err.print(f"Loading the {self._options.model} model.")
        reader = await Reader.start(self._settings)
        try:
            await reader.canary()
        except BaseException:
            await reader.close()
            raise
        return reader

    async def _in_child(self, stage: Callable[..., T], *arguments: Any) -> T:
        """A stage that hangs or crashes takes only its own process down, and the pool starts another."""
        try:
            future = self._pool.schedule(stage, list(arguments), timeout=self._settings.page_timeout)
            return await asyncio.wrap_future(future)
        except PagemillError:
            raise
        except Exception as error:
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> Exception:
        if isinstance(error, TimeoutError):
            limit = f"{self._settings.page_timeout:g} s (PAGEMILL_PAGE_TIMEOUT)"
            return PagemillError(f"Reading took longer than {limit}.", "page_timeout")
        if isinstance(error, pebble.ProcessExpired):
            return PagemillError(f"The process that read it ended with code {error.exitcode}.", "page_crashed")
        if isinstance(error, OSError) and error.errno:
            # The disk is at fault and the page is not, so what was read is kept.
            return OSError(error.errno, error.strerror, error.filename)
        return PagemillError(f"{type(error).__name__}: {error}")


def _fetch(job: Job) -> Path:
    if not is_s3(job.input.address):
        return Path(job.input.address)
    if not (path := job.scratch / "source").exists():
        Bucket(job.input.address).download(path)
    return path
