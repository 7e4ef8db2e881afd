"""Plays a clip's pictures, or the hands found in them, through the pipeline."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from handspell.events import Event, Word
from handspell.reader import Reader
from handspell.spelling.classifier import JudgedHand
from handspell.vision.hand import Hand
from handspell.vision.lookback import TimedHand
from handspell.vision.tracker import Tracker

_LEAD_SECONDS = 2.0

type Track = list[tuple[Hand | None, float]]


class Stage[T](Protocol):
    """A reader, which takes pictures, or a speller or a sign arbiter, which take hands."""

    def feed(self, frame: T, seconds: float, /) -> list[Event]: ...

    def finish(self) -> list[Event]: ...


def replay[T](stage: Stage[T], frames: Iterable[tuple[T, float]]) -> list[Event]:
    return [event for frame, seconds in frames for event in stage.feed(frame, seconds)] + stage.finish()


def replay_with_track(reader: Reader, frames: Iterable[tuple[np.ndarray, float]]) -> tuple[list[Event], Track]:
    """Also the hand in each frame that was looked at, which is quick to replay again."""
    events: list[Event] = []
    track: Track = []
    for rgb, seconds in frames:
        events += reader.feed(rgb, seconds)
        if not reader.passed_over:
            track.append((reader.hand, seconds))
    return events + reader.finish(), track


class HandLog:
    """The hands that a reader's speller is given, in a form that is small enough to keep."""

    def __init__(self, most: int | None = None) -> None:
        self.frames: deque[tuple[JudgedHand | None, float]] = deque(maxlen=most)
        self._word_ended = -math.inf
        self._last: tuple[Hand, JudgedHand] | None = None

    def see(self, reader: Reader, seconds: float, events: Iterable[Event]) -> None:
        """Call it after each frame, with that frame's events."""
        if self.frames and seconds <= self.frames[-1][1]:
            self.clear()
        if reader.passed_over:
            return
        base = reader.speller.classifier.base
        if (earlier := reader.tracker.handover) is not None:  # The word so far was another hand's.
            since = min([self._word_ended, *(time - 1e-6 for _, time in earlier)])
            while self.frames and self.frames[-1][1] > since:
                self.frames.pop()
            self.frames.extend((base.judged(hand), time) for hand, time in earlier if time < seconds)
        if (hand := reader.hand) and (not self._last or hand is not self._last[0]):
            self._last = hand, base.judged(hand)
        self.frames.append((self._last[1] if hand and self._last else None, seconds))
        if any(isinstance(event, Word) for event in events):
            self._word_ended = seconds

    def cut(self, start: float) -> list[tuple[JudgedHand | None, float]]:
        """Takes out the frames of a word that has just ended, with any first letter of it that was missed."""
        frames = [frame for frame in self.frames if frame[1] >= start - _LEAD_SECONDS]
        self.frames.clear()
        return frames

    def clear(self) -> None:
        self.frames.clear()
        self._word_ended, self._last = -math.inf, None


def tracked_hands(tracker: Tracker, frames: Iterable[tuple[np.ndarray, float]]) -> Iterator[TimedHand]:
    """Leaves out the frames with no hand."""
    return ((hand, seconds) for rgb, seconds in frames if (hand := tracker.update(rgb, seconds)))


def hand_of(points: np.ndarray | None) -> Hand | None:
    """Recorded joints are NaN where the hand is absent."""
    return None if points is None or np.isnan(points).any() else Hand(points)
