"""`serve` and `worker` as whole processes: stopping, crashing and probing them."""

import os
import signal
import time

import httpx
import pytest

from pagemill import Client
from tests.support.commands import FAKE_MODEL, alive, answer, pagemill, running, serving
from tests.support.fake_engine import Controls
from tests.support.marked import marked_pdf, markers_in
from tests.support.processes import RedisServer, free_port, until

pytestmark = pytest.mark.slow


def test_after_kill_9_a_new_serve_finishes_the_work_and_ctrl_c_leaves_nothing(tmp_path):
    folder = tmp_path / ("a folder whose path is too long for a socket " * 3)
    engine = Controls(tmp_path / "engine")
    settings = {**FAKE_MODEL, "FAKE_ENGINE_DIR": engine.folder, "result_cache": False}
    engine.set("hold", 3, 4)
    with serving(folder, **settings) as serve:
        client = Client(serve.url)
        id = client.submit(marked_pdf(tmp_path / "a.pdf", 4), mode="vlm").id
        serve.wait_for(lambda: client.status(id).pages_done == 2)
        family = serve.descendants()
        serve.process.kill()
        until(lambda: not alive(family), 30)
    engine.clear(3, 4)

    with serving(folder, **settings) as serve:
        assert markers_in(Client(serve.url).result(id).markdown) == [1, 2, 3, 4]
        assert engine.markers() == [1, 2, 3, 4]
        family = serve.descendants()
        os.killpg(serve.process.pid, signal.SIGINT)
        assert serve.process.wait(90) == 0
        until(lambda: not alive(family), 10)
        assert "Traceback" not in serve.output


def test_readiness_follows_the_engine_and_liveness_outlasts_redis(tmp_path, request):
    redis, engine, port = RedisServer(tmp_path / "redis").start(), Controls(tmp_path / "engine"), free_port()
    request.addfinalizer(redis.kill)
    url = f"http://127.0.0.1:{port}"
    settings = {**FAKE_MODEL, "FAKE_ENGINE_DIR": engine.folder, "data_dir": tmp_path, "redis_url": redis.url}
    with running(tmp_path / "log", "worker", "gpu", worker_port=port, **settings) as worker:
        worker.wait_for(lambda: answer(f"{url}/readyz") == 200)
        assert "pagemill_worker" in httpx.get(f"{url}/metrics", trust_env=False).text

        (replica,) = (process for process in worker.descendants() if "pagemill_gpu.worker" in process.cmdline())
        engine.kill_engine(replica.pid)
        died = time.monotonic()
        worker.wait_for(lambda: answer(f"{url}/readyz") == 503)
        assert time.monotonic() - died < 10
        worker.wait_for(lambda: answer(f"{url}/readyz") == 200)
        assert not alive([replica])

        redis.kill()
        worker.wait_for(lambda: answer(f"{url}/readyz") == 503)
        assert answer(f"{url}/healthz") == 200
        worker.process.terminate()
        assert worker.process.wait(60) == 0


@pytest.mark.parametrize(
    ("command", "settings", "advice"),
    [
        (["serve"], {"PATH": "/nowhere"}, "brew install redis"),
        (["serve"], {"model": "mineru"}, "no NVIDIA GPU was found"),
        (["serve", "--host", "0.0.0.0"], {}, "PAGEMILL_API_KEYS"),
        (["worker", "cpu"], {}, "PAGEMILL_REDIS_URL"),
    ],
)
def test_what_cannot_start_says_what_to_do_in_one_line(tmp_path, command, settings, advice):
    run = pagemill(*command, data_dir=tmp_path, port=free_port(), **settings)
    assert (run.returncode, run.stderr.count("\n")) == (1, 1), run.stderr
    assert advice in run.stderr
