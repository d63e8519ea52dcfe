"""Preparing a CPU worker's child processes. Each imports only the libraries of its own stage."""

import importlib
import os

from pagemill.runtime.logs import configure_logs
from pagemill.settings import Settings
from pagemill.status import Stage

_MODULES = {
    Stage.SPLIT: ("pagemill.pipeline.start",),
    Stage.FAST: ("pagemill.pipeline.start",),
    Stage.ASSEMBLE: ("pagemill.assemble", "pagemill.export"),
}


def prepare(stage: Stage) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # There is a process for each CPU already.
    if stage is Stage.FAST:
        os.nice(10)  # OCR gives way to whatever feeds a GPU.
    configure_logs(Settings.load())
    for module in _MODULES[stage]:
        importlib.import_module(module)
