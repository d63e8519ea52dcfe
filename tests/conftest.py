"""Fixtures that any test may use."""

import itertools
import signal

import pytest

import pagemill  # noqa: F401 - switches off the libraries' telemetry before a test can import one

# A shell's background job ignores Ctrl-C and passes that on, but tests send it to the commands that they start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def make_cluster(tmp_path):
    """`make_cluster(**settings)` gives a `Cluster` with only its Redis started. A failed test shows its logs."""
    from tests.support.cluster import Cluster

    clusters, numbers = [], itertools.count(1)

    def make(**settings):
        clusters.append(Cluster(tmp_path / f"cluster-{next(numbers)}", **settings))
        return clusters[-1]

    yield make
    for cluster in clusters:
        cluster.close()
        cluster.print_logs()
