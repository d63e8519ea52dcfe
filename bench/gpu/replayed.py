"""The service with MinerU2.5's architecture and no weights, answering from the workload's script."""

import asyncio
import itertools
import json
import time
from pathlib import Path
from statistics import mean, median
from typing import Any

import pymupdf

from bench.gpu.service import Service
from bench.gpu.workload import Workload

_GIB = 44
"""As much as its replicas take by default. Said, so that another service can start at the same time."""
_MOST_HITS = 0.03
"""Of all prompt tokens. Only a running header, within one copy of a paper, should come twice."""


class ReplayedService(Service):
    def __init__(self, model: Path, papers: Path, workload: Path, data: Path, log: Path) -> None:
        settings = {
            "MODEL": "mineru",
            "WEIGHTS": str(model),
            "ENGINE": "bench.gpu.replay_engine:ReplayEngine.start",
            "VLLM_ARGS": json.dumps({"load_format": "dummy"}),
            "GPU_MEMORY_GB": str(_GIB),
            "CANARY": "false",
            "REPLAY_WORKLOAD": str(workload),
        }
        super().__init__(settings, data, log)
        self._papers, self._workload, self._laps = papers, Workload.load(workload), itertools.count()

    async def warm_up(self) -> None:
        """Has each replica compile its kernels, and each CPU process load its models."""
        await asyncio.gather(self.parse_all(self._fresh(1), "vlm"), self.parse_all(self._fresh(1), "hybrid"))

    async def throughput(self, mode: str, pages: int) -> dict[str, Any]:
        figures = await self.timed(self._fresh(-(-pages // len(self._workload.layouts))), mode)
        hits = mean(replica["engine"]["prefix_cache_hit_rate"] or 0 for replica in await self.replicas())
        if figures["runaway_share"]:
            raise RuntimeError("A page was not read as scripted.")
        return figures | {"prefix_cache_hit_rate": hits, "is_void": hits > _MOST_HITS}

    async def beside_scans(self, scans: list[Path], pages: int) -> dict[str, Any]:
        """`vlm` while every `fast` process is busy with OCR."""
        backlog = [await self.submit(scan.read_bytes(), mode="fast", ocr="true") for scan in scans * 20]
        await asyncio.sleep(5)
        figures = await self.throughput("vlm", pages)
        done = sum([(await self.get(f"documents/{id}"))["pages_done"] for id in backlog])
        await self.delete(backlog)
        return figures | {"scans_read": done}

    async def idle_latency(self, mode: str) -> float:
        """The median seconds from upload to Markdown, over three different one-page files."""
        seconds = []
        for number in range(3):
            with pymupdf.open(stream=self._fresh(1)[0]) as pdf:
                pdf.select([number])
                file = pdf.tobytes(garbage=3)
            started = time.perf_counter()
            await self.parse_all([file], mode)
            seconds.append(time.perf_counter() - started)
        return median(seconds)

    def _fresh(self, laps: int) -> list[bytes]:
        return [file for _ in range(laps) for file in self._workload.copies(self._papers, next(self._laps))]
