"""An engine behind any OpenAI-compatible server: vLLM, LMDeploy, SGLang. It needs no torch."""

import asyncio
import base64
import io
import json
from collections.abc import AsyncIterator
from typing import Any, Self

import httpx
from PIL.Image import Image

from pagemill.errors import Misconfigured, Unavailable
from pagemill.status import EngineStatus
from pagemill_gpu.engines import Answer, RequestRefused, Sampling
from pagemill_gpu.engines.chat import messages
from pagemill_gpu.engines.rate import Rate
from pagemill_gpu.repetition import is_endless
from pagemill_gpu.settings import GpuSettings

_CONNECTIONS = 256
_WATCH_EVERY = 256
_AWAY = (408, 429, 502, 503, 504)


class OpenAiEngine:
    def __init__(self, settings: GpuSettings, client: httpx.AsyncClient, served: str) -> None:
        self._settings = settings
        self._client = client
        self._served = served
        self._tokens = Rate()
        # Requests wait here and not in the client's pool, which slows down with every waiter.
        self._connections = asyncio.Semaphore(_CONNECTIONS)

    @classmethod
    async def start(cls, settings: GpuSettings) -> Self:
        url = httpx.URL(settings.engine_url or "")
        key = settings.engine_api_key
        client = httpx.AsyncClient(
            base_url=url if url.path.strip("/") else url.copy_with(path="/v1"),
            headers={"Authorization": f"Bearer {key.get_secret_value()}"} if key else {},
            timeout=httpx.Timeout(None, connect=5),  # The page's deadline bounds a request.
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=32),
        )
        try:
            served = await _served_models(client)
            if settings.weights not in served and (settings.weights or len(served) != 1):
                raise Misconfigured(f"Set PAGEMILL_WEIGHTS to one of the models that the server has: {served}.")
        except BaseException:
            await client.aclose()
            raise
        return cls(settings, client, settings.weights or served[0])

    async def generate(self, image: Image, prompt: str, sampling: Sampling) -> Answer:
        async with self._connections:
            body = await asyncio.to_thread(self._body, image, prompt, sampling)
            try:
                # Streamed, so that closing the connection stops an answer that would never end.
                async with self._client.stream("POST", "chat/completions", json=body) as response:
                    if response.is_error:
                        await response.aread()
                        raise _failure(response.status_code, response.text)
                    return await self._collect(response.aiter_lines())
            except httpx.TransportError as error:
                raise _away(error) from error

    def _body(self, image: Image, prompt: str, sampling: Sampling) -> dict[str, Any]:
        png = io.BytesIO()
        image.save(png, "PNG", compress_level=1)
        address = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
        edge = sampling.longest_edge
        body = {
            "model": self._served,
            "messages": messages(self._settings.model, {"type": "image_url", "image_url": {"url": address}}, prompt),
            "stream": True,
            "stream_options": {"include_usage": True},
            "max_tokens": sampling.max_tokens,
            "temperature": sampling.temperature,
            "top_p": sampling.top_p,
            "presence_penalty": sampling.presence_penalty,
            "frequency_penalty": sampling.frequency_penalty,
            "seed": sampling.seed,
            "stop": list(sampling.stop) or None,
            # Beyond OpenAI's own protocol, but understood by the servers that run these models.
            "top_k": sampling.top_k,
            "repetition_penalty": sampling.repetition_penalty,
            "skip_special_tokens": False,
            "include_stop_str_in_output": bool(sampling.stop) or None,
            "mm_processor_kwargs": edge and {"size": {"longest_edge": edge}},
        }
        return {name: value for name, value in body.items() if value is not None}

    async def _collect(self, lines: AsyncIterator[str]) -> Answer:
        pieces: list[str] = []
        usage: dict[str, int] = {}
        finish_reason = None
        async for line in lines:
            data = line.removeprefix("data:").strip()
            if not line.startswith("data:") or data == "[DONE]":
                continue
            chunk = json.loads(data)
            if error := chunk.get("error"):
                raise _failure(error.get("code") if isinstance(error, dict) else None, str(error))
            usage = chunk.get("usage") or usage
            for choice in chunk.get("choices") or ():
                pieces.append(choice.get("delta", {}).get("content") or "")
                finish_reason = choice.get("finish_reason") or finish_reason
                self._tokens.add(1)
                if len(pieces) % _WATCH_EVERY == 0 and is_endless("".join(pieces)):
                    return Answer("".join(pieces), "repetition", output_tokens=len(pieces))
        if finish_reason in (None, "abort"):
            raise Unavailable("The engine's server broke off an answer.")
        text = "".join(pieces).removesuffix("<|im_end|>")  # Some servers leave the end token in.
        return Answer(text, finish_reason or "", usage.get("prompt_tokens", 0), usage.get("completion_tokens", 0))

    async def check(self) -> None:
        await _served_models(self._client)

    def status(self) -> EngineStatus:
        return EngineStatus(
            weights=self._served,
            revision=self._served,
            settings={"engine": "openai"},
            tokens_per_second=self._tokens.per_second(),
        )

    async def close(self) -> None:
        await self._client.aclose()


async def _served_models(client: httpx.AsyncClient) -> list[str]:
    try:
        response = await client.get("models", timeout=5)
    except httpx.TransportError as error:
        raise _away(error) from error
    if response.status_code in (401, 403):
        raise Misconfigured("The engine's server refused our key. Check PAGEMILL_ENGINE_API_KEY.")
    if response.is_server_error or response.status_code in _AWAY:
        raise Unavailable(f"The engine's server answered {response.status_code}.")
    try:
        return [model["id"] for model in response.json()["data"]]
    except (ValueError, KeyError, TypeError) as error:
        raise Misconfigured("PAGEMILL_ENGINE_URL lists no models. It usually ends in /v1.") from error


def _away(error: httpx.TransportError) -> Unavailable:
    return Unavailable(f"The server at PAGEMILL_ENGINE_URL cannot be reached ({type(error).__name__}).")


def _failure(status: object, text: str) -> Exception:
    """Only a fault of the request itself is the block's. Any other 500 is charged to the page, and tried again."""
    if status in (400, 413, 422):
        return RequestRefused(text[:200])
    if status in (*_AWAY, 401, 403, 404):
        return Unavailable(f"The engine's server answered {status}.")
    return RuntimeError(f"The engine's server answered {status}: {text[:200]}")
