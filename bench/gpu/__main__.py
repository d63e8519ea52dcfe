"""`python -m bench.gpu MODEL PAPERS OUT`: the service and its peers on one GPU, in one run, replayed.

MODEL is a folder with MinerU2.5's configuration and tokenizer; weights are not used. PAPERS holds `en-paper-*.pdf` and
`scan-*.pdf`. OUT gets the logs and `figures.json`. It needs about 60 GB of GPU memory.
"""

import argparse
import asyncio
import json
import tempfile
from contextlib import suppress
from itertools import chain
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil

from bench.gpu import peers
from bench.gpu.meter import Meter
from bench.gpu.service import ReplayedService
from bench.gpu.workload import Workload
from pagemill_gpu.hardware import GIB, visible_gpus

_DEFAULTS_PAGES = 128
"""Two of its windows. More would only repeat them."""
_MOST_HITS = 0.03
"""Of all prompt tokens. Only a running header, within one copy of a paper, should come twice."""
_BARS = (("vlm", "defaults", 6), ("vlm", "tunedx4", 1.2), ("hybrid", "vlm", 1.7), ("vlm beside scans", "vlm", 0.8))


def time_peer(pipes: list[Connection], pages: int) -> dict[str, float]:
    with Meter() as meter:
        for pipe in pipes:
            pipe.send("go")
        prompt, output = map(sum, zip(*(pipe.recv() for pipe in pipes), strict=True))
    return meter.figures(pages) | {"prompt_tokens": prompt / pages, "output_tokens": output / pages}


def end_children() -> None:
    children = psutil.Process().children(recursive=True)
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()
    psutil.wait_procs(children, timeout=5)


async def measure(model: Path, papers: Path, out: Path, pages: int, data: Path) -> dict[str, Any]:
    script = out / "workload.json"
    if not script.exists():
        Workload.measure(sorted(papers.glob("en-paper-*.pdf"))).save(script)
    figures: dict[str, Any] = {"gpu": visible_gpus()[0].name, "cores": psutil.cpu_count()}

    def record(name: str, value: Any) -> None:
        figures[name] = value
        print(name, json.dumps(value), flush=True)
        (out / "figures.json").write_text(json.dumps(figures, indent=2))

    # Engines take minutes to start, so the peers start together. Each is timed while the other stands idle.
    shares = {"defaults": min(pages, _DEFAULTS_PAGES), "tunedx4": pages}
    pipes = {
        name: peers.start(peers.PEERS[name], share, model, papers, Workload.load(script), out / "peers.log")
        for name, share in shares.items()
    }
    for pipe in chain(*pipes.values()):
        pipe.recv()
    for name, share in shares.items():
        record(name, time_peer(pipes[name], share))
    end_children()

    service = ReplayedService(model, papers, script, data, out / "service.log")
    try:
        record("replicas", await service.ready())
        await asyncio.sleep(1)
        with Meter() as idle:
            await asyncio.sleep(2)
        record("idle", {"gpu_busy": idle.gpu_busy, "cpu_busy": idle.cpu_busy})
        for mode in ("vlm", "hybrid"):
            record(mode, await service.throughput(mode, pages))
        record("free GPU memory, GiB", visible_gpus()[0].free_bytes / GIB)
        record("one page, seconds", {mode: await service.idle_latency(mode) for mode in ("vlm", "hybrid")})
        record("vlm beside scans", await service.beside_scans(sorted(papers.glob("scan-*.pdf")), pages))
    finally:
        service.stop()
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "papers", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--pages", type=int, default=1014)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    try:
        with tempfile.TemporaryDirectory() as data:
            figures = asyncio.run(measure(given.model, given.papers, given.out.resolve(), given.pages, Path(data)))
    finally:
        end_children()
    for ours, peer, bar in _BARS:
        ratio = figures[ours]["pages_per_second"] / figures[peer]["pages_per_second"]
        print(f"{ours} against {peer}, replayed: {ratio:.2f} times ({'meets' if ratio >= bar else 'MISSES'} {bar})")
    if (hits := figures["vlm beside scans"]["prefix_cache_hit_rate"]) > _MOST_HITS:
        raise SystemExit(f"These figures are void: the prefix cache answered for {hits:.0%} of the prompts.")


if __name__ == "__main__":
    main()
