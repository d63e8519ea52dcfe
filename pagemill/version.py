"""The version of the package, and of what it stores."""

from importlib.metadata import version

__version__ = version("pagemill")

PIPELINE_VERSION = 7
"""Part of every result cache key. Raise it when the same page would now be read differently."""
