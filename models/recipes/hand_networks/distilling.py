"""Teaches the landmark network to give the same answers from a smaller crop. The original is the only teacher."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from handspell.media.photos import load_photo
from handspell.spelling.features import lengths, pose_of
from handspell.training.augment import moved_into, recoloured, varied_view
from handspell.vision import landmarks
from handspell.vision.hand import Hand
from handspell.vision.model import Network
from handspell.vision.region import Region

from models.recipes.hand_networks.bottlenecks import Block, as_input, through
from models.recipes.hand_networks.pruning import JOINT_WEIGHTS
from models.recipes.hand_networks.whitening import WhitenedAdam

View = tuple[np.ndarray, Region]

_BATCH = 32
_WHITENING_BATCHES = 8
_PRESENCE_WEIGHT = 5.0
_SURENESS_WEIGHT = 0.5  # The tracker and the search in photos also tell a sure hand from a very sure one.
_FIST_PALMS = 0.75  # from the palm's centre to the furthest fingertip
_MISFIT_SHARE = 0.2
_NO_HAND_SHARE = 0.08
_OTHER_ROOM_SHARE = 0.3
_RECOLOURED_SHARE = 0.3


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
        rgb = load_photo(path)
        if random.random() < _OTHER_ROOM_SHARE:
            rgb = moved_into(load_photo(rooms[random.integers(len(rooms))]), rgb, hand, random)
        if random.random() < _RECOLOURED_SHARE:
            rgb = recoloured(rgb, random)
        rgb, fit = varied_view(rgb, hand, False, random)
        if kind < _NO_HAND_SHARE + _MISFIT_SHARE:
            x, y = random.normal((fit.x, fit.y), 0.11 * fit.size)
            fit = Region(x, y, fit.size * math.exp(random.normal(0.05, 0.22)), fit.angle + random.normal(0, 0.5))
        yield rgb, fit


@dataclass(frozen=True)
class Emphasis:
    rate: float
    thumb: float
    appearance: float


EVEN = Emphasis(rate=0.0006, thumb=1, appearance=20)
# A, E, M, N, S and T differ by little but the thumb's tip, of which little may show.
FISTS = Emphasis(rate=0.0003, thumb=3, appearance=40)


@dataclass(frozen=True)
class Lessons:
    crops: np.ndarray
    joints: torch.Tensor
    presence: torch.Tensor
    appearance: torch.Tensor

    @classmethod
    def of(cls, crops: np.ndarray, answers: np.ndarray) -> "Lessons":
        """`answers` are (crops, 2, outputs): the teacher's for each crop and its mirror image, which is a lesson too.

        Joints and presence are the mean of the two looks, which is steadier than either.
        """
        both = torch.from_numpy(np.concatenate([answers, answers[:, ::-1]]))
        joints, presence, appearance = both.tensor_split([63, 64], 2)
        joints[:, 1, ::3] = landmarks.SIDE - 1 - joints[:, 1, ::3]
        return cls(np.concatenate([crops, crops[:, :, ::-1]]), joints.mean(1), presence.mean(1), appearance[:, 0])

    def with_more_fists(self) -> "Lessons":
        """Every fist, and a third of the rest."""
        poses = pose_of(self.joints.numpy().reshape(-1, 21, 3) * (1, 1, landmarks.DEPTH_SCALE))
        fists = (lengths(poses[:, 8::4]).max(1) < _FIST_PALMS) & (self.presence[:, 0].numpy() > 0.9)
        kept = np.concatenate([np.flatnonzero(fists), np.flatnonzero(~fists)[::3]])
        return Lessons(self.crops[kept], self.joints[kept], self.presence[kept], self.appearance[kept])


def ask(teacher: Network, source: Iterator[View], shape: tuple[int, int], count: int) -> Lessons:
    crops, answers = [], []
    for view in tqdm(islice(source, count), "Asking the teacher", count, disable=None, leave=False):
        crops.append(landmarks.render(*view, shape))
        whole = landmarks.render(*view, teacher.input_shape)
        answers.append([np.concatenate(teacher.run_picture(look)) for look in (whole, whole[:, ::-1])])
    return Lessons.of(np.array(crops), np.array(answers))


def _loss(blocks: list[Block], lessons: Lessons, chosen: torch.Tensor, emphasis: Emphasis) -> torch.Tensor:
    *body, last = blocks
    appearance = last.inside(through(body, as_input(lessons.crops[chosen.numpy()]))).mean((2, 3), keepdim=True)
    logit, joints = last.narrow(appearance).flatten(1).tensor_split([1], 1)
    presence = lessons.presence[chosen]
    weights = JOINT_WEIGHTS.clone()
    weights[3 * 3 : 3 * 5] *= emphasis.thumb  # its last two joints
    misplaced = functional.smooth_l1_loss(weights * joints, weights * lessons.joints[chosen], reduction="none")
    # The classifier reads the square root.
    unlike = ((appearance.flatten(1) + 0.05).sqrt() - (lessons.appearance[chosen] + 0.05).sqrt()).abs()
    return (
        (misplaced * presence).mean()
        + _PRESENCE_WEIGHT * functional.binary_cross_entropy_with_logits(logit, presence)
        + _SURENESS_WEIGHT * functional.smooth_l1_loss(logit, presence.logit(0.003))
        + emphasis.appearance * (unlike * (presence + 0.1)).mean()
    )


def distil(blocks: list[Block], lessons: Lessons, steps: int, emphasis: Emphasis = EVEN) -> None:
    """Changes the blocks in place. Depthwise layers stay: PyTorch takes as long over their slopes as over the rest."""
    torch.manual_seed(0)
    count = len(lessons.crops)
    epochs = [torch.randperm(count) for _ in range(steps * _BATCH // count + 1)]
    batches = torch.cat(epochs).split(_BATCH)[:steps]
    usual = (blocks[0](as_input(lessons.crops[chosen.numpy()])) for chosen in batches[:_WHITENING_BATCHES])
    optimiser = WhitenedAdam(blocks[1:], usual, emphasis.rate, steps)
    for chosen in tqdm(batches, "Distilling", disable=None, leave=False):
        optimiser.reduce(_loss(blocks, lessons, chosen, emphasis))
