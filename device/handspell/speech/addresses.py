"""E-mail and web addresses, which the listener needs character by character."""

import re

from handspell.symbols import SYMBOL_NAMES

WRITTEN_ADDRESS = (
    r"(?i)(?<![\w.+@/-])"
    r"(?:[\w.+-]+@[\w-]+(?:\.[\w-]+)*"
    r"|(?:(?:https?://|www\.)[\w-]+(?:\.[\w-]+)*|(?:[\w-]+\.)+(?:com|org|net|edu|gov)\b)(?:/[\w./-]*[\w/])?)"
)
"""In a sentence it must be unmistakable, as "e.g." and "and/or" are none."""
NAMES = SYMBOL_NAMES | {"_": "underscore", "+": "plus", ":": "colon"}


def is_spelled_address(word: str) -> bool:
    """A dose such as 0.5mg or 5mg/ml is none."""
    return "@" in word or bool(re.search(r"[^\W\d]\.|\.[^\W\d]|^[^\W\d].*/", word))


def by_character(text: str, english: bool = True) -> str:
    """In another language, espeak-ng is left to name the symbols."""
    return ", ".join(NAMES.get(character, character) if english else character for character in text.lower())
