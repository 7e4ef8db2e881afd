"""An update, from the request to its outcome. It runs in a unit of its own, which outlasts the helper's restart.

The release's own install.sh builds it beside the running one, tries it, switches, and rolls back.
"""

import contextlib
import shutil
import subprocess
import tempfile
from importlib.metadata import version
from io import BufferedIOBase
from pathlib import Path

import msgspec

from handspell.errors import HandspellError
from handspell.state import write_atomically
from handspell.system import releases
from handspell.system.actions import HelperError, Update, UpdateFromFile, UpdateFromGit
from handspell.system.machine import Places, run
from handspell.text import printable

UNIT = "handspell-update.service"
SPARE_BYTES = 200_000_000
_INTERRUPTED = "The update was interrupted. The box has kept a version that works."


def progress(places: Places) -> Update:
    update = _recorded(places)
    if update.state != "running" or _is_running():
        return update
    if _recorded(places).state == "running":  # Unless it has ended just now.
        _end(places, Update("failed", _INTERRUPTED))
    return _recorded(places)


def begin(request: UpdateFromFile | UpdateFromGit, content: BufferedIOBase, places: Places) -> None:
    if _is_running():
        raise HelperError("An update is already under way.")
    releases.trusted_keys(places)
    inbox = places.state / "inbox"
    shutil.rmtree(inbox, ignore_errors=True)
    inbox.mkdir(mode=0o700)
    try:
        if isinstance(request, UpdateFromFile):
            _receive(content, request.size, inbox / "release")
        else:
            (inbox / "url").write_text(request.url)
        _record(places, Update("running", "Checking the release."))
        run("systemctl", "start", UNIT)
    except BaseException:
        shutil.rmtree(inbox)
        raise


def perform(places: Places) -> None:
    inbox = places.state / "inbox"
    try:
        # The unit's /var/tmp is on the card, and is emptied however the unit ends.
        with tempfile.TemporaryDirectory() as work:
            outcome = Update("done", f"Updated to version {_install(inbox, Path(work), places)}.")
    except HandspellError as error:
        outcome = Update("failed", printable(str(error)))
    except OSError as error:
        outcome = Update("failed", f"The update stopped: {error.strerror}.")
    _end(places, outcome)


def _end(places: Places, outcome: Update) -> None:
    shutil.rmtree(places.state / "inbox", ignore_errors=True)
    _record(places, outcome)


def _install(inbox: Path, work: Path, places: Places) -> str:
    keys, archive, installed = releases.trusted_keys(places), inbox / "release", version("handspell")
    if archive.exists():
        releases.verify_file(archive, keys, work)
    else:
        releases.fetch_from_git((inbox / "url").read_text(), archive, keys, work)
    new = releases.unpack(archive, work / "source", installed)
    archive.unlink()
    _record(places, Update("running", f"Installing version {new}. This takes several minutes."))
    if subprocess.run([work / "source/install.sh", "--appliance"], stdin=subprocess.DEVNULL).returncode:
        raise HelperError(f"Version {new} could not be built, or did not start. The box has kept {installed}.")
    return new


def _receive(content: BufferedIOBase, size: int, path: Path) -> None:
    if shutil.disk_usage(path.parent).free < 2 * size + SPARE_BYTES:
        raise HelperError("The card is too full for that update.")
    with path.open("wb") as file:
        while size and (chunk := content.read(min(size, 1 << 18))):
            size -= file.write(chunk)
    if size:
        raise HelperError("Only a part of the file arrived.")


def _is_running() -> bool:
    state = run("systemctl", "show", "--value", "--property=ActiveState", UNIT).strip()
    return state not in ("inactive", "failed")


def _recorded(places: Places) -> Update:
    with contextlib.suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode((places.state / "update.json").read_bytes(), type=Update)
    return Update()


def _record(places: Places, update: Update) -> None:
    write_atomically(places.state / "update.json", msgspec.json.encode(update))
