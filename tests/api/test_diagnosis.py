from datetime import UTC, datetime

import pytest

from pagemill.blocks import Usage
from pagemill.status import Figures, Stage, StageLoad, WorkerStatus
from pagemill_queue.monitoring.diagnosis import diagnose


def bottleneck(gpu_backlog=0, gpu_busy=None, usage=None, workers=(), unserved=(), **loads):
    """Of one CPU worker with 4 slots a stage and one replica with 100, changed as `loads` say."""
    stages = {
        stage: StageLoad(**{"workers": 1, "capacity": 100 if stage is Stage.READ else 4, **loads.get(stage, {})})
        for stage in Stage
    }
    figures = Figures.model_construct(
        stages=stages, pools={"gpu": gpu_backlog}, gpu_busy=gpu_busy, usage=usage or Usage(), unserved=unserved
    )
    return diagnose(figures, workers)


ABSENT = {"workers": 0, "capacity": 0}
FULL = {"gpu_backlog": 900, "read": {"running": 98, "waiting": 20}, "split": {"waiting": 782}}
STARVED = {"gpu_backlog": 900, "read": {"running": 12}, "split": {"waiting": 884, "running": 4}}


@pytest.mark.parametrize(
    ("figures", "code", "words"),
    [
        ({}, "idle", "Nothing"),
        ({"read": ABSENT}, "idle", "Nothing"),
        ({"gpu_backlog": 3, "read": {"running": 3}, "gpu_busy": 0.2}, "none", "keep up"),
        ({**STARVED, "read": ABSENT, "unserved": ["No GPU worker is ready."]}, "no_worker", "No GPU worker"),
        ({**STARVED, "read": ABSENT}, "cpu_workers", "884 pages to lay out"),
        ({"gpu_backlog": 3, "read": ABSENT, "split": {"running": 3}}, "none", "keep up"),
        ({"assemble": {"waiting": 9}}, "cpu_workers", "9 documents to assemble"),
        ({**STARVED, "gpu_busy": 0.3}, "cpu_workers", "884 pages yet to be rendered"),
        ({**STARVED, "gpu_busy": 0.97}, "cpu_workers", "884 pages yet to be rendered"),
        ({**STARVED, "split": {"waiting": 884, "running": 1}, "gpu_busy": 0.97}, "gpu_full", "97%"),
        ({**FULL, "gpu_busy": 0.55}, "replicas", "only 55% busy"),
        (FULL, "replicas", "does not report"),
        ({**FULL, "gpu_busy": 0.96}, "gpu_full", "96%"),
        ({"fast": {"waiting": 50, "running": 4}, "gpu_busy": 0.99}, "cpu_workers", "50 pages to read"),
    ],
)
def test_the_bottleneck_is_named(figures, code, words):
    found = bottleneck(**figures)
    assert (found.code, words in found.message) == (code, True), found
    assert (found.advice is None) == (code in ("idle", "none"))


@pytest.mark.parametrize(
    ("runaways", "tokens", "code"), [(9, 400, "runaway_answers"), (1, 400, "gpu_full"), (9, 50, "gpu_full")]
)
def test_a_full_gpu_is_put_down_to_runaways_only_when_they_are_many_and_costly(runaways, tokens, code):
    usage = Usage(output_tokens=1000, runaways=runaways, runaway_tokens=tokens)
    assert bottleneck(**FULL, gpu_busy=0.99, usage=usage).code == code


def replica(**fields):
    now = datetime.now(UTC)
    return WorkerStatus(id="w", host="gpu-7", stages=[Stage.READ], capacity=100, started_at=now, seen_at=now, **fields)


def test_a_gpu_that_was_idle_until_just_now_is_not_said_to_need_replicas():
    worker = replica(health="ready", engine={"weights": "w", "revision": "1", "gpu_busy": 0.98})
    assert bottleneck(**FULL, gpu_busy=0.2, workers=[worker]).code == "gpu_full"


def test_a_worker_that_is_not_ready_gives_its_reason():
    worker = replica(health="unhealthy", reason="The canary was misread.")
    advice = bottleneck(gpu_backlog=4, read=ABSENT, workers=[worker], unserved=["None is ready."]).advice
    assert advice == "The worker on gpu-7 is unhealthy: The canary was misread."
