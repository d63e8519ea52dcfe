"""The models answer as their files do, though they are rewritten, or run without ONNX Runtime."""

import importlib.util
from pathlib import Path

import numpy as np
import onnxruntime
import pymupdf
import pytest

from pagemill.layout import network
from pagemill.layout.canvas import drawn_canvas
from pagemill.layout.inference import NEIGHBOURS
from pagemill.ocr import models
from pagemill.ocr.quantisation import quantise
from pagemill.onnx_graph import Graph
from pagemill.onnx_model import load_model
from tests.support.pdfs import PROSE

MODELS = Path(importlib.util.find_spec("rapidocr").origin).parent / "models"
DETECTOR, RECOGNISER = MODELS / "PP-OCRv6_det_small.onnx", MODELS / "PP-OCRv6_rec_small.onnx"


def test_subnormal_weights_are_read_as_zero():
    weights = np.abs(np.concatenate([values.ravel() for values in Graph(DETECTOR).weights.values()]))
    assert np.count_nonzero(weights == 0) > 100_000
    assert weights[weights > 0].min() > np.finfo(np.float32).tiny


def test_a_model_that_is_read_and_written_answers_as_before():
    inputs = {"x": np.random.default_rng(0).random((1, 3, 64, 64), np.float32)}
    before = onnxruntime.InferenceSession(DETECTOR).run(None, inputs)[0]
    np.testing.assert_allclose(load_model(Graph(DETECTOR)).run(None, inputs)[0], before, atol=1e-5)


def test_most_weights_of_the_recogniser_become_integers_that_cannot_overflow():
    graph = Graph(RECOGNISER)
    quantise(graph)
    integers = [values.astype(int) for values in graph.weights.values() if values.dtype == np.int8]
    assert sum(values.size for values in integers) > 0.9 * sum(values.size for values in graph.weights.values())
    assert 255 * max(np.abs(values[::2] + values[1::2]).max() for values in integers) < 2**15


def test_the_quantised_recogniser_reads_small_noisy_print_as_the_original_does(monkeypatch):
    text = "Invoice 2041-B: 17 valves at 38.50 each, due in March"
    page = pymupdf.open().new_page(width=250, height=15)
    page.insert_text((4, 11), text, fontsize=10, fontname="tiro")
    pixmap = page.get_pixmap(dpi=110)
    clean = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width, 3)
    pixels = (clean + np.random.default_rng(0).normal(0, 10, clean.shape)).clip(0, 255).astype(np.uint8)
    quantised = models.recognise(pixels)
    monkeypatch.setattr(models, "_model", lambda _: onnxruntime.InferenceSession(RECOGNISER))
    original = models.recognise(pixels)
    assert quantised.text == original.text == text
    assert quantised.confidence == pytest.approx(original.confidence, abs=0.01)


@pytest.mark.parametrize("count", [1, 2, NEIGHBOURS, NEIGHBOURS + 1, 60])
def test_the_layout_network_gives_the_logits_of_its_onnx_graph(count):
    page, words = pymupdf.open().new_page(), PROSE.split()
    for row in range(count):
        text = " ".join(words[row % 11 : row % 11 + 2 + row % 5])
        page.insert_text((60 + 260 * (row // 30), 70 + 22 * (row % 30)), text, fontsize=9 + 5 * (row % 7 == 0))
    canvas = drawn_canvas(page.get_displaylist(), 0, has_underlines=False)
    features, edges = network._inputs(canvas.text, dict(canvas.lines()))
    inputs = dict(zip(("x", "rf_features", "text_patterns", "edge_attr"), features, strict=True))
    inputs |= {"edge_index": edges, "k": np.array(min(count, NEIGHBOURS)), "batch": np.zeros(count, np.int64)}
    expected = load_model(Graph(network._MODEL_FILE)).run(None, inputs)
    for ours, theirs in zip(network._load().network.logits(features, edges), expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3)
