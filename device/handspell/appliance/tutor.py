"""Stands between the appliance and its reader: follows the settings, gives lessons, and learns from corrections."""

import logging
import math
import threading
from dataclasses import replace

import numpy as np

from handspell.appliance.file_watch import reader_stamps
from handspell.appliance.readers import load_setup
from handspell.appliance.settings import Settings
from handspell.errors import HandspellError
from handspell.events import Event, Word
from handspell.profiles import store
from handspell.profiles.profile import Profile
from handspell.reader import Reader
from handspell.spelling.classifier import Classifier
from handspell.teaching.corrections import RecentWords, letters_put_right
from handspell.teaching.lesson import Course, Lesson
from handspell.teaching.practice import Practice
from handspell.teaching.words import WordTeacher, as_spelled
from handspell.vision.hand import Hand

_REST_SECONDS = 2.0  # after a lesson, so that its last shape is not said as a word
log = logging.getLogger(__name__)


class Tutor:
    """A word list, model or profile that cannot be used is named in `problem`, and the default takes its place.

    Other threads may read the public attributes, and call `learn_correction`.
    """

    def __init__(self, settings: Settings) -> None:
        self.reader = Reader(literal=settings.spelling.literal)
        self.recent = RecentWords()
        self._shipped = self.reader.speller.classifier
        self._lesson: Lesson | None = None
        self._resting_until = -math.inf
        self._pending: list[Event] = []
        self._corrected: dict[int, int] = {}  # the number of the correction that each word gave
        self._settings = settings
        self._load()

    @property
    def name(self) -> str:
        """Of the profile that the settings ask for."""
        return self.setup.settings.spelling.profile

    @property
    def profile(self) -> Profile | None:
        return self.setup.profile

    @property
    def base(self) -> Classifier:
        """The classifier, without the profile."""
        return self.setup.model or self._shipped

    @property
    def problem(self) -> str:
        return " ".join(self.setup.problems)

    def refresh(self, settings: Settings | None = None) -> None:
        """Takes up these settings, and whatever has been saved in the files that they name. Waits out a lesson."""
        self._settings = settings or self._settings
        if self._lesson or self._sources() == self._loaded:
            return
        if self._settings.spelling.profile != self.name:  # One person's hand must not teach another's profile.
            self._corrected = {}
            self.recent.clear()
        self._load()

    def begin_lesson(self, course: Course) -> Lesson:
        """Call it between words. `finish` and `discard` end the lesson."""
        self._lesson = Lesson(course)
        return self._lesson

    def skip_take(self) -> None:
        if self._lesson:
            self._lesson.skip()
            self._follow_lesson(self._lesson)

    def end_lesson(self) -> None:
        if self._lesson:
            self._lesson.stop()
            self._follow_lesson(self._lesson)

    def learn_correction(self, word_id: int, text: str) -> list[str]:
        """The letters that were put right and learned, or else the word.

        A second correction of a word takes the place of the first.
        """
        setup, speller = self.setup, self.reader.speller  # The frame thread may replace them.
        name, labels = setup.settings.spelling.profile, speller.classifier.labels
        if setup.profile is None:
            return []
        read, text = self.recent.text_of(word_id), as_spelled(text, labels)
        take, earlier = self.recent.take(word_id, text), self._corrected.pop(word_id, 0)
        if not take and not earlier:
            return []
        if earlier:
            store.update(name, lambda profile: profile.without_correction(earlier))
        number = store.load(name).last_correction + 1
        # An undone correction's number is used again.
        self._corrected = {word: other for word, other in self._corrected.items() if other < number}
        teacher = WordTeacher(speller.classifier.base.path, speller.language)
        if not take or not (words := teacher.teach(name, [replace(take, correction=number)]).words):
            return []
        self._corrected[word_id] = number
        return letters_put_right(read, words[0]) or [text]

    def feed(self, rgb: np.ndarray, seconds: float) -> list[Event]:
        events, self._pending = self._pending, []
        if lesson := self._lesson:
            lesson.see(rgb, seconds)
            self._resting_until = seconds + _REST_SECONDS
            self._follow_lesson(lesson)
        elif seconds > self._resting_until:
            events += self.reader.feed(rgb, seconds)
            if self.profile:
                self.recent.see(self.reader, seconds, events)
        return self._remembered(events)

    def finish(self) -> list[Event]:
        self.end_lesson()
        self._resting_until = -math.inf
        return self._remembered(self.reader.finish())

    def end_word(self) -> list[Event]:
        return self._remembered(self.reader.end_word())

    def discard(self) -> list[Event]:
        self.end_lesson()
        self._resting_until = -math.inf
        return self.reader.discard()

    def delete_letter(self) -> list[Event]:
        return self.reader.delete_letter()

    def enter(self, text: str, seconds: float) -> list[Event]:
        return self._remembered(self.reader.enter(text, seconds))

    @property
    def digits(self) -> bool:
        return self.reader.digits

    @digits.setter
    def digits(self, digits: bool) -> None:
        self.reader.digits = digits

    @property
    def hand(self) -> Hand | None:
        return self._lesson.hand if self._lesson else self.reader.hand

    @property
    def hint(self) -> str | None:
        return None if self._lesson else self.reader.hint

    def _sources(self) -> object:
        return self._settings.spelling, self._settings.signs, reader_stamps(self._settings)

    def _load(self) -> None:
        self._loaded = self._sources()
        self.setup = load_setup(self._settings)
        self._pending += self.setup.apply(self.reader, self._shipped)

    def _remembered(self, events: list[Event]) -> list[Event]:
        for event in events:
            if self.profile and isinstance(event, Word):
                self.recent.add(event)
        return events

    def _follow_lesson(self, lesson: Lesson) -> None:
        if lesson.done:
            self._lesson = None
            if isinstance(lesson.course, Practice):
                self.reader.discard()
                self.reader.digits = False
                threading.Thread(target=_conclude, args=(lesson.course,), name="learning", daemon=True).start()
            self.refresh()


def _conclude(practice: Practice) -> None:
    try:
        practice.conclude()
    except HandspellError as error:
        log.warning("A practice was not saved: %s", error)
