"""A real etcd and kube-apiserver on loopback. With no controllers or nodes, objects are checked and kept, never run."""

import json
import secrets
from contextlib import ExitStack, contextmanager, suppress

import yaml

from tests.support.chart import CHART, helm, nest
from tests.support.processes import ROOT, Process, free_port, until
from tests.support.tools import Failed, need, run

_PUBLISHED_CRDS = ROOT.parent / "shared/kubernetes"
_CUSTOM_KINDS = {
    "ScaledObject": "keda.sh/v1alpha1",
    "TriggerAuthentication": "keda.sh/v1alpha1",
    "ServiceMonitor": "monitoring.coreos.com/v1",
    "PrometheusRule": "monitoring.coreos.com/v1",
}


class Namespace:
    """A new one, which enforces the restricted Pod Security level."""

    def __init__(self, kubeconfig):
        self.kubeconfig, self.name = kubeconfig, f"mill-{secrets.token_hex(4)}"
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        self.create({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": self.name, "labels": labels}})
        self.create({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}})

    def kubectl(self, *arguments, **options):
        return _kubectl(self.kubeconfig, "--namespace", self.name, *arguments, **options)

    def create(self, *objects):
        return self.kubectl("create", "--validate=strict", "--filename=-", input=yaml.safe_dump_all(objects))

    def get(self, *what):
        return json.loads(self.kubectl("get", *what, "--output=json"))

    def helm(self, *arguments, **options):
        return helm("--namespace", self.name, *arguments, kubeconfig=self.kubeconfig, **options)

    def release(self, verb, values=None, file="values.yaml"):
        """Install or upgrade the chart. Returns what Helm printed."""
        return self.helm(verb, "pagemill", CHART, "--values", CHART / file, values=nest(values or {}))


@contextmanager
def run_kubernetes(folder):
    """Gives the path of its kubeconfig."""
    store, peers, api = (f"127.0.0.1:{free_port()}" for _ in range(3))
    token, key = secrets.token_hex(16), folder / "accounts.key"
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    run("openssl", "genrsa", "-out", key, 2048)
    etcd = [need("etcd"), f"--data-dir={folder / 'etcd'}", f"--initial-cluster=default=http://{peers}"]
    etcd += [f"--listen-client-urls=http://{store}", f"--advertise-client-urls=http://{store}"]
    etcd += [f"--listen-peer-urls=http://{peers}", f"--initial-advertise-peer-urls=http://{peers}"]
    apiserver = [need("kube-apiserver"), f"--etcd-servers=http://{store}", f"--cert-dir={folder}"]
    apiserver += ["--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={api.split(':')[1]}"]
    apiserver += [f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"]
    apiserver += [f"--service-account-issuer=https://{api}", f"--token-auth-file={folder / 'tokens.csv'}"]
    apiserver += ["--authorization-mode=RBAC", "--service-cluster-ip-range=10.0.0.0/24", "--watch-cache=false"]
    # With no controllers, nothing would publish the server's address or take the finalizer off a deleted claim.
    apiserver += ["--endpoint-reconciler-type=none", "--disable-admission-plugins=StorageObjectInUseProtection"]

    kubeconfig = folder / "kubeconfig"
    kubeconfig.touch(mode=0o600)
    kubeconfig.write_text(json.dumps(_kubeconfig(f"https://{api}", folder / "apiserver.crt", token)))
    with ExitStack() as stack:
        servers = [Process(etcd, folder / "etcd.log"), Process(apiserver, folder / "apiserver.log")]
        for server in servers:
            stack.callback(server.start().kill)
        until(lambda: _is_ready(kubeconfig, servers), 240, "kube-apiserver")
        _kubectl(kubeconfig, "create", "--filename=-", input=yaml.safe_dump_all(_crds()))
        _kubectl(kubeconfig, "wait", "crd", "--all", "--for=condition=Established", "--timeout=120s")
        yield kubeconfig


def _kubectl(kubeconfig, *arguments, **options):
    return run(
        "kubectl", "--kubeconfig", kubeconfig, "--cache-dir", kubeconfig.with_name("cache"), *arguments, **options
    )


def _kubeconfig(server, authority, token):
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "test", "cluster": {"server": server, "certificate-authority": str(authority)}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
        "current-context": "test",
    }


def _is_ready(kubeconfig, servers):
    for server in servers:
        assert server.exit_status is None, server.log.read_text()[-3000:]
    with suppress(Failed):
        return _kubectl(kubeconfig, "get", "--raw=/readyz")


def _crds():
    """An operator's own definition where it lies beside the checkout, and otherwise one that accepts any spec."""
    published = [yaml.safe_load(path.read_text()) for path in _PUBLISHED_CRDS.glob("*.yaml")]
    by_kind = {crd["spec"]["names"]["kind"]: crd for crd in published}
    return [by_kind.get(kind) or _lenient_crd(kind, *api.split("/")) for kind, api in _CUSTOM_KINDS.items()]


def _lenient_crd(kind, group, version):
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
        },
    }
