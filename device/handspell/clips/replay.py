"""Plays a clip's pictures, or the hands found in them, through the pipeline."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from handspell.events import Event
from handspell.reader import Reader
from handspell.vision.hand import Hand
from handspell.vision.lookback import TimedHand
from handspell.vision.tracker import Tracker

type Track = list[tuple[Hand | None, float]]


class Stage[T](Protocol):
    """A reader, which takes pictures, or a speller or a sign arbiter, which take hands."""

    def feed(self, frame: T, seconds: float, /) -> list[Event]: ...

    def finish(self) -> list[Event]: ...


def replay[T](stage: Stage[T], frames: Iterable[tuple[T, float]]) -> list[Event]:
    return [event for frame, seconds in frames for event in stage.feed(frame, seconds)] + stage.finish()


def replay_with_track(reader: Reader, frames: Iterable[tuple[np.ndarray, float]]) -> tuple[list[Event], Track]:
    """Also the hand that was read in each frame, which is quick to replay again."""
    events: list[Event] = []
    track: Track = []
    for rgb, seconds in frames:
        events += reader.feed(rgb, seconds)
        track.append((reader.hand, seconds))
    return events + reader.finish(), track


def tracked_hands(tracker: Tracker, frames: Iterable[tuple[np.ndarray, float]]) -> Iterator[TimedHand]:
    """Leaves out the frames with no hand."""
    return ((hand, seconds) for rgb, seconds in frames if (hand := tracker.update(rgb, seconds)))


def hand_of(points: np.ndarray | None) -> Hand | None:
    """Recorded joints are NaN where the hand is absent."""
    return None if points is None or np.isnan(points).any() else Hand(points)
