"""What the signer says with one tap: phrases.txt in the state folder, one a line."""

from pathlib import Path

from handspell.errors import HandspellError
from handspell.revisions import editing
from handspell.state import state_dir, write_atomically
from handspell.text import printable, read_text

MAX_PHRASES, MAX_CHARACTERS, MAX_BYTES = 100, 500, 200_000
STARTERS = (
    "I am Deaf. Speak normally, and this will caption you.",
    "Please say that again.",
    "Please write that down.",
    "One moment, please.",
    "I need an interpreter.",
    "Thank you.",
)


def phrases_path() -> Path:
    return state_dir() / "phrases.txt"


def parse_phrases(text: str) -> tuple[str, ...]:
    phrases = tuple(dict.fromkeys(printable(" ".join(line.split())) for line in text.splitlines() if line.strip()))
    if len(phrases) > MAX_PHRASES or any(len(phrase) > MAX_CHARACTERS for phrase in phrases):
        raise HandspellError(
            f"{phrases_path().name}: the limit is {MAX_PHRASES} phrases of {MAX_CHARACTERS} characters."
        )
    return phrases


def load_phrases() -> tuple[str, ...]:
    text = read_text(phrases_path(), MAX_BYTES)
    return STARTERS if text is None else parse_phrases(text)


def save_phrases(text: str, seen: str | None = None) -> None:
    """Raises StaleError if `seen` is not the file's revision, unless the file says this already."""
    if (phrases := parse_phrases(text)) != load_phrases():
        with editing(phrases_path(), seen):
            write_atomically(phrases_path(), "".join(f"{phrase}\n" for phrase in phrases))
