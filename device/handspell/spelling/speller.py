"""Turns the signing hand, frame by frame, into events."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from handspell.events import Event, Letter, Partial, Word
from handspell.spelling.classifier import Classifier
from handspell.spelling.holds import Moment
from handspell.spelling.language import Language
from handspell.spelling.movement import LOOKAHEAD, Movement, states_of, without_traced_letters
from handspell.spelling.slots import Slot, pace_of
from handspell.spelling.verdict import Verdict, confidence_of, judge
from handspell.spelling.word import LOWERED_PALMS, WordInProgress
from handspell.spelling.wording import Reading, Wording, announces_number, read_as
from handspell.vision.hand import Hand

GONE_SECONDS = 0.45  # longer than a dropout
_LEFT_BELOW_SECONDS = 0.2
_STALLED_SECONDS = 1.5  # with no frame at all
_OTHER_HAND_PALMS = 4.0  # A hand this far from the one that just sank is another.
_OTHER_HAND_SIZES = 2.5  # So is one that is suddenly this much larger.
_FRAME_SECONDS = (1 / 30, 0.3)  # that a frame stands for: the first, and any at most
_CONTEXT_SECONDS = 10.0
_ALTERNATIVES = 4


@dataclass(frozen=True)
class _Frame:
    time: float
    shapes: np.ndarray
    state: np.ndarray


class Speller:
    _now: float
    _hand: Hand | None
    _last: _Frame | None

    def __init__(self, classifier: Classifier, language: Language | None) -> None:
        self.classifier = classifier
        self.wording = Wording(language, classifier.asl)
        self._movement = Movement()
        self._words = 0
        self._shown = ""
        self._reset()

    @property
    def spelling(self) -> bool:
        return bool(self._shown)

    def feed(self, hand: Hand | None, seconds: float) -> list[Event]:
        if seconds < self._now:
            raise ValueError(f"time went back from {self._now} to {seconds}; call finish() between clips")
        self._now = seconds
        events: list[Event] = []
        if self._last and self._has_left(self._last, hand):
            events += self._catch_up(math.inf) + self._end_word()
            self._forget_hand()
        if hand is not None and not (self._last and self._last.time == seconds):
            if hand is self._hand and self._last:
                self._last = replace(self._last, time=seconds)
            else:
                self._last = _Frame(seconds, self.classifier.log_probabilities(hand), states_of(hand.points))
            self._hand = hand
            self._waiting.append(self._last)
            self._movement.add(seconds, self._last.state)
        return events + self._catch_up(seconds - 0.95 * LOOKAHEAD)

    def finish(self) -> list[Event]:
        events = self._catch_up(math.inf) + self._end_word()
        self._reset()
        return events

    def discard(self) -> list[Event]:
        events = self._show("")
        self._reset()
        return events

    def delete_letter(self) -> list[Event]:
        if not self._shown:
            return []
        self._word.delete_letter(self._judged)
        return self._show_progress()

    def _reset(self) -> None:
        self._now = -math.inf
        self._previous: Word | None = None
        self._pace: float | None = None
        self._forget_hand()

    def _forget_hand(self) -> None:
        self._movement.reset()
        self._waiting: deque[_Frame] = deque()
        self._hand = self._last = None
        self._judged = -math.inf
        self._word = WordInProgress(self.classifier.labels, self._pace)
        self._word_said: WordInProgress | None = None  # by this hand, since it came into view

    def _has_left(self, last: _Frame, hand: Hand | None) -> bool:
        sank = self._word.drop(last.state) > 0.7 * LOWERED_PALMS
        if hand is not None:
            replaced = sank and math.dist(hand.points[9, :2], last.state[:2]) > _OTHER_HAND_PALMS * last.state[2]
            replaced |= self._hand is not None and hand.region.size > _OTHER_HAND_SIZES * self._hand.region.size
            return bool(replaced or self._now - last.time > _STALLED_SECONDS)
        return self._now - last.time > (_LEFT_BELOW_SECONDS if sank else GONE_SECONDS)

    def _catch_up(self, until: float) -> list[Event]:
        events = []
        while self._waiting and self._waiting[0].time <= until:
            frame = self._waiting.popleft()
            first, longest = _FRAME_SECONDS
            seconds = min(frame.time - self._judged, longest) if self._judged > -math.inf else first
            self._judged = frame.time
            phases = self._movement.phases(frame.time)
            phases = phases if self.classifier.asl else without_traced_letters(phases)
            if self._word.add(Moment(frame.time, seconds, frame.shapes, phases, frame.state)):
                events += self._show_progress()
            if self._word.is_over(frame.time):
                events += self._end_word()
        return events

    def _expects_number(self, slots: list[Slot]) -> bool:
        previous = self._previous
        recent = previous and slots and slots[0].hold.start - previous.time < _CONTEXT_SECONDS
        return bool(recent and previous and announces_number(previous.text))

    def _show_progress(self) -> list[Event]:
        return self._show(next(self._readings(whole=False)).text)

    def _readings(self, whole: bool) -> Iterator[Reading]:
        slots = self._word.slots
        return self.wording.readings(slots, self._expects_number(slots), whole)

    def _show(self, text: str) -> list[Event]:
        changed, self._shown = text != self._shown, text
        return [Partial("partial", text, self._now, confidence_of(self._word.slots))] if changed else []

    def _end_word(self) -> list[Event]:
        word = self._word
        word.close()
        best, *others = islice(self._readings(whole=True), 1 + _ALTERNATIVES)
        texts = [text for text in best.letters if text]
        slots = [read_as(text, slot) for text, slot in zip(best.letters, word.slots, strict=True) if text]
        any_shape = self._expects_number(word.slots) or not self.classifier.asl
        verdict = judge(texts, slots, word.movement, word.movement_between(slots), any_shape)
        if len(slots) == 1 and self._word_said and self._word_said.drop(slots[0].hold.state) > LOWERED_PALMS:
            verdict = Verdict.NOT_SPELLING  # The hand came to rest in view.
        if verdict is Verdict.WORD:
            self._pace, self._word_said = pace_of(slots) or self._pace, word
        # A hand that rose slowly may only now have reached its first letter.
        used_up = verdict is not Verdict.NOT_SPELLING or not (slots or word.has_new_hold(self._judged))
        self._word = WordInProgress(self.classifier.labels, self._pace, word.held if used_up else None)
        if verdict is Verdict.NOT_SPELLING:
            return self._show("")

        self._words += 1
        self._shown = ""
        letters = tuple(
            Letter(text, slot.hold.start, slot.hold.end, slot.confidence)
            for text, slot in zip(texts, slots, strict=True)
        )
        alternatives = tuple(other.text for other in others if other.text)
        start, confidence = letters[0].start, confidence_of(slots)
        event = Word(verdict.value, best.text, self._now, self._words, start, confidence, alternatives, letters)
        self._previous = event if verdict is Verdict.WORD else self._previous
        return [event]
