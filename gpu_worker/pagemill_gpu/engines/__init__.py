"""An engine runs a vision-language model: an image and a prompt in, text out."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from PIL.Image import Image

from pagemill.errors import PagemillError, Unavailable

if TYPE_CHECKING:
    from pagemill.status import EngineStatus


@dataclass(frozen=True)
class Sampling:
    max_tokens: int | None = None
    """None leaves the limit to the model's context."""
    temperature: float = 0.0
    top_p: float = 1.0
    top_k: int | None = None
    presence_penalty: float = 0.0
    frequency_penalty: float = 0.0
    repetition_penalty: float = 1.0
    seed: int | None = None
    stop: tuple[str, ...] = ()
    """The answer ends at the first of these, and keeps it."""
    longest_edge: int | None = None
    """For a model that cuts images into tiles: the size that it scales this one to first."""
    logprobs: bool = False
    """Whether the answer should have them. They cost time, so they are asked for only where they are used."""


@dataclass(frozen=True)
class Answer:
    text: str
    finish_reason: str = "stop"
    """`stop` for an answer that is whole; `length` or `repetition` for one that the engine cut off."""
    prompt_tokens: int = 0
    output_tokens: int = 0
    logprobs: tuple[float, ...] = ()
    """The natural logarithm of each token's probability. Empty from an engine that cannot give them."""
    token_bytes: tuple[int, ...] = ()
    """The length of each of those tokens in UTF-8, which says what part of the text it is."""


class RequestRefused(PagemillError):
    """The engine works, but will not take this request."""

    code = "request_refused"


class EngineDead(Unavailable):
    """The engine can serve no request, now or later. Its replica must restart."""

    code = "engine_dead"


class Engine(Protocol):
    """`PAGEMILL_ENGINE=module:factory` names an `async def factory(settings: GpuSettings) -> Engine`."""

    async def generate(self, image: Image, prompt: str, sampling: Sampling) -> Answer:
        """Cancelling the call aborts the request. Raise `Unavailable` when the engine, not the request, is at fault.

        Call `progress.note_progress()` as the answer grows, so that a slow page is not taken for one that is stuck.
        """

    async def check(self) -> None:
        """Raise `EngineDead` if the engine has died, or `Unavailable` if it cannot answer now but may later."""

    def status(self) -> "EngineStatus": ...

    async def close(self) -> None: ...


@runtime_checkable
class HasLeanPath(Protocol):
    """An engine with a faster way to do the same thing, which it gives up if the canary disagrees."""

    def leave_lean_path(self, reason: str) -> bool:
        """Whether it was on that path."""
