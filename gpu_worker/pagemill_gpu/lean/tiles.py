"""The sending end for Idefics3, which granite-docling is: the stock path's very request, for less work.

The stock processor passes each pixel through several arrays of float64, and sends a mask of int64 that is all ones.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import cv2
import numpy as np
import torch
import xxhash
from PIL.Image import Image, Resampling
from transformers.models.idefics3.image_processing_pil_idefics3 import get_resize_output_image_size
from vllm.inputs.engine import mm_input
from vllm.multimodal.inputs import MultiModalFieldConfig, MultiModalKwargsItems, PlaceholderRange

from pagemill_gpu.engines.vllm_args import PREPARING_THREADS


class Tiler:
    """Builds the request that vLLM's renderer would."""

    def __init__(self, renderer: Any) -> None:
        self._info = renderer.get_mm_processor().info
        self._tokenizer, self._processor = self._info.get_tokenizer(), self._info.get_hf_processor()
        self._images = self._processor.image_processor
        levels = np.broadcast_to(np.arange(256, dtype=np.uint8), (3, 1, 256))
        scaled = self._images.rescale(levels, self._images.rescale_factor)
        normalised = self._images.normalize(scaled, self._images.image_mean, self._images.image_std)
        self._values = torch.from_numpy(normalised[:, 0]).bfloat16().view(torch.int16).numpy()
        """What each level of each colour becomes: the bits of a bfloat16, which NumPy lacks."""
        self._prompts: dict[tuple[str, int, int], tuple[list[int], PlaceholderRange]] = {}
        self._threads = ThreadPoolExecutor(PREPARING_THREADS, "tiles")

    async def request(self, image: Image, chat: str, longest_edge: int | None) -> Any:
        """None for an image that is too small to be cut, which is left to the stock path."""
        size = {"longest_edge": longest_edge or self._images.size["longest_edge"]}
        return await asyncio.get_running_loop().run_in_executor(self._threads, self._build, image, chat, size)

    def _build(self, image: Image, chat: str, size: dict[str, int]) -> Any:
        count, rows, columns = self._images.get_number_of_image_patches(image.height, image.width, {"size": size})
        if not rows:
            return None
        tiles = self._cut(image, size["longest_edge"], rows, columns)
        bits = np.empty(tiles.shape, np.int16)
        for tile, colour in np.ndindex(tiles.shape[:2]):
            cv2.LUT(tiles[tile, colour], self._values[colour], bits[tile, colour])
        pixels = torch.from_numpy(bits).view(torch.bfloat16)
        counts = torch.tensor([count])
        mask = torch.ones(pixels[:, 0].shape, dtype=torch.bool)
        fields = {
            "pixel_values": MultiModalFieldConfig.flat_from_sizes("image", counts),
            "pixel_attention_mask": MultiModalFieldConfig.flat_from_sizes("image", counts),
            "num_patches": MultiModalFieldConfig.batched("image", keep_on_cpu=True),
        }
        values = {"pixel_values": pixels, "pixel_attention_mask": mask, "num_patches": counts}
        if (chat, rows, columns) not in self._prompts:
            self._prompts[chat, rows, columns] = self._prompt(image, chat, size)
        tokens, place = self._prompts[chat, rows, columns]
        # The key of the prefix and encoder caches: the same pixels, and only those, may share an entry.
        key = f"{xxhash.xxh3_128_hexdigest(tiles)}-{rows}x{columns}"
        items = MultiModalKwargsItems.from_hf_inputs(values, fields)
        return mm_input(list(tokens), items, {"image": [key]}, {"image": [place]})

    def _cut(self, image: Image, longest_edge: int, rows: int, columns: int) -> Any:
        """The tiles by rows and then the whole image as one more, as bytes by tile, colour, row and column."""
        edge, resampling = self._images.max_image_size["longest_edge"], Resampling(self._images.resample)
        height, width = get_resize_output_image_size(np.empty((0, image.height, image.width)), longest_edge)
        # In the stock processor's two steps: one step would give other pixels.
        sheet = image.resize((width, height), resampling).resize((columns * edge, rows * edge), resampling)
        tiles = np.empty((rows * columns + 1, 3, edge, edge), np.uint8)
        grid = np.asarray(sheet).reshape(rows, edge, columns, edge, 3).transpose(0, 2, 4, 1, 3)
        tiles[:-1].reshape(grid.shape)[...] = grid
        tiles[-1] = np.asarray(sheet.resize((edge, edge), resampling)).transpose(2, 0, 1)
        return tiles

    def _prompt(self, image: Image, chat: str, size: dict[str, int]) -> tuple[list[int], PlaceholderRange]:
        """The tokens, and which of them are the image's."""
        mark = self._processor.image_token
        shown = self._info.get_image_repl(
            image_width=image.width, image_height=image.height, processor=self._processor, mm_kwargs={"size": size}
        )
        before, inside, after = (
            self._tokenizer.encode(text, add_special_tokens=False)
            for text in (chat.partition(mark)[0], shown, chat.partition(mark)[2])
        )
        is_pixels = torch.tensor(inside) == self._tokenizer.convert_tokens_to_ids(mark)
        return [*before, *inside, *after], PlaceholderRange(len(before), len(inside), is_pixels)
