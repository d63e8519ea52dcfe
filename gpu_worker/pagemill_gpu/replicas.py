"""The replicas of a GPU worker: the GPU, memory and threads that each is started with."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from pagemill.errors import Misconfigured
from pagemill.runtime.cpus import cpu_limit
from pagemill_gpu import hardware, lean, weights
from pagemill_gpu.bytecode import bytecode_environment
from pagemill_gpu.engines.vllm_args import engine_arguments
from pagemill_gpu.hardware import GIB, Gpu
from pagemill_gpu.settings import GpuSettings
from pagemill_gpu.share import fit_steps, share_gpu

PAGES_IN_FLIGHT = "PAGEMILL_PAGES_IN_FLIGHT"
"""In a replica's environment only if it takes more pages than the settings say."""


def runs_on_gpus(settings: GpuSettings) -> bool:
    """An engine of the operator's own is placed on the GPUs like vLLM, if it has weights to load."""
    if settings.engine in ("vllm", "openai"):
        return settings.engine == "vllm"
    return bool(settings.weights and hardware.visible_gpus())


def plan_replicas(settings: GpuSettings) -> list[dict[str, str]]:
    """What to add to the environment of each replica's process. Downloads the weights, once for all of them."""
    if not runs_on_gpus(settings):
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
        weight_bytes, cpus = weights.size_bytes(folder) // span, cpu_limit() // len(gpus)
        is_lean = span == 1 and _has_lean_engine(settings, folder, tightest)
        share = share_gpu(fit_steps(settings, tightest), tightest, weight_bytes, cpus, is_lean=is_lean)
        environment = {
            "CUDA_DEVICE_ORDER": "PCI_BUS_ID",  # The driver's order, which `Gpu.index` follows.
            "CUDA_VISIBLE_DEVICES": ",".join(map(hardware.device_name, group)),
            "PAGEMILL_KV_CACHE_GB": f"{share.kv_cache_bytes / GIB:.3f}",
            # Each library would otherwise start a thread for every core of the host, in every replica.
            "OMP_NUM_THREADS": "1",
            "TOKENIZERS_PARALLELISM": "false",
            # A page's pixels pass through several buffers of 10 MB or so. Left alone, glibc maps each afresh and the
            # kernel has to fault it in.
            "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
            "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
            **bytecode_environment(),
        }
        if share.pages_in_flight != settings.pages_in_flight:
            environment[PAGES_IN_FLIGHT] = str(share.pages_in_flight)
        plan += [dict(environment) for _ in range(share.replicas)]
    return plan


def in_usual_replicas(plan: Iterable[Mapping[str, str]]) -> int:
    """What a plan asks of the host: three replicas that were given the pages of four count as four."""
    usual: int = GpuSettings.model_fields["pages_in_flight"].default
    return round(sum(int(environment.get(PAGES_IN_FLIGHT, usual)) for environment in plan) / usual)


def _has_lean_engine(settings: GpuSettings, folder: Path, gpu: Gpu) -> bool:
    if not (settings.lean and hardware.vllm_installed()):
        return False
    any_share = settings.model_copy(update={"kv_cache_gb": 1})  # Its size makes no difference to this.
    arguments = engine_arguments(any_share, folder, gpu)
    return lean.architecture(arguments) == lean.QWEN2_VL and lean.obstacle(arguments, gpu) is None


def usable_gpus() -> list[Gpu]:
    """The visible GPUs that vLLM can use, or the reason why there is none."""
    instead = "Use mode fast, or set PAGEMILL_ENGINE=openai to use a server elsewhere."
    if problem := hardware.driver_problem():
        raise Misconfigured(f"{problem} {instead}")
    if not (gpus := hardware.visible_gpus()):
        raise Misconfigured(f"No GPU is visible; check CUDA_VISIBLE_DEVICES. {instead}")
    if not hardware.vllm_installed():
        raise Misconfigured("vLLM is not installed. Install Pagemill with its `gpu` extra.")
    if not (usable := [gpu for gpu in gpus if gpu.problem is None]):
        raise Misconfigured(f"{gpus[0].problem} {instead}")
    return usable
