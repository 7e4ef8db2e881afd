"""Follows the signing hand through a video, running each network only when it must."""

import math

import numpy as np

from handspell.vision.finder import HandFinder, prominence, views_of, widest_view
from handspell.vision.hand import Hand
from handspell.vision.landmarks import MIN_PRESENCE
from handspell.vision.motion import HandMotion, SceneMotion
from handspell.vision.palms import View
from handspell.vision.region import GOOD_FIT, Region

# The last joints are reused while the crop has changed less than this, for at most so many seconds.
REUSE = ((0.22, 0.25), (0.45, 0.11), (0.9, 0.045), (math.inf, 0.022))
# Searches for a palm thin out while nothing moves: the least gap, its share of the quiet time, and the longest.
_SEARCH_GAPS = (0.06, 0.5, 3.0)
_RIVAL_SEARCH_GAPS = (0.2, 0.35, 2.0)
_WATCH_SECONDS = 0.045  # between looks for motion, which are most of an empty room's cost
_JUST_LOST_SECONDS = 0.3
_IDLE_SECONDS = 1.0
# In a close-up, the networks can take a fingertip or a fold of the palm for a small hand, but are never sure of it.
_DOUBTFUL_PRESENCE, _SURE_PRESENCE = 0.8, 0.92
_WHOLE_HAND_SIZES = 1.8


class Tracker:
    def __init__(self, finder: HandFinder | None = None) -> None:
        self._finder = finder or HandFinder()
        self.shed = 0  # 1: no second look at a hand that jumped; 2: also never two networks on one frame
        self.reset()

    def reset(self) -> None:
        self.hand: Hand | None = None
        self.scene = SceneMotion()
        self._hand_motion: HandMotion | None = None
        self._last_region: Region | None = None
        self._next_region: Region | None = None
        self._placed_at = self._hand_moved_at = self._searched_at = self._watched_at = -math.inf
        self._scene_moved_at: float | None = None
        self._moving: Region | None = None
        self._searches = 0
        self._settled = False
        self._usual_presence = 0.0

    def update(self, rgb: np.ndarray, seconds: float, spelling: bool = False) -> Hand | None:
        """The signing hand: the same object again if it has not changed. While `spelling`, it keeps its place."""
        before = self.hand
        if before is not None:
            self._follow(rgb, seconds, before)
        elif self._next_region is not None:
            self._take(rgb, seconds, self._finder.landmarker.locate(rgb, self._next_region))
            self._next_region = None
            return self.hand
        if self.shed > 1 and self.hand is not before:
            return self.hand
        if self.hand is None:
            self._search(rgb, seconds, just_lost=before is not None)
        elif not spelling or self.hand.hangs or self._usual_presence < _SURE_PRESENCE:
            self._search_for_rival(rgb, seconds, self.hand, spelling)
        return self.hand

    def _follow(self, rgb: np.ndarray, seconds: float, hand: Hand) -> None:
        assert self._hand_motion is not None
        change, age = self._hand_motion.change(rgb), seconds - self._placed_at
        if change > REUSE[1][0]:
            self._hand_moved_at = seconds
        if self._settled and any(change < most and age < longest for most, longest in REUSE):
            return
        crop = hand.region
        found = self._finder.landmarker.locate(rgb, crop)
        if not self.shed and found.presence > 0.1 and crop.misfit(found.region) > 1:
            crop = found.region
            found = self._finder.landmarker.locate(rgb, crop)
        usual = self._usual_presence
        self._take(rgb, seconds, found)
        self._usual_presence = 0.8 * usual + 0.2 * found.presence
        # Joints from a crop that fitted badly may be wrong, and a still hand would keep them.
        self._settled = crop.misfit(found.region) < GOOD_FIT

    def _take(self, rgb: np.ndarray, seconds: float, hand: Hand | None) -> None:
        self.hand = hand if hand is not None and hand.presence > MIN_PRESENCE and _in_view(hand, rgb) else None
        self._settled = False
        if self.hand is not None:
            self._hand_motion = HandMotion(rgb, self.hand.region)
            self._last_region, self._placed_at = self.hand.region, seconds
            self._usual_presence = self.hand.presence

    def _search_is_due(self, rgb: np.ndarray, seconds: float, gaps: tuple[float, float, float]) -> bool:
        if seconds - self._watched_at < _WATCH_SECONDS:
            return False
        self._watched_at = seconds
        moving = self.scene.update(rgb, seconds, self.hand.region if self.hand else None)
        if moving or self._scene_moved_at is None:
            if self._scene_moved_at is None or seconds - self._scene_moved_at > _JUST_LOST_SECONDS:
                self._searches = 0
            self._scene_moved_at, self._moving = seconds, moving
        quiet, (least, share, longest) = seconds - self._scene_moved_at, gaps
        if self.hand is None and quiet > _JUST_LOST_SECONDS:
            self._searches |= 1  # The likeliest place is as it was, so only the other views are worth a look.
        return seconds - self._searched_at >= min(max(least, share * quiet), longest)

    def _next_view(self, rgb: np.ndarray, seconds: float) -> View:
        """Every other look is at the likeliest place; the rest take turns."""
        views = views_of(rgb)
        turn, self._searches, self._searched_at = self._searches, self._searches + 1, seconds
        if turn % 2:
            return views[1 + turn // 2 % (len(views) - 1)]
        whole = views[0].region
        place = self._moving
        if self.hand is None and self._last_region and seconds - self._placed_at < _JUST_LOST_SECONDS:
            place = self._last_region
        elif place is None or turn % 4 == 2 or place.size > 0.4 * whole.size:
            return views[0]
        return View(Region(place.x, place.y, max(2.2 * place.size, 0.55 * whole.size)))

    def _search(self, rgb: np.ndarray, seconds: float, just_lost: bool) -> None:
        if just_lost:
            self._searches, self._scene_moved_at = 0, seconds
        if not self._search_is_due(rgb, seconds, _SEARCH_GAPS) and not just_lost:
            return
        palms = self._finder.detector.detect(rgb, self._next_view(rgb, seconds))
        if self.shed > 1:
            self._next_region = max((palm.region for palm in palms), key=prominence, default=None)
        else:
            self._take(rgb, seconds, self._finder.confirm(rgb, palms))
        self._hand_moved_at = seconds

    def _search_for_rival(self, rgb: np.ndarray, seconds: float, hand: Hand, spelling: bool) -> None:
        """The hand that we follow may be the resting one, or a listener's."""
        doubtful = self._usual_presence < _DOUBTFUL_PRESENCE or (hand.hangs and not spelling)
        gaps = _SEARCH_GAPS if doubtful else _RIVAL_SEARCH_GAPS
        if not self._search_is_due(rgb, seconds, gaps):
            return
        own = hand.region
        idle = not spelling and seconds - self._hand_moved_at > _IDLE_SECONDS

        def outranks(rival: Region) -> bool:
            if rival.holds(own.x, own.y, 0.45) and rival.size > _WHOLE_HAND_SIZES * own.size:
                return True
            if own.holds(rival.x, rival.y, 0.45):
                return False
            active = self._moving is not None and self._moving.holds(rival.x, rival.y, 0.8)
            if idle and active and abs(rival.angle) < math.radians(60):
                return True
            return prominence(rival) > prominence(own) + (0.8 if spelling else 0.3) * own.size

        view = self._next_view(rgb, seconds)
        if self._usual_presence < _SURE_PRESENCE and self._searches % 2 == 0:
            view = widest_view(rgb)
        palms = self._finder.detector.detect(rgb, view)
        if rival := self._finder.confirm(rgb, [palm for palm in palms if outranks(palm.region)]):
            self._take(rgb, seconds, rival)
            self._hand_moved_at = seconds


def _in_view(hand: Hand, rgb: np.ndarray) -> bool:
    """The landmark network will go on finding a whole hand in a sliver at the picture's edge."""
    x, y, size = hand.region.x, hand.region.y, hand.region.size
    return bool(min(x, y, rgb.shape[1] - x, rgb.shape[0] - y) > 0.04 * size)
