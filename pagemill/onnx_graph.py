"""Reading and rewriting the nodes and weights of an ONNX file, which is a Protocol Buffers message.

Only the fields named here are decoded. All others are written back as they were.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

# Field numbers in onnx.proto.
_MODEL_GRAPH, _MODEL_OPERATOR_SET = 7, 8
_SET_DOMAIN, _SET_VERSION = 1, 2
_GRAPH_NODE, _GRAPH_WEIGHT = 1, 5
_NODE_INPUT, _NODE_OUTPUT, _NODE_OPERATOR, _NODE_ATTRIBUTE, _NODE_DOMAIN = 1, 2, 4, 5, 7
_ATTRIBUTE_NAME, _ATTRIBUTE_INTEGERS, _ATTRIBUTE_TYPE = 1, 8, 20
_TENSOR_SHAPE, _TENSOR_TYPE, _TENSOR_NAME, _TENSOR_BYTES = 1, 2, 8, 9

_INTEGERS = 7
"""The type of an attribute that is a list of integers."""
_TENSOR_TYPES = {np.dtype("<f4"): 1, np.dtype("i1"): 3}
_VARINT, _SIZED = 0, 2
"""The only wire types that a model, a graph, a node and a tensor use."""

_NEGLIGIBLE = 1e-10
"""A weight below this changes no result. Training leaves unused ones so near to zero that a CPU takes a hundred times
as long to multiply by them, so they are read as zero."""

RUNTIME_DOMAIN = "com.microsoft"
"""Of the operators that ONNX Runtime adds to the standard's."""

_Field = tuple[int, Any]
"""A field's number, and its value: an integer, a string, bytes, or the fields of a message in a list."""


class Node(NamedTuple):
    operator: str
    inputs: Sequence[str]
    outputs: Sequence[str]
    fields: list[_Field]

    @classmethod
    def of(cls, operator: str, inputs: Sequence[str], output: str, domain: str = "", **lists: Sequence[int]) -> Self:
        """`lists` are its attributes."""
        fields: list[_Field] = [(_NODE_INPUT, name) for name in inputs]
        fields += [(_NODE_OUTPUT, output), (_NODE_OPERATOR, operator), (_NODE_DOMAIN, domain)]
        for name, values in lists.items():
            integers = [(_ATTRIBUTE_INTEGERS, value) for value in values]
            fields.append((_NODE_ATTRIBUTE, [(_ATTRIBUTE_NAME, name), (_ATTRIBUTE_TYPE, _INTEGERS), *integers]))
        return cls(operator, inputs, [output], fields)


@dataclass
class Graph:
    nodes: list[Node]
    """In the order in which they run."""
    weights: dict[str, NDArray[Any]]
    """Those of floating point, and any that are added."""
    _graph_fields: list[_Field]
    _model_fields: list[_Field]

    @classmethod
    def read(cls, path: Path) -> Self:
        model = list(_decode(np.fromfile(path, np.uint8).data))
        graph = cls([], {}, [], [field for field in model if field[0] != _MODEL_GRAPH])
        for number, value in _decode(dict(model)[_MODEL_GRAPH]):
            if number == _GRAPH_NODE:
                graph.nodes.append(_node(value))
            elif number == _GRAPH_WEIGHT and (weight := _float_weight(value)):
                graph.weights.update(weight)
            else:
                graph._graph_fields.append((number, value))
        return graph

    def serialised(self) -> bytes:
        graph = [
            *((_GRAPH_NODE, node.fields) for node in self.nodes),
            *((_GRAPH_WEIGHT, _tensor(name, values)) for name, values in self.weights.items()),
            *self._graph_fields,
        ]
        operators = [(_SET_DOMAIN, RUNTIME_DOMAIN), (_SET_VERSION, 1)]
        return b"".join(_encode([*self._model_fields, (_MODEL_OPERATOR_SET, operators), (_MODEL_GRAPH, graph)]))


def _node(message: memoryview) -> Node:
    fields = list(_decode(message))
    (operator,), inputs, outputs = (
        [str(value, "utf-8") for number, value in fields if number == wanted]
        for wanted in (_NODE_OPERATOR, _NODE_INPUT, _NODE_OUTPUT)
    )
    return Node(operator, inputs, outputs, fields)


def _float_weight(message: memoryview) -> dict[str, NDArray[np.float32]]:
    """Its values by its name, or nothing if it is of another type."""
    fields = defaultdict(list)
    for number, value in _decode(message):
        fields[number].append(value)
    if fields[_TENSOR_TYPE] != [_TENSOR_TYPES[np.dtype("<f4")]] or not fields[_TENSOR_BYTES]:
        return {}
    values = np.frombuffer(fields[_TENSOR_BYTES][0], "<f4").reshape(fields[_TENSOR_SHAPE])
    values[np.abs(values) < _NEGLIGIBLE] = 0
    return {str(fields[_TENSOR_NAME][0], "utf-8"): values}


def _tensor(name: str, values: NDArray[Any]) -> list[_Field]:
    shape = [(_TENSOR_SHAPE, edge) for edge in values.shape]
    content = values.ravel().view(np.uint8).data
    return [*shape, (_TENSOR_TYPE, _TENSOR_TYPES[values.dtype]), (_TENSOR_NAME, name), (_TENSOR_BYTES, content)]


def _decode(message: memoryview) -> Iterator[_Field]:
    place = 0
    while place < len(message):
        key, place = _read_varint(message, place)
        value, place = _read_varint(message, place)
        number, wire_type = divmod(key, 8)
        if wire_type == _SIZED:
            yield number, message[place : place + value]
            place += value
        elif wire_type == _VARINT:
            yield number, value
        else:
            raise ValueError(f"Field {number} of the ONNX file has the unexpected wire type {wire_type}.")


def _encode(fields: Sequence[_Field]) -> list[bytes | memoryview]:
    """In pieces, so that the weights are copied only once."""
    pieces: list[bytes | memoryview] = []
    for number, value in fields:
        if isinstance(value, int):
            pieces += _varint(8 * number + _VARINT), _varint(value)
        else:
            content = (
                _encode(value) if isinstance(value, list) else [value.encode() if isinstance(value, str) else value]
            )
            pieces += _varint(8 * number + _SIZED), _varint(sum(map(len, content))), *content
    return pieces


def _read_varint(data: memoryview, place: int) -> tuple[int, int]:
    """The number at `place`, and the place after it."""
    value = shift = 0
    while data[place] & 0x80:
        value |= (data[place] & 0x7F) << shift
        place, shift = place + 1, shift + 7
    return value | data[place] << shift, place + 1


def _varint(value: int) -> bytes:
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)
