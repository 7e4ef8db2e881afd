"""How well the camera sees the signing hand, and what would help."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from handspell.events import Letter
from handspell.vision.hand import Hand

_SMALLEST_CROP, _SMALLEST_COLOURLESS_CROP = 48, 96
_LARGEST_CROP = 1.15  # of the picture's longer side
_EDGE = 0.02  # of the crop. The network squeezes the joints that it cannot see against the picture's edge.
_POOR_SHARE = 1 / 3  # of the frames. A J or a Q may dip out of the picture for fewer.
_HINT_SECONDS, _KEPT_SECONDS = 1.0, 15.0
_FIRST_LETTER_SECONDS = 0.6  # One that is held for longer is where the signer waited to begin.
# Set by hand, not fitted: far more words are misread in a glove, or with part of the hand out of the picture.
_POOR_ODDS = 0.1


class Visibility:
    def __init__(self) -> None:
        self._frames: deque[tuple[float, bool, bool]] = deque()  # the time; cut off; gloved
        self._hand: Hand | None = None
        self._is_faint = self._is_cut_off = self._is_near = False
        self.joined_at = -math.inf
        """From when a hand is known that was in view before that, unnoticed."""

    def see(self, rgb: np.ndarray, seconds: float, hand: Hand, colourless: bool, gloved: bool) -> None:
        if hand is not self._hand:
            (left, top, _), (right, bottom, _) = hand.points.min(0).tolist(), hand.points.max(0).tolist()
            size, (height, width) = hand.region.size, rgb.shape[:2]
            self._is_cut_off = min(left, top, width - right, height - bottom) < _EDGE * size
            self._is_faint = colourless and size < _SMALLEST_COLOURLESS_CROP
            self._hand, self._is_near = hand, size > _LARGEST_CROP * max(height, width)
        while self._frames and not 0 <= seconds - self._frames[0][0] < _KEPT_SECONDS:
            self._frames.popleft()
        self._frames.append((seconds, self._is_cut_off and not hand.hangs, gloved))

    def forget(self) -> None:
        self._frames.clear()
        self._hand, self._is_faint, self.joined_at = None, False, -math.inf

    def odds(self, letters: Sequence[Letter]) -> float:
        """What the odds that this word was read rightly are multiplied by."""
        start, end = letters[0].start, letters[-1].end
        if self._is_faint:  # Such a hand is often lost for a letter or two, and what is left of a word may be a word.
            return 0.0
        if abs(letters[0].end - self.joined_at) < _FIRST_LETTER_SECONDS:  # Letters may have gone before it.
            return 0.0
        poor = [cut_off or gloved for seconds, cut_off, gloved in self._frames if start <= seconds <= end]
        return _POOR_ODDS if sum(poor) > _POOR_SHARE * len(poor) else 1.0

    @property
    def hint(self) -> str | None:
        """For the hand that was last seen. One that is on its way up or down passes the edge without a hint."""
        if not self._hand or not self._frames:
            return None
        if self._is_faint or self._hand.region.size < _SMALLEST_CROP:
            return "move closer"
        if self._is_near:
            return "move back"
        since = self._frames[-1][0] - _HINT_SECONDS
        for seconds, cut_off, _ in reversed(self._frames):
            if not cut_off or seconds <= since:
                return "hand cut off" if cut_off else None
        return None
