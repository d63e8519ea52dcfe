import asyncio
import os
import signal
import time
from contextlib import closing

import pytest

from pagemill.errors import NotFound
from pagemill_api import jobs
from pagemill_api.subprocesses import JobFailed, Subprocesses


async def test_a_job_that_hangs_or_crashes_fails_alone():
    with closing(Subprocesses(1, deadline=1)) as pool:
        runs = pool.run(time.sleep, 600), pool.run(os._exit, 9), pool.run(abs, -3)
        hung, crashed, fine = await asyncio.gather(*runs, return_exceptions=True)
    assert (type(hung), type(crashed), fine) == (JobFailed, JobFailed, 3)
    assert "more than 1 seconds" in str(hung) and "crashed" in str(crashed)


@pytest.mark.timeout(60)
async def test_the_pool_recovers_when_an_idle_process_is_killed():
    with closing(Subprocesses(1, deadline=30)) as pool:
        killed = answer = await pool.run(os.getpid)
        os.kill(killed, signal.SIGKILL)
        while answer == killed:
            answer = await pool.run(os.getpid)
        assert await pool.run(abs, -3) == 3


def test_a_document_deleted_before_its_preview_is_drawn_is_not_found(tmp_path):
    with pytest.raises(NotFound):
        jobs.preview(tmp_path / "erased", None, 1, 800, 0)
