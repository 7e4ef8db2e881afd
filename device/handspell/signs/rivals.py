"""What else a stretch of movement may have been, by the decoder's own chances: spelling, or nothing at all.

The decoder steps at one rate whatever the camera's, and none of this is a duration, so it holds at any speed too.
"""

import numpy as np

from handspell.signs.trace import Match
from handspell.spelling.classifier import NO_LETTER
from handspell.spelling.decoder import NOT_SPELLING, TOKENS
from handspell.spelling.holds import Hold
from handspell.spelling.speller import Speller

_LOOSE_IN_ASL = ("4", "5", "b", "c")  # The shapes that an idle hand falls into.
_SAME_SHAPE = 0.6  # overlap of two sets of chances, which is 1 if they are the same
_FIRST_STEP_SECONDS = 0.1


class Rivals:
    def __init__(self, speller: Speller, match: Match) -> None:
        self._classifier = speller.classifier
        since = [step for step in speller.steps if step.time >= match.start] or list(speller.steps)[-1:]
        during = [step for step in since if step.time <= match.end + _FIRST_STEP_SECONDS] or since[:1]
        self._given = [step for step in since if match.start <= step.letter_time <= match.end]
        self._chances = np.reshape([step.chances for step in during], (len(during), len(self._classifier.labels)))

    @property
    def letters(self) -> float:
        """How many different letters were spelled in it. A sign has one or two shapes, however long it goes on."""
        spelled = [np.exp(step.emission[len(TOKENS) :]) * (1 - step.phases[NOT_SPELLING]) for step in self._given]
        return float(np.minimum(np.sum(spelled, 0), 1).sum())

    @property
    def looseness(self) -> float:
        """The chance that the hand had no shape on purpose. Such a hand drifts into the likeness of many signs."""
        loose = (NO_LETTER, *_LOOSE_IN_ASL) if self._classifier.asl else (NO_LETTER,)
        return float((self._chances @ np.isin(self._classifier.labels, loose)).sum() / max(len(self._chances), 1))

    def has_shape_of(self, hold: Hold) -> bool:
        return bool((np.sqrt(self._chances * hold.chances).sum(1) > _SAME_SHAPE).any())
