"""Makes distances between handshapes blind to which hand made them, and to small turns of it."""

from collections.abc import Callable

import cv2
import numpy as np

_TURN = 0.25  # radians
_POSES_TURNED = 60


def both_hands(points: np.ndarray) -> np.ndarray:
    return np.concatenate([points, points * np.array([-1, 1, 1], np.float32)])


def turns_discounted(poses: np.ndarray, features: Callable[[np.ndarray], np.ndarray], noise: float) -> np.ndarray:
    """Weights that shrink the ways in which these poses' features change when they turn, as they will another day."""
    poses = both_hands(poses[:: max(len(poses) // _POSES_TURNED, 1)])
    turns = [cv2.Rodrigues(sign * _TURN * axis)[0] for axis in np.eye(3) for sign in (1, -1)]
    changes = np.concatenate([features(poses @ turn) - features(poses) for turn in turns])
    variances, directions = np.linalg.eigh(changes.T @ changes / len(changes))
    weights: np.ndarray = (directions / np.sqrt(1 + variances.clip(0) / noise)).astype(np.float32)
    return weights
