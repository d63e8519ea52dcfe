"""The sending end: an image as 8-bit patches. The stock path sends each pixel as two frames of bfloat16."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
import xxhash
from PIL.Image import Image
from transformers import AutoImageProcessor
from transformers.models.qwen2_vl.image_processing_qwen2_vl import smart_resize
from vllm.inputs.engine import mm_input
from vllm.multimodal.inputs import MultiModalFieldConfig, MultiModalKwargsItems, PlaceholderRange

from pagemill_gpu.engines.vllm_args import PREPARING_THREADS


def cut_patches(image: Image, processor: Any) -> tuple[torch.Tensor, list[int]]:
    """One row of bytes for each patch, in the stock processor's order, and the grid that they form."""
    patch, merge = processor.patch_size, processor.merge_size
    least, most = processor.size["shortest_edge"], processor.size["longest_edge"]
    height, width = smart_resize(image.height, image.width, patch * merge, least, most)
    pixels = torch.from_numpy(np.array(image)).permute(2, 0, 1)
    if (width, height) != image.size:
        # Torch's resampling, like the stock processor's: Pillow's rounds differently, and is slower.
        pixels = torch.nn.functional.interpolate(pixels[None], (height, width), mode="bicubic", antialias=True)[0]
    rows, columns = height // patch, width // patch
    cells = pixels.reshape(3, rows // merge, merge, patch, columns // merge, merge, patch)
    return cells.permute(1, 4, 2, 5, 0, 3, 6).reshape(rows * columns, -1), [1, rows, columns]


class Patcher:
    """Builds the request that vLLM's renderer would."""

    def __init__(self, model_config: Any, tokenizer: Any) -> None:
        self._processor = AutoImageProcessor.from_pretrained(model_config.model)
        self._image_token = model_config.hf_config.image_token_id
        self._tokenizer = tokenizer
        self._tokens: dict[str, list[int]] = {}
        self._threads = ThreadPoolExecutor(PREPARING_THREADS, "patches")

    async def request(self, image: Image, chat: str, _longest_edge: int | None) -> Any:
        if chat not in self._tokens:
            self._tokens[chat] = self._tokenizer.encode(chat)
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._build, image, self._tokens[chat])

    def _build(self, image: Image, tokens: list[int]) -> Any:
        patches, grid = cut_patches(image, self._processor)
        values = {"pixel_values": patches, "image_grid_thw": torch.tensor([grid])}
        fields = {
            "pixel_values": MultiModalFieldConfig.flat_from_sizes("image", torch.tensor([len(patches)])),
            "image_grid_thw": MultiModalFieldConfig.batched("image", keep_on_cpu=True),
        }
        start, length = tokens.index(self._image_token), len(patches) // self._processor.merge_size**2
        # The key of the prefix and encoder caches: the same pixels, and only those, may share an entry.
        key = f"{xxhash.xxh3_128_hexdigest(patches.contiguous().numpy())}-{grid[1]}x{grid[2]}"
        return mm_input(
            [*tokens[:start], *[self._image_token] * length, *tokens[start + 1 :]],
            MultiModalKwargsItems.from_hf_inputs(values, fields),
            {"image": [key]},
            {"image": [PlaceholderRange(offset=start, length=length)]},
        )
