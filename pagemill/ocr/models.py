"""The three PP-OCR models in RapidOCR's wheel. Thread-safe, and each call uses one core.

They are run here, not through RapidOCR, which takes a second to start and does not say where the letters are.
"""

import threading
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pagemill.ocr.quantisation import quantise
from pagemill.onnx_graph import Graph
from pagemill.runtime.modules import package_folder

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

Pixels = NDArray[np.uint8]
"""RGB."""
Floats = NDArray[np.float32]

_DETECTOR = "PP-OCRv6_det_small.onnx"
_RECOGNISER = "PP-OCRv6_rec_small.onnx"
_CLASSIFIER = "ch_ppocr_mobile_v2.0_cls_mobile.onnx"
_LINE_HEIGHT = 48
"""In pixels, as are the widths: what the models were trained on."""
_LEAST_WIDTH = 96
_CLASSIFIER_WIDTH = 192
_MOST_WIDTH = 8000
"""A line of 400 letters. The recogniser's memory grows with the square of the width."""
_loading = threading.Lock()


class Reading(NamedTuple):
    text: str
    confidence: float
    """The mean probability of its characters."""
    places: tuple[float, ...] = ()
    """The middle of each character, as a share of the image's width."""


def text_probability(pixels: Pixels) -> Floats:
    """For each pixel, that it is in the core of a line. The sides must be multiples of 32."""
    return _run(_DETECTOR, _channels(pixels)[None]).squeeze(axis=(0, 1))


def recognise(line: Pixels, stretch: float = 1.0) -> Reading:
    """One at a time: a batch is padded to its longest line, which on a CPU is only more work.

    The time follows the line's width, which is multiplied by `stretch`.
    """
    scaled = _scaled(line, _MOST_WIDTH, stretch)
    padded = _padded(scaled, _LEAST_WIDTH)
    steps = _run(_RECOGNISER, padded[None])[0]
    # The model names a class at each step. A character lasts until the class changes, and class 0 is a pause.
    classes = steps.argmax(axis=1)
    starts = np.flatnonzero((np.diff(classes, prepend=0) != 0) & (classes != 0))
    characters = [_alphabet()[index] for index in classes[starts]]
    text = "".join(characters)
    if not text.strip():
        return Reading("", 0.0)
    places = (starts + 0.5) / len(steps) * padded.shape[2] / scaled.shape[2]
    places = np.repeat(places, [len(character) for character in characters])
    first, last = len(text) - len(text.lstrip()), len(text.rstrip())
    return Reading(text.strip(), float(steps[starts, classes[starts]].mean()), tuple(places[first:last].tolist()))


def upside_down_share(lines: Sequence[Pixels]) -> float:
    """A guess from a model that is ten times quicker than reading, and sometimes wrong."""
    batch = np.stack([_padded(_scaled(line, _CLASSIFIER_WIDTH), _CLASSIFIER_WIDTH) for line in lines])
    return float(_run(_CLASSIFIER, batch)[:, 1].mean())


def _channels(pixels: Pixels) -> Floats:
    """Blue, green and red planes, from -1 to 1."""
    return np.ascontiguousarray(pixels.transpose(2, 0, 1)[::-1], np.float32) / np.float32(127.5) - np.float32(1)


def _scaled(line: Pixels, most_width: int, stretch: float = 1.0) -> Floats:
    width = min(max(round(stretch * line.shape[1] * _LINE_HEIGHT / line.shape[0]), 1), most_width)
    return _channels(np.asarray(cv2.resize(np.ascontiguousarray(line), (width, _LINE_HEIGHT))))


def _padded(line: Floats, width: int) -> Floats:
    return np.pad(line, ((0, 0), (0, 0), (0, max(width - line.shape[2], 0))))


def _run(name: str, batch: Floats) -> Floats:
    from pagemill.onnx_model import RELEASE_MEMORY

    # The detector takes 250 bytes a pixel, which must not stay with the process.
    return np.asarray(_model(name).run(None, {"x": batch}, RELEASE_MEMORY if name == _DETECTOR else None)[0])


@cache
def _alphabet() -> list[str]:
    return ["", *_model(_RECOGNISER).get_modelmeta().custom_metadata_map["character"].splitlines(), " "]


def _model(name: str) -> "InferenceSession":
    with _loading:
        return _load(name)


@cache
def _load(name: str) -> "InferenceSession":
    from pagemill.onnx_model import load_model

    cv2.setNumThreads(1)
    graph = Graph(package_folder("rapidocr") / "models" / name)
    if name == _RECOGNISER:
        quantise(graph)
    return load_model(graph)
