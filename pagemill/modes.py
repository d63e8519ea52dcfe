"""The ways to read a page, and the models that read."""

from enum import StrEnum


class Mode(StrEnum):
    VLM = "vlm"
    HYBRID = "hybrid"
    FAST = "fast"


class ModelName(StrEnum):
    MINERU = "mineru"
    GRANITE_DOCLING = "granite-docling"
    MARKDOWN = "markdown"

    @property
    def finds_layout(self) -> bool:
        """A model that reads a page in one pass does not, so in `hybrid` it is given the `fast` layout."""
        return self is ModelName.MINERU
