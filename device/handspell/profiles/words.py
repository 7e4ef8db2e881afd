"""A word that a person spelled, as a profile keeps it: to learn their forms from, and to check later teaching on."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from handspell.errors import HandspellError
from handspell.spelling.classifier import JudgedHand
from handspell.spelling.habits import Habits
from handspell.text import is_one_line

MAX_WORD_CHARACTERS = 40
MAX_WORD_SECONDS = 30.0
MAX_WORD_FRAMES = 300
MAX_FRAMES_A_FORM = 3
_FRAME_SECONDS = 0.024  # Faster cameras add nothing to a take.
_GONE_SECONDS = 0.6

type JudgedTrack = Sequence[tuple[JudgedHand | None, float]]


class WordError(HandspellError):
    """A word that cannot be learned from. The message is for the signer."""


@dataclass(frozen=True)
class Form:
    """One letter of a word."""

    label: str
    frames: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class WordTake:
    text: str
    times: np.ndarray  # (T,) seconds, rising
    points: np.ndarray  # (T, 21, 3) in pixels; NaN where no hand was seen
    # What the classifier made of each frame while it still had the picture. Any other model goes by the joints.
    opinions: np.ndarray
    judge: str
    forms: tuple[Form, ...] = ()
    habits: Habits = field(default_factory=Habits)  # as they were known once this word had been learned
    correction: int = 0  # its number among the corrected words; 0 if it was spelled on purpose

    def __post_init__(self) -> None:
        check_word(self.text)
        count = len(self.times)
        if self.points.shape != (count, 21, 3) or self.opinions.shape[:-1] != (count,) or count > MAX_WORD_FRAMES:
            raise WordError(f"a word's take must hold a hand of 21 joints for each of at most {MAX_WORD_FRAMES} times")
        if not np.isfinite(self.times).all() or (np.diff(self.times) <= 0).any() or (np.abs(self.points) > 1e6).any():
            raise WordError("a take's times must rise, and its joints must be in the picture")
        if not (seen := self.seen).any():
            raise WordError("no hand was seen")
        if np.ptp(self.times) > MAX_WORD_SECONDS + _GONE_SECONDS:
            raise WordError(f"a word can last at most {MAX_WORD_SECONDS:.0f} seconds")
        if len(self.forms) > len(self.text) or any(len(form.frames) > MAX_FRAMES_A_FORM for form in self.forms):
            raise WordError("a word cannot have more forms than letters")
        for form in self.forms:
            check_word(form.label)
        frames = [frame for form in self.forms for frame in form.frames or [-1]]
        if not all(0 <= frame < count and seen[frame] for frame in frames) or not (np.abs(self.opinions) < 1e3).all():
            raise WordError("a word's letters must be in its frames")

    @property
    def seen(self) -> np.ndarray:
        present: np.ndarray = ~np.isnan(self.points).any((1, 2))
        return present

    def hand(self, frame: int) -> JudgedHand:
        return JudgedHand(self.points[frame], opinion=self.opinions[frame], judge=self.judge)

    def track(self) -> JudgedTrack:
        """As the tracker gave it: a hand that has not changed is the same object again."""
        hands: list[JudgedHand | None] = []
        same = np.append(False, (self.points[1:] == self.points[:-1]).all((1, 2)))
        for frame, seen in enumerate(self.seen):
            hands.append(hands[-1] if same[frame] else self.hand(frame) if seen else None)
        return list(zip(hands, self.times.tolist(), strict=True))


def check_word(text: str) -> None:
    if len(text) > MAX_WORD_CHARACTERS or not is_one_line(text):
        raise WordError(f"a word must have 1 to {MAX_WORD_CHARACTERS} letters or digits")


def word_take(text: str, track: JudgedTrack) -> WordTake:
    """From when the hand came until it had gone. A long take is a slow one, and can spare some of its frames."""
    if not (seen := [(hand, seconds) for hand, seconds in track if hand]):
        raise WordError("no hand was seen")
    (first, start), end = seen[0], min(seen[-1][1] + _GONE_SECONDS, track[-1][1])
    gap = max(_FRAME_SECONDS, (end - start) / (MAX_WORD_FRAMES - 2))
    kept: dict[int, tuple[JudgedHand | None, float]] = {}
    for hand, seconds in track:
        if start <= seconds <= end:
            kept.setdefault(int((seconds - start) / gap), (hand, seconds - start))
    times = np.array([seconds for _, seconds in kept.values()], np.float32)
    points = np.array([hand.points if hand else first.points * np.nan for hand, _ in kept.values()], np.float32)
    opinions = np.array([(hand or first).opinion for hand, _ in kept.values()], np.float32)
    return WordTake(text, times, points, opinions, first.judge)
