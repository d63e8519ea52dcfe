"""What every route works with, made once for the life of the app."""

import asyncio
from typing import Annotated

from fastapi import Depends, Request
from prometheus_client import CollectorRegistry, ProcessCollector

from pagemill_api.exports import Exports
from pagemill_api.intake import Intake
from pagemill_api.keys import Keyring
from pagemill_api.previews import Previews
from pagemill_api.settings import ApiSettings
from pagemill_queue.service import Service


class Context:
    """Making one connects to nothing and starts nothing."""

    def __init__(self, settings: ApiSettings) -> None:
        self.settings = settings
        self.keys = Keyring(settings.api_keys, settings.admin_keys)
        self.service = Service(settings)
        self.intake = Intake(self.service, settings)
        self.previews = Previews(self.service, settings)
        self.exports = Exports(self.service, settings)
        self.metrics = CollectorRegistry()
        ProcessCollector(registry=self.metrics)
        self.stopping = asyncio.Event()
        """Set when the server begins to shut down, so that requests which wait can answer first."""

    def close(self) -> None:
        for part in (self.intake, self.previews, self.exports, self.service):
            part.close()


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


ContextDep = Annotated[Context, Depends(_context)]
