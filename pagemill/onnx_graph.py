"""The nodes and weights of an ONNX file."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pagemill.runtime.modules import load_alone, package_folder

RUNTIME_DOMAIN = "com.microsoft"
"""Of the operators that ONNX Runtime adds to the standard's."""
_NEGLIGIBLE = 1e-10
"""A weight below this changes no result. Training leaves unused ones so near to zero that a CPU takes a hundred times
as long to multiply by them, so they are read as zero."""

Node = Any
"""A `NodeProto`."""


class Graph:
    def __init__(self, path: Path) -> None:
        self._model = _onnx().ModelProto.FromString(path.read_bytes())
        self._model.opset_import.add(domain=RUNTIME_DOMAIN, version=1)
        tensors = self._model.graph.initializer
        self.nodes: list[Node] = list(self._model.graph.node)
        """In the order in which they run."""
        self.weights: dict[str, NDArray[Any]] = {each.name: _values(each) for each in tensors if _is_float(each)}
        """Those of floating point, and any that are added."""
        self._others = [each for each in tensors if each.name not in self.weights]

    def serialised(self) -> bytes:
        graph = self._model.graph
        del graph.node[:], graph.initializer[:]
        graph.node.extend(self.nodes)
        graph.initializer.extend(self._others)
        for name, values in self.weights.items():
            kind = _onnx().TensorProto.INT8 if values.dtype == np.int8 else _onnx().TensorProto.FLOAT
            graph.initializer.add(name=name, dims=values.shape, data_type=kind, raw_data=values.tobytes())
        return bytes(self._model.SerializeToString())


def node(operator: str, inputs: Sequence[str], output: str, domain: str = "", **lists: Sequence[int]) -> Node:
    """`lists` are its attributes."""
    attributes = [{"name": name, "type": "INTS", "ints": values} for name, values in lists.items()]
    return _onnx().NodeProto(op_type=operator, input=inputs, output=[output], domain=domain, attribute=attributes)


def _is_float(tensor: Any) -> bool:
    return bool(tensor.data_type == tensor.FLOAT and tensor.HasField("raw_data"))


def _values(tensor: Any) -> NDArray[np.float32]:
    values = np.frombuffer(tensor.raw_data, "<f4").reshape(tensor.dims)
    return np.where(np.abs(values) < _NEGLIGIBLE, np.float32(0), values)


@cache
def _onnx() -> ModuleType:
    """The message classes alone: importing their package takes most of a second."""
    return load_alone(package_folder("onnx") / "onnx_ml_pb2.py")
