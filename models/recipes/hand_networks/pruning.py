"""Removes the landmark network's least useful channels, and refits the rest by least squares. It uses no labels."""

import numpy as np
import torch
from torch.nn import functional

from models.recipes.hand_networks.bottlenecks import Block, Layer, as_input, rows

_BATCH = 16
_SENSITIVITY_CROPS = 256
_CHANNEL_STEP = 16  # what LiteRT's kernels take at once
_PRESENCE_WEIGHT = 8.0  # pixels of error in one coordinate that are as bad as 1 in the presence's logit
JOINT_WEIGHTS = torch.tensor([1.0, 1.0, 2.0] * 21)  # The network's depth is in a larger unit.
_RIDGE = 1e-3  # With less, nearly constant channels get huge weights, which int8 cannot hold.
# Measured, in the multiplications of a 1x1 convolution.
_DEPTHWISE_WORK = 7
_WORK_A_VALUE = 8


def prune(blocks: list[Block], crops: np.ndarray, price: float) -> list[Block]:
    """A channel goes if it saves a million multiplications for less than `price` square pixels of error.

    The last block keeps its width, because classifiers read its channels as the hand's appearance.
    """
    wanted = list(as_input(crops).split(_BATCH))
    reached = wanted
    pruned = []
    for block, sensitivity in zip(blocks[:-1], sensitivities(blocks, crops), strict=False):
        wanted = [block(batch) for batch in wanted]
        pruned.append(_pruned_block(block, reached, wanted, sensitivity, price))
        reached = [pruned[-1](batch) for batch in reached]
    return [*pruned, blocks[-1]]


def sensitivities(blocks: list[Block], crops: np.ndarray) -> list[torch.Tensor]:
    """For each block, the matrix that turns an error in its output into square error in the network's."""
    batches = as_input(crops[:_SENSITIVITY_CROPS]).split(_BATCH)
    random = torch.Generator().manual_seed(0)
    sums = [torch.zeros(len(block.narrow.bias), len(block.narrow.bias)) for block in blocks]
    for batch in batches:
        outputs = [batch.clone().requires_grad_()]
        for block in blocks:
            outputs.append(block(outputs[-1]))
        result = outputs[-1].mean((2, 3))
        presence = result[:, :1].sigmoid().detach()
        # Joints matter only where there is a hand, and the presence most where it is in doubt.
        matters = torch.cat([_PRESENCE_WEIGHT * (1.05 - presence).sqrt(), presence * JOINT_WEIGHTS], 1)
        probe = matters * torch.randn(result.shape, generator=random)
        for total, slope in zip(sums, torch.autograd.grad(result, outputs[1:], probe), strict=True):
            total += rows(slope).T @ rows(slope) / sum(map(len, batches))
    return sums


def _pruned_block(
    block: Block, inputs: list[torch.Tensor], wanted: list[torch.Tensor], sensitivity: torch.Tensor, price: float
) -> Block:
    """`inputs` come from the pruned blocks before, and `wanted` from the original, so each makes up for the last."""
    width = len(block.depthwise.bias)
    weights = torch.cat([block.narrow.weights.flatten(1), block.narrow.bias[:, None]], 1).double()
    count = sum(len(rows(target)) for target in wanted)
    moments = _RIDGE * torch.eye(width + 1, dtype=torch.float64)
    products = _RIDGE * weights
    for batch, target in zip(inputs, wanted, strict=True):
        inside = functional.pad(rows(block.inside(batch)), (0, 1), value=1)
        moments += inside.T @ inside / count
        products += rows(target - block.shortcut(batch)).T @ inside / count
    inverse = moments.inverse()
    weights = products @ inverse

    places = wanted[0][0, 0].numel()
    work = places * block.depthwise.stride**2 * (block.widen.weights[0].numel() + _WORK_A_VALUE)
    work += places * (len(weights) + _DEPTHWISE_WORK * block.depthwise.weights[0].numel())
    kept = torch.ones(width, dtype=torch.bool)
    felt = sensitivity.double() @ weights
    for left in range(width, _CHANNEL_STEP, -1):
        # Optimal Brain Surgeon: the error of losing each channel, once the others have stood in for it.
        errors = ((felt * weights).sum(0) / inverse.diag())[:width].where(kept, np.inf)
        if left % _CHANNEL_STEP == 0 or left == width:
            next_step = errors.topk(left % _CHANNEL_STEP or _CHANNEL_STEP, largest=False).values
            if next_step.mean() > price * work / 1e6:
                break
        channel = errors.argmin()
        stand_ins = inverse[channel] / inverse[channel, channel]
        for matrix in weights, felt, inverse:
            matrix.addr_(matrix[:, channel].clone(), stand_ins, alpha=-1)
        kept[channel] = False
    narrow = Layer(weights[:, :width][:, kept, None, None].float(), weights[:, width].float())
    return Block(block.widen.only(kept), block.depthwise.only(kept), narrow)
