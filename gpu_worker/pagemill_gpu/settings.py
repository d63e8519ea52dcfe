"""Settings of a GPU worker. docs/performance.md has the measurements behind the defaults."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, SecretStr, model_validator

from pagemill.modes import ModelName
from pagemill.settings import Settings
from pagemill_gpu.profile import Profile


class GpuSettings(Settings):
    model: ModelName = ModelName.MINERU
    """The model that GPU workers run. Without one, only mode `fast` is offered."""
    weights: str | None = None
    """A hub id or a folder, in place of the model's usual weights. With engine `openai`, the name the server uses."""
    hub: Literal["huggingface", "modelscope"] = "huggingface"
    """Where weights are downloaded from."""
    prompt: str | None = None
    """What the `markdown` model is asked about each page."""
    engine: str = Field(default="vllm", pattern=r"^(vllm|openai|[\w.]+:[\w.]+)$")
    """`vllm` in this process, `openai` for a compatible server, or `module:factory`."""
    engine_url: str | None = None
    """The base address of the OpenAI-compatible server, such as `http://vllm:8000/v1`."""
    engine_api_key: SecretStr | None = None
    """That server's key."""
    canary: bool = True
    """Read a built-in page correctly before taking work."""

    replicas: PositiveInt | None = None
    """Engines on each GPU. By default, as many as its memory and the CPUs allow, up to four: one engine's Python
    cannot keep a large GPU busy. On the lean path, three take the place of four."""
    pages_in_flight: PositiveInt = 128
    """The most pages that one replica reads at once; it takes fewer while its engine is slow. A low number makes for
    small, wasteful decoding steps. Where three lean replicas take the place of four, each reads 170. Setting this, the
    replicas or the KV cache turns that off."""
    gpu_memory_gb: PositiveFloat | None = None
    """The most memory, in GiB, that the replicas on one GPU take together. By default, what is free."""
    kv_cache_gb: PositiveFloat | None = None
    """KV cache of one replica, in GiB. By default, what its pages in flight can use, if that fits."""
    max_num_batched_tokens: PositiveInt = 16_384
    """Tokens in one engine step. A layout request alone has 1,400, so a small budget starves the GPU. With
    less than 11 GiB of GPU memory the default is 4096."""
    max_num_seqs: PositiveInt = 1024
    """Requests that run at once. Every block of every page in flight is one. With less than 11 GiB of GPU memory the
    default is 256."""
    prefix_caching: bool = True
    """Costs nothing, and pays when an image comes again: a retry, or a running header."""
    mm_processor_cache_gb: NonNegativeFloat = 0
    """vLLM's cache of preprocessed images. Off: pages seldom repeat, and it limits preprocessing to one thread."""
    dtype: Literal["auto", "bfloat16", "float16", "float32"] = "auto"
    """`auto` is bfloat16, or float32 on a GPU without it: these models overflow in float16 and answer `!!!!`."""
    lean: bool = True
    """Use the lean path into vLLM for MinerU and granite-docling, where this vLLM and GPU are known to it."""
    vllm_args: dict[str, Any] = Field(default_factory=dict)
    """Any other arguments of vLLM's `AsyncEngineArgs`, as a JSON object. They win over the settings above."""

    @property
    def profile_path(self) -> Path:
        return self.data_dir.expanduser() / f"profile-{self.model}.json"

    @model_validator(mode="after")
    def _check_engine(self) -> Self:
        if self.engine == "openai" and not self.engine_url:
            raise ValueError("PAGEMILL_ENGINE=openai needs PAGEMILL_ENGINE_URL, such as http://vllm:8000/v1")
        return self

    @model_validator(mode="after")
    def _apply_profile(self) -> Self:
        """What `pagemill tune` found replaces the defaults, but not what the operator set."""
        if profile := Profile.read(self.profile_path):
            for name, value in profile.tuning:
                if name not in self.model_fields_set:
                    setattr(self, name, value)
        return self
