import pytest

from tests.support.ledger_rig import Rig
from tests.support.processes import RedisServer


@pytest.fixture(scope="package")
def redis_server(tmp_path_factory):
    server = RedisServer(tmp_path_factory.mktemp("redis")).start()
    yield server
    server.kill()


@pytest.fixture
def make_rig(redis_server, tmp_path):
    rigs = []

    def make(**settings):
        rigs.append(Rig(redis_server, tmp_path, **settings))
        return rigs[-1]

    yield make
    for rig in reversed(rigs):
        rig.close()


@pytest.fixture
def rig(make_rig):
    return make_rig()
