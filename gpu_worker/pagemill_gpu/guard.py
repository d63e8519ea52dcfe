"""No answer is passed off as text unless it is whole, ends of itself and parses."""

import asyncio
import re
from dataclasses import dataclass, replace
from typing import TypeVar

import structlog

from pagemill.blocks import Usage
from pagemill_gpu.engines import Answer, Engine, RequestRefused, Sampling
from pagemill_gpu.models import Request, Unparsable
from pagemill_gpu.repetition import is_endless

T = TypeVar("T")
log = structlog.get_logger()

_OVERFLOW = re.compile(r"!{4,}")
"""Token 0, over and over: what a model says once its numbers have turned to NaN."""


@dataclass(frozen=True)
class Rejected:
    reason: str


class Guard:
    """Asks the engine on behalf of one page, and counts what that cost."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._kept: list[Answer] = []
        self._thrown_away: list[Answer] = []

    async def ask(self, request: Request[T], *, slow_to_parse: bool = False) -> T | Rejected:
        for sampling in (request.sampling, _loosened(request.sampling)):
            try:
                answer = await self._engine.generate(request.image, request.prompt, sampling)
            except RequestRefused as refusal:
                return Rejected(f"the engine refused the request: {refusal}")
            try:
                _check(answer)
                if slow_to_parse:
                    parsed = await asyncio.to_thread(request.parse, answer.text)
                else:
                    parsed = request.parse(answer.text)
            except Unparsable as fault:
                self._thrown_away.append(answer)
                rejected = Rejected(f"the model's answer was thrown away: {fault}")
                log.info("answer thrown away", reason=str(fault), tokens=answer.output_tokens)
            else:
                self._kept.append(answer)
                return parsed
        return rejected

    @property
    def usage(self) -> Usage:
        answers = self._kept + self._thrown_away
        return Usage(
            requests=len(answers),
            prompt_tokens=sum(answer.prompt_tokens for answer in answers),
            output_tokens=sum(answer.output_tokens for answer in answers),
            runaways=len(self._thrown_away),
            runaway_tokens=sum(answer.output_tokens for answer in self._thrown_away),
        )


def _check(answer: Answer) -> None:
    text = answer.text.strip()
    if _OVERFLOW.fullmatch(text):
        raise Unparsable("it is only exclamation marks")
    if answer.finish_reason == "repetition" or is_endless(text):
        raise Unparsable("it repeats without end")
    if answer.finish_reason != "stop":
        raise Unparsable("it ran into the token limit" if answer.finish_reason == "length" else "it was cut off")
    if not text:
        raise Unparsable("it is empty")


def _loosened(sampling: Sampling) -> Sampling:
    """Enough chance to leave a greedy loop. The seed keeps a page's result the same from run to run."""
    return replace(sampling, temperature=0.3, top_p=1.0, top_k=None, repetition_penalty=1.05, seed=1)
