"""Tells a picture of a hand from a living one, by what changes and what does not."""

import math
from collections import deque
from dataclasses import dataclass, replace

import cv2
import numpy as np

from handspell.vision.motion import HandMotion
from handspell.vision.region import Region

_CHECK_SECONDS = 0.1
# No living hand stays unmoved for so long: while something else in the room moves, and while nothing does.
_BUSY_ROOM_SECONDS, _QUIET_ROOM_SECONDS = 1.5, 4.0
_SNAPSHOT_SECONDS, _SNAPSHOTS = 0.5, 3
_MOST_PLACES = 32  # enough for a chart of the alphabet
_STIR_SECONDS = 0.5  # after a place changes, in which a hand is expected there
_CORE = 0.75  # of a crop, whose edges may show what is behind the hand
_SAME_PLACE = 0.4  # in sizes of the hand's crop


def _look_at(rgb: np.ndarray, region: Region) -> HandMotion:
    return HandMotion(rgb, replace(region, size=_CORE * region.size))


class Stillness:
    """Whether a hand has moved at all since it was first seen."""

    def __init__(self, rgb: np.ndarray, seconds: float, region: Region) -> None:
        self.moved = False
        self.seconds = 0.0  # unmoved before a running camera; one photo, fed again and again, shows nothing
        self._look = _look_at(rgb, region)
        self._checked_at, self._grain = seconds, _grain(rgb)

    def update(self, rgb: np.ndarray, seconds: float) -> None:
        if self.moved or seconds - self._checked_at < _CHECK_SECONDS:
            return
        self.moved, grain = not self._look.is_unchanged(rgb), _grain(rgb)
        if grain != self._grain:
            self.seconds += min(seconds - self._checked_at, 3 * _CHECK_SECONDS)
        self._checked_at, self._grain = seconds, grain

    def is_lifeless(self, room_moves: bool) -> bool:
        return not self.moved and self.seconds > (_BUSY_ROOM_SECONDS if room_moves else _QUIET_ROOM_SECONDS)


def _grain(rgb: np.ndarray) -> bytes:
    step = max(len(rgb) // 24, 1)
    return rgb[::step, ::step, 1].tobytes()


@dataclass(frozen=True)
class _Snapshot:
    seconds: float
    grey: np.ndarray
    followed: Region


@dataclass
class _Place:
    region: Region
    look: HandMotion
    unchanged_at: float


class Scenery:
    """Places with a lifeless hand. Each counts only while it looks the same, so a hand that wakes is seen again."""

    def __init__(self) -> None:
        self._places: deque[_Place] = deque(maxlen=_MOST_PLACES)
        self._snapshots: deque[_Snapshot] = deque(maxlen=_SNAPSHOTS)
        self._seconds = self._checked_at = -math.inf

    @property
    def latest(self) -> Region | None:
        return self._places[-1].region if self._places else None

    def advance(self, seconds: float) -> None:
        if seconds < self._seconds:  # Another clip, so another room.
            self._places.clear()
            self._checked_at = -math.inf
            self.forget_pictures()
        self._seconds = seconds

    def forget_pictures(self) -> None:
        self._snapshots.clear()

    def remember(self, rgb: np.ndarray, followed: Region) -> None:
        """Keeps a picture now and then, to ask later whether some other hand was already in it."""
        if not self._snapshots or self._seconds - self._snapshots[-1].seconds > _SNAPSHOT_SECONDS:
            self._snapshots.append(_Snapshot(self._seconds, cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), followed))

    def add(self, rgb: np.ndarray, region: Region) -> None:
        self._places.append(_Place(region, _look_at(rgb, region), self._seconds))

    def stirring(self, rgb: np.ndarray) -> list[Region]:
        """Places that have just changed: somebody who kept very still may have begun."""
        if self._seconds - self._checked_at < _CHECK_SECONDS:
            return []
        self._checked_at = self._seconds
        for place in self._places:
            if place.look.is_unchanged(rgb):
                place.unchanged_at = self._seconds
        return [place.region for place in self._places if 0 < self._seconds - place.unchanged_at < _STIR_SECONDS]

    def holds(self, rgb: np.ndarray, region: Region) -> bool:
        return any(
            place.region.holds(region.x, region.y, _SAME_PLACE) and place.look.is_unchanged(rgb)
            for place in self._places
        )

    def unmoved_seconds(self, rgb: np.ndarray, region: Region) -> float:
        """How long ago this place is known to have looked as it does now, while a hand elsewhere was followed."""
        then = self._snapshots[0] if self._snapshots else None
        if then is None or then.grey.shape != rgb.shape[:2] or then.followed.overlaps(region):
            return 0.0
        return self._seconds - then.seconds if _look_at(then.grey, region).is_unchanged(rgb) else 0.0
