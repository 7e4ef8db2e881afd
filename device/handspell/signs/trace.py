"""The hands' recent path at an even rate, so that a sign looks the same from any camera."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from handspell.spelling.features import lengths

STEP = 1 / 15
LONGEST_SECONDS = 2.4  # of one match
TIPS = np.array([3 + 3 * joint + axis for joint in (0, 4, 8, 12, 16, 20) for axis in range(3)])
JUMP_PALMS = 2.5  # in one step: the tracker has gone over to another hand
_ACTIVITY_SECONDS = 0.7
_OCCLUDED_SECONDS = 0.4  # one hand often hides the other


@dataclass(frozen=True)
class Match:
    text: str
    start: float
    end: float
    confidence: float  # 0.5 to 1
    cost: float  # of two matches, the cheaper wins
    is_command: bool = False
    is_still: bool = False
    is_built_in: bool = False


class Spotter(Protocol):
    def reset(self) -> None: ...

    def add(self, seconds: float, states: np.ndarray) -> None:
        """Takes one step."""

    def match(self, since: float) -> Match | None:
        """The sign that ends at the newest step, and began after `since`."""

    def halves(self) -> Iterable[Match]:
        """The two-handed signs of which the signing hand may be making its part."""

    def is_near(self, text: str | None = None) -> bool:
        """Whether the newest step could be a part of this sign, or by default of any."""


class Resampler:
    """States are those of features.states_of. Two hands keep their places, whichever of them the tracker follows.

    With `busier_first`, they change places when the second is clearly the one that is moving.
    """

    def __init__(self, busier_first: bool = True) -> None:
        self._busier_first = busier_first
        self._time = self._next = self._both_seen = -math.inf
        self._states: np.ndarray | None = None
        self._activity = np.zeros(2)

    def add(self, seconds: float, state: np.ndarray, other: np.ndarray | None) -> Iterator[tuple[float, np.ndarray]]:
        """The time and (2, n) states of each step since the last frame. The second row is NaN with no other hand."""
        now = np.array([state, state * np.nan if other is None else other])
        before, since = self._states, self._time
        if before is not None and self.is_paired(seconds):
            before, now = self._paired(before, now, seconds - since)
        self._states, self._time = now, seconds
        if other is not None:
            self._both_seen = seconds
        if before is None:
            self._next = seconds + STEP
            yield seconds, now
            return
        while self._next <= seconds + 1e-6:
            step, self._next = self._next, self._next + STEP
            yield step, now + (before - now) * ((seconds - step) / (seconds - since))

    def is_paired(self, seconds: float) -> bool:
        return seconds - self._both_seen < _OCCLUDED_SECONDS

    def _paired(self, before: np.ndarray, now: np.ndarray, seconds: float) -> tuple[np.ndarray, np.ndarray]:
        def moves(states: np.ndarray) -> np.ndarray:
            change = np.nan_to_num(states - before)
            return lengths(change[:, :2]) / before[:, 2] + 0.5 * lengths(change[:, TIPS])

        now = min(now, now[::-1], key=lambda states: moves(states).sum())
        self._activity = self._activity * math.exp(-seconds / _ACTIVITY_SECONDS) + moves(now)
        now = np.where(np.isnan(now), before, now)
        if self._busier_first and self._activity[1] > 1.5 * self._activity[0] + 0.3:
            self._activity = self._activity[::-1]
            return before[::-1], now[::-1]
        return before, now


def course(states: np.ndarray) -> np.ndarray:
    """Where the palm and the fingertips are at each step, in palms from where they are at the first."""
    moved = states - states[0]
    return np.concatenate([moved[:, :2] / states[:, 2].mean(), 0.7 * moved[:, TIPS]], 1)


def extents(states: np.ndarray) -> np.ndarray:
    """How widely the hand has ranged, up to each step. Unlike its speed, this is not swollen by jitter."""
    path, counts = course(states), np.arange(1, len(states) + 1)
    variance = (lengths(path) ** 2).cumsum() / counts - (lengths(path.cumsum(0)) / counts) ** 2
    result: np.ndarray = np.sqrt(variance.clip(0))
    return result
