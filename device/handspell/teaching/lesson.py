"""Guides someone through takes: a countdown, a take, a check, and the next. Its only clock is the frames' own."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

import numpy as np

from handspell.errors import HandspellError
from handspell.vision.hand import Hand

COUNTDOWN_SECONDS = 3.0
PATIENCE_SECONDS = 30.0
UNWATCHED_SECONDS = 15.0
ATTEMPTS = 3
_SETTLING_SECONDS = 1.0  # for a hand that comes up late
_STALLED_SECONDS = 1.5


class TakeError(HandspellError):
    """A take that is worth another try. The message is for the signer."""


class Course(Protocol):
    """What a lesson asks for, and what becomes of each take."""

    prompts: list[str]
    instruction: str
    take_seconds: float
    is_still: bool

    def begin_take(self) -> None: ...

    def see(self, rgb: np.ndarray, seconds: float, recording: bool) -> Hand | None: ...

    def keep(self, prompt: str) -> str:
        """Saves the take and says so, or raises TakeError."""


class Phase(StrEnum):
    COUNTDOWN = "countdown"
    WAITING = "waiting"
    RECORDING = "recording"
    DONE = "done"


@dataclass(frozen=True)
class Progress:
    phase: Phase
    prompt: str
    number: int
    total: int
    cue: str  # what to do now
    checked: int  # how many takes have been checked, which tells a repeated `verdict` from the last one
    verdict: str
    kept: int


class Lesson:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.hand: Hand | None = None
        self.is_watched: Callable[[], bool] = lambda: True
        """Whether the prompts are on a screen. While they are not, the lesson waits, and in the end it stops."""
        self._phase = Phase.COUNTDOWN
        self._index = self._failures = self._checked = self._kept = 0
        self._verdict = ""
        self._now = self._until = -math.inf
        self._unwatched_since = math.inf

    @property
    def done(self) -> bool:
        return self._phase is Phase.DONE

    @property
    def progress(self) -> Progress:
        prompts = self.course.prompts
        left = self._until - self._now if self._now > -math.inf else COUNTDOWN_SECONDS
        cue = {
            Phase.COUNTDOWN: f"Get ready: {max(math.ceil(left - 1e-6), 1)}",
            Phase.WAITING: "Raise your hand into view",
            Phase.RECORDING: self.course.instruction,
            Phase.DONE: f"Kept {self._kept} of {len(prompts)} takes.",
        }[self._phase]
        index = min(self._index, len(prompts) - 1)
        return Progress(
            self._phase, prompts[index], index + 1, len(prompts), cue, self._checked, self._verdict, self._kept
        )

    def see(self, rgb: np.ndarray, seconds: float) -> None:
        if self.done:
            return
        stalled, self._now = not 0 <= seconds - self._now < _STALLED_SECONDS, seconds
        watched = self.is_watched()
        self._unwatched_since = math.inf if watched else min(self._unwatched_since, seconds)
        if stalled or not watched:
            self._enter(Phase.COUNTDOWN, COUNTDOWN_SECONDS)
        if seconds - self._unwatched_since > UNWATCHED_SECONDS:
            self.stop("Stopped, as its page was closed or out of reach.")
            return
        try:
            self.hand = self.course.see(rgb, seconds, self._phase is Phase.RECORDING)
            self._advance()
        except HandspellError as error:  # Such as a full disk, which another try would not mend.
            self.stop(str(error))

    def skip(self) -> None:
        self._index, self._failures = self._index + 1, 0
        self._enter(Phase.COUNTDOWN if self._index < len(self.course.prompts) else Phase.DONE, COUNTDOWN_SECONDS)

    def stop(self, reason: str = "") -> None:
        if reason and not self.done:
            self._tell(reason)
        self._phase, self.hand = Phase.DONE, None

    def _advance(self) -> None:
        due = self._now >= self._until
        if self._phase is Phase.WAITING:
            if self.hand:
                self._enter(Phase.COUNTDOWN, _SETTLING_SECONDS)
            elif due:
                self.stop(f"Stopped, as no hand was seen for {PATIENCE_SECONDS:.0f} seconds.")
        elif due and self._phase is Phase.RECORDING:
            self._check()
        elif due and self.course.is_still and not self.hand:
            self._enter(Phase.WAITING, PATIENCE_SECONDS)
        elif due:
            self.course.begin_take()
            self._enter(Phase.RECORDING, self.course.take_seconds)

    def _check(self) -> None:
        try:
            self._tell(self.course.keep(self.course.prompts[self._index]))
            self._kept += 1
        except TakeError as error:
            self._failures += 1
            self._tell(f"{error} {'Try again.' if self._failures < ATTEMPTS else 'Skipped for now.'}")
            if self._failures < ATTEMPTS:
                self._enter(Phase.COUNTDOWN, COUNTDOWN_SECONDS)
                return
        self.skip()

    def _tell(self, verdict: str) -> None:
        self._verdict, self._checked = verdict, self._checked + 1

    def _enter(self, phase: Phase, seconds: float) -> None:
        if not self.done:
            self._phase, self._until = phase, self._now + seconds
