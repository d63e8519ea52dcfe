"""A model on an engine, for one page. No answer passes as text unless it is whole, ends of itself and parses."""

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import structlog

from pagemill.blocks import BlockType, Usage
from pagemill.pipeline.recognise import Failure, Layout, Proposal, Reading, Target
from pagemill_gpu.engines import Answer, Engine, RequestRefused, Sampling
from pagemill_gpu.models import Model, Request, Unparsable
from pagemill_gpu.repetition import is_endless, without_doubles, without_loop
from pagemill_gpu.tokens import Tokens

T = TypeVar("T")
log = structlog.get_logger()

_OVERFLOW = re.compile(r"!{4,}")
"""Token 0, over and over: what a model says once its numbers have turned to NaN."""
_TOKENS_PER_BYTE = {BlockType.FORMULA: 2}
"""The most that a true answer needs, for each byte of the printed text. Others need at most one."""
_SPARE_TOKENS = 128
_SPARE_PAGE_TOKENS = 768
"""For markup and boxes, which a page has even where it has no text."""
_LARGEST_BOUND = 4096
"""A larger one might not fit the model's context, and a server would refuse it."""


class Guard:
    """It is the pipeline's `Recogniser`, and counts what the page cost."""

    def __init__(self, model: Model, engine: Engine) -> None:
        self._model, self._engine = model, engine
        self._answers: list[Answer] = []
        self._thrown_away: list[int] = []

    async def lay_out(self, page: Target) -> Layout | Failure:
        """Of an answer that loops or is cut off, the regions before that are kept."""
        request = await asyncio.to_thread(self._model.page_request, page)

        def accept(answer: Answer) -> Layout:
            fault = _fault(answer)
            try:
                proposals = request.parse(answer.text)
            except Unparsable as unparsable:
                raise Unparsable(fault or str(unparsable)) from None
            if not any(each.reading is None or each.reading.text.strip() for each in proposals):
                raise Unparsable(fault or "it is empty")
            kept = _with_tokens(without_loop(proposals) if fault else proposals, Tokens(answer))
            if fault:
                if len(kept) < 2:
                    raise Unparsable(fault)
                self._throw_away(fault, answer.output_tokens - _tokens_used(kept, len(proposals), answer))
            return Layout(without_doubles(kept), is_whole=not fault)

        return await self._ask(request, page, _bound(page.size, 1, _SPARE_PAGE_TOKENS), accept)

    async def read(self, region: Target) -> Reading | Failure:
        request = await asyncio.to_thread(self._model.region_request, region)

        def accept(answer: Answer) -> Reading:
            if fault := _fault(answer):
                raise Unparsable(fault)
            text = request.parse(answer.text).strip("\n") if answer.text.strip() else ""
            if not text.strip() and not region.may_be_empty:
                raise Unparsable("it is empty")
            return Reading(text, Tokens(answer).probability(), answer.output_tokens)

        bound = _bound(
            region.size, _TOKENS_PER_BYTE.get(region.type, 1) * (1 if region.has_text_layer else 2), _SPARE_TOKENS
        )
        return await self._ask(request, region, bound, accept)

    @property
    def usage(self) -> Usage:
        return Usage(
            requests=len(self._answers),
            prompt_tokens=sum(answer.prompt_tokens for answer in self._answers),
            output_tokens=sum(answer.output_tokens for answer in self._answers),
            runaways=len(self._thrown_away),
            runaway_tokens=sum(self._thrown_away),
        )

    async def _ask(
        self, request: Request[Any], target: Target, bound: int | None, accept: Callable[[Answer], T]
    ) -> T | Failure:
        limits = filter(None, (request.sampling.max_tokens, bound))
        first = replace(request.sampling, max_tokens=min(limits, default=None), logprobs=not target.has_text_layer)
        for sampling in (first,) if target.has_fallback else (first, _loosened(first)):
            try:
                answer = await self._engine.generate(request.image, request.prompt, sampling)
            except RequestRefused as refusal:
                return Failure(f"the engine refused the request: {refusal}")
            self._answers.append(answer)
            try:
                return await asyncio.to_thread(accept, answer)
            except Unparsable as fault:
                self._throw_away(str(fault), answer.output_tokens)
                failure = Failure(f"the model's answer was thrown away: {fault}")
        return failure

    def _throw_away(self, reason: str, tokens: int) -> None:
        self._thrown_away.append(tokens)
        log.info("answer thrown away", reason=reason, tokens=tokens)


def _fault(answer: Answer) -> str | None:
    text = answer.text.strip()
    if _OVERFLOW.fullmatch(text):
        return "it is only exclamation marks"
    if answer.finish_reason == "repetition" or is_endless(text):
        return "it repeats without end"
    if answer.finish_reason != "stop":
        return "it ran into the token limit" if answer.finish_reason == "length" else "it was cut off"
    return None


def _bound(size: int | None, per_byte: int, spare: int) -> int | None:
    return bound if size and (bound := spare + per_byte * size) <= _LARGEST_BOUND else None


def _with_tokens(proposals: Sequence[Proposal], tokens: Tokens) -> list[Proposal]:
    def measured(reading: Reading) -> Reading:
        count = tokens.count(reading.span) if reading.span else tokens.count() // len(proposals)
        return replace(reading, probability=tokens.probability(reading.span), tokens=count)

    return [replace(each, reading=measured(each.reading)) if each.reading else each for each in proposals]


def _tokens_used(kept: Sequence[Proposal], found: int, answer: Answer) -> int:
    """Those up to the end of the last region that is kept."""
    ends = [each.reading.span[1] for each in kept if each.reading and each.reading.span]
    return Tokens(answer).count((0, max(ends))) if ends else answer.output_tokens * len(kept) // found


def _loosened(sampling: Sampling) -> Sampling:
    """Enough chance to leave a greedy loop. The seed keeps a page's result the same from run to run."""
    return replace(sampling, temperature=0.3, top_p=1.0, top_k=None, repetition_penalty=1.05, seed=1)
