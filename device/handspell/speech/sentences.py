"""A stream of sound to captions: finds where each sentence starts and ends, and has it recognised. No clock."""

from collections.abc import Callable

import numpy as np

from handspell.events import Event
from handspell.media.sound import BLOCK_BYTES, BLOCK_SECONDS
from handspell.speech.detector import Voicing


def _blocks(seconds: float) -> int:
    return round(seconds / BLOCK_SECONDS)


SPEECH_BEGINS, SPEECH_ENDS = 0.6, 0.3
LOOK_BACK = _blocks(1.2)  # The slow detector can be this late.
MARGIN = _blocks(0.2)
LIKELY_END, PAUSE = _blocks(0.1), _blocks(0.4)
"""A sentence is recognised at the first, so that its text is ready when the second confirms that it is over."""
FIRST_GUESS, RETRY, NEXT_GUESS = _blocks(0.5), _blocks(0.2), _blocks(0.7)
_HUSH = [bytes(BLOCK_BYTES)] * _blocks(0.3)
"""Ends a guess. Sound that stops in mid-word makes the recogniser repeat itself."""
LONGEST, CUT_WITHIN = _blocks(8), _blocks(3)
MIN_CONFIDENCE, SURE = 0.4, 0.8
GAP = "…"


class Sentences:
    """Gives `hearing` and `heard`, timed from the start of the sound. It keeps only the sentence in progress."""

    def __init__(
        self, recognise: Callable[[np.ndarray], tuple[str, float]], detect: Callable[[bytes], Voicing]
    ) -> None:
        self._recognise, self._detect = recognise, detect
        self._sound: list[bytes] = []
        self._voiced: list[bool] = []
        self._count = self._quiet = self._doubted = self._began_at = self._guessed_at = 0
        self._gap_at = -LOOK_BACK
        self._talking = self._is_current = False
        self._text = self._shown = ""

    def feed(self, block: bytes) -> list[Event]:
        speech, voiced = self._detect(block)
        self._count += 1
        self._sound.append(block)
        self._voiced.append(voiced)
        self._quiet = 0 if voiced else self._quiet + 1
        self._doubted = self._doubted + 1 if speech < SPEECH_ENDS else 0
        self._is_current &= not voiced
        if not self._talking:
            del self._sound[:-LOOK_BACK], self._voiced[:-LOOK_BACK]
            if speech >= SPEECH_BEGINS and sum(self._voiced) > LIKELY_END:
                self._begin()
            elif self._quiet == PAUSE and sum(self._voiced) >= MARGIN and not any(self._voiced[:LIKELY_END]):
                return self._lone_word()
            return []
        if self._quiet >= PAUSE or self._doubted >= LIKELY_END:
            return self.finish()
        return self._cut() if len(self._sound) >= LONGEST else []

    def guess(self) -> list[Event]:
        """The sentence so far, if that is due. Call it only with no sound waiting, so that a slow board catches up."""
        wait = max(NEXT_GUESS if self._shown else RETRY, len(self._sound) // 3)
        wait = wait if self._guessed_at > self._began_at else FIRST_GUESS
        is_due = self._quiet >= LIKELY_END or self._count - self._guessed_at >= wait
        if not self._talking or self._is_current or not is_due:
            return []
        self._is_current, self._guessed_at = self._quiet >= LIKELY_END, self._count
        self._text = self._read(self._sound if self._is_current else self._sound + _HUSH)
        if self._text in ("", self._shown):
            return []
        self._shown = self._text
        # The recogniser closes whatever it is given with a full stop.
        return [Event("hearing", self._text.rstrip("."), self._count * BLOCK_SECONDS)]

    def finish(self, ending: str = "") -> list[Event]:
        text = self._text if self._is_current else self._read(self._sound) if self._talking else ""
        events = self._conclude(text and (text.rstrip(".") + ending if ending else text))
        self._sound, self._voiced, self._talking = [], [], False
        return events

    def skip(self) -> list[Event]:
        """For a block that must not be heard. Words may be lost with it, such as a "not", so the captions say so."""
        self._count += 1
        events = self.finish(GAP if self._quiet < LIKELY_END else "")
        self._gap_at = self._count
        return events

    def _begin(self) -> None:
        onset = self._voiced.index(True)
        self._talking, self._is_current = True, False
        self._began_at = self._guessed_at = self._count - len(self._voiced) + onset
        del self._sound[: max(onset - MARGIN, 0)]

    def _lone_word(self) -> list[Event]:
        """The slow detector can miss a lone "no". A knock has the same shape, so the recogniser must be sure."""
        self._begin()
        self._text, self._is_current = self._read(self._sound, SURE), True
        return self.finish()

    def _cut(self) -> list[Event]:
        """For someone who never pauses: at the quietest moment of late."""
        loudness = np.square(_samples(self._sound[-CUT_WITHIN:]).reshape(CUT_WITHIN, -1), dtype=float).mean(1)
        at = len(self._sound) - CUT_WITHIN + int(np.convolve(loudness, np.ones(7), "valid").argmin()) + 3
        events = self._conclude(self._read(self._sound[:at]))
        self._sound, self._voiced = self._sound[at:], []
        self._began_at = self._guessed_at = self._count - len(self._sound)
        return events

    def _conclude(self, text: str) -> list[Event]:
        """An empty `hearing` takes back a guess that came to nothing."""
        shown, self._shown, self._is_current = self._shown, "", False
        return [Event("heard" if text else "hearing", text, self._count * BLOCK_SECONDS)] if text or shown else []

    def _read(self, sound: list[bytes], least: float = MIN_CONFIDENCE) -> str:
        text, confidence = self._recognise(_samples(sound))
        if not text and confidence < SURE and len(sound) > LOOK_BACK:
            # Noise before the first word can make it give up on a whole sentence. A second try must be a sure one.
            (text, confidence), least = self._recognise(_samples(sound[MARGIN:])), SURE
        if confidence < least or not any(map(str.isalnum, text)):
            return ""
        return GAP + text if self._began_at - self._gap_at < LIKELY_END else text


def _samples(sound: list[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(sound), "<i2")
