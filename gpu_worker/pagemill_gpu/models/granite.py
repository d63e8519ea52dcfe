"""granite-docling: a whole page to DocTags in one answer, or one crop at a time."""

from functools import partial

from PIL.Image import Image

from pagemill.blocks import Block
from pagemill.page_result import crop
from pagemill_gpu.engines import Sampling
from pagemill_gpu.models import Blocks, Request
from pagemill_gpu.models.doctags import parse_doctags

_PAGE_PROMPT = "Convert this page to docling."


class GraniteDocling:
    def read_page(self, image: Image) -> Request[Blocks]:
        return Request(image, _PAGE_PROMPT, Sampling(), parse_doctags)

    def read_block(self, image: Image, block: Block) -> Request[Blocks]:
        return Request(crop(image, block.bbox), _PAGE_PROMPT, Sampling(longest_edge=1024), partial(_parse_block, block))


def _parse_block(block: Block, answer: str) -> Blocks:
    return [found.model_copy(update={"bbox": block.bbox}) for found in parse_doctags(answer)]
