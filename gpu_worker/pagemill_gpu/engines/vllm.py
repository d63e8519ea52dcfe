"""vLLM's `AsyncLLM`, started once and kept for the life of the replica."""

import asyncio
import uuid
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Self

import structlog
from PIL.Image import Image
from vllm import AsyncEngineArgs, SamplingParams, envs
from vllm.sampling_params import RequestOutputKind
from vllm.tokenizers import hf
from vllm.v1.engine.async_llm import AsyncLLM
from vllm.v1.engine.exceptions import EngineDeadError

from pagemill.errors import Misconfigured
from pagemill.status import EngineStatus
from pagemill_gpu import lean, weights
from pagemill_gpu.engines import Answer, EngineDead, RequestRefused, Sampling, vllm_process
from pagemill_gpu.engines.chat import messages
from pagemill_gpu.engines.vllm_args import WATCH_EVERY, engine_arguments
from pagemill_gpu.engines.vllm_load import EngineLoad
from pagemill_gpu.hardware import Gpu
from pagemill_gpu.lean.patches import Patcher
from pagemill_gpu.lean.tiles import Tiler
from pagemill_gpu.progress import note_progress
from pagemill_gpu.repetition import is_endless
from pagemill_gpu.replicas import usable_gpus
from pagemill_gpu.settings import GpuSettings

log = structlog.get_logger()

_REPORTED = ("dtype", "max_num_batched_tokens", "max_num_seqs", "enable_prefix_caching", "kv_cache_memory_bytes")


def share_tokenizers() -> None:
    """Transformers copies the tokenizer each time that it loads a processor, and vLLM's is a whole pool of them.

    That takes a minute at start, and again for each new image size. The pool is thread-safe, so it needs no copy.
    """
    if pool := getattr(hf, "ThreadSafeHFTokenizerMixin", None):
        pool.__deepcopy__ = lambda self, _: self


async def stock_request(renderer: Any, image: Image, chat: str, longest_edge: int | None) -> Any:
    raw: dict[str, Any] = {"prompt": chat, "multi_modal_data": {"image": image}}
    if longest_edge:
        raw["mm_processor_kwargs"] = {"size": {"longest_edge": longest_edge}}
    return (await renderer.render_cmpl_async([raw]))[0]


class VllmEngine:
    def __init__(self, settings: GpuSettings, folder: Path, gpu: Gpu) -> None:
        """Blocks for a minute or more, while vLLM loads and compiles."""
        vllm_process.set_environment()
        vllm_process.offer_to_vllm()
        share_tokenizers()
        arguments = engine_arguments(settings, folder, gpu)
        obstacle = lean.obstacle(arguments, gpu) if settings.lean else "PAGEMILL_LEAN is off"
        if obstacle is None:
            arguments = lean.engine_arguments(arguments)
        self._settings, self._gpu, self._load = settings, gpu, EngineLoad()
        self._name, self._revision = weights.public_name(settings), weights.revision(folder)
        self._reported = {name: arguments[name] for name in _REPORTED} | {"path": "lean"}
        self._chats: dict[str, str] = {}
        try:
            self.llm = AsyncLLM.from_engine_args(AsyncEngineArgs(**arguments), stat_loggers=[lambda *_: self._load])
        except (TypeError, ValueError) as error:
            raise Misconfigured(f"vLLM refused its arguments; check PAGEMILL_VLLM_ARGS: {error}") from error
        envs.enable_envs_cache()  # Or vLLM reads the environment anew for every token.
        self._lean: Patcher | Tiler | None = None
        if obstacle:
            self._say_stock(obstacle)
        elif lean.architecture(arguments) == lean.QWEN2_VL:
            self._lean = Patcher(self.llm.model_config, self.llm.tokenizer)
        else:
            self._lean = Tiler(self.llm.renderer)

    @classmethod
    async def start(cls, settings: GpuSettings) -> Self:
        folder = await asyncio.to_thread(partial(weights.locate, settings, download=True))
        return await asyncio.to_thread(cls, settings, folder, usable_gpus()[0])

    async def generate(self, image: Image, prompt: str, sampling: Sampling) -> Answer:
        try:
            request = await self._request(image, self._chat(prompt), sampling)
            # Closing the stream, or cancelling it, aborts the request in the engine.
            async with aclosing(self.llm.generate(request, self._parameters(sampling), uuid.uuid4().hex)) as outputs:
                async for output in outputs:
                    note_progress()
                    answer = output.outputs[0]
                    if not output.finished and len(answer.token_ids) < WATCH_EVERY:
                        continue
                    text = self._text(answer, sampling)
                    if output.finished or is_endless(text):
                        break
        except EngineDeadError as error:
            raise EngineDead("vLLM's engine process has died.") from error
        except ValueError as error:
            raise RequestRefused(str(error)) from error
        except Exception:
            await self.check()  # Requests in flight get other errors when the engine dies under them.
            raise
        if answer.finish_reason in ("abort", "error"):
            raise EngineDead(f"vLLM's engine ended a request with {answer.finish_reason!r}.")
        finish_reason = answer.finish_reason or "repetition"
        given = Answer(text, finish_reason, len(output.prompt_token_ids), len(answer.token_ids))
        if not sampling.logprobs:
            return given
        # A byte-level tokenizer spells each byte as one character.
        spelt = self.llm.tokenizer.convert_ids_to_tokens(list(answer.token_ids))
        lengths = tuple(len(token or "") for token in spelt)
        return replace(given, logprobs=tuple(answer.logprobs.logprobs), token_bytes=lengths)

    def _chat(self, prompt: str) -> str:
        if prompt not in self._chats:
            conversation = messages(self._settings.model, {"type": "image"}, prompt)
            self._chats[prompt] = self.llm.tokenizer.apply_chat_template(
                conversation, tokenize=False, add_generation_prompt=True
            )
        return self._chats[prompt]

    async def _request(self, image: Image, chat: str, sampling: Sampling) -> Any:
        built = self._lean and await self._lean.request(image, chat, sampling.longest_edge)
        return built or await stock_request(self.llm.renderer, image, chat, sampling.longest_edge)

    def _parameters(self, sampling: Sampling) -> Any:
        return SamplingParams(
            max_tokens=sampling.max_tokens,
            temperature=sampling.temperature,
            top_p=sampling.top_p,
            top_k=sampling.top_k or 0,
            presence_penalty=sampling.presence_penalty,
            frequency_penalty=sampling.frequency_penalty,
            repetition_penalty=sampling.repetition_penalty,
            seed=sampling.seed,
            stop=list(sampling.stop),
            include_stop_str_in_output=bool(sampling.stop),
            skip_special_tokens=False,  # The layout is written in them.
            # Decoding once at the end is far cheaper than token by token, which only stop strings need.
            detokenize=bool(sampling.stop),
            logprobs=0 if sampling.logprobs else None,  # The chosen token's alone.
            flat_logprobs=True,
            output_kind=RequestOutputKind.CUMULATIVE,
            skip_clone=True,
        )

    def _text(self, answer: Any, sampling: Sampling) -> str:
        tokenizer = self.llm.tokenizer
        if sampling.stop:
            return str(answer.text).removesuffix(tokenizer.eos_token)
        tokens = answer.token_ids[:-1] if answer.finish_reason == "stop" else answer.token_ids
        return str(tokenizer.decode(list(tokens), skip_special_tokens=False))

    def leave_lean_path(self, reason: str) -> bool:
        """The same engine takes stock requests too, so nothing restarts."""
        if self._lean is None:
            return False
        self._lean = None
        self._say_stock(reason)
        return True

    def _say_stock(self, reason: str) -> None:
        self._reported["path"] = f"stock, because {reason}"
        log.info("using vLLM's stock path", reason=reason)

    async def check(self) -> None:
        if self.llm.errored:
            raise EngineDead("vLLM's engine process has died.")

    def status(self) -> EngineStatus:
        return EngineStatus(
            weights=self._name,
            revision=self._revision,
            settings=self._reported,
            gpu=self._gpu.name,
            gpu_id=self._gpu.uuid,
            gpu_busy=self._gpu.busy(),
            kv_cache_use=self._load.kv_cache_use,
            prefix_cache_hit_rate=self._load.prefix_cache_hit_rate,
            tokens_per_second=self._load.tokens.per_second(),
        )

    async def close(self) -> None:
        await asyncio.to_thread(self.llm.shutdown)
