"""Pagemill turns documents into Markdown and JSON. `__all__` is the whole public Python interface."""

from importlib import import_module
from typing import TYPE_CHECKING

from pagemill import telemetry
from pagemill.blocks import Block, BlockSource, BlockType, Notice, Page
from pagemill.errors import PagemillError
from pagemill.version import __version__

if TYPE_CHECKING:
    from pagemill.client.asynchronous import AsyncClient
    from pagemill.client.blocking import Client
    from pagemill.client.result import Result
    from pagemill.document import Document
    from pagemill.status import DocumentList, DocumentStatus, QueueStatus, Status, WorkerStatus
else:

    def __getattr__(name):
        """Every process imports this package, and few of them need the client."""
        if name not in _LAZY:
            raise AttributeError(f"module 'pagemill' has no attribute {name!r}")
        return getattr(import_module(f"pagemill.{_LAZY[name]}"), name)

    def __dir__():
        return __all__


telemetry.switch_off()

_LAZY = {
    "AsyncClient": "client.asynchronous",
    "Client": "client.blocking",
    "Document": "document",
    "DocumentList": "status",
    "DocumentStatus": "status",
    "QueueStatus": "status",
    "Result": "client.result",
    "Status": "status",
    "WorkerStatus": "status",
}

__all__ = [
    "AsyncClient",
    "Block",
    "BlockSource",
    "BlockType",
    "Client",
    "Document",
    "DocumentList",
    "DocumentStatus",
    "Notice",
    "Page",
    "PagemillError",
    "QueueStatus",
    "Result",
    "Status",
    "WorkerStatus",
    "__version__",
]
