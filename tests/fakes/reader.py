"""A reader with no networks: the first pixel of a frame tells it what the hand is doing."""

import types

import numpy as np

from handspell.events import Event, Letter, Word

NO_HAND, PAUSE, DOUBT, DARK, FREEZE = "\0", " ", "?", "#", "!"


def picture(sign=NO_HAND, wrist_x=100):
    """`sign` is a letter, or one of the names above."""
    return np.full((360, 640, 3), (255, ord(sign), wrist_x), np.uint8)


class ScriptedReader:
    def __init__(self, on_freeze=None):
        self.hand = self.hint = None
        self.frames_fed, self.digits = 0, False
        self._on_freeze = on_freeze
        self._letters, self.sign, self._seconds, self._words = [], NO_HAND, -np.inf, 0

    def feed(self, rgb, seconds):
        assert rgb.dtype == np.uint8 and rgb.shape[2] == 3 and seconds >= self._seconds
        marker, code, wrist_x = rgb[0, 0]
        before, self.sign, self._seconds = self.sign, chr(code) if marker == 255 else NO_HAND, seconds
        self.frames_fed += 1
        self.hint = "too dark" if self.sign == DARK else None
        points = np.linspace((wrist_x, 200, 0), (wrist_x, 150, 0), 21, dtype=np.float32)
        self.hand = None if self.sign in (NO_HAND, DARK) else types.SimpleNamespace(points=points)
        if self.sign == FREEZE:
            self._on_freeze()
        if (self.sign.isdigit() if self.digits else self.sign.isalnum()) and self.sign != before:
            self._letters.append(Letter(self.sign, seconds, seconds, 0.9))
            return [self._partial()]
        return self._end_word("unsure" if self.sign == DOUBT else "word") if self.sign in (PAUSE, DOUBT) else []

    def finish(self):
        events = self._end_word("word")
        self.discard()
        return events

    def discard(self):
        self._letters = []
        events = [self._partial()]
        self.hand, self.sign, self._seconds = None, NO_HAND, -np.inf
        return events

    def end_word(self):
        return self._end_word("word")

    def enter(self, text, seconds):
        events = self.end_word()
        self._words += 1
        return [*events, Word("word", text, seconds, self._words, seconds, 1.0, (), ())]

    def delete_letter(self):
        del self._letters[-1:]
        return [self._partial()]

    def _partial(self):
        return Event("partial", "".join(letter.text for letter in self._letters), self._seconds)

    def _end_word(self, kind):
        if not self._letters:
            return []
        self._words += 1
        word = Word(
            kind, self._partial().text, self._seconds, self._words, self._letters[0].start, 0.9, (), (*self._letters,)
        )
        self._letters = []
        return [word]
