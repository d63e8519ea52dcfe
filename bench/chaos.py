"""Kill something at random, again and again, while pages are read. Then look for a page that is lost or doubled.

python -m bench.chaos [--pages 10000] [--kills 220] [--seed 1]

Every page has a marker of its own, which the fake engine reads from its pixels. The result cache is off, and every
other limit is at its default. The exit status is 0 only if each document is `done` with just its own markers, in order.
"""

import argparse
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx
import psutil

from tests.support.api import Api
from tests.support.cluster import Cluster
from tests.support.faults import children
from tests.support.ledger_books import audit
from tests.support.marked import markers_in
from tests.support.processes import RedisServer, until

PATIENCE = 900
"""Seconds without progress after which the run has failed."""
LENGTHS = (1, 1, 2, 5, 20, 50, 100, 400)
MOST_UNREAD = 600
"""Uploads keep only this far ahead of the readers, so that they go on all through the run."""


class Chaos:
    def __init__(self, cluster, images, chance):
        self.cluster, self.images, self.chance = cluster, images, chance
        self.kills = Counter()

    def strike(self):
        blows = {
            self.gpu_worker: 5,
            self.engine: 1,
            self.cpu_worker_and_children: 2,
            self.cpu_worker_alone: 1,
            self.child_of_a_cpu_worker: 4,
            self.api: 2,
            self.image_redis: 2,
            self.redis: 2,
            self.redis_and_its_data: 0.5,
        }
        [blow] = self.chance.choices(list(blows), list(blows.values()))
        with suppress(psutil.NoSuchProcess, IndexError):  # There was no such thing to kill just now.
            blow()
            self.kills[blow.__name__.replace("_", " ")] += 1
            with (self.cluster.folder / "kills.log").open("a") as log:
                print(time.strftime("%T"), blow.__name__, file=log)

    def working(self, processes):
        """One that has got as far as being ready: a kill during start-up would prove little."""
        return self.chance.choice([process for process in processes if process.is_ready])

    def gpu_worker(self):
        self.working(self.cluster.gpus).kill()

    def engine(self):
        replica = self.working(self.cluster.gpus)
        self.cluster.engine.kill_engine(replica.pid)

    def cpu_worker_and_children(self):
        self.working(self.cluster.cpus).kill()

    def cpu_worker_alone(self):
        self.working(self.cluster.cpus).signal(signal.SIGKILL)

    def child_of_a_cpu_worker(self):
        self.chance.choice(children(self.working(self.cluster.cpus))).kill()

    def api(self):
        self.working(self.cluster.apis).kill()

    def image_redis(self):
        self.images.start()

    def redis(self):
        self.cluster.redis.start()

    def redis_and_its_data(self):
        self.cluster.redis.kill()
        shutil.rmtree(self.cluster.redis.folder / "appendonlydir")
        self.cluster.redis.start()


def insist(request):
    """As a client must, through an API that is killed and a Redis that is away."""

    def answered():
        with suppress(httpx.TransportError):
            if (reply := request()).status_code != 503:
                return reply.raise_for_status()
        return None

    return until(answered, PATIENCE)


def upload_all(api, files, pages_read):
    """Returns each document's markers, by its id."""
    sent = {}
    for path, markers in files:
        until(lambda markers=markers: markers.start - pages_read() < MOST_UNREAD, PATIENCE)
        reply = insist(lambda path=path: api.send_file(path, mode="vlm", headers={"Idempotency-Key": path.name}))
        sent[reply.json()["id"]] = markers
    return sent


def make_files(cluster, pages, chance):
    first = 1
    while first <= pages:
        markers = range(first, min(first + chance.choice(LENGTHS), pages + 1))
        yield cluster.pdf(markers), markers
        first = markers.stop


def faults_in(cluster, api, sent):
    for id, markers in sent.items():
        document = cluster.wait(id, seconds=PATIENCE)
        if (document.status, document.pages_done) != ("done", len(markers)):
            yield f"{id} is {document.status} with {document.pages_done} of {len(markers)} pages: {document.warnings}"
        elif markers_in(insist(lambda id=id: api.get(f"/v1/documents/{id}/result")).text) != list(markers):
            yield f"{id} does not have the markers {markers}, once each and in order"
    if strangers := audit(cluster.redis.client) - set(sent):
        yield f"{len(strangers)} documents exist that no upload was told of"


def run(cluster, images, arguments):
    chance = random.Random(arguments.seed)
    files = list(make_files(cluster, arguments.pages, chance))
    chaos, read = Chaos(cluster, images, chance), set()
    cluster.engine.set(0.3)
    for process in cluster.start(api=1, cpu=2, gpu=3).processes:
        cluster.supervise(process)

    began = time.monotonic()
    with Api(cluster.url) as api, ThreadPoolExecutor(1) as uploader:
        uploads = uploader.submit(upload_all, api, files, lambda: len(read))
        # Kills are paced by progress, so that they are spread over the whole run on a machine of any speed.
        while chaos.kills.total() < arguments.kills:
            due = 0.97 * arguments.pages * (chaos.kills.total() + 1) / arguments.kills
            until(
                lambda due=due: time.sleep(0.2) or read.update(cluster.engine.markers()) or len(read) >= due, PATIENCE
            )
            chaos.strike()
            print(f"\r{chaos.kills.total()} kills, {len(read)} pages", end="", file=sys.stderr)
        sent = uploads.result()
        faults = list(faults_in(cluster, api, sent))

    print(
        f"\n{arguments.pages} pages in {len(sent)} documents, {time.monotonic() - began:.0f} s, seed {arguments.seed}"
    )
    print(f"{chaos.kills.total()} kills:", ", ".join(f"{name} {count}" for name, count in chaos.kills.most_common()))
    print(f"The engines read {len(cluster.engine.markers()) - arguments.pages} pages a second time.")
    print("\n".join(faults) or "Every document is done. No page is lost, doubled or out of place.")
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pages", type=int, default=10_000)
    parser.add_argument("--kills", type=int, default=220)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    folder = Path(tempfile.mkdtemp(prefix="pagemill-chaos-"))
    with (
        RedisServer(folder / "images") as images,
        Cluster(folder, model="markdown", pages_in_flight=16, image_redis_url=images.url) as cluster,
    ):
        faults = run(cluster, images, arguments)
    if faults:
        sys.exit(f"The logs are in {folder}.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
