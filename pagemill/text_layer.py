"""A page's own text, apart from the file that it came from, and whether a block of it can be trusted."""

from PIL.Image import Image

from pagemill.blocks import Box, Link, Value


class Passage(Value):
    """The text inside one box."""

    text: str
    font_size: float | None = None
    bold: bool = False
    links: tuple[Link, ...] = ()


class TextLayer(Value):
    def passage(self, bbox: Box, *, keep_lines: bool = False) -> Passage | None:
        """Whatever legible text lies in `bbox`, with its lines joined unless `keep_lines`."""
        raise NotImplementedError

    def is_sound(self, bbox: Box, image: Image) -> bool:
        """Whether `passage` gives all that `image` shows in `bbox`, so that the model need not read it."""
        raise NotImplementedError
