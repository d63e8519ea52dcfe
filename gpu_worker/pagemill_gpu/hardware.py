"""The GPUs of this machine, asked of the driver so that neither torch nor a CUDA context is needed."""

import os
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec

import pynvml

GIB = 1 << 30
_OLDEST_DRIVER = 580  # The locked vLLM is built for CUDA 13.


@dataclass(frozen=True)
class Gpu:
    name: str
    uuid: str
    index: int
    free_bytes: int
    total_bytes: int
    generation: int
    """The major part of its compute capability."""

    @property
    def has_bfloat16(self) -> bool:
        return self.generation >= 8

    def busy(self) -> float | None:
        """The share of the last moment in which it ran a kernel."""
        try:
            return float(pynvml.nvmlDeviceGetUtilizationRates(pynvml.nvmlDeviceGetHandleByIndex(self.index)).gpu) / 100
        except pynvml.NVMLError:
            return None


@cache
def _driver_version() -> str | None:
    try:
        pynvml.nvmlInit()
        return str(pynvml.nvmlSystemGetDriverVersion())
    except pynvml.NVMLError:
        return None


def _describe(index: int) -> Gpu:
    handle = pynvml.nvmlDeviceGetHandleByIndex(index)
    memory = pynvml.nvmlDeviceGetMemoryInfo(handle)
    generation, _ = pynvml.nvmlDeviceGetCudaComputeCapability(handle)
    name, uuid = pynvml.nvmlDeviceGetName(handle), pynvml.nvmlDeviceGetUUID(handle)
    return Gpu(name, uuid, index, memory.free, memory.total, generation)


def visible_gpus() -> list[Gpu]:
    """Those that `CUDA_VISIBLE_DEVICES` leaves to this process; none without a driver."""
    if _driver_version() is None:
        return []
    gpus = [_describe(index) for index in range(pynvml.nvmlDeviceGetCount())]
    return select_gpus(gpus, os.environ.get("CUDA_VISIBLE_DEVICES"))


def select_gpus(gpus: list[Gpu], visible: str | None) -> list[Gpu]:
    if visible is None:
        return gpus
    names = [name.strip() for name in visible.split(",") if name.strip()]
    return [gpu for name in names for gpu in gpus if name == str(gpu.index) or gpu.uuid.startswith(name)]


def driver_problem() -> str | None:
    version = _driver_version()
    if version is None:
        return "No NVIDIA driver answers on this machine."
    if int(version.split(".")[0]) < _OLDEST_DRIVER:
        return f"The NVIDIA driver is {version}, and vLLM needs {_OLDEST_DRIVER} or later."
    return None


def vllm_installed() -> bool:
    return find_spec("vllm") is not None
