"""The float landmark graph as a chain of PyTorch blocks, and back."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import torch
from ai_edge_litert import schema_py_generated as schema
from torch.nn import functional
from torch.optim.lr_scheduler import OneCycleLR

from models.recipes.hand_networks.mediapipe_graphs import Op, constant, kind_of, repack

# How each kind of operator orders its weights, against PyTorch's (out, in, height, width).
_TO_TORCH = {Op.CONV_2D: (0, 3, 1, 2), Op.DEPTHWISE_CONV_2D: (3, 0, 1, 2), Op.FULLY_CONNECTED: (0, 1)}


@dataclass(frozen=True)
class Layer:
    weights: torch.Tensor
    bias: torch.Tensor
    stride: int = 1

    def __call__(self, values: torch.Tensor) -> torch.Tensor:
        padding = max(self.weights.shape[-1] - self.stride, 0)  # TFLite puts an odd pixel at the end
        values = functional.pad(values, (padding // 2, padding - padding // 2) * 2) if padding else values
        groups = values.shape[1] // self.weights.shape[1]
        return functional.conv2d(values, self.weights, self.bias, self.stride, groups=groups)

    def only(self, channels: torch.Tensor) -> "Layer":
        return replace(self, weights=self.weights[channels], bias=self.bias[channels])


@dataclass(frozen=True)
class Block:
    """Widens its input, filters each channel alone, and narrows it again."""

    widen: Layer
    depthwise: Layer
    narrow: Layer

    @property
    def layers(self) -> tuple[Layer, Layer, Layer]:
        return self.widen, self.depthwise, self.narrow

    def inside(self, values: torch.Tensor) -> torch.Tensor:
        return functional.relu6(self.depthwise(functional.relu6(self.widen(values))))

    def shortcut(self, values: torch.Tensor) -> torch.Tensor | int:
        return values if self.depthwise.stride == 1 and values.shape[1] == len(self.narrow.bias) else 0

    def __call__(self, values: torch.Tensor) -> torch.Tensor:
        return self.narrow(self.inside(values)) + self.shortcut(values)


def as_input(crops: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(crops).permute(0, 3, 1, 2) / 255


def through(blocks: list[Block], values: torch.Tensor) -> torch.Tensor:
    for block in blocks:
        values = block(values)
    return values


def rows(values: torch.Tensor) -> torch.Tensor:
    """One for each place in each crop."""
    return values.permute(0, 2, 3, 1).flatten(0, 2)


def falling_rate(optimiser: torch.optim.Optimizer, peak: float | list[float], steps: int) -> OneCycleLR:
    return OneCycleLR(optimiser, peak, steps, pct_start=0.05, anneal_strategy="linear", cycle_momentum=False)


def _weighted(model: schema.ModelT) -> list[schema.OperatorT]:
    return [operator for operator in model.subgraphs[0].operators if kind_of(model, operator) in _TO_TORCH]


def read_blocks(content: bytes) -> list[Block]:
    """The last block, averaged over the picture, gives the presence's logit and then the joints."""
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    layers = []
    for operator in _weighted(model):
        weights, bias = (torch.from_numpy(constant(model, index)) for index in operator.inputs[1:])
        stride = getattr(operator.builtinOptions, "strideW", 1)
        layers.append(Layer(weights.permute(_TO_TORCH[kind_of(model, operator)]).contiguous(), bias, stride))
    heads = [layers.pop(-2), layers.pop()]
    weights, bias = torch.cat([head.weights for head in heads]), torch.cat([head.bias for head in heads])
    layers.append(Layer(weights[..., None, None], bias))
    return [Block(*layers[first : first + 3]) for first in range(0, len(layers), 3)]


def with_blocks(content: bytes, blocks: list[Block], shape: tuple[int, int]) -> bytes:
    """The same graph with other weights, strides and widths inside its blocks, for crops of this height and width."""
    model = schema.ModelT.InitFromPackedBuf(content, 0)
    graph = model.subgraphs[0]
    *layers, last = (layer for block in blocks for layer in block.layers)
    layers += [Layer(last.weights[head].flatten(1), last.bias[head]) for head in (slice(1), slice(1, None))]
    layer_of = dict(zip(_weighted(model), layers, strict=True))

    def reshape(index: int, sizes: Iterable[int]) -> None:
        graph.tensors[index].shape, graph.tensors[index].shapeSignature = list(sizes), None

    reshape(graph.inputs[0], (1, *shape, 3))
    for operator in graph.operators:
        given, kind = graph.tensors[operator.inputs[0]].shape, kind_of(model, operator)
        if kind == Op.ADD:
            reshape(operator.outputs[0], given)
        elif layer := layer_of.get(operator):
            weights = layer.weights.detach().numpy().transpose(np.argsort(_TO_TORCH[kind]))
            for index, values in zip(operator.inputs[1:], (weights, layer.bias.detach().numpy()), strict=True):
                reshape(index, values.shape)
                model.buffers[graph.tensors[index].buffer].data = np.frombuffer(values.tobytes(), np.uint8)
            if kind != Op.FULLY_CONNECTED:
                operator.builtinOptions.strideH = operator.builtinOptions.strideW = layer.stride
                reshape(operator.outputs[0], (1, *(side // layer.stride for side in given[1:3]), len(layer.bias)))
    return repack(model)
