"""Routes that fail in MinerU's shapes, and not with problem documents."""

from collections.abc import Callable, Coroutine, Iterable, Mapping
from functools import partial
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import APIRoute
from starlette.exceptions import HTTPException
from structlog.contextvars import bind_contextvars

from pagemill.errors import BadInput, PagemillError, TooLarge
from pagemill_api.forms import read_body
from pagemill_api.problems import headers_for

Handler = Callable[[Request], Coroutine[Any, Any, Response]]

MAX_JSON_BYTES = 4 << 20
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 500: "api_error", 503: "api_error"}
_V4_CODES = {"unauthorized": "invalid_api_key", "too_large": "file_too_large", "invalid_option": "invalid_request"}


class _Route(APIRoute):
    def error_body(self, error: PagemillError) -> Mapping[str, object]:
        raise NotImplementedError

    def get_route_handler(self) -> Handler:
        return partial(self._handle, super().get_route_handler())

    async def _handle(self, handler: Handler, request: Request) -> Response:
        try:
            return await handler(await _SmallRequest.of(request) if self.body_field else request)
        except RequestValidationError as error:
            return self._refuse(invalid(error.errors()))
        except HTTPException:
            return self._refuse(BadInput("The body is not valid JSON.", "invalid_option"))
        except PagemillError as error:
            return self._refuse(error)

    def _refuse(self, error: PagemillError) -> Response:
        bind_contextvars(code=error.code)
        # MinerU's answer to bad input is 400, and Dify takes a 422 for the sign of an older protocol.
        status = 400 if error.status in (415, 422) else error.status
        return JSONResponse(self.error_body(error), status, headers_for(error))


class V3Route(_Route):
    def error_body(self, error: PagemillError) -> Mapping[str, object]:
        """Clients of MinerU 3 read `detail`, and those of MinerU 2 read `error`."""
        return {"detail": error.message, "error": error.message, "code": error.code}


class V4Route(_Route):
    def error_body(self, error: PagemillError) -> Mapping[str, object]:
        kind = _ERROR_TYPES.get(error.status, "invalid_request_error")
        code = _V4_CODES.get(error.code, error.code)
        return {"error": {"type": kind, "code": code, "message": error.message, "param": None}}


def invalid(faults: Iterable[Mapping[str, Any]]) -> BadInput:
    """From pydantic's faults. It names each field, but not its value."""
    lines = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg'].removeprefix('Value error, ')}." for fault in faults]
    return BadInput(" ".join(lines)[:1000].encode(errors="replace").decode(), "invalid_option")


class _SmallRequest(Request):
    """FastAPI reads a JSON body whole, and before it asks who is calling."""

    _content: bytes

    @classmethod
    async def of(cls, request: Request) -> Request:
        refusal = TooLarge(f"A JSON body may have {MAX_JSON_BYTES:,} bytes. Send large files through /v1/uploads.")
        small = cls(request.scope, request.receive)
        small._content = b"".join([chunk async for chunk in read_body(request, MAX_JSON_BYTES, refusal)])
        return small

    async def body(self) -> bytes:
        return self._content
