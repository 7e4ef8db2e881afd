"""What a person has taught, as plain data that depends on no model."""

from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import dataclass, replace

import numpy as np

from handspell.errors import HandspellError
from handspell.labels import clean_label
from handspell.profiles.record import MAX_PRACTICES, Practised
from handspell.profiles.words import WordTake
from handspell.signs.sign import MAX_SIGNS, Sign
from handspell.spelling.classifier import DIGIT_SHAPES
from handspell.spelling.habits import Habits

MAX_LABELS = 200
MAX_LABEL_CHARACTERS = 40
MAX_TAKES_A_LABEL = 40
MAX_FRAMES_A_TAKE = 10
MAX_WORDS = 60
_ENOUGH_FORMS = 3


class ProfileError(HandspellError):
    """A profile that is missing, damaged, too large or too new, or a change that it cannot take."""


@dataclass(frozen=True, eq=False)
class LetterTake:
    label: str
    points: np.ndarray  # (frames, 21, 3) in pixels
    correction: int = 0  # the number of the corrected word that gave it; 0 if it was shown on purpose

    def __post_init__(self) -> None:
        if not self.label.strip() or len(self.label) > MAX_LABEL_CHARACTERS:
            raise ProfileError(f"a letter's name must have 1 to {MAX_LABEL_CHARACTERS} characters")
        if self.points.shape[1:] != (21, 3) or not 1 <= len(self.points) <= MAX_FRAMES_A_TAKE:
            raise ProfileError(f"a take of a letter must hold 1 to {MAX_FRAMES_A_TAKE} hands of 21 joints")
        if not (np.abs(self.points) < 1e6).all():
            raise ProfileError("a take's joints must be in the picture")


@dataclass(frozen=True)
class Profile:
    letters: tuple[LetterTake, ...] = ()  # oldest first
    signs: tuple[Sign, ...] = ()
    words: tuple[WordTake, ...] = ()  # oldest first
    practices: tuple[Practised, ...] = ()  # likewise

    def __post_init__(self) -> None:
        if len(self.labels) > MAX_LABELS or len(self.letters) > MAX_LABELS * MAX_TAKES_A_LABEL:
            raise ProfileError(f"a profile can hold at most {MAX_LABELS} letters, of {MAX_TAKES_A_LABEL} takes each")
        if len(self.signs) > MAX_SIGNS:
            raise ProfileError(f"a profile can hold at most {MAX_SIGNS} signs")
        if len(self.words) > MAX_WORDS or len(self.practices) > MAX_PRACTICES:
            raise ProfileError(f"a profile can hold at most {MAX_WORDS} words and {MAX_PRACTICES} practices")

    @property
    def labels(self) -> list[str]:
        in_words = (form.label for word in self.words for form in word.forms)
        return sorted({*in_words, *(take.label for take in self.letters)})

    @property
    def habits(self) -> Habits:
        return self.words[-1].habits if self.words else Habits()

    @property
    def last_correction(self) -> int:
        """0 if there is none to undo."""
        return max([0, *(take.correction for take in self.letters), *(word.correction for word in self.words)])

    def sign(self, text: str) -> Sign | None:
        return next((sign for sign in self.signs if clean_label(sign.text) == clean_label(text)), None)

    def with_letters(self, takes: Iterable[LetterTake]) -> "Profile":
        """These take the place of all that was known of their letters."""
        takes = tuple(takes)
        rest = self._without_letters({take.label for take in takes})
        return replace(rest, letters=(*rest.letters, *takes))

    def with_words(self, takes: Iterable[WordTake], needed: Container[object] = ()) -> "Profile":
        """The oldest words make room, but for `needed`, and those that hold a letter of which few others are known."""
        words = [*self.words, *takes]
        while len(words) > MAX_WORDS:
            counts = Counter(form.label for word in words for form in word.forms)
            others = [word for word in words[:-1] if word not in needed] or words
            spare = (word for word in others if all(counts[x.label] > _ENOUGH_FORMS for x in word.forms))
            words.remove(next(spare, others[0]))
        return replace(self, words=tuple(words))

    def with_practice(self, practised: Practised) -> "Profile":
        return replace(self, practices=(*self.practices, practised)[-MAX_PRACTICES:])

    def without_correction(self, number: int = 0) -> "Profile":
        """By default, the last."""
        if not (number := number or self.last_correction):
            raise ProfileError("There is no correction to undo.")
        letters = tuple(take for take in self.letters if take.correction != number)
        return replace(self, letters=letters, words=tuple(word for word in self.words if word.correction != number))

    def with_sign(self, sign: Sign) -> "Profile":
        return replace(self, signs=(*self.other_signs(sign.text, sign.is_command), sign))

    def without(self, text: str) -> "Profile":
        """Forgets a letter, a word, or the sign with this phrase. Of the letter i and the phrase "I", never both."""
        sign, label = self.sign(text), clean_label(text)
        if sign and (sign.text == text or label not in self.labels):
            return replace(self, signs=tuple(other for other in self.signs if other is not sign))
        if label in self.labels:
            return self.without_letter(label)
        if not any(word.text == label for word in self.words):
            raise ProfileError(f"The profile has no letter, word or sign called {text!r}.")
        return replace(self, words=tuple(word for word in self.words if word.text != label))

    def without_letter(self, label: str) -> "Profile":
        if label not in self.labels:
            raise ProfileError(f"The profile has no letter called {label!r}.")
        return self._without_letters({label})

    def other_signs(self, text: str, is_command: bool) -> list[Sign]:
        """Those that stay if this one is taught. Raises ProfileError if it cannot be."""
        old = self.sign(text)
        if old and old.is_command != is_command:
            kind = "command" if old.is_command else "phrase"
            raise ProfileError(f"There is already a sign for the {kind} {old.text!r}. Forget it first.")
        if not old and len(self.signs) >= MAX_SIGNS:
            raise ProfileError(f"A profile can hold at most {MAX_SIGNS} signs. Forget one to make room.")
        return [sign for sign in self.signs if sign is not old]

    def _without_letters(self, labels: set[str]) -> "Profile":
        shapes = {DIGIT_SHAPES.get(label, label) for label in labels}
        words = (replace(word, forms=tuple(x for x in word.forms if x.label not in shapes)) for word in self.words)
        return replace(self, letters=tuple(x for x in self.letters if x.label not in labels), words=tuple(words))
