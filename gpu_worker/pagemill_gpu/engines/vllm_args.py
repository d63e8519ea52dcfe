"""Our settings as arguments of vLLM's engine. The reasons for the defaults are in `settings.py`."""

from pathlib import Path
from typing import Any

from pagemill_gpu import weights
from pagemill_gpu.hardware import GIB, Gpu
from pagemill_gpu.settings import GpuSettings
from pagemill_gpu.share import share_gpu

PREPARING_THREADS = 4
WATCH_EVERY = 256
"""Tokens between looks at an unfinished answer."""
_REQUESTS_PER_PAGE = 4
_USUAL_GRAPHS = 512


def engine_arguments(settings: GpuSettings, folder: Path, gpu: Gpu) -> dict[str, Any]:
    weight_bytes = weights.size_bytes(folder)
    if settings.kv_cache_gb:
        kv_cache_bytes = int(settings.kv_cache_gb * GIB)
    else:
        kv_cache_bytes = share_gpu(settings.model_copy(update={"replicas": 1}), gpu, weight_bytes, 1).kv_cache_bytes
    natural_dtype = "bfloat16" if gpu.has_bfloat16 else "float32"
    return {
        "model": str(folder),
        "dtype": natural_dtype if settings.dtype == "auto" else settings.dtype,
        "max_num_batched_tokens": settings.max_num_batched_tokens,
        # vLLM refuses more sequences than tokens in a step.
        "max_num_seqs": min(settings.max_num_seqs, settings.max_num_batched_tokens),
        "enable_prefix_caching": settings.prefix_caching,
        "mm_processor_cache_gb": settings.mm_processor_cache_gb,
        "renderer_num_workers": 1 if settings.mm_processor_cache_gb else PREPARING_THREADS,
        # Replicas start together, so none can measure what memory is left: each is told its share. The utilisation
        # is then only vLLM's check that this much is free.
        "kv_cache_memory_bytes": kv_cache_bytes,
        "gpu_memory_utilization": min(0.9, kv_cache_bytes / gpu.total_bytes),
        "limit_mm_per_prompt": {"image": 1, "video": 0},
        "stream_interval": WATCH_EVERY,
        "disable_log_stats": True,
        **_larger_graphs(settings),
        **settings.vllm_args,
    }


def _larger_graphs(settings: GpuSettings) -> dict[str, int]:
    """A decoding step of more requests than vLLM has a CUDA graph for launches its kernels one by one."""
    largest = min(_REQUESTS_PER_PAGE * settings.pages_in_flight, settings.max_num_seqs, 2 * _USUAL_GRAPHS)
    is_chosen = settings.vllm_args.keys() & {"compilation_config", "cudagraph_capture_sizes"}
    return {"max_cudagraph_capture_size": largest} if largest > _USUAL_GRAPHS and not is_chosen else {}
