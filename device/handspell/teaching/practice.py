"""A lesson in whole words. It shows one, reads it and marks it, and at the end it learns from them all."""

import contextlib
import random
import threading
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from handspell.clips.replay import HandLog
from handspell.errors import HandspellError
from handspell.events import Event, Word
from handspell.profiles import store
from handspell.profiles.profile import MAX_WORDS, Profile
from handspell.profiles.record import Practised
from handspell.profiles.words import MAX_WORD_SECONDS, WordError, WordTake, check_word, word_take
from handspell.reader import Reader
from handspell.teaching.lesson import Course, TakeError
from handspell.teaching.marking import Attempt, described, summed_up
from handspell.teaching.syllabus import next_word, words_for
from handspell.teaching.words import WordTeacher, as_spelled
from handspell.vision.hand import Hand

WORDS_A_PRACTICE = 20
# With no further letter after a word, before it is marked: once the hand has gone, and while it is in view.
_QUIET_SECONDS = 0.3, 1.0


class Film(Protocol):
    """Keeps the pictures of each take, for someone who has asked for that."""

    def begin(self) -> None: ...

    def add(self, rgb: np.ndarray, seconds: float) -> None: ...

    def keep(self, take: WordTake) -> None: ...


def chosen_words(text: str, labels: Sequence[str]) -> list[str]:
    words = [as_spelled(word, labels) for word in text.replace(",", " ").split()]
    if not 0 < len(words) <= MAX_WORDS:
        raise HandspellError(f"Name 1 to {MAX_WORDS} words to practise.")
    for word in words:
        check_word(word)
    return words


class Practice(Course):
    """`reader` is set up as the box's is. With no profile's `name`, nothing is learned or kept."""

    instruction = "Spell it, then lower your hand"
    take_seconds = MAX_WORD_SECONDS
    countdown_seconds = 0.0

    def __init__(
        self, name: str, reader: Reader, learns: bool = True, words: Sequence[str] = (), film: Film | None = None
    ) -> None:
        self.earlier = (store.load_or_new(name) if name else Profile()).practices
        self._is_new = bool(name) and not store.exists(name)
        self.attempts: list[Attempt] = []
        self.takes: list[WordTake] = []
        self.picture_size = 1, 1
        self.outcome: str | None = None
        """What came of it, once it is concluded."""
        self._name, self._reader, self._learns, self._film = name, reader, learns and bool(name), film
        base = reader.speller.classifier.base
        self._model, self._language = base.path, reader.speller.language
        self._choices = [] if words else words_for(base, random.Random())
        self.prompts = list(words) or [""] * WORDS_A_PRACTICE
        self._log, self._concluding = HandLog(), threading.Lock()
        self._words: list[Word] = []
        self._text, self._quiet_for, self._busy_at = "", 0.0, 0.0

    @property
    def practices(self) -> list[Practised]:
        """With this one last, as far as it has gone."""
        return [*self.earlier, *([summed_up(self.attempts)] if self.attempts else [])]

    @property
    def spelled(self) -> str:
        """So far, in this take."""
        return "".join(word.text for word in self._words) + self._text

    def prompt(self, index: int) -> str:
        if not self.prompts[index]:
            self.prompts[index] = next_word(self._choices, self.prompts[:index], self.practices)
        return self.prompts[index]

    def begin_take(self, prompt: str) -> None:
        # A hand that still holds the last word's last letter must not give it again.
        if self._reader.hand is None or self._reader.speller.spelling:
            self._reader.discard()
        self._reader.digits = prompt.isdigit()
        self._log.clear()
        self._prompt, self._words, self._text = prompt, [], ""
        if self._film:
            self._film.begin()

    def see(self, rgb: np.ndarray, seconds: float, recording: bool) -> Hand | None:
        events = self._reader.feed(rgb, seconds)
        if recording:
            self.picture_size = rgb.shape[1], rgb.shape[0]
            self._log.see(self._reader, seconds, events)
            self._note(events)
            self._busy_at = seconds if events or self._text else self._busy_at
            self._quiet_for = seconds - self._busy_at
            if self._film:
                self._film.add(rgb, seconds)
            if self._is_quiet and self._words and not self.is_take_over and not self._reader.hand:
                self.begin_take(self._prompt)  # A lone letter is someone trying out the form that they were shown.
        return self._reader.hand

    @property
    def is_take_over(self) -> bool:
        return self._is_quiet and len(self.spelled) >= min(len(self._prompt), 2)

    @property
    def _is_quiet(self) -> bool:
        return self._quiet_for >= _QUIET_SECONDS[self._reader.hand is not None]

    def cut_short(self) -> bool:
        self._note(self._reader.finish())
        return bool(self._words)

    def keep(self, prompt: str) -> str:
        if not any(hand for hand, _ in self._log.frames):
            raise HandspellError(f"Stopped, as no hand was seen for {self.take_seconds:.0f} seconds.")
        if not self._words:
            raise TakeError("Nothing was read. Hold the hand up, its palm to the camera, and pause on each letter.")
        self.attempts.append(Attempt(prompt, tuple(self._words)))
        with contextlib.suppress(WordError):  # One that took too long is marked, and no more.
            self.takes.append(word_take(prompt, self._log.cut(self._words[0].start)))
            if self._film:
                self._film.keep(self.takes[-1])
        self._words = []
        return self.attempts[-1].verdict

    def summary(self, kept: int) -> str:
        return f"{described(summed_up(self.attempts))}." if self.attempts else "No word was read."

    def conclude(self) -> str:
        """Saves the counts, and learns. It takes seconds, so it may be called from any thread, and again."""
        with self._concluding:
            if self.outcome is None:
                try:
                    self.outcome = self._saved() if self._name and self.attempts else ""
                except HandspellError as error:
                    self.outcome = f"Nothing was learned: {error}"
                    raise
            return self.outcome

    def _saved(self) -> str:
        if not self._is_new:  # One that was deleted meanwhile stays deleted.
            store.existing_path(self._name)
        store.update(self._name, lambda profile: profile.with_practice(summed_up(self.attempts)))
        if not self._learns:
            return "Learning is off, so your forms are as they were."
        learned = WordTeacher(self._model, self._language).teach(self._name, self.takes)
        left_out = ", ".join(take.text for take in learned.left_out)
        return f"Learned from {len(learned.words)} of {len(self.attempts)} words." + f" Left out: {left_out}." * bool(
            left_out
        )

    def _note(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Word):
                self._words += [event] if event.letters else []
            self._text = event.text if event.kind == "partial" else ""
