"""What the button's edges mean, and which letters were only a hand on its way to the button."""

import dataclasses
import math
from collections import deque
from enum import Enum, auto

import numpy as np

from handspell.events import Event, Letter, Word

QUIET_SECONDS = 0.06
DOUBLE_TAP_SECONDS = 0.4
"""From the end of one tap to the start of the next. Less than WITHDRAW_SECONDS, so nothing is read in between."""
LONG_SECONDS = 3.5
"""People are told five, and count quickly."""
STUCK_SECONDS = 10.0
WITHDRAW_SECONDS = 0.6
REACH_SECONDS = 1.0


class Gesture(Enum):
    TAP = auto()
    SECOND_TAP = auto()
    """Of a double tap. The first has been given as a TAP, so that no tap has to wait."""
    HOLD = auto()
    LONG_PRESS = auto()
    """After its HOLD, on release, so that a stuck button makes none."""


class Presses:
    """A press lasts until the contact has stayed open for a moment, so any amount of bounce is one press."""

    def __init__(self, hold_seconds: float) -> None:
        self.began = -math.inf
        self.active = False
        self._hold_seconds = hold_seconds
        self._released = self._tapped = -math.inf
        self._down = self._held = False

    def edge(self, down: bool, now: float) -> None:
        if down and not self.active:
            self.began, self.active, self._held = now, True, False
        if self._down and not down:
            self._released = now
        self._down = down

    def gesture(self, now: float) -> Gesture | None:
        """Gives each gesture once. Call it before each edge, and often while `active`."""
        if not self.active:
            return None
        if not self._held and (now if self._down else self._released) - self.began >= self._hold_seconds:
            self._held = True
            return Gesture.HOLD
        if not self._down and now - self._released >= QUIET_SECONDS:
            self.active = False
            is_second, self._tapped = self.began - self._tapped <= DOUBLE_TAP_SECONDS, -math.inf
            if self._held:
                is_long = max(LONG_SECONDS, self._hold_seconds + 2) <= self._released - self.began < STUCK_SECONDS
                return Gesture.LONG_PRESS if is_long else None
            if is_second:
                return Gesture.SECOND_TAP
            self._tapped = self._released
            return Gesture.TAP
        return None

    def stuck(self, now: float) -> bool:
        return self.active and now - self.began >= STUCK_SECONDS

    def hand_on_button(self, now: float) -> bool:
        return not self.stuck(now) if self.active else now < self._released + WITHDRAW_SECONDS


class Trail:
    """Where the hand has lately been."""

    def __init__(self) -> None:
        self._places: deque[tuple[float, np.ndarray]] = deque(maxlen=150)

    def add(self, seconds: float, points: np.ndarray) -> None:
        self._places.append((seconds, points[:, :2].copy()))

    def without_reach(self, event: Event, pressed_at: float) -> Event:
        """Cuts from a word the letters begun just before the press, away from where the rest was spelled.

        Letters made in one place are kept, since the other hand may have pressed, but not a new word of one letter.
        """
        if not isinstance(event, Word) or not event.letters:
            return event
        reach_began = pressed_at - REACH_SECONDS
        kept = list(event.letters[:1])
        for letter in event.letters[1:]:
            if letter.start >= reach_began and self._travelled(kept[-1], letter):
                break
            kept.append(letter)
        if len(kept) == 1 and kept[0].start >= reach_began:
            return Event("partial", "", event.time)
        if len(kept) == len(event.letters):
            return event
        text = "".join(letter.text for letter in kept)
        return dataclasses.replace(event, text=text, letters=tuple(kept), alternatives=())

    def _travelled(self, earlier: Letter, later: Letter) -> bool:
        """Whether the wrist moved by more than the hand's own size, which the slide of a double letter does not."""
        if not self._places:
            return False
        middles = ((letter.start + letter.end) / 2 for letter in (earlier, later))
        before, after = (min(self._places, key=lambda place: abs(place[0] - at))[1] for at in middles)
        return bool(np.linalg.norm(after[0] - before[0]) > np.ptp(before, axis=0).max())
