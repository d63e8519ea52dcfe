"""How many engines share a GPU, and what memory and pages each gets."""

from dataclasses import dataclass

from pagemill.errors import Misconfigured
from pagemill_gpu.hardware import GIB, Gpu
from pagemill_gpu.settings import GpuSettings

_MOST_REPLICAS = 4
_MOST_LEAN_REPLICAS = 3
"""They ask less of the host, so three take the pages of four, in larger decoding steps. Two leave an H100 waiting."""
CPUS_PER_REPLICA = 3  # The engine's loop, our event loop, and image preparation.
_WORKSPACE = 4.5 * GIB  # The CUDA context, graphs, and a full step's activations and logits.
_KV_PER_PAGE = 48 << 20  # For a small model; larger ones need more in proportion.
_SMALL_MODEL = 2.5 * GIB
_LEAST_KV = 1 * GIB
_USEFUL_KV = 3 * GIB  # Another replica with less than this would take more than it gives.


@dataclass(frozen=True)
class Share:
    replicas: int
    kv_cache_bytes: int
    pages_in_flight: int


def share_gpu(settings: GpuSettings, gpu: Gpu, weight_bytes: int, cpus: int, *, is_lean: bool = False) -> Share:
    """Spend memory on replicas: past what the pages in flight need, more KV cache changes nothing."""
    budget = min(gpu.free_bytes * 0.97, (settings.gpu_memory_gb or float("inf")) * GIB)
    widened = settings.dtype == "float32" or (settings.dtype == "auto" and not gpu.has_bfloat16)
    fixed = weight_bytes * (2 if widened else 1) + _WORKSPACE
    chosen = int((settings.kv_cache_gb or 0) * GIB)
    fitting = int(budget // (fixed + (chosen or _USEFUL_KV)))
    replicas = settings.replicas or max(1, min(_MOST_REPLICAS, fitting, cpus // CPUS_PER_REPLICA))
    pages = settings.pages_in_flight
    all_defaults = not (settings.replicas or chosen or "pages_in_flight" in settings.model_fields_set)
    if is_lean and all_defaults and replicas == _MOST_REPLICAS:
        replicas, pages = _MOST_LEAN_REPLICAS, pages * _MOST_REPLICAS // _MOST_LEAN_REPLICAS
    room = budget / replicas - fixed
    if room < (chosen or _LEAST_KV):
        need = replicas * (fixed + (chosen or _LEAST_KV))
        raise Misconfigured(
            f"{replicas} replica(s) need {need / GIB:.1f} GiB on the {gpu.name}, and {budget / GIB:.1f} GiB is to be "
            "had. Free the GPU, lower PAGEMILL_REPLICAS, or raise PAGEMILL_GPU_MEMORY_GB."
        )
    wanted = pages * _KV_PER_PAGE * max(1.0, weight_bytes / _SMALL_MODEL)
    return Share(replicas, chosen or int(min(room, max(wanted, _LEAST_KV))), pages)
