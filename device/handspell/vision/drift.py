"""Follows a hand that moves without changing its shape, for far less than the landmark network would cost."""

from dataclasses import replace

import cv2
import numpy as np

from handspell.vision.hand import Hand
from handspell.vision.motion import FINENESS, LOOK_SIDE, contrast_of, largest_change, look_region, shrink

STILL = 0.22  # of a look's contrast: less change than this is no movement
_REACH = 6  # pixels of the look, in each direction
_CORE = slice(10, 40), slice(12, 36)  # the palm and the fingers' roots, with little background
_AROUND = np.ones((3, 3), np.uint8)


def _vertex(before: float, least: float, after: float) -> float:
    """Of the parabola through three neighbours."""
    return (before - after) / (2 * (before - 2 * least + after) + 1e-6)


class Drift:
    def __init__(self, rgb: np.ndarray, hand: Hand) -> None:
        self._hand, self._region = hand, look_region(hand.region)
        self._grey = cv2.cvtColor(self._region.crop(rgb, LOOK_SIDE), cv2.COLOR_RGB2GRAY)
        self._look = shrink(self._grey)
        self._contrast = contrast_of(self._look)
        self._to_picture = self._region.to_picture(LOOK_SIDE)
        to_look = cv2.invertAffineTransform(self._to_picture) / FINENESS
        outline = cv2.convexHull((hand.points[:, :2] @ to_look[:, :2].T + to_look[:, 2]).astype(np.int32))
        self._on_hand = cv2.dilate(cv2.fillConvexPoly(np.zeros(self._look.shape, np.uint8), outline, 1), _AROUND)

    def follow(self, rgb: np.ndarray) -> tuple[float, float, Hand]:
        """How much its place has changed, how much the hand itself has, and the same joints where it is now."""
        side = LOOK_SIDE + 2 * _REACH
        wider = replace(self._region, size=self._region.size * side / LOOK_SIDE)
        grey = cv2.cvtColor(wider.crop(rgb, side), cv2.COLOR_RGB2GRAY)
        in_place = largest_change(shrink(grey[_REACH:-_REACH, _REACH:-_REACH]), self._look) / self._contrast
        if in_place < STILL:
            return in_place, in_place, self._hand
        rows, columns = _CORE
        near = grey[rows.start : rows.stop + 2 * _REACH, columns.start : columns.stop + 2 * _REACH]
        costs = cv2.matchTemplate(near, self._grey[_CORE], cv2.TM_SQDIFF)
        x, y = cv2.minMaxLoc(costs)[2]
        if not (0 < x < 2 * _REACH and 0 < y < 2 * _REACH):
            return in_place, np.inf, self._hand
        across, down = x + _vertex(*costs[y, x - 1 : x + 2].tolist()), y + _vertex(*costs[y - 1 : y + 2, x].tolist())
        middle = (LOOK_SIDE - 1) / 2
        look = shrink(cv2.getRectSubPix(grey, (LOOK_SIDE, LOOK_SIDE), (middle + across, middle + down)))
        points = self._hand.points.copy()
        points[:, :2] += self._to_picture[:, :2] @ (across - _REACH, down - _REACH)
        change = largest_change(look, self._look, self._on_hand) / self._contrast
        return in_place, change, replace(self._hand, points=points)
