"""Teaches the landmark network's first blocks to give the same features from a crop of half the height and width.

They see only edges, yet are two fifths of its work. One of them stops downsampling its own input, so the rest of the
network gets the grid that it expects.
"""

from copy import deepcopy
from dataclasses import replace

import numpy as np
from pytorch_optimizer import SOAP
from torch.nn import functional
from tqdm import trange

from models.recipes.hand_networks.bottlenecks import Block, as_input, falling_rate, rows, through
from models.recipes.hand_networks.pruning import sensitivities

_BLOCKS = 4
_BATCH = 4
_PATCH = 96  # These blocks see only their neighbourhood, so a part of a crop teaches as well as the whole.
_RATE = 0.03  # of each layer's usual weight


def distil_half_resolution(blocks: list[Block], crops: np.ndarray, steps: int) -> list[Block]:
    """`crops` are of the size that the blocks take now."""
    random = np.random.default_rng(0)
    sensitivity = sensitivities(blocks, crops)[_BLOCKS - 1]
    *first, last = deepcopy(blocks[:_BLOCKS])
    learning = [*first, replace(last, depthwise=replace(last.depthwise, stride=1))]
    tensors = [tensor for block in learning for layer in block.layers for tensor in (layer.weights, layer.bias)]
    rates = [_RATE * float(tensor.std()) for tensor in tensors]
    groups = [{"params": [tensor.requires_grad_()]} for tensor in tensors]
    # Neighbouring pixels are nearly alike, which stalls Adam.
    optimiser = SOAP(groups, weight_decay=0, betas=(0.95, 0.99), precondition_frequency=20)
    schedule = falling_rate(optimiser, rates, steps)
    for _ in trange(steps, desc="Half resolution", disable=None, leave=False):
        places = random.integers(np.subtract(crops.shape[:3], (0, _PATCH, _PATCH)), size=(_BATCH, 3))
        patches = as_input(np.array([crops[n, y : y + _PATCH, x : x + _PATCH] for n, y, x in places]))
        errors = rows(through(learning, functional.avg_pool2d(patches, 2)) - through(blocks[:_BLOCKS], patches))
        optimiser.zero_grad()
        (errors @ sensitivity * errors).sum().backward()
        optimiser.step()
        schedule.step()
    for tensor in tensors:
        tensor.requires_grad_(False).grad = None
    return learning + blocks[_BLOCKS:]
