"""The two hand networks together: where to look for palms, and which of them is the signing hand."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from handspell.vision.hand import Hand
from handspell.vision.landmarks import MIN_PRESENCE, Landmarker
from handspell.vision.palms import Palm, PalmDetector, View
from handspell.vision.region import Region


def widest_view(rgb: np.ndarray) -> View:
    """For a hand that fills the picture."""
    return View(Region.around(rgb, 3))


def tiles_of(rgb: np.ndarray) -> list[View]:
    """Parts of the picture, for a far hand."""
    height, width = rgb.shape[:2]
    side = 0.58 * max(height, width)

    def centres(length: int) -> list[float]:
        return [side / 2, length - side / 2] if length > 1.1 * side else [length / 2]

    return [View(Region(x, y, side)) for y in centres(height) for x in centres(width)]


def views_of(rgb: np.ndarray) -> list[View]:
    """The whole picture; padded, for a close-up; grey, for a colour cast; padded more; then parts, for a far hand."""
    whole = Region.around(rgb)
    return [View(whole), View(Region.around(rgb, 1.8)), View(whole, grey=True), widest_view(rgb), *tiles_of(rgb)]


def prominence(region: Region) -> float:
    """In pixels. People spell with a hand that is raised, points up, and is nearest the camera."""
    return region.size * (0.6 + 0.5 * math.cos(region.angle)) - region.y


def presence_needed(palm: Palm) -> float:
    """A doubtful palm needs a surer second opinion."""
    return MIN_PRESENCE if palm.score > 0.6 else 0.8


class HandFinder:
    def __init__(self, detector: PalmDetector | None = None, landmarker: Landmarker | None = None) -> None:
        cv2.setNumThreads(0)  # On crops this small, its threads spin for longer than they work.
        self.detector = detector or PalmDetector()
        self.landmarker = landmarker or Landmarker()

    def confirm(self, rgb: np.ndarray, palms: Iterable[Palm]) -> Hand | None:
        """The most prominent of these palms that is really a hand."""
        for palm in sorted(palms, key=lambda palm: -prominence(palm.region)):
            hand = self.landmarker.locate(rgb, palm.region)
            if hand.presence > presence_needed(palm):
                return hand
        return None
