"""The labels of letters and signs, as folders, tables and profiles give them."""

import re
import string
import unicodedata
from collections.abc import Iterable

NO_LETTER_LABELS = ("none", "other", "nothing")
MOVING_LETTERS = ("j", "z")
# One public set invents gestures for a space and a delete.
NOT_STILL_LABELS = (*MOVING_LETTERS, "space", "del")


def clean_label(label: str) -> str:
    """macOS saves an accent as a character of its own."""
    return " ".join(unicodedata.normalize("NFC", label).lower().split())


def folder_name(label: str) -> str:
    """Escapes, as in a web address, what some file system would refuse or hide."""
    return re.sub(r'^\.|[\x00-\x1f/\\:*?"<>|%]', lambda match: f"%{ord(match[0]):02X}", label)


def is_asl(labels: Iterable[str]) -> bool:
    """Most of A to Z, and nothing that ASL lacks."""
    others = set(labels) - {*string.digits, *NO_LETTER_LABELS, *NOT_STILL_LABELS}
    return others <= set(string.ascii_lowercase) and len(others) >= 20
