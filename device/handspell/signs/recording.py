"""Makes a take of a sign from camera frames."""

from collections.abc import Iterable

import numpy as np

from handspell.signs.sign import MAX_TAKE_SECONDS, SignError, SignTake
from handspell.vision.finder import HandFinder
from handspell.vision.hand import Hand
from handspell.vision.region import checked_picture
from handspell.vision.second_hand import SecondHand
from handspell.vision.tracker import Tracker

_ABSENT = np.full((21, 3), np.nan, np.float32)
_FRAME_SECONDS = 0.015  # faster cameras add nothing to a take


class SignRecorder:
    """Feed it one take's frames, then call `take`. It can be used again."""

    def __init__(self, finder: HandFinder | None = None) -> None:
        finder = finder or HandFinder()
        self._tracker, self._second = Tracker(finder), SecondHand(finder)
        self.reset()

    def reset(self) -> None:
        self._tracker.reset()
        self._second.reset()
        self._times: list[float] = []
        self._hands: list[list[np.ndarray]] = []

    def feed(self, rgb: np.ndarray, seconds: float) -> Hand | None:
        """Returns the signing hand, for drawing."""
        rgb = checked_picture(rgb)
        first = self._tracker.update(rgb, seconds)
        second = self._second.update(rgb, seconds, first)
        if first and (not self._times or seconds - self._times[-1] > _FRAME_SECONDS):
            if self._times and seconds - self._times[0] > MAX_TAKE_SECONDS:
                self.reset()
                raise SignError(f"a take can last at most {MAX_TAKE_SECONDS:.0f} seconds")
            self._times.append(seconds)
            self._hands.append([first.points, second.points if second else _ABSENT])
        return first

    def take(self) -> SignTake:
        """Raises SignError if too little was seen."""
        times, hands = np.array(self._times), np.array(self._hands, np.float32).reshape(-1, 2, 21, 3)
        self.reset()
        return SignTake(times - times[:1], hands)

    def record(self, frames: Iterable[tuple[np.ndarray, float]]) -> SignTake:
        self.reset()
        for rgb, seconds in frames:
            self.feed(rgb, seconds)
        return self.take()
