"""Withholds a letter or two that were made with the other hand up beside them, as ordinary signs often are."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from handspell.events import Event, Word
from handspell.spelling.features import palm_centre, palm_size
from handspell.spelling.speller import Speller
from handspell.vision.hand import Hand

_MOST_LETTERS = 2
_SETTLED_STEPS = 5  # into a hold, by which both hands have arrived
_NEAREST, _FURTHEST, _LOWEST = 0.5, 4.0, 1.7  # palms from the signing hand: nearer is the same hand, seen twice


class TwoHandedCheck:
    """The other hand is sought only once such a word has ended, as the search costs more than reading a letter."""

    def __init__(self, speller: Speller, find_other: Callable[[np.ndarray, Hand], Hand | None]) -> None:
        """`find_other` looks in a frame, for a hand beside the given one."""
        self._speller, self._find_other = speller, find_other
        self._kept: tuple[float, np.ndarray, Hand] | None = None

    def after_frame(self, events: list[Event], frame: np.ndarray, hand: Hand | None) -> list[Event]:
        events, word = self.checked(events), self._speller.word
        hold = word.holds.current
        if hand and hold and hold.steps <= _SETTLED_STEPS and len(word.text) <= _MOST_LETTERS:
            self._kept = self._speller.now, frame.copy(), hand
        return events

    def checked(self, events: list[Event]) -> list[Event]:
        return [replace(event, kind="unsure") if self._was_a_sign(event) else event for event in events]

    def _was_a_sign(self, event: Event) -> bool:
        if not isinstance(event, Word) or not self._kept:
            return False
        (seconds, frame, hand), self._kept = self._kept, None
        # Numbers from a thousand up take two hands, and a count is often pointed at.
        suspect = event.kind == "word" and event.text.isalpha() and 0 < len(event.letters) <= _MOST_LETTERS
        if not suspect or not event.start <= seconds <= event.time or not (other := self._find_other(frame, hand)):
            return False
        offset = (palm_centre(other.points) - palm_centre(hand.points))[:2] / palm_size(hand.points)
        return bool(_NEAREST < (offset @ offset) ** 0.5 < _FURTHEST and offset[1] < _LOWEST)
