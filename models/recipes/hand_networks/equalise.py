"""An exact rewrite of the float palm graph that lets it survive int8."""

from collections.abc import Sequence

import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from models.recipes.hand_networks.mediapipe_graphs import Op, constant, kind_of, repack

# These treat each channel alone, and commute with a positive factor on it.
_CHANNELWISE = (Op.ADD, Op.PRELU, Op.MAX_POOL_2D, Op.PAD, Op.RESIZE_BILINEAR)


def _channel_peaks(content: bytes, tensors: list[int], samples: Sequence[np.ndarray]) -> dict[int, np.ndarray]:
    interpreter = Interpreter(
        model_content=content,
        experimental_preserve_all_tensors=True,
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    )
    interpreter.allocate_tensors()
    peaks: dict[int, list[np.ndarray]] = {index: [] for index in tensors}
    for sample in samples:
        interpreter.set_tensor(interpreter.get_input_details()[0]["index"], sample[None].astype(np.float32))
        interpreter.invoke()
        for index in tensors:
            peaks[index].append(np.abs(interpreter.get_tensor(index)).max((0, 1, 2)))
    return {index: np.mean(values, 0) for index, values in peaks.items()}


def equalise(content: bytes, samples: Sequence[np.ndarray]) -> bytes:
    """Evens out the channels' ranges, since they share one int8 scale and the small ones would be rounded away."""
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    graph = model.subgraphs[0]
    stream = list(range(len(graph.tensors)))  # tensors that must share their factors get the same number
    for operator in graph.operators:
        if (kind := kind_of(model, operator)) in _CHANNELWISE:
            joined = {stream[index] for index in (operator.outputs[0], *operator.inputs[: 2 if kind == Op.ADD else 1])}
            stream = [min(joined) if number in joined else number for number in stream]
    convolutions = [op for op in graph.operators if kind_of(model, op) in (Op.CONV_2D, Op.DEPTHWISE_CONV_2D)]
    inner = {stream[op.inputs[0]] for op in convolutions} - {stream[graph.inputs[0]]}
    peaks = _channel_peaks(content, [index for index, number in enumerate(stream) if number in inner], samples)

    factors = {}
    for number in inner:
        members = [peak / peak.max() for index, peak in peaks.items() if stream[index] == number]
        width = max(map(len, members))
        share = np.max([np.pad(member, (0, width - len(member))) for member in members], 0)
        factors[number] = 1 / share.clip(1 / 16)

    for operator in convolutions:
        weights, bias = constant(model, operator.inputs[1]), constant(model, operator.inputs[2])
        if (before := factors.get(stream[operator.inputs[0]])) is not None:
            weights /= before[: weights.shape[3]]
        if (after := factors.get(stream[operator.outputs[0]])) is not None:
            after = after[: len(bias)]
            weights *= after[:, None, None, None] if kind_of(model, operator) == Op.CONV_2D else after
            bias *= after
    return repack(model)


def score_tensors(content: bytes) -> list[str]:
    """The logits, at each step from the two heads to the output."""
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    graph = model.subgraphs[0]
    outputs = [graph.tensors[operator.outputs[0]] for operator in graph.operators]
    return [tensor.name.decode() for tensor in outputs if tensor.shape[-1] in (1, 2, 6)]
