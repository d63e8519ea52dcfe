"""Schemathesis sends whatever the schema suggests, valid or not, and must find no 5xx.

No generated `webhook_url` or `source` can lead anywhere: no source prefix is allowed, the API looks nothing up, and
the only process that sends webhooks is gone before the first generated request.
"""

import itertools

import pytest
import schemathesis
from hypothesis import HealthCheck, settings
from schemathesis.checks import not_a_server_error

from tests.support import pdfs
from tests.support.api import Api
from tests.support.cluster import Cluster
from tests.support.receiver import SECRET

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    with Cluster(folder, webhook_secret=SECRET, source_prefixes=None) as cluster:
        cluster.start(api=1, gpu=0)
        figure = pdfs.figure_pdf(folder / "figure.pdf")
        with Api(cluster.url) as api:
            cluster.done_id, cluster.content = api.parse(figure).rpartition("/")[2], figure.read_bytes()
        cluster.cpus[0].kill()
        cluster.turns = itertools.count()
        yield cluster


@pytest.fixture(scope="module")
def served_schema(target):
    return schemathesis.openapi.from_url(f"{target.url}/openapi.json")


schema = schemathesis.pytest.from_fixture("served_schema").include(
    path_regex=r"^/(v1/(documents|queue|workers)|metrics|healthz|readyz)"
)


@schema.parametrize()
@settings(max_examples=150, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
def test_no_request_is_answered_with_a_5xx(case, target):
    assert all(worker.exit_status is not None for worker in target.cpus)
    # Made-up ids and files are refused at the door, so most requests get real ones.
    if next(target.turns) % 4 and case.method != "DELETE":
        if "id" in (case.path_parameters or {}):
            case.path_parameters["id"] = target.done_id
        if isinstance(case.body, dict):
            case.body["file"] = target.content
            if isinstance(case.query, dict):
                case.query.pop("wait", None)  # With no worker, it would wait in full.
    case.call_and_validate(checks=[not_a_server_error], timeout=120)
