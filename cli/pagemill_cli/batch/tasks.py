"""Tasks that stop together, and whose failure is one plain error."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagemill.errors import PagemillError


@asynccontextmanager
async def task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """Raises the first error by itself, unless one of them is a bug."""
    try:
        async with asyncio.TaskGroup() as tasks:
            yield tasks
    except ExceptionGroup as errors:  # Before Python 3.11.4, `except*` wraps what it raises in another group.
        if all(isinstance(error, PagemillError | OSError) for error in errors.exceptions):
            raise errors.exceptions[0] from None
        raise
