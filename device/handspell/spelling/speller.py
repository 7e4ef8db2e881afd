"""Turns the signing hand, frame by frame, into events. Decides when a word is over."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from handspell.events import Event, Letter, Word
from handspell.spelling.classifier import NO_LETTER, Classifier
from handspell.spelling.holds import Holds, Moment
from handspell.spelling.language import Language
from handspell.spelling.movement import HOLD, LOOKAHEAD, REST, Movement, states_of
from handspell.spelling.slots import Slot, pace_of, slots_of
from handspell.spelling.verdict import Verdict, judge
from handspell.spelling.wording import readings
from handspell.vision.hand import Hand

GONE_SECONDS = 0.45  # longer than a dropout
LOWERED_SECONDS = 0.15
LOWERED_PALMS = 1.4
RELAXED_SECONDS = 0.45
MAX_PIECES = 120
_LONGEST_FRAME = 0.15
_REDECODE_SECONDS = 0.2
_CONTEXT_SECONDS = 10.0


@dataclass(frozen=True)
class _Frame:
    time: float
    shapes: np.ndarray
    state: np.ndarray


class Speller:
    def __init__(self, classifier: Classifier, language: Language | None) -> None:
        self.classifier = classifier
        self.language = language
        self._movement = Movement()
        self._no_letter = classifier.labels.index(NO_LETTER)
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
        if self._last and self._has_left(hand):
            events += self._catch_up(math.inf) + self._end_word()
            self._forget_hand()
        if hand is not None and not (self._last and self._last.time == seconds):
            if hand is self._hand and self._last:
                self._last = _Frame(seconds, self._last.shapes, self._last.state)
            else:
                self._last = _Frame(seconds, self.classifier.log_probabilities(hand), states_of(hand.points))
            self._hand = hand
            self._waiting.append(self._last)
            self._movement.add(seconds, self._last.state)
        return events + self._catch_up(seconds - LOOKAHEAD + 0.005)

    def finish(self) -> list[Event]:
        events = self._catch_up(math.inf) + self._end_word()
        self._reset()
        return events

    def discard(self) -> list[Event]:
        events = self._show("")
        self._reset()
        return events

    def delete_letter(self) -> list[Event]:
        slots = self._slots(forming=self._holds.open)
        letters = readings(slots, self.language, self._context, whole=False)[0].letters
        if shown := [slot for slot, letter in zip(slots, letters, strict=True) if letter]:
            earlier = [slot.hold.end for slot in shown if slot.hold is not shown[-1].hold]
            self._spent = self._holds.pieces[-1].label if self._holds.open else None
            self._holds.pieces = [piece for piece in self._holds.pieces if piece.end <= max(earlier, default=-math.inf)]
            self._holds.open = False
        return self._decode()

    def _reset(self) -> None:
        self._now = self._word_ended = -math.inf
        self._previous_word = ""
        self._earlier_pace: float | None = None
        self._forget_hand()
        self._start_word()

    def _forget_hand(self) -> None:
        self._movement.reset()
        self._waiting: deque[_Frame] = deque()
        self._hand: Hand | None = None
        self._last: _Frame | None = None
        self._judged = -math.inf
        self._spent: int | None = None  # the shape, still held, that ended the last word

    def _start_word(self) -> None:
        self._holds = Holds()
        self._current: list[Slot] = []
        self._decoded = -math.inf
        self._idle = self._low = 0.0

    @property
    def _context(self) -> str:
        began = self._holds.pieces[0].start if self._holds.pieces else self._now
        return self._previous_word if began - self._word_ended < _CONTEXT_SECONDS else ""

    def _drop(self, state: np.ndarray) -> float:
        """How many palms the hand is below where this word was spelled."""
        places = [slot.hold.state for slot in self._current]
        return float(min((state[1] - place[1]) / place[2] for place in places[-3:])) if places else 0.0

    def _has_left(self, hand: Hand | None) -> bool:
        assert self._last is not None
        away = self._now - self._last.time
        if hand is None and away > LOWERED_SECONDS and self._drop(self._last.state) > 0.7 * LOWERED_PALMS:
            return True
        return away > (GONE_SECONDS if hand is None else 2 * GONE_SECONDS)

    def _catch_up(self, until: float) -> list[Event]:
        events = []
        while self._waiting and self._waiting[0].time <= until:
            frame = self._waiting.popleft()
            seconds = min(frame.time - self._judged, _LONGEST_FRAME) if self._judged > -math.inf else 1 / 30
            self._judged = frame.time
            events += self._step(
                Moment(frame.time, seconds, frame.shapes, self._movement.phases(frame.time), frame.state)
            )
        return events

    def _step(self, moment: Moment) -> list[Event]:
        if self._spent is not None:
            moved = moment.phases[HOLD] < 0.3 or moment.shapes[self._spent] < moment.shapes.max() - 3
            if not moved:
                return []
            self._spent = None
        count = len(self._holds.pieces)
        self._holds.add(moment)
        events = []
        if self._holds.pieces:
            young = self._holds.open and moment.time - self._holds.pieces[-1].start < 0.15
            if young or count != len(self._holds.pieces) or moment.time - self._decoded > _REDECODE_SECONDS:
                self._decoded = moment.time
                events = self._decode()
        if self._is_over(moment):
            self._spent = (
                self._holds.pieces[-1].label if self._holds.open and self._holds.pieces[-1].kind == HOLD else None
            )
            events += self._end_word()
        return events

    def _is_over(self, moment: Moment) -> bool:
        holding = self._holds.open and self._holds.pieces[-1].kind == HOLD
        tracing = self._holds.open and not holding
        shape = self.classifier.labels[int(moment.shapes.argmax())]
        slack = shape == NO_LETTER or (shape == "5" and not self._shown.isdigit())
        if tracing or (holding and not slack):
            self._idle = max(self._idle - 2 * moment.seconds, 0.0)
        else:
            self._idle += moment.seconds * (1.0 if holding else 0.3 + 0.7 * float(moment.phases[REST]))
        low = self._drop(moment.state) > LOWERED_PALMS + (shape in "pq") and not tracing
        self._low = self._low + moment.seconds if low else 0.0

        pace = pace_of(self._current)
        patience = RELAXED_SECONDS + 0.3 * min(pace or (self._current[0].hold.weight if self._current else 0), 3)
        if (
            self._idle > patience
            or self._low > LOWERED_SECONDS + 0.1 * (pace or 0)
            or len(self._holds.pieces) > MAX_PIECES
        ):
            return True
        return holding and bool(self._current) and moment.time - self._current[-1].hold.start > self._long_hold(pace)

    def _long_hold(self, pace: float | None) -> float:
        """A hold beyond this ends the word. A first letter is often held while the signer thinks."""
        if pace is None:
            return max(2.0, 3.5 * self._earlier_pace) if self._earlier_pace else 5.0
        return max(1.0, 2.6 * pace) if len(self._current) > 2 else max(1.3, 3 * pace)

    def _slots(self, forming: bool) -> list[Slot]:
        return slots_of(self._holds.pieces, self.classifier.labels, forming)

    def _decode(self) -> list[Event]:
        self._current = self._slots(forming=self._holds.open)
        return self._show(readings(self._current, self.language, self._context, whole=False)[0].text)

    def _show(self, text: str) -> list[Event]:
        changed, self._shown = text != self._shown, text
        return [Event("partial", text, self._now)] if changed else []

    def _end_word(self) -> list[Event]:
        slots = self._slots(forming=False)
        best, *others = readings(slots, self.language, self._context, whole=True)
        spelled = [(text, slot) for text, slot in zip(best.letters, slots, strict=True) if text]
        verdict = judge(spelled, self._holds, self._context)
        self._start_word()
        if verdict is Verdict.NOT_SPELLING:
            return self._show("")
        letters = tuple(Letter(text, slot.hold.start, slot.hold.end, slot.confidence) for text, slot in spelled)
        confidence = float(np.mean([letter.confidence for letter in letters]))
        alternatives = tuple(other.text for other in others[:4] if other.text)
        self._words += 1
        self._shown, self._word_ended = "", self._now
        if verdict is Verdict.WORD:
            self._previous_word, self._earlier_pace = best.text, pace_of(slots) or self._earlier_pace
        return [
            Word(verdict.value, best.text, self._now, self._words, letters[0].start, confidence, alternatives, letters)
        ]
