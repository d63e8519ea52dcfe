"""Other projects' clients of MinerU, each in an environment of its own that holds only what it imports."""

import hashlib
import os
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from tests.support.processes import ROOT

CLIENTS = ROOT / "tests/mineru/clients"
_OFFLINE = {
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "ANONYMIZED_TELEMETRY": "false",
    "DO_NOT_TRACK": "1",
    "LANGSMITH_TRACING": "false",
}


class RealClient:
    """Installs `clients/NAME.txt` under .tools, unless that has been done."""

    def __init__(self, name):
        pins = CLIENTS / f"{name}.txt"
        self._folder = ROOT / ".tools/mineru-clients" / name
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        stamp = self._folder / hashlib.sha256(pins.read_bytes() + sys.executable.encode()).hexdigest()
        with FileLock(self._folder.with_suffix(".lock")):
            if not stamp.exists():
                _uv("venv", "--clear", "--no-project", "--python", sys.executable, self._folder)
                _uv("pip", "install", "--no-deps", "--python", self._folder, "-r", pins)
                stamp.touch()

    def run(self, program, *args, cwd, **variables):
        """It gets none of our environment, so no proxy or key, and `sitecustomize` keeps it on loopback."""
        environment = {"HOME": str(cwd), "PYTHONPATH": str(CLIENTS), **_OFFLINE}
        command = [self._folder / "bin" / program, *map(str, args)]
        return subprocess.run(command, cwd=cwd, env=environment | variables, capture_output=True, text=True)


def _uv(*args):
    if not shutil.which("uv"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("uv is not installed")
    # Outside the checkout, whose pyproject.toml would constrain the versions.
    done = subprocess.run(["uv", "--quiet", *map(str, args)], cwd="/", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
