"""One service and one browser for each file of tests. The service has keys, and is under a path prefix."""

import os

import pytest

from tests.support.browser import CHROMIUM, open_tab, run_chromium
from tests.support.cluster import Cluster

KEYS = {name: f"{name}-0123456789abcdef" for name in ("alice", "bob", "ops")}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Cluster(
        tmp_path_factory.mktemp("dashboard"),
        api_keys=f"alice:{KEYS['alice']},bob:{KEYS['bob']}",
        admin_keys=f"ops:{KEYS['ops']}",
        path_prefix="/mill",
        max_upload_bytes=2**20,
    ) as cluster:
        yield cluster.start(api=1, cpu=1, gpu=1)


@pytest.fixture
def cluster(service):
    """With no documents, and an engine that behaves."""
    yield service
    for document in service.service.documents.list(limit=1000).documents:
        service.service.documents.delete(document.id)
    service.engine.clear("all", *range(10))


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("needs Chromium")
    with run_chromium() as browser:
        yield browser


@pytest.fixture
def stranger(browser, cluster):
    """A tab that has not signed in."""
    with open_tab(browser, f"{cluster.url}/mill/") as tab:
        tab.goto(".")
        yield tab


@pytest.fixture
def sign_in(stranger):
    def as_key(name):
        stranger.get_by_label("API key").fill(KEYS[name])
        stranger.keyboard.press("Enter")
        stranger.get_by_role("button", name="Sign out").wait_for()
        return stranger

    return as_key


@pytest.fixture
def tab(sign_in):
    """The overview, as alice."""
    return sign_in("alice")
