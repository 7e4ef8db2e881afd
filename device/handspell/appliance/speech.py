"""The speech thread: it says things in order while spelling goes on, and notices when the speaker is back."""

import contextlib
import dataclasses
import threading
import time
from collections import deque
from collections.abc import Callable

import numpy as np

from handspell.appliance.settings import SpeechSettings
from handspell.errors import HandspellError
from handspell.hardware.speaker import Speaker
from handspell.speech import catalogue
from handspell.speech.natural import NaturalVoice
from handspell.speech.voice import Voice, as_wav

BACKLOG = 8
RETRY_SECONDS = 5.0
MAX_SAY_CHARACTERS = 1000
HUM_SECONDS = 10
_HUM_RATE, _HUM_HERTZ, _HUM_LEVEL = (
    22_050,
    25,
    16,
)  # Too low and faint to hear, but not the silence that a speaker sleeps in.


def check_length(text: str) -> None:
    if len(text) > MAX_SAY_CHARACTERS:
        raise HandspellError(f"That is too long to say: the limit is {MAX_SAY_CHARACTERS:,} characters.")


def hum() -> bytes:
    cycle = _HUM_LEVEL * np.sin(np.linspace(0, 2 * np.pi, _HUM_RATE // _HUM_HERTZ, endpoint=False))
    return as_wav(_HUM_RATE, cycle.astype("<i2").tobytes() * _HUM_HERTZ * HUM_SECONDS)


def voice_for(settings: SpeechSettings) -> Voice:
    """Whoever chose another of espeak-ng's voices keeps it."""
    files = catalogue.VOICES.get(settings.natural)
    if files and settings.voice == SpeechSettings.voice and not catalogue.what_is_missing(files):
        return NaturalVoice(settings.natural, settings.rate, settings.volume, settings.lead_seconds)
    return Voice(settings.voice, settings.rate, settings.volume, settings.lead_seconds)


class Speech:
    """`on_speaking(True)` is called as a sound starts and `on_speaking(False)` as it ends, or `fault` changes."""

    def __init__(self, settings: SpeechSettings, on_speaking: Callable[[bool], None]) -> None:
        self.settings = settings
        self.fault: str | None = None
        self.sounding = False
        self._on_speaking = on_speaking
        self._in_conversation = self._humming = self._is_awake = False
        self._speaker = Speaker(settings.card)
        self._waiting: deque[tuple[str, bool]] = deque(maxlen=BACKLOG)
        self._changed = threading.Condition()
        self._cancelled = threading.Event()
        self._busy = self._closed = False
        self._thread = threading.Thread(target=self._run, name="speech", daemon=True)
        self._thread.start()

    @property
    def idle(self) -> bool:
        with self._changed:
            return not self._busy and not self._waiting

    def say(self, text: str, skippable: bool = False, spelled: bool = False) -> None:
        """What is `skippable` is left out when speech is behind, as letters from a fast speller are.

        `spelled` is for letters and digits from the hand. Anything else is written text.
        """
        with self._changed:
            if self.settings.speak != "nothing" and not (skippable and self._waiting):
                self._waiting.append((text, spelled))
                self._wake()

    def keep_awake(self, in_conversation: bool) -> None:
        """A speaker that needs `lead_seconds` is one that falls asleep."""
        with self._changed:
            if in_conversation != self._in_conversation:
                self._in_conversation = in_conversation
                self._wake()

    def use(self, settings: SpeechSettings) -> None:
        """Speech that is turned off stops at once, and has no fault."""
        with self._changed:
            self.settings = settings
            if settings.speak == "nothing":
                self.cut_off()
                self.fault = None

    def cut_off(self) -> None:
        with self._changed:
            self._waiting.clear()
            self._cancelled.set()
            self._speaker.stop()

    def close(self, timeout: float) -> None:
        with self._changed:
            self._closed = True
            self.cut_off()
            self._changed.notify()
        self._thread.join(timeout)

    def _wake(self) -> None:
        if self._humming:
            self._cancelled.set()
            self._speaker.stop()
        self._changed.notify()

    @property
    def _should_hum(self) -> bool:
        sleeps = self.settings.lead_seconds > 0 and self.settings.speak != "nothing"
        return sleeps and self._in_conversation and not self.fault

    def _run(self) -> None:
        while True:
            with self._changed:
                self._busy = self._humming = False
                self._is_awake &= self._should_hum
                patience = RETRY_SECONDS if self.fault else None
                self._changed.wait_for(lambda: self._waiting or self._closed or self._should_hum, patience)
                if self._closed:
                    return
                # Empty text is a moment of silence, which tries a failed speaker again.
                text, spelled = self._waiting.popleft() if self._waiting else ("", False)
                self._busy, self._humming = bool(text), not text and self._should_hum
                self._cancelled.clear()
                self._speaker = Speaker(self.settings.card)
            if self._humming:
                self._hum()
            else:
                self._speak(text, spelled)

    def _hum(self) -> None:
        began = time.monotonic()
        with contextlib.suppress(HandspellError):  # The next word finds the fault.
            self._speaker.play(hum(), self._cancelled)
        self._is_awake |= time.monotonic() - began >= self.settings.lead_seconds
        self._cancelled.wait(began + HUM_SECONDS - time.monotonic())  # For a player that ends early.

    def _speak(self, text: str, spelled: bool) -> None:
        try:
            voice = voice_for(dataclasses.replace(self.settings, lead_seconds=0) if self._is_awake else self.settings)
            for piece in voice.pieces(text):
                wav = voice.wav(piece, spelled)
                self.sounding = bool(text)
                self._on_speaking(bool(text) and not self.fault)
                self._speaker.play(wav, self._cancelled)
                if self._cancelled.is_set():
                    break
            else:
                self._is_awake = True
                self.fault = None
        except HandspellError as error:
            self.fault = str(error)
            with self._changed:
                self._waiting.clear()  # Said long afterwards, they would only confuse.
        self.sounding = False
        self._on_speaking(False)
