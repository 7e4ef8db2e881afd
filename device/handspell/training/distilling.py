"""Teaches the landmark network to give the same answers from a smaller crop. The original is the only teacher."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from tqdm import trange

from handspell.media.photos import load_photo
from handspell.training.augment import varied_view
from handspell.training.bottlenecks import Block, as_input, read_blocks, with_blocks
from handspell.vision import landmarks
from handspell.vision.hand import Hand
from handspell.vision.model import Network
from handspell.vision.region import Region

View = tuple[np.ndarray, Region]

_BATCH = 16
_FIXED_BLOCKS = 4  # They cost the most to train, and see only edges, which look alike at either size.
_RATE = 0.003  # of each layer's usual weight
_PRESENCE_WEIGHT = 5.0
_APPEARANCE_WEIGHT = 20.0
_MISFIT_SHARE = 0.2
_NO_HAND_SHARE = 0.08


def views(
    hands: list[tuple[Path, Hand]], rooms: list[Path], teacher: Network, random: np.random.Generator
) -> Iterator[View]:
    """Endless crops as the tracker meets them: most fit a hand, some fit badly, and some hold none."""
    landmarker = landmarks.Landmarker(teacher)
    while True:
        kind = random.random()
        if kind < _NO_HAND_SHARE:
            rgb = load_photo(rooms[random.integers(len(rooms))])
            x, y = random.uniform(0, rgb.shape[1::-1])
            region = Region(x, y, max(rgb.shape) * random.uniform(0.15, 0.7), random.normal(0, 1))
            if landmarker.locate(rgb, region).presence < landmarks.MIN_PRESENCE:
                yield rgb, region
            continue
        path, hand = hands[random.integers(len(hands))]
        rgb, fit = varied_view(load_photo(path), hand, random.random() < 0.5, random)
        if kind < _NO_HAND_SHARE + _MISFIT_SHARE:
            x, y = random.normal((fit.x, fit.y), 0.11 * fit.size)
            fit = Region(x, y, fit.size * math.exp(random.normal(0.05, 0.22)), fit.angle + random.normal(0, 0.5))
        yield rgb, fit


@dataclass(frozen=True)
class _Lessons:
    inputs: torch.Tensor  # to the first block that learns
    presence: torch.Tensor
    joints: torch.Tensor
    appearance: torch.Tensor


def _answer(teacher: Network, view: View) -> list[np.ndarray]:
    """The joints are the mean of two looks, one in a mirror, which is steadier than either."""
    crop = landmarks.render(*view, teacher.input_shape)
    joints, presence, appearance = teacher.run_picture(crop)
    mirrored = teacher.run_picture(crop[:, ::-1])[0]
    mirrored[::3] = len(crop) - 1 - mirrored[::3]
    return [(joints + mirrored) / 2, presence, appearance]


def _lessons(
    fixed: list[Block], teacher: Network, source: Iterator[View], shape: tuple[int, int], count: int
) -> _Lessons:
    inputs, answers = [], []
    for _ in trange(count // _BATCH, desc="Asking the teacher", disable=None, leave=False):
        batch = list(islice(source, _BATCH))
        values = as_input(np.array([landmarks.render(*view, shape) for view in batch]))
        for block in fixed:
            values = block(values)
        inputs.append(values.half())
        answers += [_answer(teacher, view) for view in batch]
    joints, presence, appearance = (torch.from_numpy(np.array(part)) for part in zip(*answers, strict=True))
    return _Lessons(torch.cat(inputs), presence, joints, appearance)


def distil(
    content: bytes, teacher: Network, source: Iterator[View], shape: tuple[int, int], crops: int, steps: int
) -> bytes:
    """The float graph `content`, for crops of this height and width."""
    torch.manual_seed(0)
    blocks = read_blocks(content)
    lessons = _lessons(blocks[:_FIXED_BLOCKS], teacher, source, shape, crops)
    *middle, last = learning = blocks[_FIXED_BLOCKS:]
    # The depthwise layers stay: PyTorch takes as long over their slopes as over all the rest.
    layers = [layer for block in learning for layer in (block.widen, block.narrow)]
    tensors = [tensor for layer in layers for tensor in (layer.weights, layer.bias)]
    rates = [_RATE * float(tensor.std()) for tensor in tensors]
    optimiser = torch.optim.Adam([{"params": [tensor.requires_grad_()]} for tensor in tensors], fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rates, steps, pct_start=0.05, anneal_strategy="linear")
    for _ in trange(steps, desc="Distilling", disable=None, leave=False):
        rows = torch.randint(len(lessons.inputs), (_BATCH,))
        values = lessons.inputs[rows].float().contiguous(memory_format=torch.channels_last)
        for block in middle:
            values = block(values)
        appearance = last.inside(values).mean((2, 3), keepdim=True)
        logit, joints = last.narrow(appearance).flatten(1).tensor_split([1], 1)
        presence = lessons.presence[rows]
        loss = (functional.smooth_l1_loss(joints, lessons.joints[rows], reduction="none") * presence).mean()
        loss += _PRESENCE_WEIGHT * functional.binary_cross_entropy_with_logits(logit, presence)
        loss += _APPEARANCE_WEIGHT * functional.l1_loss(appearance.flatten(1), lessons.appearance[rows])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return with_blocks(content, blocks, shape)
