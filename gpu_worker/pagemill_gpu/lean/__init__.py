"""A lean path into vLLM for two architectures. It reaches into vLLM, so it needs the version that it was proved on.

For Qwen2-VL, which MinerU2.5 is, `patches` sends 8-bit pixels, `encoder` normalises and encodes them with fewer
kernels, and `scheduler` moves images and tokens in bulk. For Idefics3, which granite-docling is, `tiles` prepares the
images, and the engine is the stock one.
"""

import json
from importlib.metadata import entry_points, version
from pathlib import Path
from typing import Any

from pagemill_gpu.hardware import Gpu

QWEN2_VL, IDEFICS3 = "Qwen2VLForConditionalGeneration", "Idefics3ForConditionalGeneration"
_ARCHITECTURE = "PagemillQwen2VLForConditionalGeneration"
_KNOWN_VLLM = "0.26."
_KNOWN_GENERATIONS = (8, 9)  # Ampere and Ada; Hopper.
_CLASHING = ("quantization", "enable_lora", "mm_processor_kwargs", "hf_overrides", "scheduler_cls")


def register() -> None:
    """The `vllm.general_plugins` entry point. It adds an architecture of our own and changes none of vLLM's."""
    from vllm import ModelRegistry

    ModelRegistry.register_model(_ARCHITECTURE, "pagemill_gpu.lean.encoder:LeanQwen2VL")


def architecture(arguments: dict[str, Any]) -> str:
    return " ".join(_config(arguments).get("architectures") or ())


def _config(arguments: dict[str, Any], name: str = "config.json") -> Any:
    return json.loads(Path(arguments["model"], name).read_text())


def _has_all_steps(preprocessor: dict[str, Any]) -> bool:
    return all(is_on for name, is_on in preprocessor.items() if name.startswith("do_"))


def obstacle(arguments: dict[str, Any], gpu: Gpu, vllm_version: str | None = None) -> str | None:
    """Why an engine with these arguments must take the stock path, if it must."""
    config = _config(arguments)
    vllm_version = vllm_version or version("vllm")
    if architecture(arguments) not in (QWEN2_VL, IDEFICS3):
        return "the model is neither a Qwen2-VL nor an Idefics3"
    if architecture(arguments) == IDEFICS3 and not _has_all_steps(_config(arguments, "preprocessor_config.json")):
        return "the model leaves out a step of preparing images"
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
    if architecture(stock) != QWEN2_VL:
        return stock
    arguments = stock | {"hf_overrides": {"architectures": [_ARCHITECTURE]}}
    if arguments.setdefault("async_scheduling", True):
        arguments["scheduler_cls"] = "pagemill_gpu.lean.scheduler.GatheringScheduler"
    return arguments
