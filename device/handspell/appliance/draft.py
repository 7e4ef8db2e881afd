"""The line that the signer is building. None of it has been said or sent."""

from handspell.events import Word

MAX_WORDS = 100


class Draft:
    def __init__(self) -> None:
        self.words: list[Word] = []

    @property
    def text(self) -> str:
        return " ".join(word.text + "?" * (word.kind == "unsure") for word in self.words)

    def add(self, word: Word) -> None:
        """A full line takes no more: losing its start could turn its sense."""
        if len(self.words) < MAX_WORDS:
            self.words.append(word)

    def drop_last(self) -> None:
        del self.words[-1:]

    def take(self) -> list[Word]:
        words, self.words = self.words, []
        return words
