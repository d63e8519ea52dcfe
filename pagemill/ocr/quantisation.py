"""Making a model multiply its large matrices in 8-bit integers, which a CPU does about twice as fast."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pagemill.onnx_graph import RUNTIME_DOMAIN, Graph, Node, node

_LEAST_CHANNELS = 96
"""In and out. With fewer, converting a layer's input costs as much as the product saves."""
_MOST_FOR_PAIR = 127
"""AVX2 multiplies two neighbouring weights by inputs of up to 255, and their sum must fit in 16 bits. This leaves one
step for rounding."""
_CHANNELS_LAST, _CHANNELS_FIRST = (0, 2, 3, 1), (0, 3, 1, 2)


def quantise(graph: Graph) -> None:
    """Replace each large linear layer or pointwise convolution, with the addition of its bias."""
    replaced: dict[str, list[Node]] = {}
    for product, addition in pairwise(graph.nodes):
        if _is_large_layer(graph, product, addition):
            replaced |= {product.output[0]: [], addition.output[0]: _integer_layer(graph, product, addition)}
    graph.nodes = [new for old in graph.nodes for new in replaced.get(old.output[0], [old])]


def _is_large_layer(graph: Graph, product: Node, addition: Node) -> bool:
    if product.op_type not in ("Conv", "MatMul") or addition.op_type != "Add":
        return False
    weights, has_bias = graph.weights.get(product.input[1]), addition.input[1] in graph.weights
    if weights is None or not has_bias or addition.input[0] != product.output[0]:
        return False
    return weights.shape[2:] in ((), (1, 1)) and min(weights.shape[:2]) >= _LEAST_CHANNELS


def _integer_layer(graph: Graph, product: Node, addition: Node) -> list[Node]:
    (source, weights_name), bias_name, (target,) = product.input, addition.input[1], addition.output
    is_convolution = product.op_type == "Conv"
    weights = graph.weights.pop(weights_name)
    integers, scales = _rounded(weights[:, :, 0, 0].T if is_convolution else weights)
    graph.weights |= {
        f"{target}.integers": integers,
        f"{target}.scales": scales,
        f"{target}.bias": graph.weights.pop(bias_name).ravel(),
    }
    parameters = f"{target}.integers", f"{target}.scales", "", f"{target}.bias"  # There is no zero point.
    if not is_convolution:
        return [node("DynamicQuantizeMatMul", [source, *parameters], target, RUNTIME_DOMAIN)]
    # ONNX Runtime removes the transpositions between one such layer and the next.
    return [
        node("Transpose", [source], f"{target}.in", perm=_CHANNELS_LAST),
        node("DynamicQuantizeMatMul", [f"{target}.in", *parameters], f"{target}.out", RUNTIME_DOMAIN),
        node("Transpose", [f"{target}.out"], target, perm=_CHANNELS_FIRST),
    ]


def _rounded(weights: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """A matrix with a column for each output as integers, and the scale of each column."""
    largest = np.maximum(np.abs(weights).max(axis=0), np.abs(weights[::2] + weights[1::2]).max(axis=0))
    scales = np.where(largest > 0, largest / _MOST_FOR_PAIR, 1)
    return np.rint(weights / scales).astype(np.int8), scales
