"""MinerU's stock client on stock vLLM engines. Their pages are rendered beforehand, and no queue is involved."""

import asyncio
import copy
import importlib
import multiprocessing
import os
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import pymupdf
from PIL.Image import Image

from bench.gpu.workload import Workload

_MEMORY = {"gpu_memory_utilization": 0.1, "kv_cache_memory_bytes": 4 << 30}
"""Set, so that engines can start together. The layouts of 128 pages, the longest-lived requests, take 2.6 GiB."""


@dataclass(frozen=True)
class Peer:
    engines: int
    arguments: dict[str, Any]
    window: int | None
    """MinerU hands its client this many pages and waits for them all. None keeps 128 in flight."""


PEERS = {
    "defaults": Peer(1, {"logits_processors": ["mineru_vl_utils:MinerULogitsProcessor"]}, window=64),
    "tunedx4": Peer(
        4,
        {
            "max_num_batched_tokens": 16384,
            "max_num_seqs": 1024,
            "mm_processor_cache_gb": 0,
            "renderer_num_workers": 4,
            "limit_mm_per_prompt": {"image": 1, "video": 0},
        },
        window=None,
    ),
}


def prepare(peer: Peer, pages: int, model: Path, papers: Path, workload: Workload, log: Path) -> list[Connection]:
    """The pipe of each engine's process, which renders its pages and leaves the GPU alone until `start`."""
    context, pipes = multiprocessing.get_context("spawn"), []
    for index in range(peer.engines):
        ours, theirs = context.Pipe()
        share = range(index, pages, peer.engines)
        process = context.Process(target=_engine, args=(peer, share, model, papers, workload, log, theirs))
        process.start()
        theirs.close()
        pipes.append(ours)
    return pipes


def start(pipes: list[Connection]) -> None:
    """Each engine says when it is ready, waits for a word, reads its share, and answers with its token counts."""
    for pipe in pipes:
        pipe.send("start")


def _engine(peer: Peer, share: range, model: Path, papers: Path, workload: Workload, log: Path, pipe: Connection):
    with log.open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    count = len(workload.layouts)
    warm_up, pages = _render(workload, papers, range(min(16, count))), _render(workload, papers, share, first_lap=1)
    for slow in ("mineru_vl_utils", "vllm.v1.engine.async_llm"):
        importlib.import_module(slow)
    pipe.recv()

    async def serve() -> None:
        client, tokens = _replaying_client(peer, model, workload)
        await _parse(peer, client, warm_up)
        tokens[:] = 0, 0
        pipe.send("ready")
        await asyncio.to_thread(pipe.recv)
        await _parse(peer, client, pages)
        pipe.send(tokens)
        await asyncio.Event().wait()

    asyncio.run(serve())


def _render(workload: Workload, papers: Path, numbers: range, first_lap: int = 0) -> list[Image]:
    images, laps = [], {}
    for lap, index in (divmod(number, len(workload.layouts)) for number in numbers):
        if lap not in laps:
            laps = {
                lap: [page for pdf in workload.copies(papers, first_lap + lap) for page in pymupdf.open(stream=pdf)]
            }
        images.append(laps[lap][index].get_pixmap(dpi=200).pil_image())
    return images


def _replaying_client(peer: Peer, model: Path, workload: Workload) -> tuple[Any, list[int]]:
    from loguru import logger
    from mineru_vl_utils import MinerUClient
    from vllm import AsyncEngineArgs
    from vllm.v1.engine.async_llm import AsyncLLM

    from pagemill_gpu.engines.vllm import share_tokenizers

    logger.remove()
    share_tokenizers()  # It shortens the start, and nothing else.
    arguments = AsyncEngineArgs(str(model), load_format="dummy", disable_log_stats=True, **_MEMORY, **peer.arguments)
    client = MinerUClient("vllm-async-engine", vllm_async_llm=AsyncLLM.from_engine_args(arguments), use_tqdm=False)
    vlm, tokens = client.client, [0, 0]
    stock_parameters, stock_predict = vlm.build_vllm_sampling_params, vlm.aio_predict

    def to_full_length(sampling: Any) -> Any:
        parameters = stock_parameters(sampling)
        parameters.ignore_eos = True
        return parameters

    def count_tokens(output: Any) -> str:
        tokens[0] += len(output.prompt_token_ids)
        tokens[1] += len(output.outputs[0].token_ids)
        return ""

    async def predict(image: Image, prompt: str = "", sampling_params: Any = None, priority: Any = None) -> str:
        sampling = copy.copy(sampling_params)
        text, sampling.max_new_tokens = workload.answer(image, prompt)
        await stock_predict(image, prompt, sampling, priority)
        return text

    vlm.build_vllm_sampling_params, vlm.get_output_content, vlm.aio_predict = to_full_length, count_tokens, predict
    return client, tokens


async def _parse(peer: Peer, client: Any, pages: list[Image]) -> None:
    if peer.window:
        for first in range(0, len(pages), peer.window):
            await client.aio_batch_two_step_extract(pages[first : first + peer.window])
        return
    in_flight, requests = asyncio.Semaphore(128), asyncio.Semaphore(4096)

    async def parse(page: Image) -> None:
        async with in_flight:
            await client.aio_two_step_extract(page, semaphore=requests)

    await asyncio.gather(*map(parse, pages))
