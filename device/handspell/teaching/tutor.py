"""The appliance's reader: it follows the profile that the settings name, gives lessons, and learns from corrections."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from handspell.appliance.settings import Settings, load_settings, settings_path
from handspell.dataset import clean_label
from handspell.errors import HandspellError, ModelError
from handspell.events import Event, Word
from handspell.reader import Reader
from handspell.spelling.classifier import Classifier
from handspell.spelling.profiles import store
from handspell.spelling.profiles.applying import apply_profile
from handspell.spelling.profiles.profile import Profile
from handspell.teaching.corrections import RecentWords
from handspell.teaching.lesson import Course, Lesson, Progress
from handspell.vision.hand import Hand

_REST_SECONDS = 2.0  # after a lesson, so that its last shape is not said as a word
_Stamp = tuple[int, int, int] | None


class Tutor(Reader):
    """A model or profile that cannot be used is named in `problem`, and the default takes its place.

    Other threads may read the public attributes, and call `learn_correction`.
    """

    def __init__(self, settings: Settings, words: Iterable[str] = ()) -> None:
        super().__init__(literal=settings.spelling.literal, words=words, built_in_signs=settings.signs.names)
        self.name, model = settings.spelling.profile, settings.spelling.model_path
        self.profile: Profile | None = None
        self.progress: Progress | None = None  # of the latest lesson
        self.teaches_letters = False
        self.recent = RecentWords()
        self._model_problem = self._profile_problem = ""
        try:
            self.base = Classifier(model) if model else self.speller.classifier
        except ModelError as error:
            self.base, self._model_problem = self.speller.classifier, f"{error}. The shipped model is in use."
        self._lesson: Lesson | None = None
        self._resting_until = -math.inf
        self._pending: list[Event] = []
        self._corrected: dict[int, int] = {}  # the number of the correction that each word gave
        self._settings_stamp = _stamp(settings_path())
        self._loaded: tuple[str, _Stamp] | None = None
        self.refresh()

    @property
    def problem(self) -> str:
        return f"{self._model_problem} {self._profile_problem}".strip()

    def refresh(self) -> None:
        """Takes up whatever the page, or a command, has saved."""
        if self._lesson:
            return
        if (stamp := _stamp(settings_path())) != self._settings_stamp:
            self._settings_stamp, self.name = stamp, load_settings().spelling.profile
        loaded = self.name, _stamp(store.files().get(clean_label(self.name)))
        if loaded == self._loaded:
            return
        if not self._loaded or self._loaded[0] != self.name:
            self._corrected = {}
        self._loaded, self._profile_problem = loaded, ""
        try:
            self._use(store.load(self.name) if self.name else None)
        except HandspellError as error:
            self._profile_problem = f"{str(error).rstrip('.')}. No profile is in use."
            self._use(None)

    def begin_lesson(self, course: Course) -> None:
        """Call it between words. `finish` and `discard` end the lesson."""
        self._lesson = Lesson(course)
        self.progress, self.teaches_letters = self._lesson.progress, course.is_still

    def skip_take(self) -> None:
        if self._lesson:
            self._lesson.skip()
            self._follow_lesson(self._lesson)

    def end_lesson(self) -> None:
        if self._lesson:
            self._lesson.stop()
            self._follow_lesson(self._lesson)

    def learn_correction(self, word_id: int, text: str) -> list[str]:
        """The letters that were learned. A second correction of a word takes the place of the first."""
        name, profile = self.name, self.profile
        if profile is None:
            return []
        takes, earlier = self.recent.takes(word_id, text, profile, self.base.labels), self._corrected.pop(word_id, 0)

        def change(profile: Profile) -> Profile:
            return (profile.without_correction(earlier) if earlier else profile).with_correction(takes)

        if takes or earlier:
            number = store.update(name, change).last_correction
            # An undone correction's number is used again.
            self._corrected = {word: other for word, other in self._corrected.items() if other < number + (not takes)}
            self._corrected |= {word_id: number} if takes else {}
        return [take.label for take in takes]

    def feed(self, rgb: np.ndarray, seconds: float) -> list[Event]:
        events, self._pending = self._pending, []
        if lesson := self._lesson:
            lesson.see(rgb, seconds)
            self._resting_until = seconds + _REST_SECONDS
            self._follow_lesson(lesson)
        elif seconds > self._resting_until:
            events += super().feed(rgb, seconds)
            if self.profile and self.hand:
                self.recent.see(seconds, self.hand.points)
        return self._remembered(events)

    def finish(self) -> list[Event]:
        self.end_lesson()
        self._resting_until = -math.inf
        return self._remembered(super().finish())

    def discard(self) -> list[Event]:
        self.end_lesson()
        self._resting_until = -math.inf
        return super().discard()

    @property
    def hand(self) -> Hand | None:
        return self._lesson.hand if self._lesson else super().hand

    @property
    def hint(self) -> str | None:
        return None if self._lesson else super().hint

    def _use(self, profile: Profile | None) -> None:
        self._pending += apply_profile(self, profile or Profile(), self.base)
        self.profile = profile

    def _remembered(self, events: list[Event]) -> list[Event]:
        for event in events:
            if self.profile and isinstance(event, Word):
                self.recent.add(event)
        return events

    def _follow_lesson(self, lesson: Lesson) -> None:
        if lesson.done:
            self._lesson = None
            self.refresh()
        self.progress = lesson.progress


def _stamp(path: Path | None) -> _Stamp:
    try:
        facts = path.stat() if path else None
    except OSError:
        return None
    return (facts.st_ino, facts.st_size, facts.st_ctime_ns) if facts else None
