"""How far apart two of one person's handshapes are. Another take of a letter is about 1 away, another letter over 2."""

import math
from collections.abc import Sequence

import numpy as np

from handspell.profiles.profile import LetterTake
from handspell.spelling.classifier import DIGIT_SHAPES
from handspell.spelling.features import geometry, pose_of
from handspell.spelling.invariance import both_hands, turns_discounted

_UNIT = 1.7
_NOISE = 0.03  # variance of a feature that no turning explains


def shape_of(take: LetterTake) -> str:
    return DIGIT_SHAPES.get(take.label, take.label)


class ShapeMetric:
    def __init__(self, points: np.ndarray) -> None:
        self._weights = turns_discounted(pose_of(points), geometry, _NOISE) / _UNIT

    def embed(self, points: np.ndarray) -> np.ndarray:
        """Coordinates in which Euclidean distance tells how far apart two shapes are."""
        # Not a matrix product, which would wake BLAS's threads for every frame.
        result: np.ndarray = np.einsum("...i,ij->...j", geometry(pose_of(points)), self._weights)
        return result


class Lookalikes:
    """Finds the takes of other letters that a take cannot be told from."""

    def __init__(self, takes: Sequence[LetterTake]) -> None:
        self._shapes = np.repeat([shape_of(take) for take in takes], [2 * len(take.points) for take in takes])
        if takes:
            points = np.concatenate([both_hands(take.points) for take in takes])
            self._metric = ShapeMetric(points)
            self._places = self._metric.embed(points)
            self._squares = (self._places**2).sum(1)

    def of(self, take: LetterTake, within: float = 0.6) -> str | None:
        """The default is below the distance between anyone's closest real letters, such as M and N."""
        distance, label = self.nearest(take)
        return label if distance <= within else None

    def nearest(self, take: LetterTake) -> tuple[float, str | None]:
        others = self._shapes != shape_of(take) if len(self._shapes) else np.array([], bool)
        if not others.any():
            return math.inf, None
        places = self._metric.embed(take.points)
        squares = np.where(others, (places**2).sum(1)[:, None] - 2 * places @ self._places.T + self._squares, np.inf)
        return math.sqrt(max(np.median(squares.min(1)), 0)), str(self._shapes[squares.min(0).argmin()])
