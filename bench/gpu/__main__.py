"""`python -m bench.gpu MODEL DOCUMENTS OUT`: the service and its peers on one GPU, in one run.

MODEL is a folder with MinerU2.5's configuration and tokenizer; its figures are replayed, and weights are not used.
DOCUMENTS holds `en-paper-*.pdf`, `scan-*.pdf` and others. OUT gets the logs and `figures.json`.

Engines take minutes to start, so they start in two groups that each fit an H100: ours, then the peers.
All but the timed one are idle.
"""

import argparse
import asyncio
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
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

_SCRIPT = "workload.json"
_GRANITE_GIB = 33
"""What the replayed service leaves of an H100."""
_DEFAULTS_PAGES = 64
"""One of its windows. More would only repeat it."""
_RATIOS = (("vlm", "defaults", 6), ("vlm", "tunedx4", 1.2), ("hybrid", "vlm", 3.3), ("vlm beside scans", "vlm", 0.8))


@contextmanager
def children_ended() -> Iterator[None]:
    try:
        yield
    finally:
        children = psutil.Process().children(recursive=True)
        for child in children:
            with suppress(psutil.NoSuchProcess):
                child.kill()
        psutil.wait_procs(children, timeout=5)


def time_peer(engines: list[Connection], pages: int) -> dict[str, float]:
    with Meter() as meter:
        for pipe in engines:
            pipe.send("go")
        prompt, output = map(sum, zip(*(pipe.recv() for pipe in engines), strict=True))
    return meter.figures(pages) | {"prompt_tokens": prompt / pages, "output_tokens": output / pages}


async def time_services(given: argparse.Namespace, data: Path, record: Record) -> None:
    """The replayed service, and the one with real weights."""
    papers, script, granite = given.documents, given.out / _SCRIPT, None
    if given.granite:
        settings = {"MODEL": "granite-docling", "WEIGHTS": str(given.granite), "GPU_MEMORY_GB": str(_GRANITE_GIB)}
        granite = Service(settings, data / "granite", given.out / "granite.log")
    if not script.exists():
        Workload.measure(sorted(papers.glob("en-paper-*.pdf"))).save(script)
    service = ReplayedService(given.model, papers, script, data / "replayed", given.out / "replayed.log")
    await service.ready()
    await service.warm_up()
    record("replicas", await service.ready())
    if granite:
        record("granite replicas", await granite.ready())
    for mode in ("vlm", "hybrid"):
        record(mode, await service.throughput(mode, given.pages))
    record("one page, seconds", {mode: await service.idle_latency(mode) for mode in ("vlm", "hybrid")})
    if given.beside_scans:
        record("vlm beside scans", await service.beside_scans(sorted(papers.glob("scan-*.pdf")), given.pages))
    if granite:
        files = [path.read_bytes() for path in sorted(papers.glob("*.pdf"))]
        record("granite hybrid", await granite.timed(files, "hybrid"))
        record("restart, seconds", await granite.restart(files))


def time_peers(given: argparse.Namespace, record: Record) -> None:
    pages = {"tunedx4": given.pages, "defaults": min(given.pages, _DEFAULTS_PAGES)}
    workload, log = Workload.load(given.out / _SCRIPT), given.out / "peers.log"
    started = {
        name: peers.start(peers.PEERS[name], count, given.model, given.documents, workload, log)
        for name, count in pages.items()
    }
    for pipe in chain(*started.values()):
        pipe.recv()
    for name, engines in started.items():
        record(name, time_peer(engines, pages[name]))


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

    with tempfile.TemporaryDirectory() as data, children_ended():
        asyncio.run(time_services(given, Path(data), record))
    with children_ended():
        time_peers(given, record)
    record("seconds in all", time.monotonic() - began)
    for ours, peer, bar in (ratio for ratio in _RATIOS if ratio[0] in figures):
        ratio = figures[ours]["pages_per_second"] / figures[peer]["pages_per_second"]
        print(f"{ours} against {peer}, replayed: {ratio:.2f} times ({'meets' if ratio >= bar else 'MISSES'} {bar})")
    if any(figures[mode]["is_void"] for mode in ("vlm", "hybrid")):
        raise SystemExit("The replayed figures are void: the prefix cache answered for too many of the prompts.")


if __name__ == "__main__":
    main()
