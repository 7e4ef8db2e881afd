"""The size at which pictures are handed to the tracker."""

import cv2
import numpy as np

# The tracker looks at a hand through a crop of about 200 pixels, and gains nothing from a larger picture than this.
LONGEST_SIDE = 1280


def reduced_size(width: float, height: float) -> tuple[int, int]:
    scale = min(LONGEST_SIDE / max(width, height), 1)
    return max(round(width * scale), 1), max(round(height * scale), 1)


def halved_size(width: float, height: float) -> tuple[int, int]:
    """For video, where any step but a halving would cost as much as reading the frame. 1080p stays as it is."""
    while max(width, height) >= 2 * LONGEST_SIDE:
        width, height = width // 2, height // 2
    return max(round(width), 1), max(round(height), 1)


def resize(picture: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Halves while it can, then interpolates: as free of aliasing as INTER_AREA, and several times faster."""
    while picture.shape[1] >= 2 * size[0] and picture.shape[0] >= 2 * size[1]:
        picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
    return picture if picture.shape[1::-1] == size else cv2.resize(picture, size)
