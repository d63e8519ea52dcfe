"""Asking PyMuPDF's layout network what the lines of a page belong to.

It is a graph network. Each line is a node, to which it gives a class; neighbouring lines share an edge, and it says
whether they belong together. Of the package's variants this is the one that needs no image. It is run here, not
through the package, which would also render the page, extract its text again and look for table grids.
"""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import numpy as np
import pymupdf
import yaml
from pymupdf import features, mupdf

from pagemill.blocks import BlockType
from pagemill.layout.canvas import Canvas
from pagemill.layout.inference import Features, Floats, Indices, Network
from pagemill.layout.region import Region, Vote
from pagemill.onnx_graph import Graph
from pagemill.rect import Rect
from pagemill.runtime.modules import load_alone

_MODEL_FILE = Path(pymupdf.__file__).parent / "layout/resources/onnx/layout_rf2.4.1.onnx"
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
_KINDS = list(dict.fromkeys(_TYPES.values()))
_JOINED = 0.55
"""The probability above which two lines belong together. It is the package's own."""
_OPENING = re.compile(r"^(?:\S*\s*){,6}")
"""The network's pattern of a line's letters, digits and signs ends within its first six words."""
_TEXT_NODE = (1, 0, 0, 0, 0)
"""The features that say that a node is text, not a drawing, an image or a rule of either direction."""


class _Model(NamedTuple):
    network: Network
    graph: ModuleType
    """The package's functions that make the network's inputs."""
    measures: list[Callable[[object], float]]
    """A getter for each thing that MuPDF measures of a line, in the order that the network takes them."""
    kinds: Floats
    """A matrix that sums the probabilities of its classes to those of `_KINDS`."""


def ask_network(canvas: Canvas) -> list[Region]:
    """In no order, and with no lines yet."""
    texts = dict(canvas.lines())
    if not texts:
        return []
    rects = [rect.scaled(1 / canvas.zoom, 1 / canvas.zoom) for rect in texts]
    kinds, edges, together = _infer(canvas.text, texts)
    groups = np.array(_load().graph.graph_connected_components(len(texts), *edges[:, together > _JOINED])[0])
    extents = _certainty_of_extent(groups, edges, together)
    regions = []
    for group in range(groups.max() + 1):
        members = np.flatnonzero(groups == group)
        chances = kinds[members].mean(axis=0)
        score = float(chances.max() * extents[members].min())
        votes = [Vote(rects[each], float(kinds[each, _KINDS.index(BlockType.HEADING)])) for each in members]
        rect = Rect.around(vote.rect for vote in votes)
        regions.append(Region(_KINDS[chances.argmax()], rect, score=score, votes=votes))
    return regions


def _infer(page: pymupdf.TextPage, texts: dict[Rect, str]) -> tuple[Floats, Indices, Floats]:
    """The probability of each kind for each line, the edges, and the probability that each joins its lines."""
    network, graph, _, kinds = _load()
    inputs, edges = _inputs(page, texts)
    classes, links = (graph.softmax_numpy(np.nan_to_num(logits), axis=1) for logits in network.logits(inputs, edges))
    return classes[:, : len(kinds)] @ kinds, edges, links[:, 1]


def _inputs(page: pymupdf.TextPage, texts: dict[Rect, str]) -> tuple[Features, Indices]:
    graph, boxes = _load().graph, np.array(list(texts), np.float32)
    pairs = graph.get_edge_by_directional_nn(boxes, len(boxes))[0] or [(0, 0)]
    inputs = Features(
        boxes=graph.get_boxes_transform(list(texts)),
        measures=np.array([_line_features(page, rect, text) for rect, text in texts.items()], np.float32),
        patterns=np.array([graph.get_text_pattern(_OPENING.findall(text)[0]) for text in texts.values()], np.float32),
        pairs=graph.get_edge_transform_bbox_add_alignment(boxes, pairs),
    )
    return inputs, np.array(pairs, np.int64).T


def _line_features(page: pymupdf.TextPage, rect: Rect, text: str) -> list[float]:
    # A getter is ten times as quick when it is given the pointer, and not the object that holds it.
    pointer = features.fz_features_for_region(page.this, mupdf.FzRect(*rect), 0).this
    digit_share = sum(map(str.isdigit, text)) / len(text)
    return [digit_share, *_TEXT_NODE, *[measure(pointer) for measure in _load().measures]]


def _certainty_of_extent(groups: Indices, edges: Indices, together: Floats) -> Floats:
    """For each line, how sure it is to belong with its group and with no other."""
    is_inner = groups[edges[0]] == groups[edges[1]]
    inward = (np.bincount(groups)[groups] == 1).astype(np.float32)
    outward = np.zeros_like(inward)
    for ends in edges:
        np.maximum.at(inward, ends[is_inner], together[is_inner])
        np.maximum.at(outward, ends[~is_inner], together[~is_inner])
    return np.asarray(np.minimum(inward, 1 - outward))


@cache
def _load() -> _Model:
    names = yaml.load(_MODEL_FILE.with_suffix(".yaml").read_bytes(), yaml.CSafeLoader)["data"]
    kinds = np.array([[_TYPES[name] is kind for kind in _KINDS] for name in names["class_list"]], np.float32)
    measures = [getattr(features.fz_feature_stats, name).fget for name in names["rf_names"][1 + len(_TEXT_NODE) :]]
    # Importing this as part of its package would load three models that are not used.
    functions = load_alone(_MODEL_FILE.parents[2] / "common_util.py")
    return _Model(Network(Graph(_MODEL_FILE).weights), functions, measures, kinds)
