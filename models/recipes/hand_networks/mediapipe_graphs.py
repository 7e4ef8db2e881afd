"""Rewrites MediaPipe's two hand networks as plain float32 graphs that the quantiser accepts."""

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from handspell.training.quantise import INPUT, pack

Op = schema.BuiltinOperator


def kind_of(model: schema.ModelT, operator: schema.OperatorT) -> int:
    code = model.operatorCodes[operator.opcodeIndex]
    return int(max(code.builtinCode, code.deprecatedBuiltinCode))


def constant(model: schema.ModelT, index: int) -> np.ndarray:
    """A float tensor's values, to read or to change in place."""
    tensor = model.subgraphs[0].tensors[index]
    buffer = model.buffers[tensor.buffer]
    buffer.data = buffer.data.copy()
    values: np.ndarray = buffer.data.view(np.float32).reshape(tensor.shape)
    return values


def repack(model: schema.ModelT) -> bytes:
    return pack(model, {output.name.decode(): output.tensorIndex for output in model.signatureDefs[0].outputs})


def palm_graph(original: bytes) -> bytes:
    return _rewrite(original, {"boxes": "Identity", "scores": "Identity_1"})


def landmark_graph(original: bytes) -> bytes:
    """Also exposes the global mean, which costs nothing and tells apart fists that the joints do not."""
    model = schema.ModelT.InitFromPackedBuf(original, 0)
    graph = model.subgraphs[0]
    mean = next(operator for operator in graph.operators if kind_of(model, operator) == Op.MEAN)
    appearance = graph.tensors[mean.outputs[0]].name.decode()
    return _rewrite(original, {"points": "Identity", "presence": "Identity_1", "appearance": appearance})


def _rewrite(original: bytes, outputs: dict[str, str]) -> bytes:
    model = schema.ModelT.InitFromPackedBuf(original, 0)
    graph = model.subgraphs[0]
    index_of = {tensor.name.decode(): index for index, tensor in enumerate(graph.tensors)}
    wanted = {index_of[name] for name in outputs.values()}
    operators = []
    for operator in reversed(graph.operators):
        if operator.outputs[0] not in wanted:
            continue
        if kind_of(model, operator) == Op.DEQUANTIZE:
            half = graph.tensors[operator.inputs[0]].buffer
            model.buffers[half].data = model.buffers[half].data.view(np.float16).astype(np.float32).view(np.uint8)
            graph.tensors[operator.outputs[0]].buffer = half
        else:
            wanted.update(int(index) for index in operator.inputs if index >= 0)
            operators.append(operator)

    renumbered = {old: new for new, old in enumerate(sorted(wanted))}
    graph.operators = operators[::-1]
    for operator in operators:
        operator.inputs = [renumbered.get(int(index), -1) for index in operator.inputs]
        operator.outputs = [renumbered[int(index)] for index in operator.outputs]
    graph.tensors = [graph.tensors[old] for old in renumbered]
    graph.inputs = [renumbered[int(graph.inputs[0])]]
    in_use = {tensor.buffer for tensor in graph.tensors}
    model.buffers = [buffer if index in in_use else schema.BufferT() for index, buffer in enumerate(model.buffers)]
    model.metadata = None

    named = {name: renumbered[index_of[old_name]] for name, old_name in outputs.items()}
    for name, index in {INPUT: graph.inputs[0], **named}.items():
        graph.tensors[index].name = name.encode()
    return pack(model, named)
