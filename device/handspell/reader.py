"""The whole pipeline: pictures in, events out."""

import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from handspell.events import Event
from handspell.profiles.classifier import personalised
from handspell.profiles.profile import Profile
from handspell.signs.arbiter import SignArbiter
from handspell.signs.built_in import BuiltInSigns
from handspell.signs.personal import PersonalSigns
from handspell.signs.sign import Sign
from handspell.spelling.classifier import Classifier
from handspell.spelling.language import Language
from handspell.spelling.speller import Speller
from handspell.spelling.two_handed import TwoHandedCheck
from handspell.vision.finder import HandFinder
from handspell.vision.hand import Hand
from handspell.vision.lookback import goes_further_back
from handspell.vision.model import ModelPath
from handspell.vision.region import checked_picture
from handspell.vision.second_hand import SecondHand
from handspell.vision.tracker import Tracker
from handspell.vision.visibility import Visibility

_TOO_DARK = 28
# So many frames in a row, each so many seconds after the last, are timed in another unit.
_SPARSE_FRAMES, _SPARSE_SECONDS = 5, 4.0
# Spelling reads as well at 15 frames a second, but not at 10. A frame is passed over if the next comes within this.
READ_SECONDS = 0.07
_WRONG_UNIT = "frames are seconds apart: are their times in milliseconds?"


def _listed(texts: Iterable[str], name: str) -> list[str]:
    """A string would pass for a list of its letters."""
    if isinstance(texts, str | bytes):
        raise TypeError(f"{name} must be a list of strings, such as [{texts!r}], not one string")
    return list(texts)


class Reader:
    """Reads fingerspelling from the frames of one camera or clip. Use it from one thread.

    `literal` turns the language model off. `words` are the user's own, which win near-ties.
    `model` is a handshape classifier to use in place of the shipped one. See `set_signs` and `digits` for the rest.
    """

    def __init__(
        self,
        literal: bool = False,
        words: Iterable[str] = (),
        model: ModelPath | None = None,
        signs: Sequence[Sign] = (),
        built_in_signs: Iterable[str] = (),
        digits: bool = False,
    ) -> None:
        self._literal = literal
        self.finder = HandFinder()
        self.tracker = Tracker(self.finder)
        self._second = SecondHand(self.finder)
        self.speller = Speller(Classifier(model), None)
        self.arbiter = SignArbiter(self.speller)
        self._two_handed = TwoHandedCheck(self.speller, self._second.search)
        self.set_words(words)
        self.digits = digits
        self._built_in: list[BuiltInSigns] = []
        self.set_signs(signs, built_in_signs)
        self._sparse_frames = 0
        self._seconds = self._read_at = math.inf
        self.passed_over = False
        """Whether the last frame was not looked at, so that `hand` is from the one before."""
        self._visibility = Visibility()
        self.speller.odds_of_sight = self._visibility.odds

    def feed(self, rgb: np.ndarray, seconds: float) -> list[Event]:
        """Does the work for one HxWx3 uint8 frame. `seconds` is its timestamp, which must not go back."""
        rgb, seconds = checked_picture(rgb), float(seconds)
        if not math.isfinite(seconds):
            raise ValueError(f"a frame's time must be a number of seconds, not {seconds}")
        gap, self._seconds = seconds - self._seconds, seconds
        self._sparse_frames = self._sparse_frames + 1 if gap > _SPARSE_SECONDS else 0
        if self._sparse_frames == _SPARSE_FRAMES:
            warnings.warn(f"Nothing can be read, as {_WRONG_UNIT}", RuntimeWarning, stacklevel=2)
        is_spare = gap > 0 and seconds + gap < self._read_at + READ_SECONDS
        self.passed_over = is_spare and self.tracker.is_steady
        if self.passed_over:
            return []
        self._read_at = seconds
        hand = self.tracker.update(rgb, seconds, self.speller.spelling)
        if hand is not None:
            self._visibility.see(rgb, seconds, hand, self.tracker.colourless, self.tracker.gloved)
        events: list[Event] = []
        if (earlier := self.tracker.handover) is not None:
            # The letters so far were another hand's, and this one may have begun before it was noticed.
            events = self.speller.discard()
            if goes_further_back(earlier, seconds):
                self._visibility.joined_at = earlier[0][1]
            events += [replace(event, time=seconds) for seen in earlier for event in self.arbiter.feed(*seen)]
        other = self._second.update(rgb, seconds, hand if self.arbiter.wants_other_hand else None)
        events += self.arbiter.feed(hand, seconds, other)
        return self._two_handed.after_frame(events, rgb, hand)

    def finish(self) -> list[Event]:
        """Ends the word in progress. The next frame may be from another clip, on another clock."""
        self.tracker.reset()
        events = self._two_handed.checked(self.speller.finish())
        self._visibility.forget()
        return events

    def discard(self) -> list[Event]:
        """As `finish`, but drops the word."""
        self.tracker.reset()
        self._visibility.forget()
        return self.speller.discard()

    def delete_letter(self) -> list[Event]:
        return self.speller.delete_letter()

    def end_word(self) -> list[Event]:
        """A space: ends the word in progress, and goes on following the hand."""
        return self._two_handed.checked(self.arbiter.end_word())

    def enter(self, text: str, seconds: float) -> list[Event]:
        """Ends the word in progress, and gives `text`, such as a symbol, as the next word."""
        return [*self.end_word(), self.speller.enter(text, seconds, seconds)]

    def set_words(self, words: Iterable[str], literal: bool | None = None) -> None:
        """Sets the user's own words and, unless it is None, whether the language model is off."""
        words = _listed(words, "words")
        self._literal = self._literal if literal is None else literal
        self.speller.use_language(None if self._literal else Language(words))

    def set_signs(self, signs: Sequence[Sign] = (), built_in: Iterable[str] | None = None) -> None:
        """Sets the user's own signs and, unless it is None, which built-in signs are on. May raise SignError."""
        personal = [PersonalSigns(signs)] if signs else []
        if built_in is not None:
            names = _listed(built_in, "built_in_signs")
            self._built_in = [BuiltInSigns(names)] if names else []
        self.arbiter.use([*personal, *self._built_in])

    def set_profile(self, profile: Profile, base: Classifier | None = None) -> list[Event]:
        """Replaces any profile before it. The word in progress is dropped only if the set of letters changes."""
        before = self.speller.classifier
        self.speller.classifier = personalised(base or before, profile.letters, profile.words)
        self.speller.use_habits(profile.habits)
        self.set_signs(profile.signs)
        return [] if self.speller.classifier.labels == before.labels else self.discard()

    @property
    def digits(self) -> bool:
        """Number mode, in which only digits are read. A change applies from the next word on."""
        return self.speller.digits

    @digits.setter
    def digits(self, digits: bool) -> None:
        self.speller.digits = bool(digits)

    @property
    def hand(self) -> Hand | None:
        """The signing hand in the last frame."""
        return self.tracker.hand

    @property
    def hint(self) -> str | None:
        """What would help the camera to read better."""
        if self._sparse_frames >= _SPARSE_FRAMES:
            return _WRONG_UNIT
        if self.hand is None:
            return "too dark" if self.tracker.scene.brightness < _TOO_DARK else None
        return self._visibility.hint
