"""Pagemill turns documents into Markdown and JSON. `__all__` is the whole public Python interface."""

from pagemill import telemetry
from pagemill.blocks import Block, BlockType, Notice, Page
from pagemill.errors import PagemillError
from pagemill.version import __version__

telemetry.switch_off()

__all__ = ["Block", "BlockType", "Notice", "Page", "PagemillError", "__version__"]
