"""The box's own name and hotspot password. They are made at its first start, so no image holds them."""

import secrets
import socket
import threading
from typing import Any, Literal

import msgspec

from handspell.state import write_atomically
from handspell.system.machine import Places, run

# None that is mistaken for another on a small display.
_LETTERS = "abcdefghjkmnpqrstuvwxyz"
_STOCK_HOSTS = ("handspell", "raspberrypi")


def _random_letters(count: int) -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(count))


def new_password() -> str:
    return _random_letters(12)


class Identity(msgspec.Struct, frozen=True):
    name: str
    password: str
    stays_hotspot: bool = False
    erasing: bool = False
    """Set until an erasure is complete, so that a power cut only delays it."""
    version: Literal[1] = 1


class StoredIdentity:
    def __init__(self, places: Places) -> None:
        self._path, self._lock = places.state / "identity.json", threading.Lock()
        try:
            self.now = msgspec.json.decode(self._path.read_bytes(), type=Identity)
        except (FileNotFoundError, msgspec.DecodeError):
            self._save(Identity(f"handspell-{_random_letters(4)}", new_password()))

    def change(self, **changes: Any) -> None:
        with self._lock:
            if (changed := msgspec.structs.replace(self.now, **changes)) != self.now:
                self._save(changed)

    def _save(self, identity: Identity) -> None:
        write_atomically(self._path, msgspec.json.encode(identity))
        self.now = identity


def host_name() -> str:
    return socket.gethostname().partition(".")[0]


def announce(name: str) -> None:
    """Avahi announces the host's name. Two boxes must not share the stock one; one that the owner chose is kept."""
    if host_name() in _STOCK_HOSTS:
        run("hostnamectl", "hostname", name)
        run("systemctl", "--no-block", "try-restart", "avahi-daemon.service")
