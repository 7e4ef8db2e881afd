"""The two keys to the page, whether it is open to the network, and the links that carry the keys."""

import dataclasses
import json
import re
import secrets
import socket
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

import ifaddr

from handspell.appliance.settings import WebSettings
from handspell.errors import HandspellError
from handspell.revisions import editing
from handspell.state import state_dir, write_atomically

VERSION = 1
LOOPBACK = "127.0.0.1"


class PairingError(HandspellError):
    """The file of keys cannot be used."""


class Role(StrEnum):
    OWNER = "owner"
    VIEWER = "viewer"


def new_key() -> str:
    # 128 bits, and short enough that a link's QR code fits the OLED.
    return secrets.token_urlsafe(16)


@dataclass(frozen=True)
class Pairing:
    owner_key: str = field(default_factory=new_key, repr=False)
    viewer_key: str = field(default_factory=new_key, repr=False)
    network: bool = False

    def role_of(self, key: str) -> Role | None:
        for role, own in ((Role.OWNER, self.owner_key), (Role.VIEWER, self.viewer_key)):
            if secrets.compare_digest(key.encode(), own.encode()):
                return role
        return None

    def save(self) -> None:
        write_atomically(pairing_path(), json.dumps({"version": VERSION, **dataclasses.asdict(self)}, indent=2) + "\n")


def pairing_path() -> Path:
    return state_dir() / "pairing.json"


def load_pairing() -> Pairing | None:
    path = pairing_path()
    try:
        saved = json.loads(path.read_bytes())
        if saved["version"] != VERSION:
            raise PairingError(f"{path} is version {saved['version']}, but this release reads version {VERSION}.")
        keys = saved["owner_key"], saved["viewer_key"]
        if keys[0] == keys[1] or not all(re.fullmatch(r"[\w-]{22,100}", key, re.ASCII) for key in keys):
            raise ValueError
        return Pairing(*keys, network=saved["network"] is True)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise PairingError(f"Cannot read {path}: {error.strerror}.") from error
    except (KeyError, TypeError, ValueError) as error:
        raise PairingError(f"{path} is damaged. Run `handspell pair --renew both`.") from error


def update_pairing(change: Callable[[Pairing], Pairing]) -> Pairing:
    """Changes what is on disk now. The first pairing makes the keys, and opens the page unless `change` closes it."""
    with editing(pairing_path()):
        before = load_pairing()
        pairing = change(before or Pairing(network=True))
        if pairing != before:
            pairing.save()
    return pairing


def hosts(settings: WebSettings, pairing: Pairing) -> list[str]:
    """What a browser can call this box, the likeliest to work first."""
    if not pairing.network:
        return [LOOPBACK]
    # Wi-Fi and Ethernet come before a VPN or a container's bridge.
    adapters = sorted(ifaddr.get_adapters(), key=lambda adapter: not adapter.nice_name.startswith(("wl", "en", "eth")))
    addresses = [str(ip.ip) for adapter in adapters for ip in adapter.ips if ip.is_IPv4]
    return [
        *([] if settings.address == "auto" else [settings.address]),
        *(address for address in addresses if not address.startswith("127.")),
        f"{socket.gethostname().partition('.')[0]}.local",
    ]


def link(host: str, port: int, key: str) -> str:
    """A browser never sends the part after the #, so the key is in no request line that a proxy might log."""
    return f"http://{host}:{port}/#{key}"
