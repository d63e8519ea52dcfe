"""What the fault tests share."""

from collections import Counter

from tests.support.processes import until

PAGES = 24
HALF = PAGES // 2
SECOND_HALF = range(HALF + 1, PAGES + 1)
SETTINGS = {"model": "markdown", "pages_in_flight": 4, "worker_timeout": 6}


def content(cluster, id):
    """Once the document has ended: each page that was read, by number, and the Markdown."""
    assert (document := cluster.wait(id)).status.has_result, document
    pages = cluster.service.results.document(id).pages
    return {page.number: page.blocks for page in pages if not page.error} | {"markdown": cluster.markdown(id)}


def pages_but(whole, *numbers):
    return {key: blocks for key, blocks in whole.items() if key not in ("markdown", *numbers)}


def stall_halfway(cluster, **submission):
    """Submit the usual document. Returns when half of it is read, and the engines are holding pages of the rest."""
    cluster.engine.set("hold", *SECOND_HALF)
    id = cluster.submit(cluster.pdf(PAGES), **submission)
    # Pages may be split out of order, and one of the first half then waits behind held ones.
    slots = sum(gpu.is_ready for gpu in cluster.gpus) * cluster.settings["pages_in_flight"]
    until(lambda: sum(marker in SECOND_HALF for marker in cluster.engine.markers("began")) >= min(slots, HALF))
    cluster.wait(id, lambda document: document.pages_done == sum(m <= HALF for m in cluster.engine.markers()) > 0)
    return id


def go_on(cluster):
    cluster.engine.clear(*SECOND_HALF)


def read_again(cluster):
    """The markers that an engine read to the end more than once."""
    return [marker for marker, times in Counter(cluster.engine.markers()).items() if times > 1]


def children(worker):
    """A CPU worker's child processes."""
    return [process for process in worker.family() if "--multiprocessing-fork" in process.cmdline()]
