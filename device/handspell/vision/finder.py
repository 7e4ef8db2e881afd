"""Finds the signing hand in one picture, trying harder only when a plain look fails."""

import math
from collections.abc import Iterable

import numpy as np

from handspell.vision.hand import Hand
from handspell.vision.landmarks import MIN_PRESENCE, Landmarker
from handspell.vision.palms import Palm, PalmDetector, View
from handspell.vision.region import Region

# Without a palm to back it, the landmark network must be nearly certain.
_PRESENCE_WITHOUT_PALM = 0.9


def views_of(rgb: np.ndarray) -> list[View]:
    """The whole picture; padded, for a close-up; grey, for a colour cast; then parts of it, for a distant hand."""
    height, width = rgb.shape[:2]
    whole = Region.around(rgb)
    side = 0.58 * whole.size

    def centres(length: int) -> list[float]:
        return [side / 2, length - side / 2] if length > 1.1 * side else [length / 2]

    tiles = [View(Region(x, y, side)) for y in centres(height) for x in centres(width)]
    return [View(whole), View(Region.around(rgb, 1.8)), View(whole, grey=True), *tiles]


def prominence(region: Region) -> float:
    """In pixels. People spell with a hand that is raised, points up, and is nearest the camera."""
    return region.size * (0.6 + 0.5 * math.cos(region.angle)) - region.y


class HandFinder:
    def __init__(self, detector: PalmDetector | None = None, landmarker: Landmarker | None = None) -> None:
        self.detector = detector or PalmDetector()
        self.landmarker = landmarker or Landmarker()

    def confirm(self, rgb: np.ndarray, palms: Iterable[Palm]) -> Hand | None:
        """The most prominent of these palms that is really a hand."""
        for palm in sorted(palms, key=lambda palm: -prominence(palm.region)):
            hand = self.landmarker.locate(rgb, palm.region)
            # A doubtful palm needs a surer second opinion.
            if hand.presence > (MIN_PRESENCE if palm.score > 0.6 else 0.8):
                return hand
        return None

    def find(self, rgb: np.ndarray) -> Hand | None:
        hanging = None
        for view in views_of(rgb):
            hand = self._settle(rgb, self.confirm(rgb, self.detector.detect(rgb, view)))
            if hand and not hand.hangs and (not hanging or prominence(hand.region) > prominence(hanging.region)):
                return hand
            hanging = hanging or hand
        return hanging or self._find_without_palm(rgb)

    def _settle(self, rgb: np.ndarray, hand: Hand | None) -> Hand | None:
        """A second look, through the crop that tracking would use."""
        if hand is None:
            return None
        again = self.landmarker.locate(rgb, hand.region)
        return again if again.presence > MIN_PRESENCE else hand

    def _find_without_palm(self, rgb: np.ndarray) -> Hand | None:
        height, width = rgb.shape[:2]
        regions = [
            Region(width / 2, height / 2, scale * min(width, height), angle)
            for scale in (1.3, 0.8)
            for angle in (0, math.pi / 2, -math.pi / 2)
        ]
        hand = max((self.landmarker.locate(rgb, region) for region in regions), key=lambda hand: hand.presence)
        for _ in range(2):
            hand = self.landmarker.locate(rgb, hand.region)
        return hand if hand.presence > _PRESENCE_WITHOUT_PALM else None
