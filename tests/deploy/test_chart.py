"""What the chart renders from values that it accepts."""

import json
import tomllib

import pytest
import yaml

from pagemill_api.settings import ApiSettings
from pagemill_cli.catalogue import CLIENT_VARIABLES, variables
from pagemill_gpu.hardware import GIB, Gpu
from pagemill_gpu.settings import GpuSettings
from pagemill_gpu.share import share_gpu
from tests.support.chart import CHART, IMAGE, VALUES_FILES, helm, render, selects
from tests.support.processes import ROOT

slow = pytest.mark.slow


def test_the_charts_version_is_the_projects():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version


def test_the_chart_knows_every_setting():
    known = {f"PAGEMILL_{name.upper()}" for name in (CHART / "files/settings.txt").read_text().split()}
    assert known == variables() - set(CLIENT_VARIABLES), "Run: python docs/make_settings.py"


@slow
@pytest.mark.parametrize("file", VALUES_FILES)
def test_a_values_file_lints_and_sets_only_real_settings(file):
    helm("lint", "--strict", CHART, f"--values={CHART / file}", f"--set=image.repository={IMAGE}")
    manifest = render(file=file)
    given = {name for part in manifest.pods for name in manifest.variables(part) if name.startswith("PAGEMILL_")}
    assert "PAGEMILL_REDIS_URL" in given and given <= variables()
    assert {claim["spec"]["accessModes"][0] for claim in manifest.all("PersistentVolumeClaim")} == {"ReadWriteOnce"}


@slow
@pytest.mark.parametrize(("file", "card_gib", "replicas"), [("values-24gb.yaml", 22, 2), ("values-h100.yaml", 79, 4)])
def test_a_gpu_pod_has_the_cpus_for_its_cards_replicas(file, card_gib, replicas):
    limits = render(file=file).container("gpu-worker")["resources"]["limits"]
    card = Gpu("card", "uuid", 0, card_gib * GIB, card_gib * GIB, 9)
    assert share_gpu(GpuSettings(), card, int(2.3 * GIB), limits["cpu"]).replicas == replicas
    assert limits["nvidia.com/gpu"] == 1


@slow
def test_a_gpu_pod_fits_a_spot_notice_and_needs_no_spare_gpu():
    manifest = render(file="values-h100.yaml")
    grace = manifest.pods["gpu-worker"]["spec"]["terminationGracePeriodSeconds"]
    assert int(manifest.variables("gpu-worker")["PAGEMILL_DRAIN_SECONDS"]) + 3 < grace <= 30
    assert manifest.get("Deployment", "gpu-worker")["spec"]["strategy"]["rollingUpdate"]["maxSurge"] == 0


@slow
def test_settings_arrive_as_they_were_written_and_a_parts_own_win():
    manifest = render(
        {
            "image.tag": 20260101,
            "settings": {
                "max_backlog": 5_000_000,
                "result_cache": False,
                "webhook_allowed_networks": ["::1", "10.0.0.0/8"],
            },
            "gpuWorker.settings": {"max_backlog": 7, "prompt": 'Say "$$x$$"\n$(HOME)', "vllm_args": {"seed": 10**7}},
            "api.env": [{"name": "HOME", "value": "/tmp/home"}],
        },
        "values-24gb.yaml",
    )
    api, gpu = manifest.variables("api"), manifest.variables("gpu-worker")
    assert (api["PAGEMILL_MAX_BACKLOG"], gpu["PAGEMILL_MAX_BACKLOG"]) == ("5000000", "7")
    assert (api["PAGEMILL_RESULT_CACHE"], api["PAGEMILL_WEBHOOK_ALLOWED_NETWORKS"]) == ("false", "::1,10.0.0.0/8")
    assert gpu["PAGEMILL_PROMPT"] == 'Say "$$$$x$$$$"\n$$(HOME)'
    assert gpu["PAGEMILL_VLLM_ARGS"] == '{"seed":10000000}'
    assert api["HOME"] == "/tmp/home" and len(api) == len(manifest.container("api")["env"])
    assert manifest.container("gpu-worker")["image"] == f"{IMAGE}:20260101-gpu"


@slow
def test_weights_come_from_a_mirror_or_a_volume():
    def gpu_variables(**values):
        return render({"gpuWorker": values}, "values-24gb.yaml").variables("gpu-worker")

    mirror = {"mirror": "https://hub.example.com"}
    assert gpu_variables(weights=mirror)["HF_ENDPOINT"] == mirror["mirror"]
    assert gpu_variables(weights=mirror, settings={"hub": "modelscope"})["MODELSCOPE_DOMAIN"] == mirror["mirror"]
    assert gpu_variables(weights={"existingClaim": "models", "path": "a/b"})["PAGEMILL_WEIGHTS"] == "/weights/a/b"


@slow
def test_workers_that_use_a_model_server_take_no_gpu():
    settings = {"engine": "openai", "engine_url": "http://vllm:8000/v1"}
    worker = render({"gpuWorker": {"enabled": True, "settings": settings}}).container("gpu-worker")
    assert set(worker["resources"]["limits"]) == {"cpu", "memory"}
    assert not worker["image"].endswith("-gpu")


@slow
def test_what_holds_data_stays_off_spot_nodes_unless_told():
    def avoiding(values):
        pods = render(values, "values-h100.yaml").pods
        return {part for part, pod in pods.items() if "spot" in json.dumps(pod["spec"].get("affinity"))}

    assert avoiding({"redis.affinity": {"podAntiAffinity": {}}}) == {"redis", "image-redis", "store"}
    assert avoiding({"redis.avoidSpotNodes": False}) == {"image-redis", "store"}


@slow
@pytest.mark.parametrize("settings", [{}, {"max_upload_bytes": 3_000_000_000}])
def test_the_ingress_lets_the_largest_upload_through(settings):
    ingress = render({"ingress": {"enabled": True, "host": "a.example.com"}, "settings": settings}).get(
        "Ingress", "api"
    )
    mebibytes = int(ingress["metadata"]["annotations"]["nginx.ingress.kubernetes.io/proxy-body-size"].removesuffix("m"))
    assert 1 << 20 <= (mebibytes << 20) - ApiSettings(**settings).max_upload_bytes <= 2 << 20


@slow
def test_network_policies_admit_only_the_connections_that_are_used():
    outsiders = [{"podSelector": {"matchLabels": {"app": "other"}}}]
    manifest = render({"networkPolicy": {"apiFrom": outsiders, "metricsFrom": outsiders}}, "values-h100.yaml")
    pods = manifest.pods
    admitted = {
        (source, target)
        for policy in manifest.all("NetworkPolicy")
        for rule in policy["spec"]["ingress"]
        for peer in rule["from"]
        for source in pods
        for target in set(pods) - {"test"}
        if selects(policy["spec"]["podSelector"], pods[target])
        and selects(peer["podSelector"], pods[source])
        and {"port": manifest.container(target)["ports"][0]["containerPort"]} in rule["ports"]
    }
    users, data = ("api", "cpu-worker", "gpu-worker"), ("redis", "image-redis", "store")
    assert admitted == {("test", "api"), *((source, target) for source in users for target in data)}


@slow
def test_alerts_and_the_dashboard_are_wrapped_unchanged():
    manifest = render({"monitoring.alerts.enabled": True, "monitoring.dashboard.enabled": True})
    assert manifest.get("PrometheusRule", "alerts")["spec"] == yaml.safe_load((CHART / "files/alerts.yaml").read_text())
    [dashboard] = manifest.get("ConfigMap", "dashboard")["data"].values()
    assert dashboard == (CHART / "files/grafana-dashboard.json").read_text()


@slow
def test_long_release_names_stay_short_and_apart():
    names = [
        {found["metadata"]["name"] for found in render(file="values-h100.yaml", release="r" * 52 + last).objects}
        for last in "ab"
    ]
    assert not names[0] & names[1]
    # A StatefulSet's pods get a label of its name and 11 more characters.
    assert max(map(len, names[0])) + 11 <= 63
