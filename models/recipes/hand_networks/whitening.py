"""Adam for the landmark network's 1x1 layers, in units in which every direction changes its answers about equally.

The network's batch norms are folded away, so its channels differ hugely in scale and move together. Plain Adam then
needs about twenty times as many steps.
"""

from collections.abc import Iterable

import torch
from torch.nn import functional

from models.recipes.hand_networks.bottlenecks import Block, Layer, falling_rate, rows

_DAMPING = 0.1  # of the mean variance, for the directions that hardly vary
_APPEARANCE_WORTH = 8.0  # pixels, for 1 in the square root of a channel


def _measure(blocks: list[Block], values: torch.Tensor) -> list[tuple[torch.Tensor, ...]]:
    """For each layer, the means of its inputs, of their products, and of the products of the slopes at its outputs."""
    inputs, outputs = [], []
    values = values.clone().requires_grad_()
    for block in blocks:
        wide = block.widen(values)
        inside = functional.relu6(block.depthwise(functional.relu6(wide)))
        if block is blocks[-1]:
            inside = inside.mean((2, 3), keepdim=True)
        inputs += [rows(values.detach()), rows(inside.detach())]
        outputs += [wide, block.narrow(inside)]
        values = outputs[-1] + block.shortcut(values)
    answers = torch.cat([values, _APPEARANCE_WORTH * (inside + 0.05).sqrt()], 1)
    slopes = map(rows, torch.autograd.grad(answers, outputs, torch.randn_like(answers)))
    return [
        (given.mean(0), given.T @ given / len(given), slope.T @ slope / len(values))
        for given, slope in zip(inputs, slopes, strict=True)
    ]


def _whitener(moments: torch.Tensor) -> torch.Tensor:
    variances, directions = torch.linalg.eigh(moments.double())
    result: torch.Tensor = (directions * (variances + _DAMPING * variances.mean()).rsqrt()).float()
    return result


class _WhitenedLayer:
    def __init__(self, layer: Layer, mean: torch.Tensor, products: torch.Tensor, effects: torch.Tensor) -> None:
        self._weights, self._bias = layer.weights.requires_grad_(), layer.bias.requires_grad_()
        across = _whitener(products - mean.outer(mean)).T
        centred = torch.cat([across, -across @ mean[:, None]], 1)
        self._inputs = torch.cat([centred, functional.pad(torch.full((1, 1), 0.5), (len(mean), 0))])
        # Widened channels are many and each is filtered alone, so their own scales are enough.
        self._widens = len(effects) > len(mean)
        own = effects.diag()[:, None]
        self._outputs = (own + _DAMPING * own.mean()).rsqrt() if self._widens else _whitener(effects)
        self.change = torch.zeros(len(effects), len(mean) + 1)

    def take_slope(self) -> None:
        assert self._weights.grad is not None
        assert self._bias.grad is not None
        slope = torch.cat([self._weights.grad.flatten(1), self._bias.grad[:, None]], 1) @ self._inputs.T
        self.change.zero_().grad = self._outputs * slope if self._widens else self._outputs.T @ slope
        self._weights.grad = self._bias.grad = None

    def apply_change(self) -> None:
        change = (self._outputs * self.change if self._widens else self._outputs @ self.change) @ self._inputs
        self._weights[:, :, 0, 0] += change[:, :-1]
        self._bias += change[:, -1]


class WhitenedAdam:
    """`blocks` are the network's last ones, and `batches` are usual inputs to them. `rate` is in pixels."""

    def __init__(self, blocks: list[Block], batches: Iterable[torch.Tensor], rate: float, steps: int) -> None:
        layers = [layer for block in blocks for layer in (block.widen, block.narrow)]
        measured = zip(*(_measure(blocks, batch) for batch in batches), strict=True)
        self._layers = [
            _WhitenedLayer(layer, *(torch.stack(moment).mean(0) for moment in zip(*own, strict=True)))
            for layer, own in zip(layers, measured, strict=True)
        ]
        self._adam = torch.optim.Adam([layer.change for layer in self._layers], betas=(0.9, 0.99), fused=True)
        self._schedule = falling_rate(self._adam, rate, steps)

    def reduce(self, loss: torch.Tensor) -> None:
        loss.backward()
        with torch.no_grad():
            for layer in self._layers:
                layer.take_slope()
            self._adam.step()
            for layer in self._layers:
                layer.apply_change()
        self._schedule.step()
