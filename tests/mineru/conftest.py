"""One deployment for most of these tests. It has a model and no GPU worker, so only what is mapped to `fast` ends.

Its first API admits keyless callers from loopback. Its second, under a path prefix, admits none.
"""

import pytest

from tests.support.cluster import Cluster
from tests.support.mineru import Mineru, mixed_pdf

KEYS = "alice:alices-secret,bob:bobs-secret"
FAST = ("pipeline", "hybrid", "vlm-engine", "standard")


@pytest.fixture(scope="session")
def deployment(tmp_path_factory):
    limits = {"max_upload_bytes": 2_000_000, "max_backlog": 20}
    lean = {"split_processes": 0, "api_processes": 1, "result_cache": True}
    backends = ",".join(f"{name}:fast" for name in FAST)
    with Cluster(tmp_path_factory.mktemp("mineru"), **limits, **lean, api_keys=KEYS) as cluster:
        cluster.ready(
            cluster.add_api(mineru_backends=backends, mineru_keyless_networks="127.0.0.1,10.42.0.0/16"),
            cluster.add_api(path_prefix="/mill"),
            cluster.add_cpu(),
        )
        yield cluster
        cluster.print_logs()


@pytest.fixture
def service(deployment):
    """Afterwards it deletes what a test left waiting, so that the next finds an empty queue."""
    yield deployment.service
    for document in deployment.service.documents.list(limit=1000).documents:
        if not document.status.is_final:
            deployment.service.documents.delete(document.id)


@pytest.fixture
def alice(deployment, service):
    with Mineru(deployment.url, "alices-secret") as client:
        yield client


@pytest.fixture
def alice_elsewhere(deployment, service):
    """At the second replica, where no backend is mapped."""
    with Mineru(f"{deployment.apis[1].url}/mill", "alices-secret") as client:
        yield client


@pytest.fixture
def bob(deployment, service):
    with Mineru(deployment.url, "bobs-secret") as client:
        yield client


@pytest.fixture
def keyless(deployment, service):
    with Mineru(deployment.url) as client:
        yield client


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    return mixed_pdf(tmp_path_factory.mktemp("files") / "report.pdf")


@pytest.fixture
def junk(tmp_path):
    (path := tmp_path / "junk.pdf").write_bytes(b"\x00\x01 not a document")
    return path
