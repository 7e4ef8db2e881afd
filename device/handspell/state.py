"""Where settings, words and profiles live, and how they are saved so that a pulled plug loses nothing."""

import contextlib
import glob
import os
import sys
import tempfile
import time
from pathlib import Path

import click

from handspell.errors import HandspellError

INSTALLED = Path("/var/lib/handspell")
INSTALLED_RUNTIME = Path("/run/handspell")
PERMISSION_FIX = "Run `sudo usermod -aG handspell $USER` and log in again, or use sudo."
_ABANDONED_SECONDS = 60


class StateError(HandspellError):
    """The state folder cannot be read or written."""


def state_dir() -> Path:
    """$HANDSPELL_HOME, else the installed service's folder, else the user's own. It may not exist yet."""
    if chosen := os.environ.get("HANDSPELL_HOME"):
        return Path(chosen).expanduser()
    if not INSTALLED.is_dir():
        return Path(click.get_app_dir("handspell"))
    if not os.access(INSTALLED, os.R_OK | os.X_OK):
        raise StateError(f"You may not open the service's folder, {INSTALLED}. {PERMISSION_FIX}")
    return INSTALLED


def runtime_dir() -> Path:
    """Where a running service can be reached. Once installed this is in RAM, so a full disk does not matter."""
    folder = state_dir()
    return INSTALLED_RUNTIME if folder == INSTALLED else folder


def write_atomically(path: Path, content: bytes | str) -> None:
    """After any failure or power cut, `path` holds either all of its old content or all of the new."""
    try:
        path = path.resolve()
        _make_folder(path.parent)
        _remove_abandoned_drafts(path)
        _replace(path, content.encode() if isinstance(content, str) else content)
    except OSError as error:
        fix = f" {PERMISSION_FIX}" if isinstance(error, PermissionError) and path.is_relative_to(INSTALLED) else ""
        raise StateError(f"Cannot save {path}: {error.strerror}.{fix}") from error


def make_folder(folder: Path) -> None:
    """One that the service and its owner can both use."""
    try:
        _make_folder(folder)
    except OSError as error:
        raise StateError(f"Cannot make {folder}: {error.strerror}.") from error


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
        if folder.is_relative_to(INSTALLED):
            folder.chmod(0o2770)


def _replace(path: Path, content: bytes) -> None:
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.", suffix=".draft")
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            # The service and its owner are different users, who share the installed folder through its group.
            os.fchmod(descriptor, 0o660 if path.is_relative_to(INSTALLED) else 0o600)
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if sys.platform != "win32":  # Windows cannot open a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _remove_abandoned_drafts(path: Path) -> None:
    for draft in path.parent.glob(f".{glob.escape(path.name)}.*.draft"):
        with contextlib.suppress(FileNotFoundError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
