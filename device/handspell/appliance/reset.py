"""Erases everything personal, so that the box can be given away. Once begun, a power cut only delays it."""

import logging
import shutil
from pathlib import Path

from handspell.errors import HandspellError
from handspell.revisions import stamp
from handspell.state import state_dir, write_atomically
from handspell.system import client
from handspell.system.actions import Erase, Restart

# The speech models are the same on every box, and cannot be fetched again without the internet.
_KEPT = ("speech", ".lock")
log = logging.getLogger(__name__)


def begin_reset() -> None:
    """The restart clears the memory, and then `finish_reset` does the rest."""
    write_atomically(_marker(), "")
    try:
        client.ask(Restart())
    except HandspellError:
        _marker().unlink()
        raise
    _erase_files()


def finish_reset() -> None:
    """At the start, before anything is read."""
    if not stamp(_marker()):
        return
    _erase_files()
    try:
        client.ask(Erase())
    except HandspellError as error:
        log.warning("The Wi-Fi networks were not erased: %s", error)
    # Even so: or the next start would erase what the next owner has saved.
    _marker().unlink()


def _marker() -> Path:
    return state_dir() / "erasing"


def _erase_files() -> None:
    for path in list(state_dir().iterdir()):
        if path == _marker() or path.name in _KEPT:
            continue
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path, onexc=lambda *_: log.warning("A file could not be erased."))
        else:
            path.unlink(missing_ok=True)
