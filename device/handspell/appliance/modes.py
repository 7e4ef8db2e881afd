"""The rules of the box: what a tap, a hold, a frame or the passing of time does. No threads, hardware or clock."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

import numpy as np

from handspell.appliance.button import Gesture, Presses, Trail
from handspell.appliance.settings import Settings
from handspell.appliance.status import BLINK_CODES, Mode, Status
from handspell.events import Event
from handspell.hardware.camera import Frame

if TYPE_CHECKING:
    from handspell.reader import Reader

LETTER_FLASH_SECONDS = 0.12
UNSURE_FLASH_SECONDS = 1.0


class Speaks(Protocol):
    def say(self, text: str, skippable: bool = False) -> None: ...

    def cut_off(self) -> None: ...


class Modes:
    """`now` is the time of whatever is being handled; `advance` moves it on."""

    def __init__(self, settings: Settings, speech: Speaks, emit: Callable[[Event], None]) -> None:
        self.settings = settings
        self.reader: Reader | None = None
        self.mode = Mode.STARTING
        self.now = -math.inf
        self.frame: Frame | None = None
        """The frame last analysed, while watching."""
        self.presses = Presses(settings.button.hold_seconds)
        self._speech, self._emit = speech, emit
        self._trail = Trail()
        self._hand: np.ndarray | None = None
        self._partial = self._word = self._said = ""
        self._unsure = False
        self._hand_at = self._letter_at = self._unsure_at = self._seconds = -math.inf
        self._clock_offset = 0.0

    def begin(self) -> None:
        """At boot, and when the hardware comes back from a borrower."""
        self.mode = Mode.READY
        if self.settings.spelling.always:
            self.start()

    def start(self) -> None:
        if self.mode is Mode.READY and self.reader:
            self.mode, self._hand_at = Mode.SPELLING, self.now

    def stop(self) -> None:
        """Says the word in progress."""
        self._stop(lambda event: event)

    def discard(self) -> None:
        self._speech.cut_off()
        self.lose_sight()

    def delete(self) -> None:
        if self.reader and self.mode is Mode.SPELLING:
            self._handle(self.reader.delete_letter())

    def repeat(self) -> None:
        self.say(self._said)

    def say(self, text: str) -> None:
        if text.strip() and self.mode is not Mode.LENT:
            self._word, self._said, self._unsure = text, text, False
            self._speech.say(text)

    def forget(self, text: str | None = None) -> None:
        """Takes this text, or any, off the display, so that it is not repeated either."""
        if text in (None, self._word):
            self._word, self._unsure = "", False
        if text in (None, self._said):
            self._said = ""

    def lend(self) -> None:
        self.discard()
        self.mode = Mode.LENT
        self.presses = Presses(self.settings.button.hold_seconds)

    def lose_sight(self) -> None:
        """Drops the word in progress: with letters missing from it, it would be a word that nobody spelled."""
        if self.reader and self.mode is Mode.SPELLING:
            self._handle(self.reader.discard())
        self._look_away()
        self._seconds = -math.inf

    def edge(self, down: bool, at: float) -> None:
        self.advance(at)
        if self.mode is not Mode.LENT:
            self.presses.edge(down, at)
            if self.presses.active:
                self._look_away()

    def advance(self, now: float) -> None:
        self.now = max(now, self.now)
        # The button keeps the times of its own edges, so a loop that runs late cannot turn a tap into a hold.
        while gesture := self.presses.gesture(now):
            if gesture is Gesture.HOLD:
                self.discard()
            elif self.mode is Mode.SPELLING:
                self._stop(lambda event: self._trail.without_reach(event, self.presses.began + self._clock_offset))
            else:
                self.start()
        spelling = self.settings.spelling
        if not spelling.always and not self.presses.hand_on_button(now) and now - self._hand_at > spelling.idle_seconds:
            self.stop()

    def see(self, frame: Frame) -> None:
        if not self.reader or self.mode is not Mode.SPELLING:
            return
        if self.presses.hand_on_button(frame.captured) or frame.seconds <= self._seconds:
            return
        events = self.reader.feed(frame.rgb, frame.seconds)
        self.frame, self._seconds, self._clock_offset = frame, frame.seconds, frame.seconds - frame.captured
        self._hand = None if self.reader.hand is None else self.reader.hand.points.copy()
        if self._hand is not None:
            self._hand_at = self.now
            self._trail.add(frame.seconds, self._hand)
        self._handle(events)

    def status(self, speaking: bool, faults: dict[str, str], slow: bool = False) -> Status:
        hint = self.reader.hint if self.reader and self.frame else None
        faults = {part: faults[part] for part in BLINK_CODES if part in faults}
        return Status(
            mode=self.mode,
            lights=self._lights(speaking, hint, faults),
            partial=self._partial,
            word=self._word,
            unsure=self._unsure,
            speaking=speaking,
            hint=hint,
            slow=slow and self.mode is Mode.SPELLING,
            faults=faults,
            size=(self.frame.rgb.shape[1], self.frame.rgb.shape[0]) if self.frame else None,
            hand=self._hand,
        )

    def _lights(self, speaking: bool, hint: str | None, faults: dict[str, str]) -> tuple[str, ...]:
        if self.mode is Mode.LENT:
            return ()
        able = not faults.keys() & {"camera", "models"}
        # For each light, the first signal that applies.
        green = {"speaking": speaking, "watching": self.frame, "ready": self.mode is Mode.READY and able}
        yellow = {
            "wait": self.mode is not Mode.READY and not self.frame and able,
            "letter taken": self.frame and self.now < self._letter_at + LETTER_FLASH_SECONDS,
            "hint": hint,
            "hand seen": self._hand is not None,
        }
        shown = [next((name for name, applies in light.items() if applies), None) for light in (green, yellow)]
        red = ["unsure"] if self.now < self._unsure_at + UNSURE_FLASH_SECONDS else list(faults)
        return (*filter(None, shown), *red)

    def _stop(self, amend: Callable[[Event], Event]) -> None:
        if self.reader and self.mode is Mode.SPELLING:
            self._handle([amend(event) for event in self.reader.finish()])
            self.mode, self._seconds = Mode.READY, -math.inf
            self._look_away()

    def _look_away(self) -> None:
        self.frame = self._hand = None

    def _handle(self, events: list[Event]) -> None:
        speak = self.settings.speech.speak
        for event in events:
            if event.kind == "partial":
                if not self._partial.startswith(event.text):
                    self._letter_at = self.now
                    if speak in ("letters", "both"):
                        self._speech.say(event.text[-1], skippable=True)
                self._partial = event.text
            elif event.kind == "word":
                self._partial, self._word, self._said, self._unsure = "", event.text, event.text, False
                if speak in ("words", "both"):
                    self._speech.say(event.text)
            elif event.kind == "unsure":
                self._partial, self._word, self._unsure, self._unsure_at = "", event.text, True, self.now
            elif event.kind == "repeat":
                self.repeat()
                continue
            self._emit(event)
