"""The receiving end: vLLM's own Qwen2-VL and weights, with a second way through its vision encoder."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.nn import functional
from transformers import AutoImageProcessor
from vllm.model_executor.models.qwen2_vl import Qwen2VLForConditionalGeneration


def _fused(function: Callable[..., Any]) -> Callable[..., Any]:
    """One kernel, compiled once for any number of patches and for the model's own widths.

    Between its matrix products the stock encoder makes about a dozen passes over memory a layer. These make four.
    """
    compiled = torch.compile(function, fullgraph=True)

    def call(*by_patch: torch.Tensor, **fixed: Any) -> Any:
        for tensor in by_patch:
            torch._dynamo.maybe_mark_dynamic(tensor, 0)
        return compiled(*by_patch, **fixed)

    return call


@_fused
def _normalise(patches: torch.Tensor, *, mean: torch.Tensor, deviation: torch.Tensor, frames: int) -> torch.Tensor:
    frame = (patches.unflatten(1, (3, 1, -1)).float() - mean) / deviation
    return frame.to(torch.bfloat16).expand(-1, -1, frames, -1).flatten(1)


@_fused
def _add_and_norm(x: torch.Tensor, update: torch.Tensor, *, norm: Any) -> tuple[torch.Tensor, torch.Tensor]:
    x = x + update
    return x, norm(x)


@_fused
def _rotate(qkv: torch.Tensor, cos: torch.Tensor, signed_sin: torch.Tensor) -> torch.Tensor:
    """Queries and keys at once. `qkv` is (patch, 3, head, half, angle)."""
    halves = qkv[:, :2].float()
    return (halves * cos + halves.flip(3) * signed_sin).to(qkv.dtype)


@_fused
def _quick_gelu(x: torch.Tensor) -> torch.Tensor:
    return x * torch.sigmoid(1.702 * x)


def _linear(layer: Any, x: torch.Tensor) -> torch.Tensor:
    return functional.linear(x, layer.weight, layer.bias)


class LeanEncoder:
    def __init__(self, visual: Any, processor: Any) -> None:
        self._visual = visual
        self._mean, self._deviation = (
            torch.tensor(values, dtype=torch.float32, device=visual.device).view(3, 1, 1) / processor.rescale_factor
            for values in (processor.image_mean, processor.image_std)
        )

    def __call__(self, patches: torch.Tensor, grids: list[list[int]]) -> torch.Tensor:
        visual, count = self._visual, len(patches)
        places = visual.prepare_encoder_metadata(grids)
        cos, sin = places["rotary_pos_emb_cos"], places["rotary_pos_emb_sin"]
        cos, signed_sin = cos.view(count, 1, 1, 1, -1), torch.stack((-sin, sin), 1).view(count, 1, 1, 2, -1)

        frames = visual.patch_embed.temporal_patch_size
        pixels = _normalise(patches, mean=self._mean, deviation=self._deviation, frames=frames)
        update = visual.patch_embed(pixels)
        x = torch.zeros_like(update)
        for block in visual.blocks:
            x, normed = _add_and_norm(x, update, norm=block.norm1)
            qkv = _linear(block.attn.qkv, normed).view(count, 3, visual.num_heads, 2, -1)
            query, key = _rotate(qkv, cos, signed_sin).flatten(3)[None].unbind(2)
            value = qkv.flatten(3)[None, :, 2]
            attended = block.attn.attn(query, key, value, places["cu_seqlens"], places["max_seqlen"])
            update = _linear(block.attn.proj, attended.reshape(count, -1))
            x, normed = _add_and_norm(x, update, norm=block.norm2)
            update = _linear(block.mlp.fc2, _quick_gelu(_linear(block.mlp.fc1, normed)))
        return visual.merger(x + update)


class LeanQwen2VL(Qwen2VLForConditionalGeneration):  # type: ignore[misc]
    """8-bit patches take the lean encoder. Anything else takes the stock one, untouched."""

    def __init__(self, *, vllm_config: Any, prefix: str = "") -> None:
        super().__init__(vllm_config=vllm_config, prefix=prefix)
        self._lean = LeanEncoder(self.visual, AutoImageProcessor.from_pretrained(vllm_config.model_config.model))

    def embed_multimodal(self, **inputs: Any) -> Sequence[torch.Tensor]:
        patches = inputs.get("pixel_values")
        if patches is None or patches.dtype != torch.uint8:
            return tuple(super().embed_multimodal(**inputs))
        grids = inputs["image_grid_thw"].tolist()
        merged = self.visual.spatial_merge_size**2
        return tuple(self._lean(patches, grids).split([rows * columns // merged for _, rows, columns in grids]))
