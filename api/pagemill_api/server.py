"""Run the API until it is told to stop."""

import socket

import uvicorn

from pagemill_api.app import create_app
from pagemill_api.context import Context
from pagemill_api.settings import ApiSettings

_GRACE_SECONDS = 20
"""For uploads and downloads under way. It fits in the 30 seconds that Kubernetes allows by default."""
_KEEP_ALIVE_SECONDS = 75
"""Longer than the 60 that proxies keep an idle connection, or they would use one just as we close it."""


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        context: Context = self.config.app.state.context  # type: ignore[union-attr]
        context.stopping.set()
        await super().shutdown(sockets)


def serve(settings: ApiSettings) -> None:
    config = uvicorn.Config(
        create_app(settings),
        host=settings.host,
        port=settings.port,
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    _Server(config).run()
