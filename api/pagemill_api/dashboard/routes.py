"""The page, its files, and the two things it needs that the public API does not give."""

from pathlib import Path
from string import Template

from fastapi import APIRouter, FastAPI, Response
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from pagemill.blocks import Page, Value
from pagemill.export import page_html
from pagemill.modes import ModelName
from pagemill.page_result import image_data_url
from pagemill.version import __version__
from pagemill_api.access import CallerDep, DocumentDep
from pagemill_api.context import ContextDep
from pagemill_api.routes.results import PageNumber

_FOLDER = Path(__file__).parent
_INDEX = Template((_FOLDER / "index.html").read_text(encoding="utf-8"))
_POLICY = (
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "font-src 'self'",
    "connect-src 'self'",
    "img-src 'self' blob: data:",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    # No script can turn a string into markup, but for the one that shows what `page_html` wrote.
    "require-trusted-types-for 'script'",
    "trusted-types blocks",
)
_HEADERS = {"Content-Security-Policy": "; ".join(_POLICY), "Referrer-Policy": "same-origin"}

_router = APIRouter(include_in_schema=False)


class Session(Value):
    key_name: str | None
    """None where the service has no keys."""
    sees_all: bool
    model: ModelName | None
    max_upload_bytes: int
    version: str = __version__


class RenderedPage(Value):
    page: Page
    html: list[str]
    """For each of the page's blocks."""


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        # Kept by the browser, but checked at each load, so that an upgrade never mixes old modules with new.
        response.headers["Cache-Control"] = "no-cache"
        return response


def add_dashboard(app: FastAPI) -> None:
    app.include_router(_router)
    app.mount("/dashboard/static", _Files(directory=_FOLDER / "static"))


@_router.api_route("/", methods=["GET", "HEAD"])
async def get_dashboard(context: ContextDep) -> HTMLResponse:
    """It holds no data, and so needs no key."""
    return HTMLResponse(_INDEX.substitute(static=f"{context.settings.path_prefix}/dashboard/static"), headers=_HEADERS)


@_router.get("/dashboard/session")
async def get_session(caller: CallerDep, context: ContextDep) -> Session:
    return Session(
        key_name=caller.name if context.keys else None,
        sees_all=caller.scope is None,
        model=context.settings.model,
        max_upload_bytes=context.settings.max_upload_bytes,
    )


@_router.get("/dashboard/documents/{id}/pages/{number}")
def get_rendered_page(document: DocumentDep, number: PageNumber, context: ContextDep) -> RenderedPage:
    result = context.service.results.page(document.id, number)
    # An <img> cannot send the key, so pictures travel with the page.
    html = page_html(result.page, lambda name: image_data_url(name, result.images[name]))
    return RenderedPage(page=result.page, html=html)
