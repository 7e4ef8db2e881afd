"""Gives another command sole use of the camera and pins for as long as it keeps a socket open.

The kernel closes the socket however the borrower ends, so the service always gets them back. Windows has no such
sockets and no service, so there a second command finds the camera busy.
"""

import contextlib
import logging
import socket
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from handspell.appliance.capture import LOADING_SECONDS, SILENT_SECONDS
from handspell.errors import HandspellError
from handspell.state import PERMISSION_FIX, runtime_dir

if TYPE_CHECKING:
    from handspell.appliance.service import Service

# The installer asks straight after a start, when the service may still be opening the camera.
RELEASE_SECONDS = LOADING_SECONDS + SILENT_SECONDS
_ASK, _GRANTED, _BUSY, _STUCK = b"?", b"+", b"=", b"!"
log = logging.getLogger(__name__)


class HardwareLockError(HandspellError):
    """A service is running, and did not hand over the hardware."""


def socket_path() -> Path:
    return runtime_dir() / "hardware.sock"


@contextlib.contextmanager
def acquire_hardware() -> Iterator[bool]:
    """The camera, pins, display and speaker are free inside this block. Yields whether a service had them.

    Close whatever you open before the block ends.
    """
    if sys.platform == "win32":
        yield False
        return
    with socket.socket(socket.AF_UNIX) as channel:
        channel.settimeout(RELEASE_SECONDS + 2)
        running = _connect(channel)
        if running:
            _ask(channel)
        yield running


def _connect(channel: socket.socket) -> bool:
    try:
        channel.connect(str(socket_path()))
    except PermissionError as error:
        raise HardwareLockError(f"You may not borrow the camera from the running service. {PERMISSION_FIX}") from error
    except OSError:
        return False
    return True


def _ask(channel: socket.socket) -> None:
    try:
        channel.sendall(_ASK)
        answer = channel.recv(1)
    except OSError:
        answer = _STUCK
    if answer == _BUSY:
        raise HardwareLockError("Another handspell command is using the camera. Wait for it to finish.")
    if answer != _GRANTED:
        raise HardwareLockError("The service did not let go of the camera. Run `sudo systemctl restart handspell`.")


@contextlib.contextmanager
def serving_lock(service: "Service", take_over: bool) -> Iterator[None]:
    """Answers borrowers, unless another service does so already and `take_over` is false."""
    if sys.platform == "win32":
        yield
        return
    with contextlib.ExitStack() as stack:
        try:
            with socket.socket(socket.AF_UNIX) as probe:
                taken = not take_over and _connect(probe)
            if not taken:
                server = stack.enter_context(_listening(socket_path()))
                threading.Thread(target=_accept, args=(server, service), name="hardware lock", daemon=True).start()
        except (OSError, HardwareLockError) as error:
            log.warning("Other commands will not be able to borrow the camera: %s", error)
        yield


@contextlib.contextmanager
def _listening(path: Path) -> Iterator[socket.socket]:
    if sys.platform == "win32":
        raise NotImplementedError
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(path))
        path.chmod(0o660)
        ours = path.stat().st_ino
        server.listen()
        try:
            yield server
        finally:
            with contextlib.suppress(OSError):
                if path.stat().st_ino == ours:
                    path.unlink()
                server.shutdown(socket.SHUT_RDWR)  # Wakes the thread in `accept`.


def _accept(server: socket.socket, service: "Service") -> None:
    lock = threading.Lock()
    with contextlib.suppress(OSError):
        while True:
            threading.Thread(target=_grant, args=(server.accept()[0], service, lock), daemon=True).start()


def _grant(channel: socket.socket, service: "Service", lock: threading.Lock) -> None:
    with channel, contextlib.suppress(OSError):
        if channel.recv(1) != _ASK:
            return
        if not lock.acquire(timeout=1):  # The last borrower may be just leaving.
            channel.sendall(_BUSY)
            return
        try:
            channel.sendall(_GRANTED if service.suspend(RELEASE_SECONDS) else _STUCK)
            channel.recv(1)
        finally:
            service.resume()
            lock.release()
