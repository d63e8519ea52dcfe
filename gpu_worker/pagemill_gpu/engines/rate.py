"""A count per second over the last few seconds."""

import time
from collections import deque

_SECONDS = 10


class Rate:
    """Added to on the event loop and read from the heartbeat's thread."""

    def __init__(self) -> None:
        self._counts: deque[list[int]] = deque(maxlen=_SECONDS + 1)

    def add(self, count: int) -> None:
        second = int(time.monotonic())
        if not self._counts or self._counts[-1][0] != second:
            self._counts.append([second, 0])
        self._counts[-1][1] += count

    def per_second(self) -> float:
        now = int(time.monotonic())
        return sum(count for second, count in self._counts.copy() if now - _SECONDS <= second < now) / _SECONDS
