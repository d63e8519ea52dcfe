"""The search behind `pagemill tune`: one setting at a time, since every trial has to start its engines."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pagemill.errors import PagemillError
from pagemill_gpu.profile import Tuning

_WORTH_CHANGING = 1.03
"""A smaller gain is within the noise of one run."""


@dataclass(frozen=True)
class Trial:
    tuning: Tuning
    pages_per_second: float = 0.0
    gpu_busy: float | None = None
    failure: str | None = None


def search(
    start: Tuning, choices: Mapping[str, Sequence[int]], run: Callable[[Tuning], Trial]
) -> Iterator[tuple[Trial, Trial]]:
    """Each trial as it ends, with the best so far. Each setting's choices are tried on the best of those before."""

    def attempt(tuning: Tuning) -> Trial:
        try:
            return run(tuning)
        except PagemillError as error:
            return Trial(tuning, failure=error.message)

    best = attempt(start)
    yield best, best
    for name, values in choices.items():
        base = best.tuning
        for value in dict.fromkeys(values):
            if value != getattr(base, name):
                trial = attempt(base.model_copy(update={name: value}))
                if trial.pages_per_second > best.pages_per_second * _WORTH_CHANGING:
                    best = trial
                yield trial, best
