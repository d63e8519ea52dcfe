"""Fixtures that any test may use."""

import itertools

import pytest

import pagemill  # noqa: F401 - switches off the libraries' telemetry before a test can import one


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
