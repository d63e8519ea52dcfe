"""The Dockerfile's install steps in a clean folder, the Compose file and the workflow. No container is run."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pagemill_cli.catalogue import variables
from tests.support import dockerfile
from tests.support.chart import render
from tests.support.processes import ROOT
from tests.support.tools import Failed, run

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1200)]

LOCKED = set(re.findall(r"^([\w.-]+==\S+)", (ROOT / "requirements.lock").read_text(), re.MULTILINE))
# Compiling takes longer than all the rest. A company's mirror needs the system's certificates.
HERE = {"UV_COMPILE_BYTECODE": "0", "UV_LINK_MODE": "hardlink", "UV_SYSTEM_CERTS": "1"}


def packages(printed):
    return set(re.findall(r"^ \+ (\S+==\S+)", printed, re.MULTILINE))


@pytest.fixture(scope="module")
def cpu_image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    yield folder / "opt", packages("".join(dockerfile.build("cpu", folder, **HERE)))
    shutil.rmtree(folder)


def test_the_cpu_image_holds_locked_packages_and_no_torch(cpu_image):
    opt, installed = cpu_image
    assert {pin.partition("==")[0] for pin in installed - LOCKED} == {"pagemill"}
    assert not [pin for pin in installed if pin.startswith(("torch", "vllm", "nvidia-cu", "pytest"))]
    # The wheel has all of the source: Lua scripts and the dashboard's files too.
    [site] = opt.glob("pagemill/lib/python*/site-packages")
    for package in [opt / "source/pagemill", *opt.glob("source/*/pagemill_*")]:
        files = [path.relative_to(package.parent) for path in package.rglob("*") if path.is_file()]
        assert [file for file in files if not (site / file).exists()] == []


def test_the_cpu_image_parses_a_pdf_and_writes_nothing_to_itself(cpu_image, tmp_path):
    opt, _ = cpu_image
    before = set(opt.rglob("*"))
    environment = {"HOME": str(tmp_path), "PATH": "/usr/bin:/bin", "PYTHONDONTWRITEBYTECODE": "1"}
    command = [opt / "pagemill/bin/pagemill", "parse", ROOT / "samples/sample.pdf", "-o", "out", "--mode", "fast"]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert "A Year at the Water Mill" in (tmp_path / "out/sample/sample.md").read_text()
    assert set(opt.rglob("*")) == before


@pytest.mark.skipif(sys.platform != "linux", reason="vLLM is for Linux")
def test_the_gpu_image_resolves_to_locked_packages(cpu_image):
    """Only resolved, as they are several gigabytes."""
    opt, _ = cpu_image
    [step] = [rest for _, rest in dockerfile.instructions("gpu") if "--extra gpu" in rest]
    command = f"{opt}/pagemill/bin/{step.split(maxsplit=1)[1]} --dry-run 2>&1"
    environment = {**os.environ, **HERE, "VIRTUAL_ENV": str(opt / "pagemill")}
    wanted = packages(run("sh", "-c", command, cwd=opt / "source", env=environment))
    assert {"vllm", "torch", "triton"} <= {pin.partition("==")[0] for pin in wanted}
    assert wanted <= LOCKED


@pytest.mark.parametrize(("target", "part"), [("cpu", "api"), ("cpu", "cpu-worker"), ("gpu", "gpu-worker")])
def test_a_pod_runs_as_its_images_user_and_can_write_every_cache(target, part):
    manifest = render(file="values-h100.yaml")
    user = manifest.pods[part]["spec"]["securityContext"]
    assert dict(dockerfile.instructions(target))["USER"] == "{runAsUser}:{runAsGroup}".format(**user)
    writable = [mount["mountPath"] for mount in manifest.container(part)["volumeMounts"] if not mount.get("readOnly")]
    given = dockerfile.variables(target) | manifest.variables(part)
    folders = [value for name, value in given.items() if re.search("HOME$|CACHE|_DIR$", name)]
    assert folders and all(any(map(Path(folder).is_relative_to, writable)) for folder in folders)


def compose(folder, dotenv, *options):
    """The services, as Compose understands them. `config` asks no Docker daemon."""
    shutil.copy(ROOT / "compose.yaml", folder)
    if dotenv:
        (folder / ".env").write_text(dotenv)
    environment = {"HOME": str(folder), "DOCKER_HOST": f"unix://{folder}/none"}
    return json.loads(run("docker-compose", *options, "config", "--format=json", cwd=folder, env=environment))[
        "services"
    ]


def test_compose_needs_no_gpu_and_publishes_only_the_api_on_loopback(tmp_path):
    services = compose(tmp_path, "")
    assert set(services) == {"api", "cpu-worker", "redis", "image-redis"}
    published = [(name, port["host_ip"]) for name, service in services.items() for port in service.get("ports", [])]
    assert published == [("api", "127.0.0.1")]


def test_compose_gives_every_part_the_same_settings(tmp_path):
    services = compose(tmp_path, "PAGEMILL_MODEL=mineru\nPAGEMILL_MAX_PAGES=7\n", "--profile=gpu")
    settings = services["api"]["environment"]
    assert settings == services["cpu-worker"]["environment"] == services["gpu-worker"]["environment"]
    assert (settings["PAGEMILL_MODEL"], settings["PAGEMILL_MAX_PAGES"]) == ("mineru", "7")
    assert set(settings) <= variables()


def test_composes_gpu_worker_says_when_the_api_has_no_model(tmp_path):
    worker = compose(tmp_path, "", "--profile=gpu")["gpu-worker"]
    command = [word.replace("$$", "$") for word in worker["entrypoint"] + worker["command"]]
    with pytest.raises(Failed, match="PAGEMILL_MODEL=mineru"):
        run(*command, env=worker["environment"])


def test_the_workflows_pass_actionlint():
    assert run("actionlint", *(ROOT / ".github/workflows").iterdir()) == ""
