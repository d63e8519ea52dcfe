"""Child processes for work that may hang or crash.

Each has a pipe of its own and runs one call at a time. A pool with a shared queue (pebble, concurrent.futures) breaks
as a whole when a child is killed while it holds the queue's lock; here a death costs that child's one call.
"""

import math
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar, cast

from pagemill.errors import PagemillError
from pagemill_queue.job import Interrupted

T = TypeVar("T")

_LOOK_SECONDS = 0.25
_START_SECONDS = 120
_IDLE_SECONDS = 10


class Children:
    def __init__(self, count: int, prepare: Callable[[], None], when_idle: Callable[[], None]) -> None:
        """A child starts when it is first needed, and calls `prepare`. It calls `when_idle` when work pauses."""
        self._all = [_Child(prepare, when_idle) for _ in range(count)]
        self._free = list(self._all)
        self._turns = threading.Semaphore(count)

    def warm(self, count: int) -> None:
        """Start some children now, without waiting for them."""
        for child in self._all[-count:]:
            child.start()

    def call(self, work: Callable[[], T], seconds: float, aborted: Future[None]) -> T:
        with self._turns:
            # The one used last, which is running and may have the same file open.
            child = self._free.pop()
            try:
                return cast(T, child.call(work, seconds, aborted))
            finally:
                self._free.append(child)

    def close(self) -> None:
        for child in self._all:
            child.kill()


class _Child:
    def __init__(self, prepare: Callable[[], None], when_idle: Callable[[], None]) -> None:
        self._hooks = prepare, when_idle
        self._process: multiprocessing.process.BaseProcess | None = None
        self._ready = False

    def start(self) -> None:
        if self._process and self._process.is_alive():
            return
        # Spawned, not forked: the worker has threads, and MuPDF has state.
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process, self._ready = context.Process(target=_serve, args=(theirs, *self._hooks)), False
        self._process.start()
        theirs.close()

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()

    def call(self, work: Callable[[], object], seconds: float, aborted: Future[None]) -> object:
        if aborted.done():
            raise Interrupted
        self.start()
        try:
            if not self._ready:
                self._ready = self._receive(_START_SECONDS, aborted)
            self._pipe.send((work, seconds))
            result, error = self._receive(seconds, aborted)
        except (EOFError, OSError):
            self.kill()
            raise PagemillError("The process that worked on it crashed.", "worker_crashed") from None
        if error:
            raise error
        return result

    def _receive(self, seconds: float, aborted: Future[None]) -> Any:
        deadline = time.monotonic() + seconds
        while not self._pipe.poll(_LOOK_SECONDS):
            if aborted.done() or time.monotonic() > deadline:
                self.kill()
                if aborted.done():
                    raise Interrupted
                raise PagemillError(f"It was not done within {seconds:g} seconds.", "timeout")
        return self._pipe.recv()


def _serve(pipe: Connection, prepare: Callable[[], None], when_idle: Callable[[], None]) -> None:
    # A signal to the whole process group must not cut the worker's drain short.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    prepare()
    with suppress(EOFError, OSError):
        pipe.send(True)
        while True:
            if not pipe.poll(_IDLE_SECONDS):
                when_idle()
            work, seconds = pipe.recv()
            # For an orphan that hangs in C code and so cannot run the thread above.
            signal.alarm(math.ceil(2 * seconds))
            outcome = _outcome(work)
            signal.alarm(0)
            pipe.send(outcome)


def _outcome(work: Callable[[], object]) -> tuple[object, Exception | None]:
    try:
        return work(), None
    except PagemillError as error:
        return None, error
    except Exception:
        # As text, since not every library's exceptions survive the pipe.
        return None, ChildError(traceback.format_exc())


class ChildError(Exception):
    """An unexpected exception in a child process."""


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
