"""The receiving end: vLLM's own Qwen2-VL and weights, with a second way through its vision encoder."""

from collections.abc import Sequence
from typing import Any

import torch
from torch.nn import functional
from transformers import AutoImageProcessor
from vllm.model_executor.models.qwen2_vl import Qwen2VLForConditionalGeneration

# Between its matrix products the stock encoder makes a dozen passes over memory for each layer. These make four.
_fused = torch.compile(dynamic=True, fullgraph=True)


@_fused
def _normalise(patches: torch.Tensor, mean: torch.Tensor, deviation: torch.Tensor, frames: int) -> torch.Tensor:
    frame = (patches.unflatten(1, (3, 1, -1)).float() - mean) / deviation
    return frame.to(torch.bfloat16).expand(-1, -1, frames, -1).flatten(1)


@_fused
def _add_and_norm(
    x: torch.Tensor, update: torch.Tensor, weight: torch.Tensor, bias: torch.Tensor, eps: float
) -> tuple[torch.Tensor, torch.Tensor]:
    x = x + update
    return x, functional.layer_norm(x, weight.shape, weight, bias, eps)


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

        pixels = _normalise(patches, self._mean, self._deviation, visual.patch_embed.temporal_patch_size)
        update = visual.patch_embed(pixels)
        x = torch.zeros_like(update)
        for block in visual.blocks:
            x, normed = _add_and_norm(x, update, block.norm1.weight.data, block.norm1.bias.data, block.norm1.eps)
            qkv = _linear(block.attn.qkv, normed).view(count, 3, visual.num_heads, 2, -1)
            query, key = _rotate(qkv, cos, signed_sin).flatten(3)[None].unbind(2)
            value = qkv.flatten(3)[None, :, 2]
            attended = block.attn.attn(query, key, value, places["cu_seqlens"], places["max_seqlen"])
            update = _linear(block.attn.proj, attended.reshape(count, -1))
            x, normed = _add_and_norm(x, update, block.norm2.weight.data, block.norm2.bias.data, block.norm2.eps)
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
