"""Lets a conversation outlast a restart. The file names the conversation, and holds none of its words."""

import contextlib
import hashlib
from pathlib import Path
from typing import Literal

import msgspec

from handspell.errors import HandspellError
from handspell.state import state_dir, write_atomically
from handspell.web.pairing import Pairing


class Bookmark(msgspec.Struct, frozen=True):
    series: str
    """What every ref in the conversation begins with."""
    began: int
    """The number of the message after which the conversation began."""
    run_began: int
    keys: str = ""
    """A digest, so that a link renewed while the box was off ends the conversation too."""
    version: Literal[1] = 1


def bookmark_path() -> Path:
    return state_dir() / "conversation.json"


def load_bookmark(pairing: Pairing | None) -> Bookmark | None:
    try:
        bookmark = msgspec.json.decode(bookmark_path().read_bytes(), type=Bookmark)
    except (OSError, HandspellError, msgspec.DecodeError):
        return None
    return bookmark if pairing and bookmark.keys == _digest(pairing) else None


def save_bookmark(bookmark: Bookmark | None, pairing: Pairing | None) -> bool:
    """False if it is not on disk, and a restart would end the conversation."""
    if bookmark and pairing:
        with contextlib.suppress(HandspellError):
            content = msgspec.json.encode(msgspec.structs.replace(bookmark, keys=_digest(pairing)))
            write_atomically(bookmark_path(), content)
            return True
    with contextlib.suppress(OSError, HandspellError):
        bookmark_path().unlink()
    return False


def _digest(pairing: Pairing) -> str:
    return hashlib.sha256(f"{pairing.owner_key} {pairing.viewer_key}".encode()).hexdigest()
