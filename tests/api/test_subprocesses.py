import asyncio
import multiprocessing
import os
import signal
import time
from contextlib import closing

import pytest

from pagemill.errors import NotFound
from pagemill_api import jobs
from pagemill_api.subprocesses import JobFailed, Subprocesses
from tests.support.processes import until


async def test_a_job_that_hangs_or_crashes_fails_alone():
    with closing(Subprocesses(1, deadline=1)) as pool:
        runs = pool.run(time.sleep, 600), pool.run(os._exit, 9), pool.run(abs, -3)
        hung, crashed, fine = await asyncio.gather(*runs, return_exceptions=True)
    assert (type(hung), type(crashed), fine) == (JobFailed, JobFailed, 3)
    assert "more than 1 seconds" in str(hung) and "crashed" in str(crashed)


async def test_the_pool_recovers_when_an_idle_process_is_killed():
    with closing(Subprocesses(1, deadline=30)) as pool:
        killed = await pool.run(os.getpid)
        os.kill(killed, signal.SIGKILL)
        until(lambda: killed not in [child.pid for child in multiprocessing.active_children()])
        assert await pool.run(os.getpid) != killed


@pytest.mark.timeout(120)
async def test_a_job_that_is_cancelled_gives_up_its_process():
    with closing(Subprocesses(1, deadline=600)) as pool:
        await pool.run(os.getpid)
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(pool.run(time.sleep, 600), 0.1)
        assert await pool.run(abs, -3) == 3


async def test_a_process_is_replaced_after_so_many_jobs(monkeypatch):
    monkeypatch.setattr("pagemill_api.subprocesses._JOBS_PER_PROCESS", 2)
    with closing(Subprocesses(1, deadline=30)) as pool:
        first, second, third = [await pool.run(os.getpid) for _ in range(3)]
    assert first == second != third


def test_a_document_deleted_before_its_preview_is_drawn_is_not_found(tmp_path):
    with pytest.raises(NotFound):
        jobs.preview(tmp_path / "erased", None, 1, 800, 0)
