"""Follows a Dockerfile with no container engine: /opt becomes a clean folder, and the commands run on this machine."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from string import Template

from tests.support.processes import ROOT
from tests.support.tools import run

_NEEDS_ROOT = ("apt-get", "useradd")


def instructions(target):
    """The `(keyword, rest)` pairs that build `target`, with those of the stages that it starts from."""
    text = re.sub(r"^#.*\n", "", (ROOT / "Dockerfile").read_text(), flags=re.MULTILINE).replace("\\\n", " ")
    stages, steps = {}, []
    for keyword, rest in (line.split(maxsplit=1) for line in text.splitlines() if line):
        if keyword == "FROM":
            parent, _, name = rest.split()
            steps = stages[name] = list(stages.get(parent, []))
        else:
            steps.append((keyword, rest))
    return stages[target]


def variables(target):
    settings = (word for keyword, rest in instructions(target) if keyword == "ENV" for word in shlex.split(rest))
    return dict(setting.split("=", 1) for setting in settings)


def build(target, folder, **overrides):
    """Runs every step that needs no root, with `overrides` above the image's variables. Returns what each printed.

    This machine's own variables are kept, as they say how to reach its package mirror.
    """
    python = Path(sys._base_executable).resolve()
    (folder / "bin").mkdir()
    (folder / "bin/python").symlink_to(python)
    environment = {**os.environ, "PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    workdir, printed = folder, []
    for keyword, written in instructions(target):
        rest = written.replace("/opt/", f"{folder}/opt/")
        if keyword == "ENV":
            for name, value in (word.split("=", 1) for word in shlex.split(rest)):
                environment[name] = Template(value).substitute(environment)
        elif keyword == "WORKDIR" and rest != written:
            workdir = Path(rest)
            workdir.mkdir(parents=True)
        elif keyword == "COPY":
            _copy(rest.split()[:-1], workdir)
        elif keyword == "RUN" and not rest.startswith(_NEEDS_ROOT):
            command = re.sub(r"^--mount=type=cache\S+", "", rest)
            printed.append(run("sh", "-c", f"exec 2>&1; {command}", cwd=workdir, env=environment | overrides))
    return printed


def _copy(sources, destination):
    allowed = [line[1:] for line in (ROOT / ".dockerignore").read_text().splitlines() if line.startswith("!")]
    for name in [name for name in allowed if (ROOT / name).exists()] if sources == ["."] else sources:
        assert name in allowed, f".dockerignore leaves out {name}"
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, destination / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, destination)
