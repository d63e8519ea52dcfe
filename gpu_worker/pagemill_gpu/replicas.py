"""How many engines share each GPU, and what memory and threads each gets."""

from dataclasses import dataclass

from pagemill.errors import Misconfigured
from pagemill_gpu import hardware, weights
from pagemill_gpu.hardware import GIB, Gpu
from pagemill_gpu.settings import GpuSettings
from pagemill_queue.cpus import cpu_limit

_MOST_REPLICAS = 4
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


def share_gpu(settings: GpuSettings, gpu: Gpu, weight_bytes: int, cpus: int) -> Share:
    """Spend memory on replicas: past what the pages in flight need, more KV cache changes nothing."""
    budget = min(gpu.free_bytes * 0.97, (settings.gpu_memory_gb or float("inf")) * GIB)
    widened = settings.dtype == "float32" or (settings.dtype == "auto" and not gpu.has_bfloat16)
    fixed = weight_bytes * (2 if widened else 1) + _WORKSPACE
    chosen = int((settings.kv_cache_gb or 0) * GIB)
    fitting = int(budget // (fixed + (chosen or _USEFUL_KV)))
    replicas = settings.replicas or max(1, min(_MOST_REPLICAS, fitting, cpus // CPUS_PER_REPLICA))
    room = budget / replicas - fixed
    if room < (chosen or _LEAST_KV):
        need = replicas * (fixed + (chosen or _LEAST_KV))
        raise Misconfigured(
            f"{replicas} replica(s) need {need / GIB:.1f} GiB on the {gpu.name}, and {budget / GIB:.1f} GiB is to be "
            "had. Free the GPU, lower PAGEMILL_REPLICAS, or raise PAGEMILL_GPU_MEMORY_GB."
        )
    wanted = settings.pages_in_flight * _KV_PER_PAGE * max(1.0, weight_bytes / _SMALL_MODEL)
    return Share(replicas, chosen or int(min(room, max(wanted, _LEAST_KV))))


def plan_replicas(settings: GpuSettings) -> list[dict[str, str]]:
    """What to add to the environment of each replica's process. Downloads the weights, once for all of them."""
    # An engine of the operator's own is placed on the GPUs like vLLM, if it has weights to load.
    on_gpus = settings.engine == "vllm" or (
        settings.engine != "openai" and settings.weights and hardware.visible_gpus()
    )
    if not on_gpus:
        return [{} for _ in range(settings.replicas or 1)]
    gpus = usable_gpus()
    folder = weights.locate(settings, download=True)
    # A model that is told to span GPUs takes them in groups.
    span = settings.vllm_args.get("tensor_parallel_size", 1)
    if span > len(gpus):
        raise Misconfigured(f"PAGEMILL_VLLM_ARGS: tensor_parallel_size is {span}, but {len(gpus)} GPU(s) are visible.")
    plan: list[dict[str, str]] = []
    for start in range(0, len(gpus) - span + 1, span):
        group = gpus[start : start + span]
        tightest = min(group, key=lambda gpu: gpu.free_bytes)
        share = share_gpu(settings, tightest, weights.size_bytes(folder) // span, cpu_limit() // len(gpus))
        environment = {
            "CUDA_DEVICE_ORDER": "PCI_BUS_ID",  # The driver's order, which `Gpu.index` follows.
            "CUDA_VISIBLE_DEVICES": ",".join(str(gpu.index) for gpu in group),
            "PAGEMILL_KV_CACHE_GB": f"{share.kv_cache_bytes / GIB:.3f}",
            # Each library would otherwise start a thread for every core of the host, in every replica.
            "OMP_NUM_THREADS": "1",
            "TOKENIZERS_PARALLELISM": "false",
            # A page's pixels pass through several buffers of 10 MB or so. Left alone, glibc maps each afresh and the
            # kernel has to fault it in.
            "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
            "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
        }
        plan += [dict(environment) for _ in range(share.replicas)]
    return plan


def usable_gpus() -> list[Gpu]:
    """The visible GPUs, or the reason why vLLM cannot run here."""
    instead = "Use mode fast, or set PAGEMILL_ENGINE=openai to use a server elsewhere."
    if problem := hardware.driver_problem():
        raise Misconfigured(f"{problem} {instead}")
    if not (gpus := hardware.visible_gpus()):
        raise Misconfigured(f"No GPU is visible; check CUDA_VISIBLE_DEVICES. {instead}")
    if not hardware.vllm_installed():
        raise Misconfigured("vLLM is not installed. Install Pagemill with its `gpu` extra.")
    return gpus
