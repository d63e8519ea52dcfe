"""How far a batch has come, and how long the rest should take."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pagemill.blocks import Notice
from pagemill_cli.batch.inputs import Input

_RATE_WINDOW_SECONDS = 30


@dataclass
class Tally:
    clock: Callable[[], float] = time.monotonic
    found: int = 0
    is_listed: bool = False
    """Every input has been found."""
    parsed: int = 0
    skipped: int = 0
    failures: list[tuple[Input, str]] = field(default_factory=list)
    warned: int = 0
    pages: int = 0
    """Read in this run."""
    latest: tuple[str, list[Notice]] | None = None
    """The Markdown file of the latest input, and its warnings."""
    _open: dict[Input, tuple[int, int]] = field(default_factory=dict)
    _unopened_bytes: int = 0
    _sized_bytes: int = 0
    _sized_pages: int = 0
    _history: deque[tuple[float, int]] = field(default_factory=deque)

    @property
    def ended(self) -> int:
        return self.parsed + self.skipped + len(self.failures)

    def add(self, inputs: Sequence[Input]) -> None:
        self.found += len(inputs)
        self._unopened_bytes += sum(input.size for input in inputs)

    def report(self, input: Input, done: int, total: int) -> None:
        if input in self._open:
            self.pages += done - self._open[input][0]
        else:
            self._unopened_bytes -= input.size
            self._sized_bytes += input.size
            self._sized_pages += total
            if not self._history:
                self._history.append((self.clock(), 0))
        self._open[input] = (done, total)

    def close(self, input: Input) -> None:
        if self._open.pop(input, None) is None:
            self._unopened_bytes -= input.size

    def pages_left(self) -> float | None:
        """Files that are not yet open are taken to have as many pages to the byte as the rest."""
        if not (self.is_listed and self._sized_bytes):
            return None
        known = sum(total - done for done, total in self._open.values())
        return known + self._unopened_bytes * self._sized_pages / self._sized_bytes

    def pages_per_second(self) -> float | None:
        if not self._history:
            return None
        now = self.clock()
        self._history.append((now, self.pages))
        while now - self._history[1][0] > _RATE_WINDOW_SECONDS:
            self._history.popleft()
        then, pages_then = self._history[0]
        return (self.pages - pages_then) / (now - then) if self.pages > pages_then and now > then else None
