"""A natural English voice. espeak-ng speaks in its place for lone letters, and whenever it fails."""

import atexit
import logging
import math
import re
import threading
import time

from handspell.speech.voice import Voice, as_wav
from handspell.speech.worker import Worker, WorkerError

USUAL_RATE = 160
RETRY_SECONDS = 30.0
PATIENCE_SECONDS, SECONDS_A_PHONEME = 20.0, 0.2
_TITLE = r"\b(?:Dr|Mrs?|Ms|St)(?=\.)"
log = logging.getLogger(__name__)


class _Process:
    """Holds one voice at a time, for every thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._worker: Worker | None = None
        self._kind, self._failed_at = "", -math.inf

    def render(self, kind: str, phonemes: str, slowness: float, gain: float) -> tuple[int, bytes] | None:
        with self._lock:
            if kind != self._kind:
                self.close()
                self._kind, self._failed_at = kind, -math.inf
            if time.monotonic() - self._failed_at < RETRY_SECONDS:
                return None
            try:
                return self._ask(phonemes, slowness, gain)
            except WorkerError as error:
                log.warning("espeak-ng speaks for now, as the natural voice failed: %s", error)
                self._failed_at = time.monotonic()
                self.close()
                return None

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.close()

    def _ask(self, phonemes: str, slowness: float, gain: float) -> tuple[int, bytes]:
        worker = self._worker = self._worker or Worker("handspell.speech.synthesis", self._kind)
        deadline = threading.Timer(PATIENCE_SECONDS + SECONDS_A_PHONEME * len(phonemes), worker.give_up)
        deadline.daemon = True
        deadline.start()
        try:
            worker.send((phonemes, slowness, gain))
            return worker.receive()
        finally:
            deadline.cancel()


process = _Process()
atexit.register(process.close)


class NaturalVoice(Voice):
    """`kind` is "female" or "male"."""

    def __init__(self, kind: str, rate: int = USUAL_RATE, volume: int = 100, lead_seconds: float = 0.0) -> None:
        super().__init__(rate=rate, volume=volume, lead_seconds=lead_seconds)
        self._kind, self._slowness, self._gain = kind, USUAL_RATE / rate, volume / 100

    def wav(self, text: str, spelled: bool = False) -> bytes:
        is_letter = len(text) == 1 and text.isalpha()
        phonemes = "" if is_letter or not text.strip() else phonemes_for(text, spelled)
        if phonemes and (made := process.render(self._kind, phonemes, self._slowness, self._gain)):
            return as_wav(*made, self._lead_seconds)
        return super().wav(text, spelled)

    def pieces(self, text: str) -> list[str]:
        # Not after a title, such as "Dr." or "Mrs."
        return re.split(r"(?:(?<=[a-z]{3}\.)|(?<=[!?]))\s+(?=[A-Z])", text)


def phonemes_for(text: str, spelled: bool = False) -> str:
    """A line for each sentence. espeak-ng gives one for each clause, without the marks that set its tune."""
    clauses = Voice("en").clauses(text, spelled)  # The accent that these voices were trained with.
    # It also ends a clause at a title's dot, where nobody pauses.
    marks = ["" if title else mark for title, mark in re.findall(rf"({_TITLE})?([,.:;!?])(?=\s+\S)", text)]
    if len(marks) != len(clauses) - 1:
        marks = [","] * (len(clauses) - 1)
    marks.append("?" if text.rstrip().endswith("?") else ".")
    marked = (
        clause + mark + ("\n" if mark in (".", "!", "?") else " ") for clause, mark in zip(clauses, marks, strict=False)
    )
    return "".join(marked)
