"""When and where to search for a palm, which is the dearest step of all."""

import math
from itertools import chain, zip_longest

import numpy as np

from handspell.vision.finder import tiles_of, views_of
from handspell.vision.motion import SceneMotion
from handspell.vision.palms import View
from handspell.vision.region import Region

# Seconds between searches: until every view has had one since the last motion, and after that.
Gaps = tuple[float, float]
EAGER: Gaps = (0.06, 5.0)
IDLE: Gaps = (0.13, 2.0)
JUST_LOST_SECONDS = 0.3
_WATCH_SECONDS = 0.045  # between looks for motion, which are most of an empty room's cost
_COMPANY_SECONDS = 1.0
_NARROWEST_VIEW = 0.4  # of the whole picture


class Search:
    def __init__(self) -> None:
        self.scene = SceneMotion()
        self.moving: Region | None = None
        self.turns = 0
        self.is_sweeping = True  # through the views, which is over once each has been searched since anything moved
        self.distraction: Region | None = None  # a hand that may not be the signer's, who is then sought harder
        self._searched_at = self._watched_at = self._company_at = -math.inf
        self._moved_at: float | None = None
        self._quiet_turns = 0
        self._people: list[Region] = []
        self._parts: list[Region] = []

    def hurry(self, seconds: float) -> None:
        self.turns = 0
        self._begin_sweep(seconds)

    def is_due(self, rgb: np.ndarray, seconds: float, gaps: Gaps, followed: Region | None) -> bool:
        if seconds - self._watched_at < _WATCH_SECONDS:
            return False
        self._watched_at = seconds
        moving = self.scene.update(rgb, seconds, followed, fine=self.distraction is not None)
        if moving or self._moved_at is None:
            if self._moved_at is None or seconds - self._moved_at > JUST_LOST_SECONDS:
                self.turns = 0
            self._begin_sweep(seconds)
            self.moving = moving
        if moving:
            self._find_people(seconds, followed)
        if self._quiet_turns:
            self.turns |= 1  # The likeliest place is as it was, so only the other views are worth a look.
        return seconds - self._searched_at >= gaps[not self.is_sweeping]

    def sees_motion(self, seconds: float) -> bool:
        return self.moving is not None and self._moved_at is not None and seconds - self._moved_at < JUST_LOST_SECONDS

    def sees_company(self, seconds: float) -> bool:
        """Whether there seems to be more than one person."""
        return seconds - self._company_at < _COMPANY_SECONDS

    def next_view(self, rgb: np.ndarray, seconds: float, lost: Region | None = None) -> View:
        """Every other look is at the likeliest place, which in company is one person; the rest take turns."""
        whole, *others = views_of(rgb)
        turn, self.turns, self._searched_at = self.turns, self.turns + 1, seconds
        self._quiet_turns += 1
        self.is_sweeping = self._quiet_turns <= len(others)
        if turn % 2:
            tiles = tiles_of(rgb)
            wide = others[: -len(tiles)]
            if away := self.distraction:
                others = sorted(tiles, key=lambda tile: (-abs(tile.region.x - away.x), tile.region.y)) + wide
            else:  # A near hand is as likely as a far one.
                others = list(filter(None, chain(*zip_longest(wide, tiles))))
            return others[turn // 2 % len(others)]
        narrowest = _NARROWEST_VIEW * whole.region.size
        if lost:
            return View(Region(lost.x, lost.y, max(2.2 * lost.size, narrowest)))
        if self.sees_company(seconds):
            place = self._people[turn // 2 % len(self._people)]
        elif turn % 4 == 2 or not self.moving or not self._parts:
            return whole
        else:
            place = self._parts[turn // 4 % len(self._parts)]
        return View(Region(place.x, place.y, max(place.size, narrowest)))

    def _begin_sweep(self, seconds: float) -> None:
        self._moved_at, self._quiet_turns, self.is_sweeping = seconds, 0, True

    def _find_people(self, seconds: float, followed: Region | None) -> None:
        parts = self._parts = self.scene.parts()
        if followed:
            parts = [part for part in parts if followed.is_out_of_reach(Region(part.x, part.y, followed.size))]
        if len(parts) > (followed is None):
            self._people, self._company_at = parts, seconds
