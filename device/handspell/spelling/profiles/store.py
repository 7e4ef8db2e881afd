"""Profiles on disk, one file each in the state folder. A file that cannot be read is never written over."""

import contextlib
import fcntl
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from handspell.dataset import clean_label
from handspell.spelling.profiles.encoding import MAX_BYTES, decode, encode
from handspell.spelling.profiles.profile import Profile, ProfileError
from handspell.state import state_dir, write_atomically

MAX_NAME_CHARACTERS = 50
SUFFIX = ".json"


def clean_name(name: str, of: str = "profile") -> str:
    name = clean_label(name)
    if not 0 < len(name) <= MAX_NAME_CHARACTERS or not name.isprintable() or name[0] == "." or {"/", "\\"} & set(name):
        raise ProfileError(
            f"{name[:MAX_NAME_CHARACTERS]!r} cannot name a {of}. "
            f"Use 1 to {MAX_NAME_CHARACTERS} characters, with no slash, and no dot at the start."
        )
    return name


def path_of(name: str) -> Path:
    """A file that was copied in may have capitals."""
    name = clean_name(name)
    return files().get(name) or state_dir() / "profiles" / (name + SUFFIX)


def names() -> list[str]:
    return sorted(files())


def files() -> dict[str, Path]:
    paths = sorted((state_dir() / "profiles").glob(f"[!.]*{SUFFIX}"))
    return {clean_label(path.stem): path for path in paths}


def read_file(path: Path) -> bytes:
    """Enough to tell that a file is too large, and no more."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ProfileError(f"{path}: {error.strerror}") from error


def existing_path(name: str) -> Path:
    if clean_name(name) not in (known := names()):
        others = f"The profiles are: {', '.join(known)}." if known else "Make one with `handspell teach`."
        raise ProfileError(f"There is no profile called {name!r}. {others}")
    return path_of(name)


def load(name: str) -> Profile:
    path = existing_path(name)
    return decode(read_file(path), path)


def load_or_new(name: str) -> Profile:
    return load(name) if clean_name(name) in names() else Profile()


def update(name: str, change: Callable[[Profile], Profile]) -> Profile:
    """Changes what is on disk now, so that the page and a command cannot undo each other's work."""
    with _locked():
        profile = change(load_or_new(name))
        write_atomically(path_of(name), encode(profile))
    return profile


def add(name: str, content: bytes, source: object) -> None:
    """Imports an exported profile. `source` is what to call it in a refusal."""
    profile = decode(content, source)
    with _locked():
        if clean_name(name) in names():
            raise ProfileError(f"There is already a profile called {name!r}. Choose another name, or delete it first.")
        write_atomically(path_of(name), encode(profile))


def delete(name: str) -> None:
    path = existing_path(name)
    try:
        path.unlink()
    except OSError as error:
        raise ProfileError(f"Cannot delete {path}: {error.strerror}.") from error


@contextlib.contextmanager
def _locked() -> Iterator[None]:
    """Locks the folder itself, once there is one: a lock file would need an owner that both users can work with."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            folder = os.open(state_dir() / "profiles", os.O_RDONLY)
            stack.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
        yield
