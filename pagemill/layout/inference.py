"""The layout network's forward pass in NumPy, from the weights in its ONNX file.

The file's own graph multiplies the features of both lines anew for every pair. Here each line's are multiplied once,
and the products are added for each pair. The answers are the same, in well under half the time.
"""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.int64]

NEIGHBOURS = 20
"""How many of the lines most like it each line sends a message to. This and the next four are the network's own."""
_MOST_MESSAGE = 10
_NEGATIVE_SLOPE = 0.01
_VARIANCE_EPSILON = 1e-5
_TIE_BREAK = 1e-6


class Features(NamedTuple):
    """Each has a row for each line, but for `pairs`, which has one for each edge."""

    boxes: Floats
    measures: Floats
    patterns: Floats
    pairs: Floats


class _Norm(NamedTuple):
    """Batch normalisation."""

    scale: Floats
    shift: Floats

    @classmethod
    def named(cls, weights: Mapping[str, Floats], name: str) -> Self:
        scale = weights[f"{name}.weight"] / np.sqrt(weights[f"{name}.running_var"] + _VARIANCE_EPSILON)
        return cls(scale, weights[f"{name}.bias"] - weights[f"{name}.running_mean"] * scale)

    def __call__(self, rows: Floats) -> Floats:
        rows = rows * self.scale
        rows += self.shift
        return rows


class _Linear(NamedTuple):
    matrix: Floats
    """With a row for each input."""
    bias: Floats

    @classmethod
    def named(cls, weights: Mapping[str, Floats], name: str) -> Self:
        return cls(np.ascontiguousarray(weights[f"{name}.weight"].T), weights[f"{name}.bias"])

    def __call__(self, rows: Floats) -> Floats:
        rows = rows @ self.matrix
        rows += self.bias
        return rows

    def after(self, norm: _Norm) -> "_Linear":
        """One layer that does the work of both."""
        return _Linear(norm.scale[:, None] * self.matrix, self(norm.shift))


class _EdgeConvolution:
    """Each line sends a message to the lines most like it, and keeps the maximum of those that it gets."""

    def __init__(self, weights: Mapping[str, Floats], name: str, depth: int) -> None:
        first, *rest = (_Linear.named(weights, f"{name}.nn_model.{layer}.0") for layer in range(depth))
        *norms, self._last_norm = (_Norm.named(weights, f"{name}.nn_model.{layer}.2") for layer in range(depth))
        # The first layer takes the receiver's features, and then the sender's less the receiver's.
        of_receiver, of_difference = np.split(first.matrix, 2)
        self._of_receiver, self._of_sender = _Linear(of_receiver - of_difference, first.bias), of_difference
        self._layers = [layer.after(norm) for layer, norm in zip(rest, norms, strict=True)]

    def __call__(self, lines: Floats) -> Floats:
        receivers = _nearest(lines)
        sums = self._of_receiver(lines)[receivers]
        sums += (lines @ self._of_sender)[:, None]
        messages = _leaky_relu(sums.reshape(receivers.size, -1))
        for layer in self._layers:
            messages = _leaky_relu(layer(messages))
        received = np.zeros_like(sums[:, 0])
        for targets, sent in zip(receivers, self._last_norm(messages).reshape(sums.shape), strict=True):
            received[targets] = np.fmax(received[targets], sent)
        return np.minimum(received, _MOST_MESSAGE)


class Network:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        def normalised(name: str, layer: int = 1) -> tuple[_Norm, _Linear]:
            return _Norm.named(weights, f"{name}.0"), _Linear.named(weights, f"{name}.{layer}")

        self._embeddings = [normalised(name) for name in ("node_embed", "rf_feature_embed", "txp_feature_embed")]
        self._fusion = normalised("fusion_layer")
        self._convolutions = [_EdgeConvolution(weights, f"gcn_conv_list.{n}", depth) for n, depth in enumerate((3, 1))]
        self._context = normalised("dconv_out")
        self._class_hidden = normalised("node_classifier", 2)
        self._class_output = _Linear.named(weights, "node_classifier.4")
        norm, hidden = normalised("edge_classifier", 2)
        self._edge_hidden = hidden.after(norm)
        self._edge_output = _Linear.named(weights, "edge_classifier.4")

    def logits(self, features: Features, edges: Indices) -> tuple[Floats, Floats]:
        """Of each class for each line, and of apart and together for each of `edges`, which has two rows."""
        embedded = [_relu(_through(layers, rows)) for layers, rows in zip(self._embeddings, features[:3], strict=True)]
        own = _leaky_relu(_through(self._fusion, np.hstack(embedded)))
        near = self._convolutions[0](own)
        far = self._convolutions[1](near)
        lines = np.maximum(own, _relu(_through(self._context, np.hstack([near, far]))))
        classes = self._class_output(_leaky_relu(_through(self._class_hidden, lines)))

        of_first, of_second, of_pair = np.split(self._edge_hidden.matrix, [lines.shape[1], 2 * lines.shape[1]])
        hidden = (lines @ of_first)[edges[0]] + (lines @ of_second)[edges[1]] + features.pairs @ of_pair
        return _relu(classes), _relu(self._edge_output(_leaky_relu(hidden + self._edge_hidden.bias)))


def _nearest(lines: Floats) -> Indices:
    """For each line, the `NEIGHBOURS` others with the nearest features. Where there are too few, itself too."""
    squares = (lines * lines).sum(axis=1)
    distances = squares[:, None] - 2 * lines @ lines.T + squares + _TIE_BREAK * np.arange(len(lines), dtype=np.float32)
    np.fill_diagonal(distances, np.inf)
    count = min(len(lines), NEIGHBOURS)
    return np.argpartition(distances, count - 1, axis=1)[:, :count]


def _through(layers: tuple[_Norm, _Linear], rows: Floats) -> Floats:
    norm, linear = layers
    return linear(norm(rows))


def _relu(values: Floats) -> Floats:
    return np.maximum(values, 0, out=values)


def _leaky_relu(values: Floats) -> Floats:
    np.maximum(values, _NEGATIVE_SLOPE * values, out=values)
    return values
