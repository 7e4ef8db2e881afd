"""Finds palms with MediaPipe's palm network."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from handspell.vision.model import MODELS, Network, load_network, read_model
from handspell.vision.region import Region, brighten, upright_angle

SIDE = 192
OUTPUTS = ("boxes", "scores")
MAX_PALMS = 3
# Below MediaPipe's 0.5: the landmark network gives a second opinion on each palm.
MIN_SCORE = 0.3


@dataclass(frozen=True)
class View:
    region: Region
    grey: bool = False

    def render(self, rgb: np.ndarray) -> np.ndarray:
        crop = brighten(self.region.crop(rgb, SIDE, cv2.BORDER_CONSTANT))
        return cv2.cvtColor(cv2.cvtColor(crop, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB) if self.grey else crop


@dataclass(frozen=True)
class Palm:
    region: Region  # the whole hand's
    score: float


def _anchors() -> np.ndarray:
    grids = []
    for cells, per_cell in ((24, 2), (12, 6)):
        centres = (np.arange(cells, dtype=np.float32) + 0.5) * SIDE / cells
        grids.append(np.stack(np.meshgrid(centres, centres), -1).reshape(-1, 2).repeat(per_cell, 0))
    return np.concatenate(grids)


class PalmDetector:
    def __init__(self, network: Network | None = None) -> None:
        self.network = network or load_network(read_model(MODELS / "palm.tflite"), OUTPUTS)
        self._anchors = _anchors()

    def detect(self, rgb: np.ndarray, view: View) -> list[Palm]:
        """The likeliest first."""
        boxes, logits = self.network.run_picture(view.render(rgb))
        found = np.flatnonzero(logits[:, 0] > math.log(MIN_SCORE / (1 - MIN_SCORE)))
        if not len(found):
            return []
        scores = 1 / (1 + np.exp(-logits[found, 0]))
        pairs = boxes[found].reshape(-1, 9, 2)
        sizes = pairs[:, 1].max(1)
        to_picture = view.region.to_picture(SIDE)
        # The box's centre, the wrist and the middle knuckle.
        marks = pairs[:, [0, 2, 4]] + self._anchors[found, None]
        palms: list[Palm] = []
        while scores.any() and len(palms) < MAX_PALMS:
            best = scores.argmax()
            same = np.linalg.norm(marks[:, 0] - marks[best, 0], axis=1) <= 0.6 * abs(sizes[best])
            weights = scores * same / scores[same].sum()
            centre, wrist, knuckle = np.tensordot(weights, marks, 1) @ to_picture[:, :2].T + to_picture[:, 2]
            size = float(weights @ sizes) * view.region.size / SIDE
            angle = upright_angle(*(knuckle - wrist).tolist())
            x, y = float(centre[0]) + math.sin(angle) * size / 2, float(centre[1]) - math.cos(angle) * size / 2
            palms.append(Palm(Region(x, y, 2.6 * size, angle), float(scores[best])))
            scores[same] = 0
        return palms
