"""One small deployment for most of these tests. It has a model and no GPU worker, so only `fast` documents end."""

import pytest

from tests.support import pdfs
from tests.support.api import Api
from tests.support.cluster import Cluster


@pytest.fixture(scope="session")
def deployment(tmp_path_factory):
    limits = {"max_upload_bytes": 2_000_000, "max_pages": 50, "max_backlog": 100}
    lean = {"split_processes": 0, "api_processes": 1, "result_cache": True, "log_format": "json"}
    with Cluster(tmp_path_factory.mktemp("api"), **limits, **lean) as cluster:
        keyed = cluster.add_api(api_keys="alice:alices-secret,bob:bobs-secret", admin_keys="ops:admins-secret")
        cluster.ready(keyed, cluster.add_api(path_prefix="mill/", model=None), cluster.add_cpu())
        yield cluster
        cluster.print_logs()


@pytest.fixture
def admin_api(deployment):
    """Afterwards it deletes what a test left waiting, so that the next finds an empty queue."""
    with Api(deployment.url, "admins-secret") as client:
        yield client
        for document in client.get("/v1/documents?status=queued,running&limit=1000").json()["documents"]:
            client.delete(f"/v1/documents/{document['id']}")


@pytest.fixture
def api(deployment, admin_api):
    with Api(deployment.url, "alices-secret") as client:
        yield client


@pytest.fixture
def other_api(deployment, admin_api):
    with Api(deployment.url, "bobs-secret") as client:
        yield client


@pytest.fixture
def keyless_api(deployment, admin_api):
    """A second replica, which has no keys and no model, and is under a path prefix."""
    with Api(f"{deployment.apis[1].url}/mill") as client:
        yield client


@pytest.fixture(scope="session")
def report(tmp_path_factory):
    return pdfs.text_pdf(tmp_path_factory.mktemp("files") / "report.pdf", 3)


@pytest.fixture(scope="session")
def done(deployment, report):
    """The address of one of Alice's documents. No test changes it."""
    with Api(deployment.url, "alices-secret") as client:
        return client.parse(report)
