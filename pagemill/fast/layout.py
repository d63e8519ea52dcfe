"""Asking PyMuPDF's layout model what the lines of a page belong to."""

import importlib
from functools import cache

import onnxruntime

from pagemill.blocks import BlockType
from pagemill.fast.canvas import Canvas
from pagemill.fast.region import Region
from pagemill.rect import Rect

_TYPES = {
    "text": BlockType.TEXT,
    "title": BlockType.HEADING,
    "section-header": BlockType.HEADING,
    "picture": BlockType.FIGURE,
    "table": BlockType.TABLE,
    "list-item": BlockType.LIST_ITEM,
    "page-header": BlockType.HEADER,
    "page-footer": BlockType.FOOTER,
    "footnote": BlockType.FOOTNOTE,
    "caption": BlockType.CAPTION,
    "formula": BlockType.FORMULA,
}


def predict_regions(canvas: Canvas) -> list[Region]:
    """In no order, and with no lines yet. The canvas keeps the prediction, for the table finder."""
    _load_model()
    canvas.page.get_layout(return_raw=True, do_sort=False)
    return [
        Region(
            _TYPES[group["class_name"]], Rect(*map(float, group["group_bbox"])).scaled(1 / canvas.zoom, 1 / canvas.zoom)
        )
        for group in canvas.page.layout_information
    ]


@cache
def _load_model() -> None:
    """On one thread, since there is a process for each core. The package loads it on import and takes no settings."""
    stock = onnxruntime.SessionOptions

    def one_thread() -> onnxruntime.SessionOptions:
        options = stock()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        return options

    onnxruntime.SessionOptions = one_thread
    try:
        importlib.import_module("pymupdf.layout")
    finally:
        onnxruntime.SessionOptions = stock
