"""The dashboard: a page of plain ES modules in `static/`, which calls the same API as any other client."""

from pagemill_api.dashboard.routes import add_dashboard

__all__ = ["add_dashboard"]
