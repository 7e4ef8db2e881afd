"""Writes a float TFLite graph over one row of values."""

from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from handspell.training.quantise import INPUT, pack

_OPERATORS = schema.BuiltinOperator


class Graph:
    """Values are named by their tensors' numbers."""

    def __init__(self, width: int) -> None:
        self._model, self._graph = schema.ModelT(), schema.SubGraphT()
        self._model.version, self._model.operatorCodes = 3, []
        self._model.subgraphs, self._model.buffers = [self._graph], [schema.BufferT()]
        self._graph.tensors, self._graph.operators = [], []
        self.input = self._tensor((1, width), name=INPUT)
        self._graph.inputs = [self.input]

    def dense(self, values: int, weights: np.ndarray, bias: np.ndarray, relu: bool = False) -> int:
        options = schema.FullyConnectedOptionsT()
        options.fusedActivationFunction = schema.ActivationFunctionType.RELU if relu else 0
        constants = [self._tensor(array.shape, array.astype(np.float32)) for array in (weights, bias)]
        return self._apply(_OPERATORS.FULLY_CONNECTED, [values, *constants], len(bias), options)

    def part(self, values: int, start: int, width: int) -> int:
        bounds = [self._tensor((2,), np.array(pair, np.int32)) for pair in ((0, start), (1, width))]
        return self._apply(_OPERATORS.SLICE, [values, *bounds], width)

    def joined(self, *parts: int) -> int:
        options = schema.ConcatenationOptionsT()
        options.axis = 1
        return self._apply(_OPERATORS.CONCATENATION, list(parts), sum(map(self._width, parts)), options)

    def sigmoid(self, values: int) -> int:
        return self._apply(_OPERATORS.LOGISTIC, [values], self._width(values))

    def tanh(self, values: int) -> int:
        return self._apply(_OPERATORS.TANH, [values], self._width(values))

    def sum(self, a: int, b: int) -> int:
        return self._apply(_OPERATORS.ADD, [a, b], self._width(a), schema.AddOptionsT())

    def product(self, a: int, b: int) -> int:
        return self._apply(_OPERATORS.MUL, [a, b], self._width(a), schema.MulOptionsT())

    def packed(self, outputs: dict[str, int]) -> bytes:
        return pack(self._model, outputs)

    def _width(self, values: int) -> int:
        return int(self._graph.tensors[values].shape[1])

    def _tensor(self, shape: tuple[int, ...], constant: np.ndarray | None = None, name: str = "") -> int:
        tensor, buffer, number = schema.TensorT(), schema.BufferT(), len(self._graph.tensors)
        tensor.name, tensor.shape, tensor.buffer = name or f"tensor{number}", list(shape), len(self._model.buffers)
        if constant is not None:
            buffer.data = np.frombuffer(constant.tobytes(), np.uint8)
            tensor.type = getattr(schema.TensorType, constant.dtype.name.upper())
        self._model.buffers.append(buffer)
        self._graph.tensors.append(tensor)
        return number

    def _apply(self, kind: int, inputs: list[int], width: int, options: Any = None) -> int:
        kinds = [code.builtinCode for code in self._model.operatorCodes]
        if kind not in kinds:
            code = schema.OperatorCodeT()
            code.builtinCode = code.deprecatedBuiltinCode = kind
            self._model.operatorCodes.append(code)
        operator, output = schema.OperatorT(), self._tensor((1, width))
        operator.opcodeIndex, operator.inputs, operator.outputs = [*kinds, kind].index(kind), inputs, [output]
        if options:
            operator.builtinOptions = options
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, type(options).__name__.removesuffix("T"))
        self._graph.operators.append(operator)
        return output
