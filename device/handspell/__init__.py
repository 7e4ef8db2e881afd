"""Reads American Sign Language fingerspelling from pictures."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from handspell.photo import PhotoReader
    from handspell.reader import Reader

__all__ = ["PhotoReader", "Reader"]
_HOMES = {"PhotoReader": "handspell.photo", "Reader": "handspell.reader"}


def __getattr__(name: str) -> Any:
    """Loads LiteRT and OpenCV on first use, which commands such as `--help` never make."""
    if name not in _HOMES:
        raise AttributeError(f"module 'handspell' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)
