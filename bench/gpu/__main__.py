"""`python -m bench.gpu MODEL DOCUMENTS OUT`: the service and its peers on one GPU, in one run.

MODEL is a folder with MinerU2.5's configuration and tokenizer; its figures are replayed, and weights are not used.
DOCUMENTS holds `en-paper-*.pdf`, `scan-*.pdf` and others. OUT gets the logs and `figures.json`.

Engines take minutes to start, so as many start together as fit an H100. While pages are timed, all other engines are
idle. The killed replica restarts while the peer's engines start, so on a busy host.
"""

import argparse
import asyncio
import json
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil

from bench.gpu import peers
from bench.gpu.meter import Meter
from bench.gpu.processes import children_ended
from bench.gpu.replayed import ReplayedService
from bench.gpu.service import Service
from bench.gpu.workload import Workload
from pagemill_gpu.hardware import visible_gpus

Record = Callable[[str, Any], None]

_SCRIPT = "workload.json"
_GRANITE_GIB = 33
"""What the replayed service, or `tunedx4`, leaves of an H100."""
_DEFAULTS_PAGES = 64
"""One of its windows. More would only repeat it."""
_RATIOS = (("vlm", "defaults", 6), ("vlm", "tunedx4", 1.2), ("hybrid", "vlm", 3.3), ("vlm beside scans", "vlm", 0.8))


def prepare_peer(given: argparse.Namespace, name: str, pages: int) -> list[Connection]:
    workload, log = Workload.load(given.out / _SCRIPT), given.out / "peers.log"
    return peers.prepare(peers.PEERS[name], pages, given.model, given.documents, workload, log)


def time_peer(engines: list[Connection], pages: int) -> dict[str, float]:
    for pipe in engines:
        pipe.recv()
    with Meter() as meter:
        for pipe in engines:
            pipe.send("go")
        prompt, output = map(sum, zip(*(pipe.recv() for pipe in engines), strict=True))
    return meter.figures(pages) | {"prompt_tokens": prompt / pages, "output_tokens": output / pages}


async def time_replayed(service: ReplayedService, given: argparse.Namespace, record: Record) -> None:
    for mode in ("vlm", "hybrid"):
        record(mode, await service.throughput(mode, given.pages))
    if given.latency:
        record("one page, seconds", {mode: await service.idle_latency(mode) for mode in ("vlm", "hybrid")})
    if given.beside_scans:
        scans = sorted(given.documents.glob("scan-*.pdf"))
        record("vlm beside scans", await service.beside_scans(scans, given.pages))


async def time_all(given: argparse.Namespace, data: Path, record: Record) -> None:
    papers, script, granite = sorted(given.documents.glob("en-paper-*.pdf")), given.out / _SCRIPT, None
    if given.granite:
        settings = {"MODEL": "granite-docling", "WEIGHTS": str(given.granite), "GPU_MEMORY_GB": str(_GRANITE_GIB)}
        granite = Service(settings, data / "granite", given.out / "granite.log")
    if not script.exists():
        Workload.measure(papers).save(script)
    replayed = ReplayedService(given.model, given.documents, script, data / "replayed", given.out / "replayed.log")
    peer = prepare_peer(given, "tunedx4", given.pages)
    await replayed.ready()
    await replayed.warm_up()
    record("replicas", await replayed.ready())
    if granite:
        record("granite replicas", await granite.ready())
    await time_replayed(replayed, given, record)
    if granite:
        files = [path.read_bytes() for path in sorted(given.documents.glob("*.pdf"))]
        record("granite hybrid", await granite.timed(files, "hybrid"))
    replayed.kill()

    peers.start(peer)
    if granite:
        record("restart, seconds", await granite.restart([path.read_bytes() for path in papers]))
    record("tunedx4", time_peer(peer, given.pages))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "documents", "out"):
        parser.add_argument(name, type=lambda typed: Path(typed).resolve())
    parser.add_argument("--pages", type=int, default=1014)
    parser.add_argument("--granite", type=Path, metavar="FOLDER", help="also time these real weights, and a restart")
    parser.add_argument("--defaults", action="store_true", help="also time MinerU's client on one stock engine")
    parser.add_argument("--latency", action="store_true", help="also time one page on the idle service")
    parser.add_argument("--beside-scans", action="store_true", help="also time vlm beside a backlog of OCR")
    given, began = parser.parse_args(), time.monotonic()
    given.out.mkdir(parents=True, exist_ok=True)
    figures: dict[str, Any] = {"gpu": visible_gpus()[0].name, "cores": psutil.cpu_count()}

    def record(name: str, value: Any) -> None:
        figures[name] = value
        print(f"{time.monotonic() - began:4.0f} s  {name}", json.dumps(value), flush=True)
        (given.out / "figures.json").write_text(json.dumps(figures, indent=2))

    with tempfile.TemporaryDirectory() as data, children_ended():
        asyncio.run(time_all(given, Path(data), record))
    if given.defaults:
        with children_ended():
            peer = prepare_peer(given, "defaults", _DEFAULTS_PAGES)
            peers.start(peer)
            record("defaults", time_peer(peer, _DEFAULTS_PAGES))
    record("seconds in all", time.monotonic() - began)
    for ours, peer, bar in (ratio for ratio in _RATIOS if figures.keys() >= set(ratio[:2])):
        ratio = figures[ours]["pages_per_second"] / figures[peer]["pages_per_second"]
        print(f"{ours} against {peer}, replayed: {ratio:.2f} times ({'meets' if ratio >= bar else 'MISSES'} {bar})")
    if any(figures[mode]["is_void"] for mode in ("vlm", "hybrid")):
        raise SystemExit("The replayed figures are void: the prefix cache answered for too many of the prompts.")


if __name__ == "__main__":
    main()
