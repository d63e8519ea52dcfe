"""The whole service as `pagemill serve` runs it, timed over HTTP from the first upload to the last result."""

import asyncio
import os
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

import httpx
import psutil

from bench.gpu.meter import Meter
from bench.gpu.processes import kill
from bench.quality.usage import usage_figures
from pagemill.document import Document


class Service:
    def __init__(self, settings: dict[str, str], data: Path, log: Path) -> None:
        """Every setting that bears on speed is left at its default, but for the result cache, which is off."""
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        environment = {f"PAGEMILL_{name}": value for name, value in {"RESULT_CACHE": "false", **settings}.items()}
        environment["PYTHONPATH"] = os.pathsep.join(sys.path)  # So that the replicas find `bench`.
        command = [sys.executable, "-m", "pagemill_cli", "serve", "--port", str(port), "--data-dir", str(data)]
        with log.open("a") as file:
            self._process = subprocess.Popen(command, env=os.environ | environment, stdout=file, stderr=file)
        self.url = f"http://127.0.0.1:{port}"
        limits = httpx.Limits(max_keepalive_connections=0)
        self._http = httpx.AsyncClient(base_url=f"{self.url}/v1", timeout=300, limits=limits)

    def kill(self) -> None:
        serve = psutil.Process(self._process.pid)
        kill([serve, *serve.children(recursive=True)])

    async def get(self, route: str, **query: str) -> Any:
        return (await self._http.get(route, params=query)).raise_for_status().json()

    async def replicas(self) -> list[dict[str, Any]]:
        return [worker for worker in (await self.get("workers"))["workers"] if worker["model"]]

    async def ready(self) -> list[dict[str, Any]]:
        """Waits for every replica, and gives their engines' settings."""
        while self._process.poll() is None:
            await asyncio.sleep(1)
            with suppress(httpx.HTTPError):
                replicas = await self.replicas()
                if replicas and all(worker["health"] == "ready" for worker in replicas):
                    return [each["engine"]["settings"] | {"pages_in_flight": each["capacity"]} for each in replicas]
        raise RuntimeError("`pagemill serve` has ended: see its log.")

    async def timed(self, files: list[bytes], mode: str) -> dict[str, Any]:
        with Meter() as meter:
            work = asyncio.ensure_future(self.parse_all(files, mode))
            bottlenecks = Counter[str]()
            while not (await asyncio.wait([work], timeout=5))[0]:
                bottlenecks[(await self.get("queue"))["bottleneck"]["code"]] += 1
        results = [await self.get(f"documents/{id}/result", format="json") for id in work.result()]
        pages = [page for result in results for page in Document.model_validate(result).pages]
        if any(page.cached for page in pages):
            raise RuntimeError("A page came from the result cache.")
        latencies = sorted(sum(seconds for _, seconds in page.timings) for page in pages)
        return {
            **meter.figures(len(pages)),
            **usage_figures(pages),
            "latency_p50": latencies[len(pages) // 2],
            "latency_p99": latencies[len(pages) * 99 // 100],
            "bottlenecks": dict(bottlenecks),
        }

    async def restart(self, load: list[bytes]) -> float:
        """The seconds from killing a replica that is reading `load` until as many are ready as before."""
        before = {worker["id"] for worker in await self.replicas()}
        ids = [await self.submit(file, mode="vlm") for file in load]
        await asyncio.sleep(3)
        children = psutil.Process(self._process.pid).children(recursive=True)
        next(child for child in children if "pagemill_gpu.worker" in child.cmdline()).kill()
        killed = time.monotonic()
        while not any(each["id"] not in before and each["health"] == "ready" for each in await self.replicas()):
            await asyncio.sleep(0.25)
        seconds = time.monotonic() - killed
        await self.delete(ids)
        return seconds

    async def submit(self, file: bytes, **fields: str) -> str:
        response = await self._http.post("documents", files={"file": ("paper.pdf", file)}, data=fields)
        return response.raise_for_status().json()["id"]

    async def delete(self, ids: list[str]) -> None:
        for id in ids:
            await self._http.delete(f"documents/{id}")

    async def parse_all(self, files: list[bytes], mode: str) -> list[str]:
        uploading = asyncio.Semaphore(4)

        async def parse(file: bytes) -> str:
            async with uploading:
                id = await self.submit(file, mode=mode)
            await self._http.get(f"documents/{id}/events")  # The stream ends when the document does.
            if (status := await self.get(f"documents/{id}"))["status"] != "done":
                raise RuntimeError(f"A document did not come out whole: {status}")
            (await self._http.get(f"documents/{id}/result")).raise_for_status()
            return id

        return await asyncio.gather(*map(parse, files))
