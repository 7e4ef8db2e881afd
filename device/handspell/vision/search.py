"""When and where to search for a palm, which is the dearest step of all."""

import math

import numpy as np

from handspell.vision.finder import tiles_of, views_of
from handspell.vision.motion import SceneMotion
from handspell.vision.palms import View
from handspell.vision.region import Region

# Searches thin out while nothing moves: the least gap, its share of the quiet time, and the longest.
Gaps = tuple[float, float, float]
EAGER: Gaps = (0.06, 0.5, 3.0)
IDLE: Gaps = (0.2, 0.35, 2.0)
JUST_LOST_SECONDS = 0.3
_WATCH_SECONDS = 0.045  # between looks for motion, which are most of an empty room's cost
_COMPANY_SECONDS = 1.0
_NARROWEST_VIEW = 0.55  # of the whole picture


class Search:
    def __init__(self) -> None:
        self.scene = SceneMotion()
        self.moving: Region | None = None
        self.turns = 0
        self.distraction: Region | None = None  # a hand that may not be the signer's, who is then sought harder
        self._searched_at = self._watched_at = self._company_at = -math.inf
        self._moved_at: float | None = None
        self._people: list[Region] = []

    def hurry(self, seconds: float) -> None:
        self.turns, self._moved_at = 0, seconds

    def is_due(self, rgb: np.ndarray, seconds: float, gaps: Gaps, followed: Region | None) -> bool:
        if seconds - self._watched_at < _WATCH_SECONDS:
            return False
        self._watched_at = seconds
        moving = self.scene.update(rgb, seconds, followed, fine=self.distraction is not None)
        if moving or self._moved_at is None:
            if self._moved_at is None or seconds - self._moved_at > JUST_LOST_SECONDS:
                self.turns = 0
            self._moved_at, self.moving = seconds, moving
        if moving:
            self._find_people(seconds, followed)
        quiet, (least, share, longest) = seconds - self._moved_at, gaps
        if followed is None and quiet > JUST_LOST_SECONDS:
            self.turns |= 1  # The likeliest place is as it was, so only the other views are worth a look.
        return seconds - self._searched_at >= min(max(least, share * quiet), longest)

    def sees_motion(self, seconds: float) -> bool:
        return self.moving is not None and self._moved_at is not None and seconds - self._moved_at < JUST_LOST_SECONDS

    def sees_company(self, seconds: float) -> bool:
        """Whether there seems to be more than one person."""
        return seconds - self._company_at < _COMPANY_SECONDS

    def next_view(self, rgb: np.ndarray, seconds: float, lost: Region | None = None) -> View:
        """Every other look is at the likeliest place, which in company is one person; the rest take turns."""
        views = views_of(rgb)
        turn, self.turns, self._searched_at = self.turns, self.turns + 1, seconds
        whole, place = views[0].region, lost or self.moving
        if self.distraction and turn % 2:
            away = self.distraction
            tiles = sorted(tiles_of(rgb), key=lambda tile: (-abs(tile.region.x - away.x), tile.region.y))
            views = tiles + views[: -len(tiles)]
            return views[turn // 2 % len(views)]
        if turn % 2:
            return views[1 + turn // 2 % (len(views) - 1)]
        if not lost and self.sees_company(seconds):
            person = self._people[turn // 2 % len(self._people)]
            return View(Region(person.x, person.y, max(1.2 * person.size, _NARROWEST_VIEW * whole.size)))
        if place is None or (not lost and (turn % 4 == 2 or place.size > 0.4 * whole.size)):
            return views[0]
        return View(Region(place.x, place.y, max(2.2 * place.size, _NARROWEST_VIEW * whole.size)))

    def _find_people(self, seconds: float, followed: Region | None) -> None:
        parts = self.scene.parts()
        if followed:
            parts = [part for part in parts if followed.is_out_of_reach(Region(part.x, part.y, followed.size))]
        if len(parts) > (followed is None):
            self._people, self._company_at = parts, seconds
