"""`helm install`, `upgrade` and `uninstall` against a real kube-apiserver, under the restricted Pod Security level."""

import base64
import os
import subprocess

import pytest

from tests.support.chart import VALUES_FILES, Manifest
from tests.support.kubernetes import Namespace, run_kubernetes
from tests.support.tools import Failed

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

EVERY_OPTION = {
    "image.tag": "next",
    "image.pullSecrets": ["puller"],
    "auth.adminKeys": ["ops"],
    "keda.enabled": True,
    "ingress": {"enabled": True, "host": "mill.example.com", "path": "/mill", "tlsSecret": "tls", "className": "nginx"},
    "monitoring.serviceMonitor": {"enabled": True, "labels": {"release": "prometheus"}},
    "monitoring.alerts.enabled": True,
    "monitoring.dashboard.enabled": True,
    "networkPolicy.apiFrom": [{"podSelector": {}}],
    "networkPolicy.metricsFrom": [{"namespaceSelector": {"matchLabels": {"team": "monitoring"}}}],
    "networkPolicy.egress": [{"ports": [{"port": 443}]}],
    "gpuWorker.cache": {"type": "volume", "storageClass": "shared"},
    "gpuWorker.weights": {"existingClaim": "models", "path": "mineru"},
    "gpuWorker.podLabels": {"team": "mill"},
    "gpuWorker.settings": {"max_num_batched_tokens": 32768, "vllm_args": {"max_model_len": 8192}},
}
KINDS = "deploy,sts,svc,secret,cm,sa,pvc,hpa,pdb,netpol,ing,scaledobjects,triggerauthentications,servicemonitors"


@pytest.fixture(scope="module")
def kubeconfig(tmp_path_factory):
    with run_kubernetes(tmp_path_factory.mktemp("kubernetes")) as path:
        yield path


@pytest.fixture
def namespace(kubeconfig):
    return Namespace(kubeconfig)


def installed(namespace):
    return Manifest(namespace.helm("get", "manifest", "pagemill") + namespace.helm("get", "hooks", "pagemill"))


def as_pod(template):
    metadata = {"generateName": "pod-", "labels": template["metadata"]["labels"]}
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": template["spec"]}


def admit_pods(namespace):
    """Pod Security refuses pods, and not the workloads that make them, so do the controllers' part."""
    pods = installed(namespace).pods.values()
    assert namespace.create(*map(as_pod, pods)).count("created") == len(pods) >= 3


def secrets(namespace):
    found = namespace.get("secrets", "--field-selector=type=Opaque")["items"]
    return {key: base64.b64decode(value).decode() for secret in found for key, value in secret["data"].items()}


def secret(name, **entries):
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": entries}


@pytest.mark.parametrize("file", VALUES_FILES)
def test_each_values_file_installs_upgrades_and_uninstalls(namespace, file):
    namespace.release("install", file=file)
    admit_pods(namespace)
    first = secrets(namespace)

    namespace.release("upgrade", EVERY_OPTION, file)
    admit_pods(namespace)
    assert secrets(namespace).items() > first.items()
    assert namespace.get("deployment/pagemill-api")["spec"]["template"]["spec"]["containers"][0]["image"].endswith(
        "next"
    )
    # Helm 3 lets the server drop a misspelt field in silence.
    manifest = namespace.helm("get", "manifest", "pagemill")
    namespace.kubectl(
        "apply",
        "--server-side",
        "--force-conflicts",
        "--dry-run=server",
        "--validate=strict",
        "--filename=-",
        input=manifest,
    )

    namespace.helm("uninstall", "pagemill")
    left = namespace.kubectl("get", KINDS, "--selector=app.kubernetes.io/name=pagemill", "--output=name").split()
    assert left == ["persistentvolumeclaim/pagemill-redis", "persistentvolumeclaim/pagemill-store"]


def test_the_namespace_refuses_a_pod_that_is_not_restricted(namespace):
    namespace.release("install")
    pod = as_pod(installed(namespace).pods["api"])
    del pod["spec"]["containers"][0]["securityContext"]
    with pytest.raises(Failed, match='violates PodSecurity "restricted'):
        namespace.create(pod)


def test_a_new_install_finds_the_volumes_of_the_last(namespace):
    namespace.release("install")
    before = namespace.get("pvc/pagemill-store")["metadata"]["uid"]
    namespace.helm("uninstall", "pagemill")
    namespace.release("install")
    assert namespace.get("pvc/pagemill-store")["metadata"]["uid"] == before


def test_the_notes_fetch_the_key(namespace):
    notes = namespace.release("install", {"auth.keys": ["team.a", "b"]})
    [line] = [line for line in notes.splitlines() if "KEY=" in line]
    environment = {"PATH": os.environ["PATH"], "HOME": namespace.kubeconfig.parent, "KUBECONFIG": namespace.kubeconfig}
    key = subprocess.check_output(["sh", "-c", f"{line}; echo $KEY"], env=environment, text=True)
    assert key.strip() == secrets(namespace)["team.a"]
    assert "http://localhost:8000/v1/documents" in notes


def test_an_upgrade_leaves_the_number_of_pods_to_the_autoscalers(namespace):
    namespace.release("install", {"keda.enabled": True}, "values-h100.yaml")
    namespace.kubectl("scale", "deployments", "--all", "--replicas=5")
    namespace.release("upgrade", {"keda.enabled": True, "image.tag": "next"}, "values-h100.yaml")
    assert [found["spec"]["replicas"] for found in namespace.get("deployments")["items"]] == [5, 5, 5]


def test_secrets_redis_and_a_bucket_of_the_operators_own(namespace):
    values = {
        "auth.existingSecret": "keys",
        "auth.existingInternalSecret": "internal",
        "redis.existingSecret": "redis",
        "imageRedis.existingSecret": "redis",
        "store": {"type": "s3", "s3": {"url": "s3://bucket/mill", "region": "eu-west-1", "existingSecret": "aws"}},
    }
    namespace.create(secret("keys", wrong="a"), secret("redis", url="redis://redis.example.com"))
    with pytest.raises(Failed, match="The Secret keys needs an entry named default"):
        namespace.release("install", values, "values-24gb.yaml")

    namespace.release("install", {**values, "auth.keys": ["wrong"]}, "values-24gb.yaml")
    admit_pods(namespace)
    assert not installed(namespace).all("Secret", "StatefulSet", "PersistentVolumeClaim")
