"""Tells whether a file in the state folder has changed, and lets one writer at a time change it."""

import contextlib
import hashlib
from collections.abc import Iterator
from pathlib import Path

from handspell.errors import HandspellError
from handspell.state import StateError, state_dir

LOCK_SECONDS = 20.0
type Stamp = tuple[int, ...] | None


class StaleError(HandspellError):
    """The file is no longer the one that the user was shown."""


def revision(path: Path) -> str:
    """A hash of the content. Take it before reading the file, so that a change in between counts as unseen."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return "none"


def stamp(path: Path | None) -> Stamp:
    """Changes when the file does, and costs no reading: for polling."""
    try:
        facts = path.stat() if path else None
    except OSError:
        return None
    return (facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns) if facts else None


@contextlib.contextmanager
def editing(path: Path, seen: str | None = None) -> Iterator[None]:
    """Keeps other threads and commands from saving meanwhile. Raises StaleError if `seen` is an older revision."""
    from filelock import FileLock

    folder = state_dir()
    with contextlib.ExitStack() as stack:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The service and its owner are different users, who share the installed folder through its group.
            stack.enter_context(FileLock(folder / ".lock", LOCK_SECONDS, mode=0o660, is_singleton=True))
        except OSError as error:
            raise StateError(f"Cannot save {path}: {error.strerror or 'another command is still saving'}.") from error
        if seen is not None and seen != revision(path):
            raise StaleError(f"Nothing was changed: {path.name} has been changed elsewhere since it was shown.")
        yield


def has_digest(path: Path, size: int, sha256: str) -> bool:
    try:
        if path.stat().st_size != size:
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == sha256
    except OSError:
        return False
