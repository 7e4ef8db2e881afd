"""What a person has taught, as plain data that depends on no model."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from handspell.errors import HandspellError
from handspell.labels import clean_label
from handspell.signs.sign import MAX_SIGNS, Sign

MAX_LABELS = 200
MAX_LABEL_CHARACTERS = 40
MAX_TAKES_A_LABEL = 40
MAX_FRAMES_A_TAKE = 10
_MAX_CORRECTIONS_A_LABEL = 10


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

    def __post_init__(self) -> None:
        if len(self.labels) > MAX_LABELS or len(self.letters) > MAX_LABELS * MAX_TAKES_A_LABEL:
            raise ProfileError(f"a profile can hold at most {MAX_LABELS} letters, of {MAX_TAKES_A_LABEL} takes each")
        if len(self.signs) > MAX_SIGNS:
            raise ProfileError(f"a profile can hold at most {MAX_SIGNS} signs")

    @property
    def labels(self) -> list[str]:
        return sorted({take.label for take in self.letters})

    @property
    def last_correction(self) -> int:
        """0 if there is none to undo."""
        return max((take.correction for take in self.letters), default=0)

    def sign(self, text: str) -> Sign | None:
        return next((sign for sign in self.signs if clean_label(sign.text) == clean_label(text)), None)

    def with_letters(self, takes: Iterable[LetterTake]) -> "Profile":
        """These take the place of all that was known of their letters."""
        takes = tuple(takes)
        redone = {take.label for take in takes}
        return replace(self, letters=(*(take for take in self.letters if take.label not in redone), *takes))

    def with_correction(self, takes: Iterable[LetterTake]) -> "Profile":
        """Old corrections give way to new ones, and never push out a take that was shown on purpose."""
        number = self.last_correction + 1
        letters = [*self.letters, *(replace(take, correction=number) for take in takes)]
        for label in {take.label for take in letters}:
            corrections = [take for take in letters if take.label == label and take.correction]
            for take in corrections[:-_MAX_CORRECTIONS_A_LABEL]:
                letters.remove(take)
        return replace(self, letters=tuple(letters))

    def without_correction(self, number: int = 0) -> "Profile":
        """By default, the last."""
        if not (number := number or self.last_correction):
            raise ProfileError("There is no correction to undo.")
        return replace(self, letters=tuple(take for take in self.letters if take.correction != number))

    def with_sign(self, sign: Sign) -> "Profile":
        return replace(self, signs=(*self.other_signs(sign.text, sign.is_command), sign))

    def without(self, text: str) -> "Profile":
        """Forgets a letter, or the sign with this phrase. Of the letter i and the phrase "I", never both."""
        sign, label = self.sign(text), clean_label(text)
        if sign and (sign.text == text or label not in self.labels):
            return replace(self, signs=tuple(other for other in self.signs if other is not sign))
        if label not in self.labels:
            raise ProfileError(f"The profile has no letter or sign called {text!r}.")
        return replace(self, letters=tuple(take for take in self.letters if take.label != label))

    def other_signs(self, text: str, is_command: bool) -> list[Sign]:
        """Those that stay if this one is taught. Raises ProfileError if it cannot be."""
        old = self.sign(text)
        if old and old.is_command != is_command:
            kind = "command" if old.is_command else "phrase"
            raise ProfileError(f"There is already a sign for the {kind} {old.text!r}. Forget it first.")
        if not old and len(self.signs) >= MAX_SIGNS:
            raise ProfileError(f"A profile can hold at most {MAX_SIGNS} signs. Forget one to make room.")
        return [sign for sign in self.signs if sign is not old]
