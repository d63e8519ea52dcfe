"""A lean path into vLLM for the Qwen2-VL architecture, which MinerU2.5 has.

`patches` sends 8-bit pixels, `encoder` normalises and encodes them with fewer kernels, and `scheduler` moves images
and tokens in bulk. They reach into vLLM, so they are used only with the version that they were proved on.
"""

import json
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import Any

from pagemill_gpu.hardware import Gpu

_STOCK_ARCHITECTURE = "Qwen2VLForConditionalGeneration"
_ARCHITECTURE = "PagemillQwen2VLForConditionalGeneration"
_KNOWN_VLLM = "0.26."
_KNOWN_GENERATIONS = (8, 9)  # Ampere and Ada; Hopper.
_CLASHING = ("quantization", "enable_lora", "mm_processor_kwargs", "hf_overrides", "scheduler_cls")


def register() -> None:
    """The `vllm.general_plugins` entry point. It adds an architecture of our own and changes none of vLLM's."""
    from vllm import ModelRegistry

    ModelRegistry.register_model(_ARCHITECTURE, "pagemill_gpu.lean.encoder:LeanQwen2VL")


def obstacle(arguments: dict[str, Any], gpu: Gpu, vllm_version: str | None = None) -> str | None:
    """Why an engine with these arguments must take the stock path, if it must."""
    config = json.loads(Path(arguments["model"], "config.json").read_text())
    vllm_version = vllm_version or version("vllm")
    if config.get("architectures") != [_STOCK_ARCHITECTURE]:
        return "the model is not a Qwen2-VL"
    if not vllm_version.startswith(_KNOWN_VLLM):
        return f"the lean path does not know vLLM {vllm_version}"
    if gpu.generation not in _KNOWN_GENERATIONS:
        return f"the lean path does not know the {gpu.name}"
    if arguments["dtype"] != "bfloat16" or "quantization_config" in config:
        return "the model does not run in bfloat16"
    if arguments.get("tensor_parallel_size", 1) != 1:
        return "the model spans GPUs"
    if clashing := [name for name in _CLASHING if arguments.get(name)]:
        return f"{clashing[0]} is set"
    if not entry_points(group="vllm.general_plugins", name="pagemill"):
        return "Pagemill is not installed, so vLLM cannot find its plugin"
    return None


def engine_arguments(stock: dict[str, Any]) -> dict[str, Any]:
    arguments = stock | {"hf_overrides": {"architectures": [_ARCHITECTURE]}}
    if arguments.setdefault("async_scheduling", True):
        arguments["scheduler_cls"] = "pagemill_gpu.lean.scheduler.GatheringScheduler"
    return arguments
