"""The figures that vLLM reports after each step, kept for the heartbeat."""

from typing import Any

from vllm.v1.metrics.loggers import StatLoggerBase

from pagemill_gpu.engines.rate import Rate


class EngineLoad(StatLoggerBase):  # type: ignore[misc]
    def __init__(self) -> None:
        self.tokens = Rate()
        self.kv_cache_use = 0.0
        self._queries = self._hits = 0

    @property
    def prefix_cache_hit_rate(self) -> float | None:
        """Of prompt tokens, since the start."""
        return self._hits / self._queries if self._queries else None

    def record(self, scheduler_stats: Any, iteration_stats: Any, *_: Any, **__: Any) -> None:
        if scheduler_stats is not None:
            self.kv_cache_use = scheduler_stats.kv_cache_usage
            self._queries += scheduler_stats.prefix_cache_stats.queries
            self._hits += scheduler_stats.prefix_cache_stats.hits
        if iteration_stats is not None:
            self.tokens.add(iteration_stats.num_generation_tokens)

    def log_engine_initialized(self) -> None:
        """vLLM requires it; there is nothing to do."""
