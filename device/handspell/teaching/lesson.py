"""Guides someone through takes: a countdown, a take, a check, and the next. Its only clock is the frames' own."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from handspell.errors import HandspellError
from handspell.teaching.labels import shown
from handspell.vision.hand import Hand

COUNTDOWN_SECONDS = 3.0
PATIENCE_SECONDS = 30.0
UNWATCHED_SECONDS = 15.0
ATTEMPTS = 3
_SETTLING_SECONDS = 1.0  # for a hand that comes up late
_STALLED_SECONDS = 1.5


class TakeError(HandspellError):
    """A take that is worth another try. The message is for the signer."""


class Course(ABC):
    """What a lesson asks for, and what becomes of each take."""

    prompts: list[str]
    instruction: str
    take_seconds: float
    countdown_seconds = COUNTDOWN_SECONDS
    is_still = False
    typed: Mapping[str, str] = {}  # how the user wrote a still shape's label

    def prompt(self, index: int) -> str:
        return self.prompts[index]

    def title(self, prompt: str) -> str:
        return self.typed.get(prompt, shown(prompt)) if self.is_still else prompt

    @abstractmethod
    def begin_take(self, prompt: str) -> None: ...

    @abstractmethod
    def see(self, rgb: np.ndarray, seconds: float, recording: bool) -> Hand | None: ...

    @property
    def is_take_over(self) -> bool:
        """Before its time is up."""
        return False

    def cut_short(self) -> bool:
        """Whether what there is of this take is worth checking."""
        return False

    @abstractmethod
    def keep(self, prompt: str) -> str:
        """Saves the take and says so, or raises TakeError."""

    def summary(self, kept: int) -> str:
        return f"Kept {kept} of {len(self.prompts)} takes."


class Phase(StrEnum):
    COUNTDOWN = "countdown"
    WAITING = "waiting"
    RECORDING = "recording"
    DONE = "done"


@dataclass(frozen=True)
class Progress:
    phase: Phase
    prompt: str
    title: str  # the prompt, as it is shown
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
        self._countdown = course.countdown_seconds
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
        left = self._until - self._now if self._now > -math.inf else self._countdown
        cue = {
            Phase.COUNTDOWN: f"Get ready: {max(math.ceil(left - 1e-6), 1)}" if self._countdown else "Get ready",
            Phase.WAITING: "Raise your hand into view",
            Phase.RECORDING: self.course.instruction,
            Phase.DONE: self.course.summary(self._kept),
        }[self._phase]
        index = min(self._index, len(prompts) - 1)
        title = self.course.title(prompt := self.course.prompt(index))
        return Progress(
            self._phase, prompt, title, index + 1, len(prompts), cue, self._checked, self._verdict, self._kept
        )

    def see(self, rgb: np.ndarray, seconds: float) -> None:
        if self.done:
            return
        stalled, self._now = not 0 <= seconds - self._now < _STALLED_SECONDS, seconds
        watched = self.is_watched()
        self._unwatched_since = math.inf if watched else min(self._unwatched_since, seconds)
        if stalled or not watched:
            self._enter(Phase.COUNTDOWN, self._countdown)
        if seconds - self._unwatched_since > UNWATCHED_SECONDS:
            self.stop("Stopped, as its page was closed or out of reach.")
            return
        try:
            self.hand = self.course.see(rgb, seconds, self._phase is Phase.RECORDING)
            if watched:
                self._advance()
        except HandspellError as error:  # Such as a full disk, which another try would not mend.
            self.stop(str(error))

    def skip(self) -> None:
        self._index, self._failures = self._index + 1, 0
        self._enter(Phase.COUNTDOWN if self._index < len(self.course.prompts) else Phase.DONE, self._countdown)

    def run_out(self) -> None:
        """There are no more frames."""
        if self._phase is Phase.RECORDING and self.course.cut_short():
            self._check()
        self.stop()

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
        elif self._phase is Phase.RECORDING and (due or self.course.is_take_over):
            self._check()
        elif due and self.course.is_still and not self.hand:
            self._enter(Phase.WAITING, PATIENCE_SECONDS)
        elif due:
            self.course.begin_take(self.course.prompt(self._index))
            self._enter(Phase.RECORDING, self.course.take_seconds)

    def _check(self) -> None:
        try:
            self._tell(self.course.keep(self.course.prompt(self._index)))
            self._kept += 1
        except TakeError as error:
            self._failures += 1
            self._tell(f"{error} {'Try again.' if self._failures < ATTEMPTS else 'Skipped for now.'}")
            if self._failures < ATTEMPTS:
                self._enter(Phase.COUNTDOWN, self._countdown)
                return
        self.skip()

    def _tell(self, verdict: str) -> None:
        self._verdict, self._checked = verdict, self._checked + 1

    def _enter(self, phase: Phase, seconds: float) -> None:
        if not self.done:
            self._phase, self._until = phase, self._now + seconds
