"""Ending the processes that the benchmark started. They are killed, since an engine takes long to stop."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(processes, timeout=3)


@contextmanager
def children_ended() -> Iterator[None]:
    try:
        yield
    finally:
        kill(psutil.Process().children(recursive=True))
