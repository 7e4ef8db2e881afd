"""What is known of the hands in the room, and which of them deserves to be followed."""

import math

import numpy as np

from handspell.vision.finder import prominence
from handspell.vision.hand import Hand
from handspell.vision.liveness import Scenery, Stillness
from handspell.vision.region import Region

_SUSPECT_SECONDS = 0.6  # unmoved, after which a hand gives way to any living one
_SCENERY_SECONDS = 0.9  # unmoved while a living hand was followed
_DROPOUT_SECONDS, _DROPOUT_SIZES = 0.5, 1.5  # a hand that is found so soon and so near is the one that was lost
_SPELLER_SECONDS = 3.0  # that a hand is favoured for after its word
_RESTING_SECONDS = 1.0  # hanging for longer than a P or a Q does
_STRANGER_SECONDS = 5.0  # that another person's hand is borne in mind for
_MARGIN, _SPELLER_MARGIN = 0.3, 0.8  # of prominence that a rival needs, in sizes of the followed hand


class Choice:
    def __init__(self) -> None:
        self.scenery = Scenery()
        self.reset()

    def reset(self) -> None:
        """Scenery is remembered for as long as the frames' clock runs on."""
        self.scenery.forget_pictures()
        self._now = self._seen_at = self._stranger_at = -math.inf
        self._last: Region | None = None
        self._spelling = False
        self._forget_speller()
        self.begin_hand()

    def begin_hand(self) -> None:
        self._stillness: Stillness | None = None
        self._raised_at = -math.inf

    def _forget_speller(self) -> None:
        self._speller: Region | None = None  # at its most prominent
        self._spelled_at = -math.inf

    def advance(self, seconds: float, spelling: bool) -> None:
        self.scenery.advance(seconds)
        if spelling and self._last:
            self._speller = (
                max(self._last, self._speller, key=prominence) if self._spelling and self._speller else self._last
            )
            self._spelled_at = seconds
        self._now, self._spelling = seconds, spelling

    def see(self, rgb: np.ndarray, hand: Hand) -> None:
        """Called for every frame in which a hand is followed."""
        self._last, self._seen_at = hand.region, self._now
        self._stillness = self._stillness or Stillness(rgb, self._now, hand.region)
        self._stillness.update(rgb, self._now)
        self.scenery.remember(rgb, hand.region)
        if not hand.hangs:
            self._raised_at = self._now

    def reject(self, rgb: np.ndarray) -> None:
        """The hand that was followed is not the signer's."""
        if self._last and self.is_suspect:
            self.scenery.add(rgb, self._last)
        self._last = None
        self._forget_speller()
        self.begin_hand()

    def is_lifeless(self, room_moves: bool) -> bool:
        return self._stillness is not None and self._stillness.is_lifeless(room_moves)

    @property
    def is_suspect(self) -> bool:
        return self._stillness is not None and not self._stillness.moved and self._stillness.seconds > _SUSPECT_SECONDS

    @property
    def distraction(self) -> Region | None:
        """A hand that may draw the search away from the signer's."""
        doubted = (self.is_suspect and self.just_seen) or self._now - self._stranger_at < _STRANGER_SECONDS
        return (self._last if doubted else None) or self.scenery.latest

    @property
    def just_seen(self) -> Region | None:
        return self._last if self._now - self._seen_at < _DROPOUT_SECONDS else None

    def is_return(self, found: Region) -> bool:
        """Whether this is the hand that was just lost."""
        last = self.just_seen
        if last is None:
            return False
        return last.overlaps(found) or (
            last.holds(found.x, found.y, _DROPOUT_SIZES) and not last.is_out_of_reach(found)
        )

    def admits(self, rgb: np.ndarray, found: Region) -> bool:
        """Whether a hand may be taken up while none is followed."""
        if self._spelling and self.just_seen and not self.is_return(found):
            return False
        return not self._is_scenery(rgb, found) and not self._is_onlooker(found)

    def prefers(self, rgb: np.ndarray, rival: Region, own: Region, livelier: bool) -> bool:
        """Whether to leave the followed hand for another. `livelier`: that one moves, and ours has been idle."""
        if self._is_scenery(rgb, rival):
            return False
        if own.is_out_of_reach(rival):
            self._stranger_at = self._now
        unmoved = self.scenery.unmoved_seconds(rgb, rival) > 0
        raised = abs(rival.angle) < math.radians(60)
        if self.is_suspect and raised and not unmoved:
            return True
        in_word = self._spelling and self._now - self._raised_at < _RESTING_SECONDS
        if in_word or self._is_onlooker(rival) or (unmoved and self._has_moved):
            return False
        if livelier and raised and not self._has_spelled:
            return True
        return prominence(rival) > prominence(own) + (_SPELLER_MARGIN if self._has_spelled else _MARGIN) * own.size

    @property
    def _has_moved(self) -> bool:
        return self._stillness is not None and self._stillness.moved

    @property
    def _has_spelled(self) -> bool:
        return self._now - self._spelled_at < _SPELLER_SECONDS

    def _is_onlooker(self, found: Region) -> bool:
        """Another person's, and lower or further off than the hand that was spelling a moment ago."""
        speller = self._speller
        if speller is None or not self._has_spelled or not speller.is_out_of_reach(found):
            return False
        return prominence(found) < prominence(speller) or found.size < speller.size / 2

    def _is_scenery(self, rgb: np.ndarray, found: Region) -> bool:
        if self.scenery.holds(rgb, found):
            return True
        if self._has_moved and self.scenery.unmoved_seconds(rgb, found) > _SCENERY_SECONDS:
            self.scenery.add(rgb, found)
            return True
        return False
