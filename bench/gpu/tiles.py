"""Are the lean path's requests for granite-docling those of the stock path?  `python -m bench.gpu.tiles MODEL PDF`

It needs vLLM, and no GPU.
"""

import asyncio
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import pymupdf
import torch
from vllm.config import DeviceConfig, ModelConfig, VllmConfig
from vllm.renderers.registry import renderer_from_config

from pagemill.blocks import BlockType
from pagemill.page_result import crop
from pagemill_gpu.engines.chat import messages
from pagemill_gpu.engines.vllm import share_tokenizers, stock_request
from pagemill_gpu.lean.tiles import Tiler
from pagemill_gpu.models import Request, Target
from pagemill_gpu.models.granite import GraniteDocling
from pagemill_gpu.settings import GpuSettings

_BOXES = ((0.1, 0.1, 0.9, 0.4), (0.1, 0.1, 0.45, 0.9), (0.2, 0.3, 0.8, 0.32), (0.4, 0.4, 0.42, 0.41))


def requests_for(pdf: Path) -> list[Request[Any]]:
    """Whole pages, upright and not, and crops of many shapes."""
    page, model = pymupdf.open(pdf)[0].get_pixmap(dpi=200).pil_image(), GraniteDocling(GpuSettings())
    pages = [Target(lambda image=image: image) for image in (page, page.rotate(90, expand=True), page.reduce(3))]
    regions = [
        Target(lambda box=box: crop(page, box), kind, box)
        for kind in (BlockType.TEXT, BlockType.TABLE, BlockType.FORMULA)
        for box in _BOXES
    ]
    return [*map(model.page_request, pages), *map(model.region_request, regions)]


def is_same(lean: Any, stock: Any) -> bool:
    ours, theirs = (each["mm_kwargs"]["image"][0].get_data() for each in (lean, stock))
    return (
        all(lean[part] == stock[part] for part in ("prompt_token_ids", "mm_placeholders"))
        and ours.keys() == theirs.keys()
        and all(torch.equal(ours[name].double(), theirs[name].double()) for name in ours)
    )


async def main(model: Path, pdf: Path) -> int:
    share_tokenizers()
    config = ModelConfig(str(model), dtype="bfloat16", mm_processor_cache_gb=0)
    renderer = renderer_from_config(VllmConfig(model_config=config, device_config=DeviceConfig("cpu")))
    tiler, seconds, same = Tiler(renderer), Counter[str](), 0
    for request in (requests := requests_for(pdf)):
        conversation = messages("granite-docling", {"type": "image"}, request.prompt)
        chat = renderer.tokenizer.apply_chat_template(conversation, tokenize=False, add_generation_prompt=True)
        given, built = (request.image, chat, request.sampling.longest_edge), {}
        for _ in range(2):  # The first time loads what the size needs.
            times = Counter[str]()
            for name, building in (("lean", tiler.request(*given)), ("stock", stock_request(renderer, *given))):
                began = time.process_time()
                built[name] = await building
                times[name] = time.process_time() - began
        seconds += times
        same += is_same(built["lean"], built["stock"])
    print(f"{same} of {len(requests)} requests are the same")
    print(", ".join(f"{name} {1000 * total / len(requests):.0f} ms of CPU each" for name, total in seconds.items()))
    return int(same < len(requests))


if __name__ == "__main__":
    sys.exit(asyncio.run(main(Path(sys.argv[1]), Path(sys.argv[2]))))
