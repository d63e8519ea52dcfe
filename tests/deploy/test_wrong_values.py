"""Values that cannot work fail before anything is installed, with a sentence that says why."""

import re

import pytest

from tests.support.chart import render
from tests.support.tools import Failed

pytestmark = pytest.mark.slow

WRONG = {
    "Name the image": {"image.repository": ""},
    "Put that in image.tag": {"image.repository": "registry.example.com:5000/pagemill:1"},
    "Set image.gpuTag": {"image.tag": "1@sha256:abc"},
    "gpuWorker.settings.pages_in_fligth is not a setting": {"gpuWorker.settings.pages_in_fligth": 8},
    "settings.redis_url is the chart's to set. See redis.existingSecret": {"settings.redis_url": "redis://a"},
    "must come once": {"auth.adminKeys": ["default"]},
    "`monitor` is taken": {"auth.keys": ["monitor"]},
    "set store.s3.url": {"store.type": "s3"},
    "Set store.type to s3": {"store.s3.url": "s3://bucket"},
    "a class with ReadWriteMany": {"store.type": "volume"},
    "Set store.type to volume": {"store.volume.existingClaim": "files"},
    "the bundled store has none of your buckets": {"settings.source_prefixes": ["s3://inbox"]},
    "imageRedis.enabled is false": {"imageRedis": {"enabled": False, "existingSecret": "redis"}},
    "twice settings.image_window_bytes": {"settings.image_window_bytes": 2 << 30},
    "gpuWorker.autoscaling.minPods is above maxPods": {"gpuWorker.autoscaling.minPods": 9},
    "At least one CPU worker": {"keda.enabled": True, "cpuWorker.autoscaling.minPods": 0},
    "set api.resources.requests.cpu": {"api.resources.requests.cpu": None},
    "set gpuWorker.settings.engine_url": {"gpuWorker.settings.engine": "openai"},
    "3 replica(s), which need 21 GiB": {"gpuWorker.resources": {"limits": {"cpu": "8500m", "memory": "20.5Gi"}}},
    "6 replica(s), which need 42 GiB": {"gpuWorker.settings.replicas": 6},
    "Each GPU pod gets one GPU": {"gpuWorker.resources.limits": {"nvidia.com/gpu": 2}},
    "for a model that spans several": {"gpuWorker.settings.vllm_args.tensor_parallel_size": 2},
    "remove the mirror": {"gpuWorker.weights": {"existingClaim": "models", "mirror": "https://hub.example.com"}},
    "set gpuWorker.weights.existingClaim": {"gpuWorker.weights.path": "mineru"},
    "Set gpuWorker.cache.type to volume": {"gpuWorker.cache.existingClaim": "cache"},
    "cannot share a ReadWriteOnce cache": {
        "gpuWorker": {"pods": 2, "cache": {"type": "volume", "accessMode": "ReadWriteOnce"}}
    },
    "needs ingress.host": {"ingress.enabled": True},
    "would keep Prometheus from the API": {
        "monitoring.serviceMonitor.enabled": True,
        "networkPolicy.apiFrom": [{"podSelector": {}}],
    },
    # By the schema.
    "replicaCount": {"api.replicaCount": 3},
    "granite-docling": {"gpuWorker.model": "minerU"},
    "cpu": {"cpuWorker.resources.limits.cpu": None},
    "sharedMemory": {"gpuWorker.sharedMemory": "4GB"},
}


@pytest.mark.parametrize("reason", WRONG)
def test_wrong_values_are_refused_with_the_reason(reason):
    with pytest.raises(Failed, match=re.escape(reason)):
        render(WRONG[reason], "values-h100.yaml")


def test_every_missing_operator_is_named_at_once():
    with pytest.raises(Failed, match=r"needs KEDA.*\n.*needs the Prometheus Operator"):
        render({"keda.enabled": True, "monitoring.alerts.enabled": True}, apis=())
