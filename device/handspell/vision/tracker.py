"""Follows the signing hand through a video, running each network only when it must."""

import math

import numpy as np

from handspell.vision.choice import Choice
from handspell.vision.colours import is_blue, is_colourless, may_hold_glove, swapped, tinted
from handspell.vision.drift import STILL, Drift
from handspell.vision.finder import HandFinder, prominence, widest_view
from handspell.vision.hand import Hand
from handspell.vision.landmarks import MIN_PRESENCE
from handspell.vision.lookback import Lookback, TimedHand
from handspell.vision.motion import SceneMotion
from handspell.vision.palms import MIN_SCORE, Palm, View
from handspell.vision.region import GOOD_FIT, POOR_FIT, Region
from handspell.vision.search import EAGER, IDLE, JUST_LOST_SECONDS, Search

# The last joints are reused while the hand has changed less than this, for at most so many seconds.
REUSE = ((STILL, 0.25), (0.45, 0.11), (0.9, 0.045), (math.inf, 0.022))
_MOVED = 0.45  # of change at the hand's place
_STEADY_SIZES = 0.1  # A hand that goes further between two looks would outrun its crop if one were left out.
_IDLE_SECONDS = 1.0
# In a close-up, the networks can take a fingertip or a fold of the palm for a small hand, but are never sure of it.
_DOUBTFUL_PRESENCE, _SURE_PRESENCE = 0.8, 0.92
_WHOLE_HAND_SIZES = 1.8
_ARM_SHARE = 0.7
_PROMPT_TURNS = 3  # A hand that takes more searches may be found late, as a glove is, which is sought second.
_LATE_SECONDS = 0.2  # in view unnoticed, in which a letter may have been made


class Tracker:
    """After an update, `handover` is None unless what came before was not the signer's hand.

    Then it is a list, perhaps empty, of where the signer's hand was in the moments before it was noticed.
    """

    def __init__(self, finder: HandFinder | None = None) -> None:
        self._finder = finder or HandFinder()
        self._choice = Choice()
        self.shed = 0  # 1: no second look at a hand that jumped; 2: also never two networks on one frame
        self.reset()

    def reset(self) -> None:
        self.hand: Hand | None = None
        self.handover: list[TimedHand] | None = None
        self._choice.reset()
        self._search = Search()
        self._lookback = Lookback(self._finder.landmarker)
        self._drift: Drift | None = None
        self._last_region: Region | None = None
        self._next_region: Region | None = None
        self._placed_at = self._hand_moved_at = -math.inf
        self._settled = self._steady = False
        self._usual_presence = 0.0
        self.colourless = False
        self.gloved = False  # Red and blue are swapped, in which a bare hand is the blue one.

    @property
    def scene(self) -> SceneMotion:
        return self._search.scene

    @property
    def is_steady(self) -> bool:
        """Whether the hand is slow enough to be found again after a frame is passed over."""
        return self.hand is not None and self._steady

    def update(self, rgb: np.ndarray, seconds: float, spelling: bool = False) -> Hand | None:
        """The signing hand: the same object again if it has not changed. While `spelling`, it keeps its place."""
        before, self.handover, self.colourless = self.hand, None, is_colourless(rgb)
        rgb = tinted(rgb) if self.colourless else swapped(rgb) if self.gloved else rgb
        self._choice.advance(seconds, spelling)
        self._search.distraction = self._choice.distraction
        gloved = self.gloved
        self._track(rgb, seconds, spelling)
        if self.hand is not None:
            self._choice.see(rgb, self.hand)
            if self._choice.is_lifeless(self._search.sees_motion(seconds)):
                self._give_up(rgb, seconds)
        in_view = self.hand is not None or self._search.is_sweeping
        if self._search.distraction or (in_view and not (self._is_trusted(spelling) and not self._choice.is_suspect)):
            self._lookback.add(rgb, seconds, self.hand)
        if self.hand is not None and not self.hand.is_from_look_of(before) and is_blue(rgb, self.hand):
            self.gloved, self._settled = not self.gloved, False
        if self.gloved != gloved:
            self._lookback.swap_colours()
            if self.hand and not spelling:  # A glove is found late, if at all, in its own colour.
                self.handover = self._trace(self.hand, seconds) or self.handover
        return self.hand

    def _track(self, rgb: np.ndarray, seconds: float, spelling: bool) -> None:
        before = self.hand
        if before is not None:
            self._follow(rgb, seconds, before)
            if self.hand and self.hand is not before and self._choice.scenery.holds(rgb, self.hand.region):
                self._give_up(rgb, seconds)  # Something passed before a poster, and made it seem to move.
        elif self._next_region is not None:
            self._take_up(rgb, seconds, self._finder.landmarker.locate(rgb, self._next_region), spelling)
            self._next_region = None
            return
        if self.shed > 1 and self.hand is not before:
            return
        if self.hand is None:
            self._search_for_hand(rgb, seconds, spelling and self.handover is None, just_lost=before is not None)
        else:
            self._search_for_rival(rgb, seconds, self.hand, spelling)

    def _follow(self, rgb: np.ndarray, seconds: float, hand: Hand) -> None:
        assert self._drift is not None
        (in_place, change, drifted), age = self._drift.follow(rgb), seconds - self._placed_at
        if in_place > _MOVED:
            self._hand_moved_at = seconds
        if self._settled and any(change < most and age < longest for most, longest in REUSE):
            self.hand = drifted
            return
        crop = hand.region
        found = self._finder.landmarker.locate(rgb, crop)
        if not self.shed and found.presence > 0.1 and crop.misfit(found.region) > POOR_FIT:
            crop = found.region
            found = self._finder.landmarker.locate(rgb, crop)
        usual = self._usual_presence
        self._take(rgb, seconds, found)
        self._usual_presence = 0.8 * usual + 0.2 * found.presence
        # Joints from a crop that fitted badly may be wrong, and a still hand would keep them.
        misfit = crop.misfit(found.region)
        self._settled = misfit < GOOD_FIT
        self._steady = misfit < POOR_FIT and hand.region.holds(found.region.x, found.region.y, _STEADY_SIZES)

    def _take(self, rgb: np.ndarray, seconds: float, hand: Hand | None) -> None:
        self.hand = hand if hand is not None and hand.presence > MIN_PRESENCE and _in_view(hand, rgb) else None
        self._settled = self._steady = False
        if self.hand is not None:
            self._drift = Drift(rgb, self.hand)
            self._last_region, self._placed_at = self.hand.region, seconds
            self._usual_presence = self.hand.presence

    def _take_up(self, rgb: np.ndarray, seconds: float, hand: Hand | None, spelling: bool) -> None:
        """Starts on a hand that was found while none was followed."""
        if hand is None or self._choice.scenery.holds(rgb, hand.region):
            return
        self._take(rgb, seconds, hand)
        if self.hand is None or self._choice.is_return(hand.region):
            return
        self._choice.begin_hand()
        if last := self._choice.just_seen:
            distracted = last.is_out_of_reach(hand.region)
        else:
            distracted = bool(self._search.distraction) or self._search.sees_company(seconds)
        if (distracted or self.gloved or self._search.turns > _PROMPT_TURNS) and not spelling:
            earlier = self._trace(hand, seconds)
            if earlier and (self.gloved or seconds - earlier[0][1] > _LATE_SECONDS):
                self.handover = earlier

    def _give_up(self, rgb: np.ndarray, seconds: float) -> None:
        self._choice.reject(rgb)
        self._search.hurry(seconds)
        self.hand, self._last_region, self.handover = None, None, []

    def _trace(self, hand: Hand, seconds: float) -> list[TimedHand]:
        return self._lookback.trace(hand, seconds) if self.shed < 2 else []

    def _is_trusted(self, spelling: bool) -> bool:
        return spelling and self.hand is not None and not self.hand.hangs and self._usual_presence >= _SURE_PRESENCE

    def _stirring_palms(self, rgb: np.ndarray) -> list[Palm]:
        return [Palm(region, MIN_SCORE) for region in self._choice.scenery.stirring(rgb)]

    def _search_for_hand(self, rgb: np.ndarray, seconds: float, spelling: bool, just_lost: bool) -> None:
        if just_lost:
            self._search.hurry(seconds)
        palms = self._stirring_palms(rgb)
        if self._search.is_due(rgb, seconds, EAGER, None) or just_lost:
            lost = self._last_region if seconds - self._placed_at < JUST_LOST_SECONDS else None
            palms += self._finder.detector.detect(rgb, view := self._search.next_view(rgb, seconds, lost))
            if not palms and not self.shed and self._search.turns % 2:
                self._search_for_glove(rgb, view)
        if not palms:
            return
        palms = [palm for palm in palms if self._choice.admits(rgb, palm.region)]
        if self.shed > 1:
            self._next_region = max((palm.region for palm in palms), key=prominence, default=None)
        else:
            self._take_up(rgb, seconds, self._finder.confirm(rgb, palms), spelling)
        self._hand_moved_at = seconds

    def _search_for_glove(self, rgb: np.ndarray, view: View) -> None:
        """One that is found is taken up in the next frame."""
        if may_hold_glove(rgb, self._search.moving or view.region):
            other = swapped(rgb)
            hand = self._finder.confirm(other, self._finder.detector.detect(other, view))
            if hand and is_blue(rgb, hand):
                self.gloved, self._next_region = not self.gloved, hand.region

    def _search_for_rival(self, rgb: np.ndarray, seconds: float, hand: Hand, spelling: bool) -> None:
        """The hand that we follow may be the resting one, a listener's, or a picture."""
        own = hand.region
        idle = seconds - self._hand_moved_at > _IDLE_SECONDS

        def outranks(rival: Region) -> bool:
            if rival.holds(own.x, own.y, 0.45) and rival.size > _WHOLE_HAND_SIZES * own.size:
                return not self._choice.scenery.holds(rgb, rival)
            if own.holds(rival.x, rival.y, 0.45):  # An arm with its hand can pass for one large hand.
                return self._usual_presence < _SURE_PRESENCE and rival.size < _ARM_SHARE * own.size
            moving = self._search.moving
            return self._choice.prefers(rgb, rival, own, idle and bool(moving and moving.holds(rival.x, rival.y, 0.8)))

        palms = self._stirring_palms(rgb) + self._rival_palms(rgb, seconds, hand, spelling)
        rival = self._finder.confirm(rgb, [palm for palm in palms if outranks(palm.region)])
        if rival is None or not _in_view(rival, rgb):
            return
        is_part = own.holds(rival.region.x, rival.region.y, 0.45) and rival.region.size < own.size
        if is_part and rival.presence < _SURE_PRESENCE:
            return
        self._take(rgb, seconds, rival)
        self._hand_moved_at = seconds
        if own.overlaps(rival.region) and not is_part:
            return
        # In a sign, either of a person's two hands may lead, and what went before still counts.
        if spelling or is_part or self._choice.is_suspect or own.is_out_of_reach(rival.region):
            self.handover = self._trace(rival, seconds)
        self._choice.reject(rgb)

    def _rival_palms(self, rgb: np.ndarray, seconds: float, hand: Hand, spelling: bool) -> list[Palm]:
        search, suspect = self._search, self._choice.is_suspect
        unsure = self._usual_presence < _SURE_PRESENCE
        trusted = self._is_trusted(spelling)
        if trusted and not suspect:
            return []
        challenged = suspect and search.sees_motion(seconds)
        eager = challenged or self._usual_presence < _DOUBTFUL_PRESENCE or (hand.hangs and not spelling)
        if not search.is_due(rgb, seconds, EAGER if eager else IDLE, hand.region) or (trusted and not challenged):
            return []
        view = search.next_view(rgb, seconds)
        if unsure and search.turns % (4 if search.distraction else 2) == 0:
            view = widest_view(rgb)
        return self._finder.detector.detect(rgb, view)


def _in_view(hand: Hand, rgb: np.ndarray) -> bool:
    """The landmark network will go on finding a whole hand in a sliver at the picture's edge."""
    x, y, size = hand.region.x, hand.region.y, hand.region.size
    return bool(min(x, y, rgb.shape[1] - x, rgb.shape[0] - y) > 0.04 * size)
