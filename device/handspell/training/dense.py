"""Trains small dense networks, and writes them as float TFLite graphs."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch

from handspell.training.graph import Graph

Layers = list[tuple[np.ndarray, np.ndarray]]  # weights (out, in) and bias, with ReLU between layers
Batch = tuple[np.ndarray, np.ndarray]


def fit(
    draw: Callable[[], Batch],
    hidden: tuple[int, ...],
    classes: int,
    rounds: int,
    dropout: tuple[float, float] = (0.0, 0.1),
    smoothing: float = 0.03,
) -> Layers:
    """Each round draws fresh inputs and class numbers, all of one size. `dropout` is for inputs, then hidden units."""
    torch.manual_seed(0)
    inputs, targets = draw()
    mean, spread = inputs.mean(0), inputs.std(0) + 0.1
    linear = [torch.nn.Linear(a, b) for a, b in pairwise((inputs.shape[1], *hidden, classes))]
    optimiser = torch.optim.AdamW([p for layer in linear for p in layer.parameters()], weight_decay=0.05, fused=True)
    size = 256
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 2.5e-3, rounds * -(-len(inputs) // size), pct_start=0.1)
    # Drawing a mask costs more than the layer itself, so each step takes a slice of one long mask.
    shares = [dropout[0], *[dropout[1]] * len(hidden)]
    masks = [(torch.rand(16 * size, layer.in_features) >= p) / (1 - p) for layer, p in zip(linear, shares, strict=True)]
    for number in range(rounds):
        if number:
            inputs, targets = draw()
        scaled = torch.from_numpy(inputs).sub_(torch.from_numpy(mean)).div_(torch.from_numpy(spread))
        for values, wanted in zip(scaled.split(size), torch.from_numpy(targets).split(size), strict=True):
            first = int(torch.randint(15 * size, ()))
            for layer, mask in zip(linear, masks, strict=True):
                values = layer((values if layer is linear[0] else values.relu()) * mask[first : first + len(values)])
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(values, wanted, label_smoothing=smoothing).backward()
            optimiser.step()
            schedule.step()
    layers = [(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in linear]
    weights, bias = layers[0]
    return [(weights / spread, bias - weights @ (mean / spread)), *layers[1:]]


def forward(layers: Layers, values: np.ndarray) -> np.ndarray:
    for number, (weights, bias) in enumerate(layers):
        values = (values.clip(0) if number else values) @ weights.T + bias
    return values


def as_tflite(layers: Layers, output: str) -> bytes:
    graph = Graph(layers[0][0].shape[1])
    values = graph.input
    for number, (weights, bias) in enumerate(layers, 1):
        values = graph.dense(values, weights, bias, relu=number < len(layers))
    return graph.packed({output: values})
