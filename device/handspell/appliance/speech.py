"""The speech thread: it says things in order while spelling goes on, and notices when the speaker is back."""

import threading
from collections import deque
from collections.abc import Callable

from handspell.appliance.settings import SpeechSettings
from handspell.errors import HandspellError
from handspell.hardware.speaker import Speaker
from handspell.speech.voice import Voice

BACKLOG = 8
RETRY_SECONDS = 5.0


def voice_for(settings: SpeechSettings) -> Voice:
    return Voice(settings.voice, settings.rate, settings.volume, settings.lead_seconds)


class Speech:
    """`on_speaking(True)` is called as a sound starts and `on_speaking(False)` as it ends, or `fault` changes."""

    def __init__(self, settings: SpeechSettings, on_speaking: Callable[[bool], None]) -> None:
        self.settings = settings
        self.fault: str | None = None
        self._on_speaking = on_speaking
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
                self._changed.notify()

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

    def _run(self) -> None:
        while True:
            with self._changed:
                self._busy = False
                self._changed.wait_for(lambda: self._waiting or self._closed, RETRY_SECONDS if self.fault else None)
                if self._closed:
                    return
                # Empty text is a moment of silence, which tries a failed speaker again.
                text, spelled = self._waiting.popleft() if self._waiting else ("", False)
                self._busy = bool(text)
                self._cancelled.clear()
                self._speaker = Speaker(self.settings.card)
            self._speak(text, spelled)

    def _speak(self, text: str, spelled: bool) -> None:
        try:
            wav = voice_for(self.settings).wav(text, spelled)
            self._on_speaking(bool(text) and not self.fault)
            self._speaker.play(wav, self._cancelled)
            if not self._cancelled.is_set():
                self.fault = None
        except HandspellError as error:
            self.fault = str(error)
            with self._changed:
                self._waiting.clear()  # Said long afterwards, they would only confuse.
        self._on_speaking(False)
