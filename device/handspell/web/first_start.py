"""How far a new box has come. One that was paired at a terminal has no such file, and is past both steps."""

from pathlib import Path
from typing import Literal

import msgspec

from handspell.revisions import editing
from handspell.state import state_dir, write_atomically


class Progress(msgspec.Struct, frozen=True):
    claimed: bool = True
    """An owner has opened the page."""
    guided: bool = True
    """The guided set-up was finished, or skipped."""
    version: Literal[1] = 1


def _path() -> Path:
    return state_dir() / "first-start.json"


def load_progress() -> Progress:
    try:
        return msgspec.json.decode(_path().read_bytes(), type=Progress)
    except (OSError, msgspec.DecodeError):
        return Progress()


def note_progress(**steps: bool) -> None:
    with editing(_path()):
        before = load_progress()
        if (after := msgspec.structs.replace(before, **steps)) != before:
            write_atomically(_path(), msgspec.json.encode(after))
