"""What a lesson can collect, a few seconds at a time: letters and signs for a profile, and pictures for a data set."""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from handspell.clips.keyframes import longest_hold
from handspell.labels import folder_name
from handspell.profiles import store
from handspell.profiles.classifier import personalised
from handspell.profiles.distance import Lookalikes
from handspell.profiles.profile import LetterTake, Profile
from handspell.signs.personal import check_take
from handspell.signs.recording import SignRecorder
from handspell.signs.sign import TAKES_WANTED, Sign, SignError, SignTake, check_phrase
from handspell.spelling.classifier import Classifier
from handspell.state import write_atomically
from handspell.teaching.labels import advice, shown
from handspell.teaching.lesson import Course, TakeError
from handspell.teaching.words import WordTeacher
from handspell.vision.finder import HandFinder
from handspell.vision.hand import Hand
from handspell.vision.tracker import Tracker

_LEAST_HELD_SECONDS = 0.5
_WORDS_CHECKED = 3  # The camera waits meanwhile, and so does the service's watchdog.
PICTURES_A_BURST = 12
_NO_HAND = "The hand was not in view for long enough."


class LetterCourse(Course):
    instruction = "Hold it"
    take_seconds = 1.5
    is_still = True

    def __init__(
        self, profile: str, letters: Sequence[str], base: Classifier, finder: HandFinder, typed: Mapping[str, str] = {}
    ) -> None:
        store.load_or_new(profile)  # A profile that cannot be saved to is refused before the first take.
        self.prompts, self.typed = list(letters), typed
        self._profile, self._base, self._tracker = profile, base, Tracker(finder)
        self._seen: list[tuple[Hand, float]] = []

    def begin_take(self, prompt: str) -> None:
        self._seen = []

    def see(self, rgb: np.ndarray, seconds: float, recording: bool) -> Hand | None:
        hand = self._tracker.update(rgb, seconds, spelling=recording)
        if hand and recording:
            self._seen.append((hand, seconds))
        return hand

    def keep(self, prompt: str) -> str:
        indexes, seconds = longest_hold(self._seen)
        if seconds < _LEAST_HELD_SECONDS:
            in_view = self._seen and self._seen[-1][1] - self._seen[0][1] > self.take_seconds / 2
            raise TakeError("The hand did not keep still." if in_view else _NO_HAND)
        take = LetterTake(prompt, np.array([self._seen[index][0].points for index in indexes]))

        def with_take(profile: Profile) -> Profile:
            if other := Lookalikes([old for old in profile.letters if not old.correction]).of(take):
                raise TakeError(f"That {self.title(prompt)} cannot be told from your {shown(other)}.")
            if profile.words and (
                word := WordTeacher(self._base.path).word_spoiled_by([take], profile, _WORDS_CHECKED)
            ):
                raise TakeError(
                    f"That {self.title(prompt)} would make your {word!r} worse. Make it as you do in a word."
                )
            return profile.with_letters([take])

        taught = store.update(self._profile, with_take).labels
        return f"Learned {self.title(prompt)}. {advice(take, self._base, [*taught, *self.prompts])}".strip()


class SignCourse(Course):
    instruction = "Sign it now"
    take_seconds = 3.0

    def __init__(
        self, profile: str, text: str, is_command: bool, finder: HandFinder, base: Classifier | None = None
    ) -> None:
        check_phrase(text, is_command)
        known = store.load_or_new(profile)
        self._others, self._before = known.other_signs(text, is_command), known.sign(text)
        self._classifier = personalised(base or Classifier(), known.letters, known.words)
        self.prompts = [text] * TAKES_WANTED
        self._profile, self._is_command, self._recorder = profile, is_command, SignRecorder(finder)
        self._tracker = Tracker(finder)  # for framing the hand during the countdown
        self._takes: tuple[SignTake, ...] = ()

    def begin_take(self, prompt: str) -> None:
        self._recorder.reset()
        self._tracker.reset()

    def see(self, rgb: np.ndarray, seconds: float, recording: bool) -> Hand | None:
        return self._recorder.feed(rgb, seconds) if recording else self._tracker.update(rgb, seconds)

    def keep(self, prompt: str) -> str:
        try:
            take = self._recorder.take()
            check_take(take, self._classifier, self._takes, self._others)
        except SignError as error:
            raise TakeError(f"Not kept: {error}.") from error
        self._takes += (take,)
        # The takes of a sign that is being redone give way one at a time, in case the lesson is cut short.
        old = self._before.takes[len(self._takes) :] if self._before and len(self._takes) < TAKES_WANTED else ()
        sign = Sign(prompt, self._takes + old, self._is_command)
        store.update(self._profile, lambda profile: profile.with_sign(sign))
        return f"Kept take {len(self._takes)}."


class BurstCourse(Course):
    """Saves FOLDER/<label>/<burst>-<picture>.jpg, and never over an earlier burst."""

    instruction = "Hold the shape, and slowly turn the hand a little"
    take_seconds = 3.0
    is_still = True

    def __init__(self, folder: Path, labels: Sequence[str], finder: HandFinder, typed: Mapping[str, str] = {}) -> None:
        self.prompts, self.typed = list(labels), typed
        self._folder, self._tracker = folder, Tracker(finder)
        self.begin_take("")

    def begin_take(self, prompt: str) -> None:
        self._pictures: list[bytes] = []
        self._due = -np.inf

    def see(self, rgb: np.ndarray, seconds: float, recording: bool) -> Hand | None:
        hand = self._tracker.update(rgb, seconds, spelling=recording)
        if hand and recording and seconds >= self._due and len(self._pictures) < PICTURES_A_BURST:
            self._due = seconds + 0.9 * self.take_seconds / PICTURES_A_BURST
            self._pictures.append(cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))[1].tobytes())
        return hand

    def keep(self, prompt: str) -> str:
        if len(self._pictures) < PICTURES_A_BURST // 2:
            raise TakeError(_NO_HAND)
        folder = self._folder / folder_name(prompt)
        burst = next(number for number in itertools.count(1) if not any(folder.glob(f"{number:03}-*")))
        for number, picture in enumerate(self._pictures, 1):
            write_atomically(folder / f"{burst:03}-{number:02}.jpg", picture)
        return f"Saved {len(self._pictures)} pictures of {self.title(prompt)}."
