"""Expands the paths that a user gives into the files to read."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from handspell.media import MediaError
from handspell.media.files import describe

# Such a file that cannot be read is a failure, because passing over it would lose a recording.
_MEDIA_SUFFIX = re.compile(
    r"\.(jpe?g|jfif|a?png|webp|gif|bmp|tiff?|hei[cf]|hif|avif"
    r"|mp4|m4v|mov|3gp|webm|mkv|avi|wmv|flv|mpe?g|m2?ts|ogv|h26[45]|hevc)$",
    re.IGNORECASE,
)
_SYSTEM_NAMES = {"thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "@eadir", "$recycle.bin", "lost+found"}


@dataclass(frozen=True)
class Input:
    path: str  # As given, or the folder as given with the rest joined on.
    in_folder: Path | None = None  # Its place within the folder that was given, if one was.
    problem: MediaError | None = None  # Why a folder gave no files.

    @property
    def incidental(self) -> bool:
        """Lies in a folder and is not named like a photo or video, so it is no failure if it proves not to be one."""
        return self.in_folder is not None and self.problem is None and not _MEDIA_SUFFIX.search(self.path)


def find_inputs(paths: Iterable[str]) -> list[Input]:
    """Each path in turn, with a folder replaced by all that is under it."""
    inputs = []
    for path in paths:
        if not os.path.isdir(path):  # noqa: PTH112 (Path takes "" for ".", and raises on a name too long)
            inputs.append(Input(path))
            continue
        found = list(_walk(path, Path(), set()))
        inputs += found or [Input(path, Path(), MediaError(path, "the folder has no photos or videos"))]
    return inputs


def natural_key(name: str) -> list[str | int]:
    """Sorts clip2 before clip10, in any letter case."""
    return [int(part) if index % 2 else part for index, part in enumerate(re.split(r"(\d+)", name.casefold()))]


def _walk(folder: str, place: Path, visited: set[Path]) -> Iterator[Input]:
    try:
        real = Path(folder).resolve()
        if real in visited:  # Links can form a loop.
            return
        visited.add(real)
        entries = sorted(os.scandir(folder), key=lambda entry: (natural_key(entry.name), entry.name))
    except OSError as error:
        yield Input(folder, place, MediaError(folder, describe(error)))
        return
    for entry in entries:
        if entry.name.startswith(".") or entry.name.lower() in _SYSTEM_NAMES:
            continue
        if os.path.isdir(entry.path):  # noqa: PTH112
            yield from _walk(entry.path, place / entry.name, visited)
        else:
            yield Input(entry.path, place / entry.name)
