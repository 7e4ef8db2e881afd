"""Photos and videos on disk: finding them, decoding them, and writing what was read from them."""

from os import PathLike
from pathlib import Path

from handspell.errors import HandspellError

FilePath = str | PathLike[str]
DEMO_CLIP = Path(__file__).parents[1] / "assets" / "demo.mp4"


class MediaError(HandspellError):
    """A file that cannot be read or written. The message is the file's name, then the cause."""

    def __init__(self, path: FilePath, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class UnrecognisedError(MediaError):
    """One decoder cannot tell what the file is. Another may."""
