"""Turns the signing hand, frame by frame, into events."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from handspell.events import Event, Letter, Partial, Word
from handspell.spelling.classifier import Classifier
from handspell.spelling.decoder import GONE_SECONDS, Decoder, Step
from handspell.spelling.features import states_of
from handspell.spelling.habits import Habits
from handspell.spelling.holds import Hold
from handspell.spelling.language import Language
from handspell.spelling.ticks import STEP
from handspell.spelling.weights import Weights, shipped_weights
from handspell.spelling.word import Reading, WordInProgress
from handspell.spelling.wording import Expected, Wording
from handspell.vision.hand import Hand

_STALLED_SECONDS = 1.5  # with no frame at all
_CONTEXT_SECONDS = 10.0
_RECENT_SECONDS = 6.0
# A hand that is suddenly so many palms away, or so many times the size, is another.
_JUMP_PALMS, _JUMP_SIZES = 4.0, 2.5
_JUMP_FRAMES = 4  # that it is compared with, as in a blur a hand can seem to shrink for a frame or two


@dataclass(frozen=True)
class _Frame:
    time: float
    state: np.ndarray
    chances: np.ndarray


def _is_another(hand: Hand, before: Hand, palm: float) -> bool:
    jump = math.dist(hand.points[9, :2], before.points[9, :2]) / palm
    return jump > _JUMP_PALMS or hand.region.size > _JUMP_SIZES * before.region.size


class Arbiter(Protocol):
    """Has its say before a word ends by itself, as the same movement may have been something else."""

    def before_word_ends(self, hand_left: bool) -> list[Event] | None:
        """Events that come before the word's, or None to keep the word open."""

    def reset(self) -> None:
        """The hand has gone."""


class Speller:
    arbiter: Arbiter | None = None
    _now: float
    _pace: float | None
    _hand: Hand | None
    _last: _Frame | None  # in which the hand was seen

    def __init__(self, classifier: Classifier, language: Language | None, weights: Weights | None = None) -> None:
        self.classifier = classifier
        self._weights = self._usual_weights = weights or shipped_weights()
        self._habits = Habits()
        self.odds_of_sight: Callable[[Sequence[Letter]], float] = lambda letters: 1.0
        """Below 1 for a word that the camera saw poorly."""
        self.decoder = Decoder(self._weights)
        self.steps: deque[Step] = deque(maxlen=round(_RECENT_SECONDS / STEP))
        """The decoder's last few, for the arbiter."""
        self.use_language(language)
        self._digits = False
        self._words = 0
        self._shown = ""
        self._reset()

    @property
    def spelling(self) -> bool:
        return bool(self._shown)

    @property
    def now(self) -> float:
        return self._now

    @property
    def last_seen(self) -> _Frame | None:
        return self._last

    @property
    def word(self) -> WordInProgress:
        return self._word

    @property
    def digits(self) -> bool:
        return self._digits

    @digits.setter
    def digits(self, digits: bool) -> None:
        """A word that is on show ends as it began."""
        changed, self._digits = digits != self._digits, digits
        if changed and not self._shown:
            self.decoder.forget()
            self._begin_word()

    def use_language(self, language: Language | None) -> None:
        """From the next word on."""
        self.language = language
        self.wording = Wording(language, self.classifier.asl, self._weights)

    def use_habits(self, habits: Habits) -> None:
        """From the next word on."""
        self._habits, self._pace, self._weights = habits, habits.pace, habits.applied_to(self._usual_weights)
        self.use_language(self.language)

    def feed(self, hand: Hand | None, seconds: float) -> list[Event]:
        if seconds < self._now:
            raise ValueError(f"time went back from {self._now} to {seconds}; call finish() between clips")
        if seconds == self._now:
            return []
        self._now = seconds
        events: list[Event] = []
        if self._has_left(hand):
            events += self._lose_hand()
        if hand is not None:
            self._see(hand)
        if self._last:
            for step in self.decoder.add(seconds, self._last.state, self._last.chances, seen=hand is not None):
                self.steps.append(step)
                self._word.add(step, self.decoder)
                events += self._follow_word()
        return events

    def finish(self) -> list[Event]:
        events = self._lose_hand()
        self._reset()
        return events

    def discard(self) -> list[Event]:
        events = self._show("")
        self._reset()
        return events

    def delete_letter(self) -> list[Event]:
        if not self._shown:
            return []
        self._word.delete_letter()
        return self._show(self._word.text)

    def end_word(self, cut_short: bool = True) -> list[Event]:
        """Ends the word now, whatever the arbiter would say."""
        return self._end_word(cut_short) if self._last else []

    def enter(self, text: str, start: float, end: float, confidence: float = 1.0) -> Word:
        """A word that was not spelled, numbered among those that were."""
        self._words += 1
        return Word("word", text, end, self._words, start, confidence, (), ())

    def take_back(self, since: float | None = None) -> list[Event]:
        """Removes the letters from this time on, or the whole word."""
        self.decoder.forget()
        if since is None:
            self._begin_word(self._word.holds.current)
        else:
            self._word.forget(since)
        return self._show(self._word.text)

    def _reset(self) -> None:
        self._now = -math.inf
        self._previous: Word | None = None
        self._pace = self._habits.pace
        self._forget_hand()

    def _forget_hand(self) -> None:
        self._hand = self._last = None
        self._places: deque[tuple[Hand, float]] = deque(maxlen=_JUMP_FRAMES)  # each with its palm's size
        self.steps.clear()
        self._begin_word()
        if self.arbiter:
            self.arbiter.reset()

    def _begin_word(self, held: Hold | None = None) -> None:
        previous, expected = self._previous, Expected.ONLY_DIGITS if self._digits else Expected.ANYTHING
        if previous and not self._digits and self._now - previous.time < _CONTEXT_SECONDS:
            rivals = previous.alternatives[:1] if previous.kind == "unsure" else ()
            expected = self.wording.expected_after(next(filter(str.isdigit, rivals), previous.text))
        self.decoder.digits = self._digits and self.classifier.asl
        self._word = WordInProgress(self.classifier.labels, self.wording, expected, self._pace, held)

    def _has_left(self, hand: Hand | None) -> bool:
        """Whether the hand that was followed has gone, now that `hand` is what is seen."""
        if self._last is None:
            return False
        if hand is not None and hand is not self._hand and all(_is_another(hand, *place) for place in self._places):
            return True
        return self._now - self._last.time > (_STALLED_SECONDS if hand else GONE_SECONDS)

    def _see(self, hand: Hand) -> None:
        if self._last is None:
            self.decoder.restart(self.classifier)
            self._begin_word()
        if hand is self._hand and self._last:
            self._last = replace(self._last, time=self._now)
        else:
            known = self._last if hand.is_from_look_of(self._hand) else None
            chances = known.chances if known else np.exp(self.classifier.log_probabilities(hand))
            self._last = _Frame(self._now, states_of(hand.points), chances)
            self._places.append((hand, float(self._last.state[2])))
        self._hand = hand

    def _lose_hand(self) -> list[Event]:
        events = self._propose_end(cut_short=True, hand_left=True) if self._last else []
        self._forget_hand()
        return events

    def _follow_word(self) -> list[Event]:
        word = self._word
        if word.is_over or word.is_held_long:
            return self._propose_end(cut_short=not word.is_over, hand_left=False)
        return self._show(word.text) if self._shown or word.spelled > 0.5 else []

    def _propose_end(self, cut_short: bool, hand_left: bool) -> list[Event]:
        before = self.arbiter.before_word_ends(hand_left) if self.arbiter else []
        return [] if before is None else before + self._end_word(cut_short)

    def _end_word(self, cut_short: bool) -> list[Event]:
        """If the word is `cut_short`, the decoder may still owe its last letter."""
        word, held = self._word, self._word.holds.current
        for step in self.decoder.leaving() if cut_short else ():
            word.add(step, self.decoder)
            if word.is_over:
                break
        reading = word.reading(self.decoder)
        # A lone 5 is only an open hand.
        if reading and (reading.text != "5" or word.expected is not Expected.ANYTHING or not self.classifier.asl):
            events = [self._word_event(reading)]
        else:
            events = self._show("")
        self._begin_word(held if cut_short else None)
        return events

    def _word_event(self, reading: Reading) -> Event:
        odds, start = self.odds_of_sight(reading.letters), reading.letters[0].start
        confidence = reading.spelled * self._weights.confidence(reading.evidence, odds)
        kind = "word" if confidence >= self._weights.threshold and not reading.both_fit else "unsure"
        self._words += 1
        self._shown = ""
        event = Word(
            kind, reading.text, self._now, self._words, start, confidence, reading.alternatives, reading.letters
        )
        self._previous, self._pace = event, self._word.pace or self._pace
        return event

    def _show(self, text: str) -> list[Event]:
        changed, self._shown = text != self._shown, text
        return [Partial("partial", text, self._now, self._word.spelled)] if changed else []
