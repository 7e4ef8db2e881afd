"""Follows a hand backwards through the last frames, for the letters that it made before it was noticed."""

from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from handspell.vision.hand import Hand
from handspell.vision.landmarks import MIN_PRESENCE, Landmarker
from handspell.vision.region import Region

_SECONDS = 1.2
_STEP_SECONDS = 0.05
_FINE_FRAMES = 8  # Those before them are thinned, as a hand is seldom found so late.

TimedHand = tuple[Hand, float]


def goes_further_back(traced: Sequence[TimedHand], now: float) -> bool:
    """Whether the frames ran out while the hand was still in them."""
    return bool(traced) and now - traced[0][1] > _SECONDS - 4 * _STEP_SECONDS


class Lookback:
    """Frames are kept with their colour at half resolution, as a camera gives it, in half the memory."""

    def __init__(self, landmarker: Landmarker) -> None:
        self._landmarker = landmarker
        self._frames: deque[tuple[np.ndarray, float, Region | None]] = deque()

    def add(self, rgb: np.ndarray, seconds: float, followed: Hand | None) -> None:
        even = rgb[: len(rgb) & ~1, : rgb.shape[1] & ~1]
        if even.size and (not self._frames or seconds - self._frames[-1][1] > _STEP_SECONDS):
            yuv = cv2.cvtColor(even, cv2.COLOR_RGB2YUV_I420)
            self._frames.append((yuv, seconds, followed.region if followed else None))
            aged = len(self._frames) - _FINE_FRAMES - 1
            if aged > 0 and self._frames[aged + 1][1] - self._frames[aged - 1][1] < 3 * _STEP_SECONDS:
                del self._frames[aged]
        while self._frames and seconds - self._frames[0][1] > _SECONDS:
            self._frames.popleft()

    def swap_colours(self) -> None:
        """Red for blue, as the tracker has just begun to."""
        for number, (yuv, seconds, followed) in enumerate(list(self._frames)):
            swapped = cv2.cvtColor(yuv, cv2.COLOR_YUV2BGR_I420)
            self._frames[number] = cv2.cvtColor(swapped, cv2.COLOR_RGB2YUV_I420), seconds, followed

    def trace(self, hand: Hand, now: float) -> list[TimedHand]:
        """The oldest first. It goes back to where the hand came into view, or was last followed."""
        hands: list[TimedHand] = []
        for yuv, seconds, followed in reversed(self._frames):
            if now - seconds > _SECONDS or (followed and followed.holds(hand.region.x, hand.region.y, 0.45)):
                break
            hand = self._landmarker.locate(cv2.cvtColor(yuv, cv2.COLOR_YUV2RGB_I420), hand.region)
            if hand.presence <= MIN_PRESENCE:
                break
            hands.append((hand, seconds))
        return hands[::-1]
