"""All that the helper can be asked, and what it answers. No action names a path, a command or a unit.

A request is one line of JSON, and so is its answer. Only `UpdateFromFile` has anything after its line.
"""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from handspell.errors import HandspellError
from handspell.text import printable

MAX_REQUEST_BYTES = 4096
MAX_RELEASE_BYTES = 600_000_000
HOTSPOT_ADDRESS = "10.42.0.1"
_HEX_DIGITS = frozenset("0123456789abcdefABCDEF")

type Place = Literal["screen", "card"]
"""An HDMI screen, or a file on the boot partition."""
type Speaker = Literal["usb", "jack", "max98357a"]


class HelperError(HandspellError):
    """The helper is not there, or has refused."""


class _Action(msgspec.Struct, frozen=True, tag_field="action", tag=str.lower, forbid_unknown_fields=True):
    pass


class Describe(_Action, frozen=True):
    """Changes nothing. Like every action, it is answered with a `Description`."""


class Scan(_Action, frozen=True):
    pass


class Join(_Action, frozen=True):
    name: str
    password: str = ""

    def __post_init__(self) -> None:
        if printable(self.name) != self.name or not 1 <= len(self.name.encode()) <= 32:
            raise ValueError("A network's name is one line of 1 to 32 bytes")
        if printable(self.password) != self.password:
            raise ValueError("A Wi-Fi password is one line")
        size = len(self.password.encode())
        if size and not 8 <= size <= 63 and not (size == 64 and _HEX_DIGITS.issuperset(self.password)):
            raise ValueError("A Wi-Fi password has 8 to 63 characters, or none for an open network")


class StayHotspot(_Action, frozen=True):
    pass


class ShowInvitation(_Action, frozen=True):
    """The helper writes the words itself. The service gives only the key and the numbers."""

    place: Place
    port: Annotated[int, Meta(ge=1024, le=65535)]
    key: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{22,100}\Z")]
    code: Annotated[str, Meta(pattern=r"\A[0-9]{8}\Z")]


class HideInvitation(_Action, frozen=True):
    place: Place


class ChooseSpeaker(_Action, frozen=True):
    speaker: Speaker


class Restart(_Action, frozen=True):
    pass


class ShutDown(_Action, frozen=True):
    pass


class Erase(_Action, frozen=True):
    """Forgets every Wi-Fi network and the journal, and gives the hotspot a new password."""


class UpdateFromFile(_Action, frozen=True):
    size: Annotated[int, Meta(ge=1, le=MAX_RELEASE_BYTES)]


class UpdateFromGit(_Action, frozen=True):
    url: str

    def __post_init__(self) -> None:
        web = self.url.startswith(("https://", "http://"))
        if not (web and len(self.url) <= 300 and all("!" <= x <= "~" and x != "@" for x in self.url)):
            raise ValueError("A git address begins with https://, has no space or login, and at most 300 characters")


Action = (
    Describe
    | Scan
    | Join
    | StayHotspot
    | ShowInvitation
    | HideInvitation
    | ChooseSpeaker
    | Restart
    | ShutDown
    | Erase
    | UpdateFromFile
    | UpdateFromGit
)


class Nearby(msgspec.Struct, frozen=True):
    name: str
    strength: int
    security: Literal["open", "wpa2", "wpa3", "other"]


class Network(msgspec.Struct, frozen=True):
    mode: Literal["none", "wired", "wifi", "hotspot", "joining"] = "none"
    name: str = ""
    has_wifi: bool = False
    stays_hotspot: bool = False
    nearby: tuple[Nearby, ...] = ()
    problem: str = ""
    """Why the last change did not work."""
    changes: int = 0
    """Counts the changes that were asked for, so that a page can name the state that it saw."""


class Update(msgspec.Struct, frozen=True):
    state: Literal["none", "running", "done", "failed"] = "none"
    message: str = ""


class Description(msgspec.Struct, frozen=True):
    host: str
    """The name that mDNS announces."""
    hotspot_name: str
    hotspot_password: str
    network: Network
    update: Update
    has_screen: bool
    speaker: str
    boot: str
    """Differs after each restart."""
