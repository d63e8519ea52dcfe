"""Programs that the slow tests need on PATH. `.ci/run` installs them."""

import os
import shutil
import subprocess

import pytest


def need(name):
    """The program's path. Without it the test is skipped, except in CI, where that is a failure."""
    if (path := shutil.which(name)) is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"`{name}` is not on PATH")
    return path


class Failed(Exception):
    """A program ended badly. The message is what it printed."""


def run(name, *arguments, **options):
    """What the program printed. `options` are `subprocess.run`'s."""
    done = subprocess.run([need(name), *map(str, arguments)], capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise Failed(done.stdout + done.stderr)
    return done.stdout
