"""The queue alone: pages a second through the whole service when the engine answers at once, and who spends the CPU.

python -m bench.queue_speed [--pages N] [--corpus FOLDER]

With a corpus, it repeats with the PDFs in FOLDER/long. The model is `markdown`, which sends a page to the engine as
it is: preparing MinerU's inputs is the model's cost and not the queue's.
"""

import argparse
import statistics
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support.api import Api
from tests.support.cluster import Cluster
from tests.support.processes import RedisServer

IDLE_SECONDS = 5


def cpu_seconds(cluster, images):
    """So far, for each part of the service."""
    used = Counter()
    parts = {"Redis": cluster.redis, "image Redis": images, "API": cluster.apis[0]}
    for name, part in {**parts, "CPU worker": cluster.cpus[0], "GPU worker": cluster.gpus[0]}.items():
        for depth, process in enumerate(part.family()):
            with suppress(psutil.NoSuchProcess):
                used[f"{name}'s children" if depth and name == "CPU worker" else name] += sum(process.cpu_times()[:2])
    return used


def parse(api, paths):
    """Upload them all and wait for them all. Returns the number of pages."""
    ids = [api.send_file(path, mode="vlm").raise_for_status().json()["id"] for path in paths]
    documents = [api.get(f"/v1/documents/{id}", params={"wait": 3600}, timeout=3700).json() for id in ids]
    assert all(document["status"] == "done" for document in documents), documents
    return sum(document["pages_done"] for document in documents)


def measure(title, cluster, images, api, paths):
    before, began = cpu_seconds(cluster, images), time.perf_counter()
    pages = parse(api, paths)
    seconds, used = time.perf_counter() - began, cpu_seconds(cluster, images) - before
    print(f"\n{title}: {pages} pages in {seconds:.1f} s, {pages / seconds:.1f} pages/s")
    for name, spent in {**used, "all": used.total()}.items():
        print(
            f"  {name:<22} {1000 * spent / pages:6.2f} ms of CPU a page, so {pages / spent:7,.0f} pages/s from a core"
        )


def measure_idle(cluster, images, api):
    latencies, page = [], cluster.pdf(1)
    for _ in range(21):
        began = time.perf_counter()
        assert api.send_file(page, mode="vlm", wait=60).json()["status"] == "done"
        latencies.append(time.perf_counter() - began)
    print(f"\nOne tiny page on an idle service, upload to done: median {1000 * statistics.median(latencies):.0f} ms")
    time.sleep(2)
    before = cpu_seconds(cluster, images)
    time.sleep(IDLE_SECONDS)
    print(
        f"Idle, the whole service uses {(cpu_seconds(cluster, images) - before).total() / IDLE_SECONDS:.1%} of a core"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=2000, help="tiny pages")
    parser.add_argument("--corpus", type=Path)
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, RedisServer(Path(folder, "images")) as images:
        settings = {"model": "markdown", "pages_in_flight": 128, "split_processes": None, "image_redis_url": images.url}
        with Cluster(Path(folder), **settings) as cluster, Api(cluster.start(api=1).url) as api:
            parse(api, [cluster.pdf(50)])  # Every process has now loaded what it needs.
            measure("Tiny pages", cluster, images, api, [cluster.pdf(arguments.pages)])
            if arguments.corpus:
                measure("Real pages", cluster, images, api, sorted((arguments.corpus / "long").glob("*.pdf")))
            measure_idle(cluster, images, api)


if __name__ == "__main__":
    main()
