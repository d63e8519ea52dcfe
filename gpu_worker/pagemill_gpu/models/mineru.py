"""MinerU2.5, through the engine-free steps of its own client, so that it is asked exactly what MinerU asks it."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from loguru import logger
from mineru_vl_utils.mineru_client import DEFAULT_PROMPTS, DEFAULT_SAMPLING_PARAMS, MinerUClientHelper
from mineru_vl_utils.post_process.table_image_processor import TABLE_IMAGE_TOKEN_MAP_KEY
from mineru_vl_utils.structs import ContentBlock
from PIL.Image import Image

from pagemill.blocks import WHOLE_PAGE, BlockType
from pagemill.rect import Rect
from pagemill.tables import clean_table
from pagemill.text.marks import with_scripts
from pagemill_gpu.models import Model, Proposal, Request, Sampling, Target, Unparsable
from pagemill_gpu.settings import GpuSettings

TYPES = {
    **dict.fromkeys(("title", "doc_title", "paragraph_title"), BlockType.HEADING),
    **dict.fromkeys(("caption", "table_caption", "image_caption", "code_caption"), BlockType.CAPTION),
    **dict.fromkeys(("footnote", "table_footnote", "image_footnote", "page_footnote"), BlockType.FOOTNOTE),
    **dict.fromkeys(("image", "chart", "image_block"), BlockType.FIGURE),
    **dict.fromkeys(("code", "algorithm"), BlockType.CODE),
    **dict.fromkeys(("equation", "equation_block"), BlockType.FORMULA),
    "list_item": BlockType.LIST_ITEM,
    "table": BlockType.TABLE,
    "header": BlockType.HEADER,
    "footer": BlockType.FOOTER,
    "page_number": BlockType.PAGE_NUMBER,
}
"""Any other is text. That includes the lines in a `list` box, which are items only if they have markers."""
_ASKED_AS = {kind: name for name, kind in reversed(TYPES.items())}
_PICTURES = ("image", "chart")
_CONTAINERS = ("list", "equation_block")
"""Boxes drawn around other blocks. One with nothing in it is read itself."""
_OFTEN_EMPTY = ("aside_text", "header", "footer")
"""Such as a logo or a bar in the margin."""
_NOT_TEXT = "[Non-Text]"
_FENCED = re.compile(r"\s*```[^\n`]*\n(.*?)\n?```\s*", re.DOTALL)
_MASKS = "masks"
"""Where a table's crop keeps the labels that were drawn over its pictures, which the model then copies."""

Found = Any
"""MinerU's `ContentBlock`."""


class Mineru(Model):
    weights = "opendatalab/MinerU2.5-Pro-2605-1.2B"
    system_prompt = "You are a helpful assistant."

    def __init__(self, settings: GpuSettings) -> None:
        super().__init__(settings)
        logger.disable("mineru_vl_utils")  # It logs every layout answer.
        self._steps = MinerUClientHelper(
            backend="vllm-async-engine",
            prompts=DEFAULT_PROMPTS,
            sampling_params=DEFAULT_SAMPLING_PARAMS,
            layout_image_size=(1036, 1036),
            min_image_edge=28,
            max_image_edge_ratio=50,
            simple_post_process=False,
            handle_equation_block=True,
            abandon_list=False,
            abandon_paratext=False,
            image_analysis=False,
            debug=False,
        )

    def page_request(self, page: Target) -> Request[Sequence[Proposal]]:
        image = self._steps.prepare_for_layout(page.image)
        return Request(
            image, DEFAULT_PROMPTS["[layout]"], _sampling("[layout]"), partial(self._parse_layout, page.image)
        )

    def region_request(self, region: Target) -> Request[str]:
        kind = _ASKED_AS.get(region.type, "text")
        prompt = DEFAULT_PROMPTS.get(kind) or DEFAULT_PROMPTS["[default]"]
        image = self._steps.resize_by_need(region.image)
        return Request(image, prompt, _sampling(kind), partial(self._parse_region, region, kind))

    def _parse_layout(self, image: Image, answer: str) -> Sequence[Proposal]:
        found = self._steps.parse_layout_output(answer)
        if not (proposals := list(self._proposals(image, found))):
            raise Unparsable("it names no block")
        return proposals

    def _proposals(self, image: Image, found: Sequence[Found]) -> Iterator[Proposal]:
        """A figure of several panels is one picture, and the panels' own captions follow it."""
        figures = [item for item in found if item.type == "image_block"]
        formulas = [item for item in found if item.type == "equation_block"]
        pictures = [item for item in found if item.type in _PICTURES]
        begun: list[Found] = []
        for item in found:
            if item.type in _CONTAINERS and any(other is not item and _holds(item, other) for other in found):
                continue
            whole = next((each for each in (*figures, *formulas) if _holds(each, item)), None)
            is_first = whole is not None and not any(each is whole for each in begun)
            begun += [whole] if is_first else []
            if whole is not None and whole.type == "image_block":
                yield from [Proposal(BlockType.FIGURE, tuple(whole.bbox))] if is_first else []
                if TYPES.get(item.type) is BlockType.FIGURE:
                    continue
            is_next_row = item.type == "equation" and whole is not None and not is_first
            yield Proposal(
                TYPES.get(item.type, BlockType.TEXT),
                tuple(item.bbox),
                continues=is_next_row or bool(item.get("merge_prev")),
                may_be_empty=item.type in _OFTEN_EMPTY,
                cut=partial(self._cut, image, item, pictures),
            )

    def _cut(self, image: Image, item: Found, pictures: Sequence[Found]) -> Image:
        """Turned upright. The pictures in a table are masked, and follow it as figures."""
        is_table = item.type == "table"
        region = ContentBlock("table" if is_table else "text", item.bbox, angle=item.angle)
        inside = [ContentBlock(each.type, each.bbox, angle=each.angle) for each in pictures if is_table]
        crops: list[Image] = self._steps.prepare_for_extract(image, [region, *inside])[0]
        crop = crops[0] if crops else image.crop((0, 0, 1, 1))
        crop.info[_MASKS] = region.get(TABLE_IMAGE_TOKEN_MAP_KEY)
        return crop

    def _parse_region(self, region: Target, kind: str, answer: str) -> str:
        if answer.strip() in ("", _NOT_TEXT):
            return ""
        if region.type is BlockType.TABLE and "cel>" not in answer and not answer.lstrip().startswith("<table"):
            raise Unparsable("it is not a table")
        block = ContentBlock(kind, list(WHOLE_PAGE), content=answer)
        block[TABLE_IMAGE_TOKEN_MAP_KEY] = region.image.info.get(_MASKS)
        repaired = self._steps.post_process([block])
        return block_text(region.type, repaired[0].content or "") if repaired else ""


def block_text(kind: BlockType, content: str) -> str:
    """What MinerU's client gives for a block, in the form of `Block.text`."""
    if kind is BlockType.TABLE:
        return clean_table(re.sub(r'<img src="data:[^"]*"/>', "", content))
    if kind is BlockType.FORMULA:
        return content.removeprefix("\\[").removesuffix("\\]").strip()
    if kind is BlockType.CODE:
        return fenced[1] if (fenced := _FENCED.fullmatch(content)) else content
    return with_scripts(content)


def _holds(outer: Found, inner: Found) -> bool:
    return Rect(*outer.bbox).holds(Rect(*inner.bbox))


def _sampling(kind: str) -> Sampling:
    """All but their n-gram ban, a Python hook on every token: the guard does its job."""
    theirs = DEFAULT_SAMPLING_PARAMS.get(kind) or DEFAULT_SAMPLING_PARAMS["[default]"]
    return Sampling(
        max_tokens=theirs.max_new_tokens,
        temperature=theirs.temperature,
        top_p=theirs.top_p,
        top_k=theirs.top_k,
        presence_penalty=theirs.presence_penalty,
        frequency_penalty=theirs.frequency_penalty,
        repetition_penalty=theirs.repetition_penalty,
    )
