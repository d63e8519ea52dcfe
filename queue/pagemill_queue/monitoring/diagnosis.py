"""Name what limits the service now, and what to change. A pure function of figures that the queue already keeps."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from pagemill.blocks import Usage
from pagemill.status import Bottleneck, Figures, Stage, StageLoad, WorkerStatus

_GPU_FULL = 0.85
_SLOTS_FULL = 0.75
"""Of a stage's capacity. Slots are never all taken at once, since each is empty between two pages."""
_RUNAWAY_SHARE = 0.2
_RUNAWAY_COUNT = 3
"""One runaway can be most of a quiet minute's tokens, and says nothing about the service."""

_MORE_CPU = "Add CPU workers, or give those that run more cores."


def diagnose(figures: Figures, workers: Sequence[WorkerStatus]) -> Bottleneck:
    loads, gpu_backlog = figures.stages, figures.pools["gpu"]
    if not gpu_backlog and not any(load.waiting or load.running for load in loads.values()):
        return Bottleneck(code="idle", message="Nothing is waiting.")
    # With no GPU worker, pages that need no model still move, and the CPUs are then the only limit.
    uses_gpus = gpu_backlog and loads[Stage.READ].capacity
    return (
        missing_worker(figures, workers)
        or ((_runaways(figures.usage) or _gpu_limit(loads, _gpu_busy(figures, workers))) if uses_gpus else None)
        or _cpu_limit(loads)
        or _layout_limit(loads[Stage.SPLIT])
        or Bottleneck(code="none", message="The workers keep up with what is sent.")
    )


def missing_worker(figures: Figures, workers: Sequence[WorkerStatus]) -> Bottleneck | None:
    if not figures.unserved:
        return None
    without_worker = {stage for stage, load in figures.stages.items() if not load.workers}
    # A GPU worker is of no use without a CPU worker.
    pool = "cpu" if Stage.ASSEMBLE in without_worker or Stage.READ not in without_worker else "gpu"
    advice = f"Run `pagemill worker {pool}`, with the same settings as the API."
    if unready := next((worker for worker in workers if without_worker.intersection(worker.stages)), None):
        advice = f"The worker on {unready.host} is {unready.health}" + (
            f": {unready.reason}" if unready.reason else "."
        )
    return Bottleneck(code="no_worker", message=" ".join(figures.unserved), advice=advice)


def _runaways(usage: Usage) -> Bottleneck | None:
    share = usage.runaway_tokens / max(usage.output_tokens, usage.runaway_tokens, 1)
    if usage.runaways < _RUNAWAY_COUNT or share < _RUNAWAY_SHARE:
        return None
    return Bottleneck(
        code="runaway_answers",
        message=f"Runaway answers take {share:.0%} of the tokens that the model writes.",
        advice="Look at the pages with warnings, and use mode hybrid. If all pages do it, run `pagemill doctor`.",
    )


def _gpu_busy(figures: Figures, workers: Sequence[WorkerStatus]) -> float | None:
    """Soon after work arrives, the last minute's mean is mostly idle time. Then the present load tells more."""
    present = [worker.engine.gpu_busy for worker in workers if worker.engine and worker.engine.gpu_busy is not None]
    return max(fmean(present), figures.gpu_busy or 0) if present else figures.gpu_busy


def _gpu_limit(loads: Mapping[Stage, StageLoad], gpu_busy: float | None) -> Bottleneck | None:
    split, read = loads[Stage.SPLIT], loads[Stage.READ]
    # Rendered pages that no replica has picked up yet are not split's fault.
    has_room = read.running + read.waiting < read.capacity * _SLOTS_FULL
    # A few requests are enough to make a GPU report itself busy. If it were the limit, its replicas would fill up.
    is_starved = has_room and _layout_limit(split)
    if gpu_busy is not None and gpu_busy >= _GPU_FULL and not is_starved:
        return Bottleneck(
            code="gpu_full",
            message=f"The GPUs are the limit: they are {gpu_busy:.0%} busy.",
            advice="Add GPUs, or use mode hybrid for documents that have a text layer.",
        )
    if has_room:
        if split.waiting <= split.capacity:
            return None
        return Bottleneck(
            code="cpu_workers",
            message=f"The GPUs are short of work, with {split.waiting:,} pages yet to be rendered and laid out.",
            advice=_MORE_CPU,
        )
    if gpu_busy is None:
        return Bottleneck(
            code="replicas",
            message="Every replica is full, and the engine does not report its GPU's load.",
            advice="Add replicas if that GPU has time to spare, and GPUs if not.",
        )
    return Bottleneck(
        code="replicas",
        message=f"Every replica is full, yet the GPUs are only {gpu_busy:.0%} busy.",
        advice="Raise PAGEMILL_REPLICAS, with the cores to run them. `pagemill tune` finds the best number.",
    )


def _layout_limit(split: StageLoad) -> Bottleneck | None:
    """Pages that need no model end in the split, so it can be the limit while no GPU is wanted."""
    if split.waiting <= split.capacity or split.running < split.capacity * _SLOTS_FULL:
        return None
    message = f"The CPU workers are the limit, with {split.waiting:,} pages to lay out."
    return Bottleneck(code="cpu_workers", message=message, advice=_MORE_CPU)


def _cpu_limit(loads: Mapping[Stage, StageLoad]) -> Bottleneck | None:
    for stage, work in ((Stage.FAST, "pages to read"), (Stage.ASSEMBLE, "documents to assemble")):
        if loads[stage].waiting > loads[stage].capacity:
            return Bottleneck(
                code="cpu_workers",
                message=f"The CPU workers are the limit, with {loads[stage].waiting:,} {work}.",
                advice=_MORE_CPU,
            )
    return None
