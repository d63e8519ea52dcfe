"""`python -m bench.gpu MODEL DOCUMENTS OUT`: the service and its peers on one GPU, in one run.

MODEL is a folder with MinerU2.5's configuration and tokenizer; its figures are replayed, and weights are not used.
DOCUMENTS holds `en-paper-*.pdf`, `scan-*.pdf` and others. OUT gets the logs and `figures.json`.

Engines take minutes to start, so they start in two groups that each fit an H100. All but the timed one are idle.
"""

import argparse
import asyncio
import json
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil

from bench.gpu import peers
from bench.gpu.meter import Meter
from bench.gpu.replayed import ReplayedService
from bench.gpu.service import Service
from bench.gpu.workload import Workload
from pagemill_gpu.hardware import visible_gpus

Record = Callable[[str, Any], None]
Engines = list[tuple[int, Connection]]

_SCRIPT = "workload.json"
_GRANITE_GIB = 33
"""What `tunedx4` leaves of an H100."""
_DEFAULTS_PAGES = 64
"""One of its windows. More would only repeat it."""
_RATIOS = (("vlm", "defaults", 6), ("vlm", "tunedx4", 1.2), ("hybrid", "vlm", 3.3), ("vlm beside scans", "vlm", 0.8))


def end(processes: list[psutil.Process]) -> None:
    family = [*processes, *chain.from_iterable(process.children(recursive=True) for process in processes)]
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(family, timeout=5)


def start_peer(given: argparse.Namespace, name: str, pages: int) -> Engines:
    workload, log = Workload.load(given.out / _SCRIPT), given.out / "peers.log"
    return peers.start(peers.PEERS[name], pages, given.model, given.documents, workload, log)


def time_peer(engines: Engines, pages: int) -> dict[str, float]:
    """Ends the engines afterwards."""
    pipes = [pipe for _, pipe in engines]
    for pipe in pipes:
        pipe.recv()
    with Meter() as meter:
        for pipe in pipes:
            pipe.send("go")
        prompt, output = map(sum, zip(*(pipe.recv() for pipe in pipes), strict=True))
    end([psutil.Process(pid) for pid, _ in engines])
    return meter.figures(pages) | {"prompt_tokens": prompt / pages, "output_tokens": output / pages}


async def first_half(given: argparse.Namespace, data: Path, record: Record) -> None:
    """`defaults`, and the replayed service."""
    papers, script = given.documents, given.out / _SCRIPT
    service = ReplayedService(given.model, papers, script, data, given.out / "replayed.log")
    try:
        pages = min(given.pages, _DEFAULTS_PAGES)
        peer = start_peer(given, "defaults", pages)
        await service.ready()
        await service.warm_up()
        record("replicas", await service.ready())
        record("defaults", time_peer(peer, pages))
        for mode in ("vlm", "hybrid"):
            record(mode, await service.throughput(mode, given.pages))
        record("one page, seconds", {mode: await service.idle_latency(mode) for mode in ("vlm", "hybrid")})
        if given.beside_scans:
            record("vlm beside scans", await service.beside_scans(sorted(papers.glob("scan-*.pdf")), given.pages))
    finally:
        service.stop()


async def second_half(given: argparse.Namespace, data: Path, record: Record) -> None:
    """`tunedx4`, and the service with real weights."""
    peer = start_peer(given, "tunedx4", given.pages)
    if not given.granite:
        record("tunedx4", time_peer(peer, given.pages))
        return
    settings = {"MODEL": "granite-docling", "WEIGHTS": str(given.granite), "GPU_MEMORY_GB": str(_GRANITE_GIB)}
    service = Service(settings, data, given.out / "granite.log")
    try:
        record("granite replicas", await service.ready())
        record("tunedx4", time_peer(peer, given.pages))
        files = [path.read_bytes() for path in sorted(given.documents.glob("*.pdf"))]
        record("granite hybrid", await service.timed(files, "hybrid"))
        record("restart, seconds", await service.restart(files))
    finally:
        service.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "documents", "out"):
        parser.add_argument(name, type=lambda typed: Path(typed).resolve())
    parser.add_argument("--pages", type=int, default=1014)
    parser.add_argument("--granite", type=Path, metavar="FOLDER", help="also time these real weights, and a restart")
    parser.add_argument("--beside-scans", action="store_true", help="also time vlm beside a backlog of OCR")
    given, began = parser.parse_args(), time.monotonic()
    given.out.mkdir(parents=True, exist_ok=True)
    figures: dict[str, Any] = {"gpu": visible_gpus()[0].name, "cores": psutil.cpu_count()}

    def record(name: str, value: Any) -> None:
        figures[name] = value
        print(f"{time.monotonic() - began:4.0f} s  {name}", json.dumps(value), flush=True)
        (given.out / "figures.json").write_text(json.dumps(figures, indent=2))

    if not (given.out / _SCRIPT).exists():
        Workload.measure(sorted(given.documents.glob("en-paper-*.pdf"))).save(given.out / _SCRIPT)
    try:
        for half in (first_half, second_half):
            with tempfile.TemporaryDirectory() as data:
                asyncio.run(half(given, Path(data), record))
    finally:
        end(psutil.Process().children())
    record("seconds in all", time.monotonic() - began)
    for ours, peer, bar in (ratio for ratio in _RATIOS if ratio[0] in figures):
        ratio = figures[ours]["pages_per_second"] / figures[peer]["pages_per_second"]
        print(f"{ours} against {peer}, replayed: {ratio:.2f} times ({'meets' if ratio >= bar else 'MISSES'} {bar})")
    if any(figures[mode]["is_void"] for mode in ("vlm", "hybrid")):
        raise SystemExit("The replayed figures are void: the prefix cache answered for too many of the prompts.")


if __name__ == "__main__":
    main()
