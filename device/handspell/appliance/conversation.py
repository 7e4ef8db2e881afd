"""The words of the present conversation, as the display and Repeat need them. For the frame thread."""

import dataclasses
from dataclasses import dataclass
from typing import Any, NamedTuple

from handspell.events import Event, Word

MAX_WORDS = 1000


@dataclass(frozen=True)
class Correction(Event):
    """The owner's text for the word with this `id`. If it is empty, the word was removed."""

    id: int


@dataclass(frozen=True)
class Withdrawal(Correction):
    """The button has taken back a word that it accepted. Every other correction comes from the page."""


@dataclass(frozen=True)
class Revised(Word):
    """An unsure word that listeners have had before, now accepted as a `word`, or put back after it was removed."""


class Shown(NamedTuple):
    word: Word
    """Its text is empty if it was removed."""
    spelled: bool
    """False for written text: a phrase, or a typed correction."""


class Conversation:
    def __init__(self) -> None:
        self.active_at: float | None = None
        """The time of the last word or reply. None between conversations."""
        self._words: dict[tuple[int, float], Shown] = {}

    def add(self, word: Word, now: float) -> None:
        self._words[_identity(word)] = Shown(word, spelled=bool(word.letters))
        self.active_at = now
        if len(self._words) > MAX_WORDS:
            del self._words[next(iter(self._words))]

    def revise(self, word: Word, text: str, spelled: bool, accept: bool) -> Event:
        """Gives the event that tells listeners. `word` is as it was, and need not be among those kept here."""
        known = self._words.get(_identity(word))
        word = known.word if known else word
        fields: dict[str, Any] = vars(word) | {"text": text, "kind": "word" if accept else word.kind}
        if known:
            self._words[_identity(word)] = Shown(Word(**fields), spelled)
        if text and word.kind == "unsure":
            revised = Revised(**fields)
            return revised if spelled else dataclasses.replace(revised, letters=())
        return Correction("correction", text, word.time, word.id)

    def withdraw(self, word: Word) -> Withdrawal:
        self._words.pop(_identity(word), None)
        return Withdrawal("correction", "", word.time, word.id)

    def last(self, *kinds: str) -> Shown | None:
        return next(
            (each for each in reversed(self._words.values()) if each.word.text and each.word.kind in kinds), None
        )

    def end(self) -> None:
        self._words.clear()
        self.active_at = None


def _identity(word: Word) -> tuple[int, float]:
    """A new reader numbers its words afresh, so an id alone could name two."""
    return word.id, word.start
