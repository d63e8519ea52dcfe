"""The Helm chart, rendered with no cluster."""

import json
import os
import tempfile

import yaml

from tests.support.processes import ROOT
from tests.support.tools import run

CHART = ROOT / "helm/pagemill"
VALUES_FILES = sorted(path.name for path in CHART.glob("values*.yaml"))
IMAGE = "registry.example.com/pagemill"
OPERATOR_APIS = ("keda.sh/v1alpha1", "monitoring.coreos.com/v1")


def helm(*arguments, values=None, kubeconfig=os.devnull):
    """Knows no cluster but the one in `kubeconfig`."""
    given = () if values is None else ("--values", "-")
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "KUBECONFIG": str(kubeconfig)}
        return run("helm", *arguments, *given, input=json.dumps(values), env=environment)


def nest(values):
    """`{"a.b": 1}` as `{"a": {"b": 1}}`, with an image named."""
    nested = {}
    for path, value in {"image.repository": IMAGE, **values}.items():
        *parents, name = path.split(".")
        place = nested
        for parent in parents:
            place = place.setdefault(parent, {})
        place[name] = value
    return nested


def render(values=None, file="values.yaml", release="pagemill", apis=OPERATOR_APIS):
    options = [f"--values={CHART / file}", "--namespace=mill", *(f"--api-versions={api}" for api in apis)]
    return Manifest(helm("template", release, CHART, *options, values=nest(values or {})))


class Manifest:
    def __init__(self, text):
        self.objects = [found for found in yaml.safe_load_all(text) if found]

    def all(self, *kinds):
        return [found for found in self.objects if found["kind"] in kinds]

    def get(self, kind, part):
        [found] = [found for found in self.all(kind) if part_of(found) == part]
        return found

    @property
    def pods(self):
        """The template of every pod, by part."""
        templates = [workload["spec"]["template"] for workload in self.all("Deployment", "StatefulSet")]
        return {part_of(pod): pod for pod in [*templates, *self.all("Pod")]}

    def container(self, part):
        [container] = self.pods[part]["spec"]["containers"]
        return container

    def variables(self, part):
        return {entry["name"]: entry.get("value", entry.get("valueFrom")) for entry in self.container(part)["env"]}


def part_of(found):
    return found["metadata"]["labels"]["app.kubernetes.io/component"]


def selects(selector, pod):
    labels = pod["metadata"]["labels"]
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(term["key"]) in term["values"] for term in selector.get("matchExpressions", [])
    )
