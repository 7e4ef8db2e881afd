"""Finds palms with MediaPipe's palm network."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from handspell.vision.model import MODELS, Network, load_network, read_model
from handspell.vision.region import Region, brighten, upright_angle

FULL_PALM = "palm.tflite"
LIVE_PALM = "palm_live.tflite"  # the same over a smaller picture: a video has more frames to look in
OUTPUTS = ("boxes", "scores")
MAX_PALMS = 3
# Below MediaPipe's 0.5: the landmark network gives a second opinion on each palm.
MIN_SCORE = 0.3


@dataclass(frozen=True)
class View:
    region: Region
    grey: bool = False

    def fitted(self, rgb: np.ndarray, shape: tuple[int, ...]) -> Region:
        """For a network that is wider than it is high, whose width lies along the picture's longer side."""
        turned = shape[1] > shape[0] and len(rgb) > rgb.shape[1]
        return replace(self.region, size=self.region.size * shape[0] / shape[1], angle=turned * math.pi / 2)

    def render(self, rgb: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        crop = brighten(self.fitted(rgb, shape).crop(rgb, shape[0], cv2.BORDER_CONSTANT, shape[1]))
        return cv2.cvtColor(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB) if self.grey else crop


@dataclass(frozen=True)
class Palm:
    region: Region  # the whole hand's
    score: float


def _anchors(height: int, width: int) -> np.ndarray:
    grids = []
    for cell, per_cell in ((8, 2), (16, 6)):
        centres = (np.arange(cell / 2, side, cell, dtype=np.float32) for side in (width, height))
        grids.append(np.stack(np.meshgrid(*centres), -1).reshape(-1, 2).repeat(per_cell, 0))
    return np.concatenate(grids)


def palm_network(name: str) -> Network:
    return load_network(read_model(MODELS / name), OUTPUTS)


class PalmDetector:
    def __init__(self, network: Network | None = None) -> None:
        self.network = network or palm_network(LIVE_PALM)
        self.shape = self.network.input_shape[:2]
        self._anchors = _anchors(*self.shape)

    def detect(self, rgb: np.ndarray, view: View) -> list[Palm]:
        """The likeliest first."""
        boxes, logits = self.network.run_picture(view.render(rgb, self.shape))
        found = np.flatnonzero(logits[:, 0] > math.log(MIN_SCORE / (1 - MIN_SCORE)))
        if not len(found):
            return []
        scores = 1 / (1 + np.exp(-logits[found, 0]))
        pairs = boxes[found].reshape(-1, 9, 2)
        sizes = pairs[:, 1].max(1)
        region = view.fitted(rgb, self.shape)
        to_picture = region.to_picture(*self.shape)
        # The box's centre, the wrist and the middle knuckle.
        marks = pairs[:, [0, 2, 4]] + self._anchors[found, None]
        palms: list[Palm] = []
        while scores.any() and len(palms) < MAX_PALMS:
            best = scores.argmax()
            same = np.linalg.norm(marks[:, 0] - marks[best, 0], axis=1) <= 0.6 * abs(sizes[best])
            weights = scores * same / scores[same].sum()
            centre, wrist, knuckle = np.tensordot(weights, marks, 1) @ to_picture[:, :2].T + to_picture[:, 2]
            size = float(weights @ sizes) * region.size / self.shape[0]
            angle = upright_angle(*(knuckle - wrist).tolist())
            x, y = float(centre[0]) + math.sin(angle) * size / 2, float(centre[1]) - math.cos(angle) * size / 2
            palms.append(Palm(Region(x, y, 2.6 * size, angle), float(scores[best])))
            scores[same] = 0
        return palms
