"""Run what may hang, crash or take a lot of memory outside the API's own process, with a deadline."""

import asyncio
import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import TypeVar

from pebble import ProcessExpired, ProcessPool

from pagemill.errors import Unavailable

T = TypeVar("T")

_JOBS_PER_PROCESS = 500
"""Then it is replaced, and whatever memory a native library held on to is returned."""
_CHECK_SECONDS = 1


class JobFailed(Exception):
    """The job passed its deadline or killed its process. The message goes on from "opening it"."""


class Subprocesses:
    """The processes start at the first job, and are spawned: forking a process that has threads is not safe."""

    def __init__(self, size: int, deadline: float, prepare: Callable[[], None] | None = None) -> None:
        """Each new process runs `prepare`, which does not count against the deadline."""
        self._size, self._deadline, self._prepare = size, deadline, prepare
        self._pool = self._new_pool()

    def start(self) -> None:
        self._pool.schedule(os.getpid)

    async def run(self, job: Callable[..., T], *args: object) -> T:
        # pebble gives up on a whole pool when an idle process is killed, as the kernel may do for its memory.
        with suppress(BrokenProcessPool):
            return await self._run_once(job, args)
        try:
            return await self._run_once(job, args)
        except BrokenProcessPool:
            raise Unavailable("The API cannot keep its subprocesses running. It may be short of memory.") from None

    def close(self) -> None:
        _stop(self._pool)

    async def _run_once(self, job: Callable[..., T], args: tuple[object, ...]) -> T:
        if not self._pool.active:
            broken, self._pool = self._pool, self._new_pool()
            await asyncio.to_thread(_stop, broken)
        pool = self._pool
        result: asyncio.Future[T] = asyncio.wrap_future(pool.schedule(job, args, timeout=self._deadline))
        try:
            # A broken pool never answers the jobs that it had yet to hand out.
            while pool.active and not result.done():
                await asyncio.wait([result], timeout=_CHECK_SECONDS)
            if not result.done():
                raise BrokenProcessPool
            return result.result()
        except TimeoutError:
            raise JobFailed(f"took more than {self._deadline:g} seconds") from None
        except ProcessExpired:
            raise JobFailed("crashed the process that it ran in") from None
        finally:
            result.cancel()

    def _new_pool(self) -> ProcessPool:
        return ProcessPool(self._size, _JOBS_PER_PROCESS, self._prepare, context=multiprocessing.get_context("spawn"))


def _stop(pool: ProcessPool) -> None:
    pool.stop()  # type: ignore[no-untyped-call]
    pool.join()
