"""Saves the voice and the word list from the page, keeping whatever else the user has written in their files."""

import dataclasses
import functools
from typing import Any

from handspell.appliance.settings import SpeechSettings
from handspell.errors import HandspellError
from handspell.state import write_atomically
from handspell.user_words import load_words, parse_words, words_path

SPEECH_KEYS = ("voice", "rate", "volume")


@functools.cache
def voices() -> dict[str, str]:
    """The name of each of espeak-ng's voices, by the code that the setting takes."""
    from espeakng import ESpeakNG

    try:
        return {voice["language"]: voice["voice_name"].replace("_", " ").strip() for voice in ESpeakNG().voices}
    except OSError:
        return {}


def check_speech(changes: dict[str, Any]) -> None:
    rules = {field.name: field.metadata for field in dataclasses.fields(SpeechSettings)}
    for name, value in changes.items():
        if name not in SPEECH_KEYS:
            raise HandspellError(f"The page can set only {', '.join(SPEECH_KEYS)}.")
        if not rules[name]["accepts"](value):
            raise HandspellError(f"The {name} must be {rules[name]['allowed']}.")
        if name == "voice" and value not in voices():
            raise HandspellError("The voice must be one of `espeak-ng --voices`.")


def read_words() -> str:
    load_words()  # Names what is wrong with a file that cannot be shown.
    return words_path().read_text(encoding="utf-8-sig") if words_path().exists() else ""


def save_words(text: str) -> tuple[str, ...]:
    load_words()  # A file that the page could not show must not be replaced by it.
    write_atomically(words_path(), text.encode(errors="replace"))
    return parse_words(text)
