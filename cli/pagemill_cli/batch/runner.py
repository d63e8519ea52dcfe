"""Takes every input through a parser to its outputs, skipping what an earlier run finished."""

import asyncio
import functools
import itertools
import shutil
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path

import xxhash

from pagemill.errors import Misconfigured, PagemillError, Unavailable
from pagemill_cli.batch.formats import Formats
from pagemill_cli.batch.inputs import Input
from pagemill_cli.batch.outputs import Outputs, first_choice
from pagemill_cli.batch.parser import BatchItem, Parser
from pagemill_cli.batch.tally import Tally
from pagemill_cli.batch.tasks import task_group
from pagemill_cli.console import count

_LOOK_AHEAD = 100_000
"""Inputs listed before their turn. The time left is known once the listing has ended."""
_LISTING_STEP = 200


@dataclass(frozen=True)
class Batch:
    parser: Parser
    outputs: Outputs
    scratch: Path
    """Holds the work on unfinished documents."""
    tally: Tally
    force: bool = False
    formats: Formats = field(default_factory=Formats)

    async def run(self, inputs: Iterable[Input]) -> None:
        waiting: asyncio.Queue[Input | None] = asyncio.Queue(_LOOK_AHEAD)
        try:
            async with task_group() as tasks:
                tasks.create_task(self._list(inputs, waiting))
                for _ in range(self.parser.at_once):
                    tasks.create_task(self._work(waiting))
        finally:
            await self.parser.close()
            with suppress(OSError):
                self.scratch.rmdir()

    async def _list(self, inputs: Iterable[Input], waiting: asyncio.Queue[Input | None]) -> None:
        rest = iter(inputs)
        while step := await asyncio.to_thread(lambda: _largest_first(list(itertools.islice(rest, _LISTING_STEP)))):
            self.tally.add(step)
            for input in step:
                await waiting.put(input)
        self.tally.is_listed = True
        for _ in range(self.parser.at_once):
            await waiting.put(None)

    async def _work(self, waiting: asyncio.Queue[Input | None]) -> None:
        while input := await waiting.get():
            try:
                await self._convert(input)
            except (Unavailable, Misconfigured):
                raise
            except PagemillError as error:
                self.tally.failures.append((input, error.message))
            except OSError as error:
                where = f" ({error.filename})" if error.filename and str(error.filename) != input.address else ""
                self.tally.failures.append((input, f"{error.strerror or error}{where}."))
            finally:
                self.tally.close(input)

    async def _convert(self, input: Input) -> None:
        place, digest = await self.outputs.claim(input)
        recipe, shown = self.parser.recipe, f"{place.folder}/{self.formats.main_file(place.folder.name)}"
        if not self.force and await asyncio.to_thread(self.outputs.is_current, place, digest, recipe):
            await asyncio.to_thread(self.outputs.add_formats, place, self.formats)
            self.tally.skipped += 1
            self.tally.latest = (shown, [])
            return
        # Two levels, so that finishing also removes what was left for other content or options.
        scratch = self.scratch / _hash(str(place.folder))
        if self.force:
            await asyncio.to_thread(shutil.rmtree, scratch, ignore_errors=True)
        item = BatchItem(input, scratch / _hash(digest + recipe), functools.partial(self.tally.report, input))
        try:
            outcome = await self.parser.parse(item)
        except PagemillError as error:
            # A file that was refused has nothing to go on from. After any other failure, its pages are worth keeping.
            if error.status < HTTPStatus.INTERNAL_SERVER_ERROR:
                await asyncio.to_thread(shutil.rmtree, scratch, ignore_errors=True)
            raise

        def finish() -> None:
            complete = not outcome.pages_failed
            self.outputs.save(
                place, item.archive, source=input.absolute, digest=digest, recipe=recipe, complete=complete
            )
            if complete:
                shutil.rmtree(scratch, ignore_errors=True)

        await asyncio.to_thread(finish)
        await asyncio.to_thread(self.outputs.add_formats, place, self.formats)
        self.tally.latest = (shown, list(outcome.warnings))
        if outcome.pages_failed:
            why = f"{count(outcome.pages_failed, 'page')} failed, and the rest was written. Run again to retry them."
            self.tally.failures.append((input, why))
        else:
            self.tally.parsed += 1
            self.tally.warned += bool(outcome.warnings)


def _largest_first(inputs: list[Input]) -> list[Input]:
    """So that a run does not end with one slow file and idle cores. Files of one name keep their order."""
    sizes: Counter[str] = Counter()
    for input in inputs:
        sizes[first_choice(input)] += input.size
    return sorted(inputs, key=lambda input: -sizes[first_choice(input)])


def _hash(text: str) -> str:
    return xxhash.xxh3_128_hexdigest(text.encode())
