"""Runs the page pipeline on this machine: its CPU steps in child processes, and the model in this one."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import psutil
import tenacity

from pagemill.errors import PagemillError, Unavailable
from pagemill.options import Options
from pagemill.page_result import PageResult
from pagemill.runtime.cpus import cpu_limit
from pagemill.runtime.logs import configure_logs
from pagemill.runtime.process_pool import ChildError, ProcessPool
from pagemill.source_info import SourceFile
from pagemill_cli.batch import stages
from pagemill_cli.console import err
from pagemill_cpu.pages import close_sources, start_page
from pagemill_gpu.engines import EngineDead
from pagemill_gpu.settings import GpuSettings

if TYPE_CHECKING:
    from pagemill_gpu.reader import Reader

T = TypeVar("T")

_BYTES_PER_PROCESS = 1 << 30
"""About what the layout and OCR models need."""
_EARLY_PROCESSES = 16
"""Each takes a few milliseconds and almost no memory until it is used."""
_OUTAGE_SECONDS = 120


def local_settings() -> GpuSettings:
    """A local run logs only what is wrong, unless it is told otherwise."""
    settings = GpuSettings.load()
    if "log_level" not in settings.model_fields_set:
        settings = settings.model_copy(update={"log_level": "warning"})
    configure_logs(settings)
    return settings


class LocalExecutor:
    def __init__(self, settings: GpuSettings) -> None:
        processes = max(1, min(cpu_limit(), psutil.virtual_memory().available // _BYTES_PER_PROCESS))
        self.settings = settings
        self._children = ProcessPool(processes, partial(stages.prepare, settings), close_sources)
        self._callers = ThreadPoolExecutor(processes)
        self._closed: Future[None] = Future()
        # Few pages wait for a process, so that a finished document's assembly is not stuck behind many.
        self._pages_on_cpus = 2 * processes
        self._cpu_slots = asyncio.Semaphore(self._pages_on_cpus)
        self._page_slots = asyncio.Semaphore(self._pages_on_cpus + settings.pages_in_flight)
        self._model_slots = asyncio.Semaphore(settings.pages_in_flight)
        self._reader: asyncio.Task[Reader] | None = None

    def start_early(self) -> None:
        """Before the event loop starts, when processes are cheapest to make."""
        self._children.fork(_EARLY_PROCESSES)

    def pages_at_once(self, options: Options) -> int:
        return self._pages_on_cpus + (self.settings.pages_in_flight if options.model else 0)

    async def read(self, file: SourceFile, number: int, options: Options) -> PageResult:
        async with self._page_slots:
            async with self._cpu_slots:
                started, _ = await self.in_child(
                    partial(start_page, file, number, options, self.settings.max_page_pixels)
                )
            return started if isinstance(started, PageResult) else await self._complete(started, options)

    async def in_child(self, stage: Callable[[], T], timeouts: int = 1) -> T:
        """A stage that hangs or crashes takes only its own process down, and another is started."""
        seconds = self.settings.page_timeout * timeouts
        try:
            return await asyncio.wrap_future(self._callers.submit(self._children.call, stage, seconds, self._closed))
        except ChildError as error:
            raise PagemillError(str(error).strip().rpartition("\n")[2]) from error

    async def close(self) -> None:
        self._closed.set_result(None)
        await asyncio.to_thread(self._callers.shutdown, cancel_futures=True)
        self._children.close()
        if self._reader:
            self._reader.cancel()
            (reader,) = await asyncio.gather(self._reader, return_exceptions=True)
            if not isinstance(reader, BaseException):
                await reader.close()

    async def _complete(self, packed: bytes, options: Options) -> PageResult:
        # Started by the first page that needs it, so a run of plain pages loads no model.
        self._reader = self._reader or asyncio.create_task(self._start_reader())
        reader = await asyncio.shield(self._reader)
        try:
            async with self._model_slots:
                return await self._ask(reader, packed, options)
        except PagemillError:
            raise
        except TimeoutError:
            raise PagemillError(f"It was not done within {self.settings.page_timeout:g} seconds.", "timeout") from None
        except Exception as error:
            raise PagemillError(f"{type(error).__name__}: {error}") from error

    @tenacity.retry(
        # A model server may be unreachable for a moment. A dead engine stays dead.
        retry=tenacity.retry_if_exception_type(Unavailable) & tenacity.retry_if_not_exception_type(EngineDead),
        wait=tenacity.wait_random_exponential(max=10),
        stop=tenacity.stop_after_delay(_OUTAGE_SECONDS),
        reraise=True,
    )
    async def _ask(self, reader: "Reader", packed: bytes, options: Options) -> PageResult:
        from pagemill.pipeline.job import ModelJob

        async with asyncio.timeout(self.settings.page_timeout):
            return await reader.read(await asyncio.to_thread(ModelJob.unpack, packed), options)

    async def _start_reader(self) -> "Reader":
        from pagemill_gpu.reader import Reader

        err.print(f"Loading the {self.settings.model} model.")
        reader = await Reader.start(self.settings)
        try:
            await reader.canary()
        except BaseException:
            await reader.close()
            raise
        return reader
