"""Follows the hand that the tracker does not. Only two-handed signs need it."""

import math

import numpy as np

from handspell.vision.finder import HandFinder
from handspell.vision.hand import Hand
from handspell.vision.landmarks import MIN_PRESENCE
from handspell.vision.palms import View
from handspell.vision.region import Region

_FOLLOW_SECONDS = 0.06
_SEARCH_SECONDS = 0.15
_SEARCH_HANDS = 3.0  # the side of the area searched, in sizes of the first hand's crop
_SAME_HAND = 0.15  # joints this near on average, in the same unit, are one hand seen twice


class SecondHand:
    def __init__(self, finder: HandFinder) -> None:
        self._finder = finder
        self.reset()

    def reset(self) -> None:
        self._hand: Hand | None = None
        self._first: Hand | None = None
        self._looked_at = -math.inf

    def update(self, rgb: np.ndarray, seconds: float, first: Hand | None) -> Hand | None:
        before, self._first = self._first, first
        if first and before and self._hand and _apart(self._hand, first) < _apart(before, first):
            self._hand = before  # The tracker has gone over to our hand, so we take the one that it let go.
        if first is None:
            self.reset()
        elif not 0 <= seconds - self._looked_at < (_FOLLOW_SECONDS if self._hand else _SEARCH_SECONDS):
            self._looked_at = seconds
            found = self._finder.landmarker.locate(rgb, self._hand.region) if self._hand else None
            self._hand = found if _is_another(found, first) else self.search(rgb, first)
        return self._hand

    def search(self, rgb: np.ndarray, first: Hand) -> Hand | None:
        own = first.region
        around = Region(own.x, own.y, min(_SEARCH_HANDS * own.size, max(rgb.shape[:2]) * 1.5))
        palms = self._finder.detector.detect(rgb, View(around))
        found = self._finder.confirm(rgb, [palm for palm in palms if not own.holds(palm.region.x, palm.region.y, 0.25)])
        return found if _is_another(found, first) else None


def _is_another(hand: Hand | None, first: Hand) -> bool:
    if hand is None or hand.presence <= MIN_PRESENCE:
        return False
    return _apart(hand, first) > _SAME_HAND * first.region.size


def _apart(one: Hand, other: Hand) -> float:
    return float(np.linalg.norm(one.points[:, :2] - other.points[:, :2], axis=1).mean())
