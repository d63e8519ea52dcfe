"""Parsing a document on this machine, with no Redis.

Each page is kept as soon as it is read, so an interrupted document goes on from where it was.
"""

import asyncio
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from pagemill.blocks import Page
from pagemill.errors import BadInput, Misconfigured, PagemillError, TooLarge, Unavailable
from pagemill.modes import Mode, ModelName
from pagemill.options import Options, choose_options, choose_pages
from pagemill.source_info import SourceFile
from pagemill.version import PIPELINE_VERSION
from pagemill_cli.batch import stages
from pagemill_cli.batch.executor import LocalExecutor
from pagemill_cli.batch.files import Bucket, is_s3
from pagemill_cli.batch.parser import BatchItem, Outcome, Request
from pagemill_cli.batch.stages import Work
from pagemill_cli.batch.tasks import task_group
from pagemill_cli.model_choice import choose_model
from pagemill_gpu.settings import GpuSettings

_PAGES_ASSEMBLED_IN_ONE_TIMEOUT = 1000


def local_options(request: Request, settings: GpuSettings, tell: Callable[[str], None] | None = None) -> Options:
    """`tell` hears what mode `auto` came to, and why."""
    model, mode = None, request.mode.strip().lower() or "auto"
    if choose_options(mode, ModelName.MINERU).mode is not Mode.FAST:
        choice = choose_model(settings)
        if mode != "auto" and not choice.model:
            message = f"Mode {mode} needs a model, and {choice.reason}. Use mode fast, or a server."
            raise BadInput(message, "mode_unavailable")
        if mode == "auto" and tell:
            tell(str(choice))
        model = choice.model
    return choose_options(mode, model, ocr=request.ocr).under(settings)


class LocalParser:
    def __init__(self, executor: LocalExecutor, options: Options, request: Request) -> None:
        self._executor = executor
        self._options = options
        self._request = request
        self._pages_at_once = executor.pages_at_once(options)
        self.at_once = 2 * self._pages_at_once
        settings = executor.settings
        model = f"{options.model} {options.layout} {settings.weights} {settings.prompt}" if options.model else ""
        reader = f"{PIPELINE_VERSION} {options.mode} {options.min_confidence} {settings.max_page_pixels} {model}"
        self.recipe = request.recipe(reader)

    async def parse(self, item: BatchItem) -> Outcome:
        path = await asyncio.to_thread(_fetch, item)
        info = await self._executor.in_child(
            partial(stages.probe, path, self._request.password, item.input.relative.name)
        )
        file = SourceFile(uuid.uuid4().hex, path, info.kind, self._request.password, info.file_type)
        work = Work(item.input.relative.name, item.scratch, self._options, self._request)
        numbers = choose_pages(self._request.pages, info.page_count)
        if len(numbers) > self._executor.settings.max_pages:
            raise TooLarge(f"{len(numbers):,} pages are more than PAGEMILL_MAX_PAGES. Raise it, or use --pages.")
        read = [number for number in numbers if work.page_file(number).exists()]
        failed: list[Page] = []
        item.report(len(read), len(numbers))

        async def read_pages(unread: Iterator[int]) -> None:
            for number in unread:
                try:
                    await asyncio.to_thread(work.keep, await self._executor.read(file, number, self._options))
                    read.append(number)
                except (Unavailable, Misconfigured):
                    raise
                except PagemillError as error:
                    failed.append(Page(number=number, width=0, height=0, error=error.notice(number)))
                item.report(len(read) + len(failed), len(numbers))

        unread = iter(sorted(set(numbers).difference(read)))
        async with task_group() as tasks:
            for _ in range(min(len(numbers), self._pages_at_once)):
                tasks.create_task(read_pages(unread))
        if not read and (error := failed[0].error):
            raise PagemillError(error.message, error.code)
        assemble = partial(stages.write_archive, work, info, read, failed, item.archive)
        return Outcome(
            await self._executor.in_child(assemble, 1 + len(numbers) // _PAGES_ASSEMBLED_IN_ONE_TIMEOUT), len(failed)
        )

    async def close(self) -> None:
        await self._executor.close()


def _fetch(item: BatchItem) -> Path:
    if not is_s3(item.input.address):
        return Path(item.input.address)
    if not (path := item.scratch / "source").exists():
        Bucket(item.input.address).download(path)
    return path
