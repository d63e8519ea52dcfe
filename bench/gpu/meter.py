"""Times a stretch of work, and watches the GPU and the host meanwhile."""

import threading
import time
from statistics import mean
from typing import Self

import psutil

from pagemill_gpu.hardware import visible_gpus


class Meter:
    seconds: float
    gpu_busy: float
    cpu_busy: float

    def __enter__(self) -> Self:
        self._gpu, self._loads, self._over = visible_gpus()[0], [], threading.Event()
        self._watcher = threading.Thread(target=self._watch)
        psutil.cpu_percent()
        self._started = time.perf_counter()
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.seconds = time.perf_counter() - self._started
        self._over.set()
        self._watcher.join()
        self.gpu_busy, self.cpu_busy = mean(self._loads), psutil.cpu_percent() / 100

    def _watch(self) -> None:
        while not self._loads or not self._over.wait(0.1):
            self._loads.append(self._gpu.busy())

    def figures(self, pages: int) -> dict[str, float]:
        rate = pages / self.seconds
        return {"pages": pages, "pages_per_second": rate, "gpu_busy": self.gpu_busy, "cpu_busy": self.cpu_busy}
