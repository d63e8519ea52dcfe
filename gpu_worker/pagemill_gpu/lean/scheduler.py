"""Gathers waiting images into a few large steps.

vLLM admits each request as it arrives. With many pages in flight, nearly every step then holds an image or two, and
launches the encoder's and decoder's kernels one by one for very little work. Holding images back for a few steps
lets the steps between be pure decoding, which replays as one CUDA graph.
"""

from itertools import islice
from typing import Any

from vllm.v1.core.sched.async_scheduler import AsyncScheduler


class GatheringScheduler(AsyncScheduler):  # type: ignore[misc]
    enough_tokens = 6144
    longest_hold = 16
    """In steps."""
    busy_from = 32
    """With fewer requests running than this the GPU has time to spare, and holding back would only add latency."""

    _held = 0

    def schedule(self, throttle_prefills: bool = False) -> Any:
        hold = (
            bool(self.waiting)
            and len(self.running) >= self.busy_from
            and self._held < self.longest_hold
            and sum(request.num_prompt_tokens for request in islice(self.waiting, 256)) < self.enough_tokens
        )
        self._held = self._held + 1 if hold else 0
        return super().schedule(throttle_prefills or hold)
