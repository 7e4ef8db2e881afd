"""Saves the voice and the word list from the page, keeping whatever else the user has written in their files."""

import functools
from typing import Any

from handspell.appliance.settings import checked_value
from handspell.errors import HandspellError
from handspell.hardware.speaker import SpeechError
from handspell.revisions import editing
from handspell.speech import voice
from handspell.state import write_atomically
from handspell.user_words import MAX_BYTES, parse_words, words_path, words_text

SPEECH_KEYS = ("voice", "natural", "rate", "volume")


@functools.cache
def voices() -> dict[str, str]:
    """The voices to offer: none without espeak-ng."""
    try:
        return voice.voices()
    except SpeechError:
        return {}


def check_speech(changes: dict[str, Any]) -> None:
    for name, value in changes.items():
        if name not in SPEECH_KEYS:
            raise HandspellError(f"The page can set only {', '.join(SPEECH_KEYS)}.")
        if checked_value("speech", name, value) != value:
            raise HandspellError(f"The {name} must be {'in lower case' if name == 'natural' else 'a number'}.")
        if name == "voice" and value not in voices():
            raise HandspellError("The voice must be one of `espeak-ng --voices`.")


def read_words() -> str:
    return words_text()


def save_words(text: str, seen: str | None = None) -> tuple[str, ...]:
    """Raises StaleError if `seen` is not the file's revision, unless the file says this already."""
    path, content = words_path(), text.encode(errors="replace")
    if len(content) > MAX_BYTES:
        raise HandspellError(f"The word list is larger than the limit of {MAX_BYTES // 1_000_000} MB.")
    # Reading first also keeps a file that the page could not show from being replaced by it.
    if words_text() != text:
        with editing(path, seen):
            write_atomically(path, content)
    return parse_words(text)
