"""The whole service as `pagemill serve` runs it, timed over HTTP from the first upload to the last result."""

import asyncio
import itertools
import json
import os
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean, median
from typing import Any

import httpx
import pymupdf

from bench.gpu.meter import Meter
from bench.gpu.workload import Workload


class ReplayedService:
    def __init__(self, model: Path, papers: Path, workload: Path, data: Path, log: Path) -> None:
        """Every setting that bears on speed is left at its default, but for the result cache, which is off."""
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        environment = {
            "PAGEMILL_MODEL": "mineru",
            "PAGEMILL_WEIGHTS": str(model),
            "PAGEMILL_ENGINE": "bench.gpu.replay_engine:ReplayEngine.start",
            "PAGEMILL_VLLM_ARGS": json.dumps({"load_format": "dummy"}),
            "PAGEMILL_CANARY": "false",
            "PAGEMILL_RESULT_CACHE": "false",
            "REPLAY_WORKLOAD": str(workload),
        }
        command = [sys.executable, "-m", "pagemill_cli", "serve", "--port", str(port), "--data-dir", str(data)]
        with log.open("a") as file:
            self._process = subprocess.Popen(command, env=environment | os.environ, stdout=file, stderr=file)
        self._http = httpx.AsyncClient(
            base_url=f"http://127.0.0.1:{port}/v1", timeout=300, limits=httpx.Limits(max_keepalive_connections=0)
        )
        self._papers, self._workload, self._laps = papers, Workload.load(workload), itertools.count()

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()

    async def get(self, route: str, **query: str) -> Any:
        return (await self._http.get(route, params=query)).raise_for_status().json()

    async def ready(self) -> list[dict[str, Any]]:
        """Waits for every replica, and has each compile its kernels. Gives their engines' settings."""
        while True:
            if self._process.poll() is not None:
                raise RuntimeError("`pagemill serve` has ended: see its log.")
            await asyncio.sleep(1)
            try:
                replicas = await self._replicas()
            except httpx.HTTPError:
                continue
            if replicas and all(worker["health"] == "ready" for worker in replicas):
                break
        await self._parse_all(self._fresh(1), "vlm")
        return [worker["engine"]["settings"] | {"pages_in_flight": worker["capacity"]} for worker in replicas]

    async def throughput(self, mode: str, pages: int) -> dict[str, Any]:
        files = self._fresh(-(-pages // len(self._workload.layouts)))
        with Meter() as meter:
            work = asyncio.ensure_future(self._parse_all(files, mode))
            bottlenecks = Counter[str]()
            while not (await asyncio.wait([work], timeout=5))[0]:
                bottlenecks[(await self.get("queue"))["bottleneck"]["code"]] += 1
        results = [await self.get(f"documents/{id}/result", format="json") for id in work.result()]
        read = [page for result in results for page in result["pages"]]
        if any(page["cached"] or page["usage"]["runaways"] for page in read):
            raise RuntimeError("A page was not read as scripted.")
        sources = Counter(block["source"] for page in read for block in page["blocks"])
        latencies = sorted(sum(page["timings"].values()) for page in read)
        replicas = await self._replicas()
        return meter.figures(len(read)) | {
            "prompt_tokens": sum(page["usage"]["prompt_tokens"] for page in read) / len(read),
            "output_tokens": sum(page["usage"]["output_tokens"] for page in read) / len(read),
            "model_share": sources["model"] / (sources["model"] + sources["text_layer"]),
            "latency_p50": latencies[len(read) // 2],
            "latency_p99": latencies[len(read) * 99 // 100],
            "bottlenecks": dict(bottlenecks),
            "prefix_cache_hit_rate": mean(replica["engine"]["prefix_cache_hit_rate"] or 0 for replica in replicas),
        }

    async def beside_scans(self, scans: list[Path], pages: int) -> dict[str, Any]:
        """`vlm` while every `fast` process is busy with OCR."""
        backlog = [await self._submit(scan.read_bytes(), mode="fast", ocr="true") for scan in scans * 20]
        await asyncio.sleep(5)
        figures = await self.throughput("vlm", pages)
        states = [await self.get(f"documents/{id}") for id in backlog]
        for id in backlog:
            await self._http.delete(f"documents/{id}")
        done = sum(state["pages_done"] for state in states)
        return figures | {"scans_read": done, "scans_left": sum(state["pages_total"] for state in states) - done}

    async def idle_latency(self, mode: str) -> float:
        """The median seconds from upload to Markdown, over five different one-page files."""
        seconds = []
        for number in range(5):
            with pymupdf.open(stream=self._fresh(1)[0]) as pdf:
                pdf.select([number])
                file = pdf.tobytes(garbage=3)
            started = time.perf_counter()
            await self._parse_all([file], mode)
            seconds.append(time.perf_counter() - started)
        return median(seconds)

    async def _replicas(self) -> list[dict[str, Any]]:
        return [worker for worker in (await self.get("workers"))["workers"] if worker["model"]]

    def _fresh(self, laps: int) -> list[bytes]:
        return [file for _ in range(laps) for file in self._workload.copies(self._papers, next(self._laps))]

    async def _submit(self, file: bytes, **fields: str) -> str:
        response = await self._http.post("documents", files={"file": ("paper.pdf", file)}, data=fields)
        return response.raise_for_status().json()["id"]

    async def _parse_all(self, files: list[bytes], mode: str) -> list[str]:
        uploading = asyncio.Semaphore(4)

        async def parse(file: bytes) -> str:
            async with uploading:
                id = await self._submit(file, mode=mode)
            await self._http.get(f"documents/{id}/events")  # The stream ends when the document does.
            if (status := await self.get(f"documents/{id}"))["status"] != "done":
                raise RuntimeError(f"A document did not come out whole: {status}")
            (await self._http.get(f"documents/{id}/result")).raise_for_status()
            return id

        return await asyncio.gather(*map(parse, files))
