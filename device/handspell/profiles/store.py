"""Profiles on disk, one file each in the state folder. A file that cannot be read is never written over."""

import unicodedata
from collections.abc import Callable
from pathlib import Path

from handspell.labels import clean_label
from handspell.profiles.encoding import MAX_BYTES, decode, encode
from handspell.profiles.profile import Profile, ProfileError
from handspell.revisions import editing, revision
from handspell.state import state_dir, write_atomically
from handspell.text import is_one_line

MAX_NAME_CHARACTERS = 50
SUFFIX = ".json"


def clean_name(name: str, of: str = "profile") -> str:
    """In the case that it was typed in, which is shown, and is otherwise ignored."""
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if len(name) > MAX_NAME_CHARACTERS or not is_one_line(name) or name[0] == "." or {"/", "\\"} & set(name):
        raise ProfileError(
            f"{name[:MAX_NAME_CHARACTERS]!r} cannot name a {of}. "
            f"Use 1 to {MAX_NAME_CHARACTERS} characters, with no slash, and no dot at the start."
        )
    return name


def path_of(name: str) -> Path:
    """A file that was copied in may have capitals, or a name that a new profile could not have."""
    return files().get(clean_label(name)) or state_dir() / "profiles" / (clean_name(name) + SUFFIX)


def revision_of(name: str) -> str:
    """For `update` and `delete`, which raise StaleError if it is no longer what their caller has `seen`."""
    return revision(path_of(name))


def names() -> list[str]:
    return sorted(files())


def exists(name: str) -> bool:
    return clean_label(name) in files()


def title(name: str) -> str:
    """As it was first typed."""
    return unicodedata.normalize("NFC", path_of(name).stem)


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
    path = path_of(name)
    if clean_label(name) not in (known := names()):
        others = f"The profiles are: {', '.join(known)}." if known else "Make one with `handspell teach`."
        raise ProfileError(f"There is no profile called {name!r}. {others}")
    return path


def load(name: str) -> Profile:
    path = existing_path(name)
    return decode(read_file(path), path)


def load_or_new(name: str) -> Profile:
    return load(name) if exists(name) else Profile()


def update(name: str, change: Callable[[Profile], Profile], seen: str | None = None) -> Profile:
    """Changes what is on disk now, so that the page and a command cannot undo each other's work."""
    with editing(path_of(name), seen):
        profile = change(load_or_new(name))
        write_atomically(path_of(name), encode(profile))
    return profile


def add(name: str, content: bytes, source: object) -> None:
    """Imports an exported profile. `source` is what to call it in a refusal."""
    profile = decode(content, source)
    with editing(path_of(name)):
        if exists(name):
            raise ProfileError(f"There is already a profile called {name!r}. Choose another name, or delete it first.")
        write_atomically(path_of(name), encode(profile))


def delete(name: str, seen: str | None = None) -> None:
    """Does not read the file, which may be damaged."""
    path = existing_path(name)
    with editing(path, seen):
        try:
            path.unlink()
        except OSError as error:
            raise ProfileError(f"Cannot delete {path}: {error.strerror}.") from error
