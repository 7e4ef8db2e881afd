"""The joints of the last few words, in case one of them is corrected. They are held in memory only."""

import contextlib
from collections.abc import Sequence
from dataclasses import replace

from handspell.clips.replay import HandLog
from handspell.events import Event, Word
from handspell.profiles.words import WordError, WordTake, word_take
from handspell.reader import Reader

WORDS_KEPT = 100
_FRAMES_KEPT = 2000


class RecentWords:
    def __init__(self) -> None:
        self._log = HandLog(_FRAMES_KEPT)
        self._words: dict[int, WordTake] = {}

    def see(self, reader: Reader, seconds: float, events: Sequence[Event]) -> None:
        self._log.see(reader, seconds, events)

    def add(self, word: Word) -> None:
        with contextlib.suppress(WordError):  # One that took too long teaches nothing.
            if word.letters:
                self._words[word.id] = word_take(word.text, self._log.cut(word.start))
        if len(self._words) > WORDS_KEPT:
            del self._words[next(iter(self._words))]

    def clear(self) -> None:
        self._log.clear()
        self._words.clear()

    def text_of(self, word_id: int) -> str:
        """As it was read."""
        take = self._words.get(word_id)
        return take.text if take else ""

    def take(self, word_id: int, text: str) -> WordTake | None:
        """None if the word is gone, or if the text is what was read: accepting a word is no proof of it."""
        if (take := self._words.get(word_id)) and text != take.text:
            with contextlib.suppress(WordError):
                return replace(take, text=text)
        return None


def letters_put_right(read: str, word: WordTake) -> list[str]:
    from rapidfuzz.distance import Levenshtein  # Not before it is needed, as it takes 3 MB.

    changed = (word.text[edit.dest_pos] for edit in Levenshtein.editops(read, word.text) if edit.tag != "delete")
    return [label for label in dict.fromkeys(changed) if any(form.label == label for form in word.forms)]
