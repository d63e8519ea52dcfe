"""Child processes for work that may hang or crash.

Each has a pipe of its own and runs one call at a time. A pool with a shared queue (as in concurrent.futures) breaks
as a whole when a child is killed while it holds the queue's lock; here a death costs that child's one call.
"""

import atexit
import ctypes
import gc
import math
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.context import ForkContext, SpawnContext
from typing import Any, TypeVar, cast

import psutil

from pagemill.errors import PagemillError
from pagemill.runtime.cpus import use_one_blas_thread

T = TypeVar("T")

_LOOK_SECONDS = 0.25
_STARTS = 3
_START_SECONDS = 120
_IDLE_SECONDS = 10
_SPAWN = multiprocessing.get_context("spawn")
"""A parent that is at work has threads, so it cannot be forked."""
_OBJECTS_BETWEEN_COLLECTIONS = 50_000
"""A page makes tens of thousands, with few cycles. At Python's 700 the collector would search them again and again."""
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
"""From glibc's malloc.h."""
_LARGEST_REUSED_BYTES, _MOST_KEPT_BYTES = 32 << 20, 64 << 20
"""A page's pixels take 15 MB, and pass through several buffers."""


Hook = Callable[[], None] | None


class Aborted(Exception):
    """The caller no longer wants the result."""


class ChildLost(PagemillError):
    """The call passed its deadline, with the code `timeout`, or killed its process."""

    code = "worker_crashed"


class ChildTimedOut(ChildLost):
    def __init__(self, seconds: float, cpu_seconds: float) -> None:
        super().__init__(f"It was not done within {seconds:g} seconds.", "timeout")
        self.cpu_seconds = cpu_seconds
        """What the call itself used. It is small if the host was paused or overloaded."""


class ChildError(Exception):
    """An unexpected exception in a child process."""


class ProcessPool:
    def __init__(self, count: int, prepare: Hook, when_idle: Hook = None, calls_each: float = math.inf) -> None:
        """A child starts when it is first needed, and calls `prepare`. It calls `when_idle` when work pauses.

        After `calls_each` calls, it is replaced.
        """
        use_one_blas_thread()
        self._all = [_Child(prepare, when_idle, calls_each) for _ in range(count)]
        self._free = list(self._all)
        self._turns = threading.Semaphore(count)

    def warm(self, count: int) -> None:
        """Start some children now, without waiting for them."""
        for child in self._all[-count:]:
            child.start()

    def fork(self, count: int) -> None:
        """Start some children as copies of this process, which saves each a second of imports.

        Only for a process that has no document or lock open yet. It does nothing where a copy would be unsafe.
        """
        if sys.platform == "linux" and threading.active_count() == 1:
            atexit.register(self.close)  # Or Python would wait for them.
            gc.freeze()  # Or each child's collector would copy and search all that was imported.
            for child in self._all[-count:]:
                child.start(multiprocessing.get_context("fork"))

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
    def __init__(self, prepare: Hook, when_idle: Hook, calls_each: float) -> None:
        self._hooks = prepare, when_idle
        self._calls, self._calls_each = 0, calls_each
        self._process: multiprocessing.process.BaseProcess | None = None
        self._ready = False

    def start(self, context: ForkContext | SpawnContext = _SPAWN) -> None:
        if self._process and self._process.is_alive():
            return
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, *self._hooks))
        self._ready, self._calls = False, 0
        self._process.start()
        theirs.close()

    def kill(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()

    def call(self, work: Callable[[], object], seconds: float, aborted: Future[None]) -> object:
        if aborted.done():
            raise Aborted
        self._get_ready(aborted)
        with suppress(OSError):  # Then receiving fails too.
            self._pipe.send((work, seconds))
        result, error = self._receive(seconds, aborted)
        self._calls += 1
        if self._calls >= self._calls_each:
            self.kill()
        if error:
            raise error
        return result

    def _get_ready(self, aborted: Future[None]) -> None:
        """A child that dies before it gets the call is no fault of the call."""
        for _ in range(_STARTS):
            self.start()
            with suppress(ChildLost):
                self._ready = self._ready or self._receive(_START_SECONDS, aborted)
                return
        raise PagemillError("A process to work on it could not be started.", "worker_crashed")

    def _receive(self, seconds: float, aborted: Future[None]) -> Any:
        deadline, cpu_before = time.monotonic() + seconds, self._cpu_seconds()
        with suppress(EOFError, OSError):
            while not self._pipe.poll(min(_LOOK_SECONDS, seconds)):
                if aborted.done() or time.monotonic() > deadline:
                    break
            else:
                return self._pipe.recv()
        cpu_seconds = self._cpu_seconds() - cpu_before
        self.kill()
        if aborted.done():
            raise Aborted
        # After a pause of the host, the child's own alarm may have ended it before we looked.
        if time.monotonic() > deadline:
            raise ChildTimedOut(seconds, cpu_seconds)
        raise ChildLost("The process that worked on it crashed.")

    def _cpu_seconds(self) -> float:
        with suppress(psutil.Error):
            if self._process:
                times = psutil.Process(self._process.pid).cpu_times()
                return times.user + times.system
        return 0


def _serve(pipe: Connection, prepare: Hook, when_idle: Hook) -> None:
    # A signal to the whole process group must not cut the parent's drain short.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    _keep_freed_memory()
    if prepare:
        prepare()
    with suppress(EOFError, OSError):
        pipe.send(True)
        while True:
            if when_idle and not pipe.poll(_IDLE_SECONDS):
                when_idle()
            work, seconds = pipe.recv()
            # For an orphan that hangs in C code and so cannot run the thread above.
            signal.alarm(math.ceil(2 * seconds))
            outcome = _outcome(work)
            signal.alarm(0)
            pipe.send(outcome)


def _keep_freed_memory() -> None:
    """Left alone, glibc returns each large buffer to the kernel, which has to fault it in again for the next page."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_MMAP_THRESHOLD, _LARGEST_REUSED_BYTES)
        mallopt(_M_TRIM_THRESHOLD, _MOST_KEPT_BYTES)


def _outcome(work: Callable[[], object]) -> tuple[object, Exception | None]:
    try:
        return work(), None
    except PagemillError as error:
        return None, error
    except Exception:
        # As text, since not every library's exceptions survive the pipe.
        return None, ChildError(traceback.format_exc())


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
