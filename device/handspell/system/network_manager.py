"""The few calls to NetworkManager that the box needs. Over D-Bus, names and passwords are values and nothing else."""

import contextlib
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from jeepney import DBusAddress, DBusErrorResponse, new_method_call
from jeepney.io.blocking import DBusConnection, open_dbus_connection
from jeepney.wrappers import unwrap_msg

from handspell.system.actions import HOTSPOT_ADDRESS, HelperError, Nearby
from handspell.text import is_one_line

ETHERNET, WIFI = 1, 2
_DISCONNECTED, _ACTIVATED = 30, 100
_NAME = "org.freedesktop.NetworkManager"
_MANAGER = "/org/freedesktop/NetworkManager"
_WIRELESS, _SECURITY = "802-11-wireless", "802-11-wireless-security"
_PSK, _SAE = 0x100, 0x400
_PATIENCE_SECONDS = 10
type ProfileSettings = dict[str, dict[str, tuple[str, Any]]]


class RefusedError(HelperError):
    """NetworkManager answered with an error, as it does for an object that has just gone."""


@dataclass(frozen=True)
class Device:
    path: str
    kind: int
    interface: str
    state: int
    profile: str
    """The path of the profile in use or being tried, if any."""

    @property
    def is_connected(self) -> bool:
        return self.state == _ACTIVATED

    @property
    def is_usable(self) -> bool:
        return self.state >= _DISCONNECTED


@dataclass(frozen=True)
class Profile:
    path: str
    label: str
    name: bytes


class NetworkManager:
    def __init__(self, bus: DBusConnection) -> None:
        self._bus = bus

    def devices(self) -> list[Device]:
        found = []
        for path in self._call(_MANAGER, "", "GetDevices"):
            with contextlib.suppress(RefusedError):
                facts, profile = self._properties(path, ".Device"), ""
                if facts["ActiveConnection"] != "/":
                    with contextlib.suppress(RefusedError):
                        profile = self._properties(facts["ActiveConnection"], ".Connection.Active")["Connection"]
                found.append(Device(path, facts["DeviceType"], facts["Interface"], facts["State"], profile))
        return found

    def wifi_profiles(self) -> list[Profile]:
        found = []
        for path in self._call(f"{_MANAGER}/Settings", ".Settings", "ListConnections"):
            with contextlib.suppress(RefusedError):
                settings = self._call(path, ".Settings.Connection", "GetSettings")
                if _WIRELESS in settings:
                    found.append(Profile(path, settings["connection"]["id"][1], settings[_WIRELESS]["ssid"][1]))
        return found

    def switch_radio_on(self) -> None:
        """Raspberry Pi OS starts with it off, unless Imager was given a country."""
        if not self._properties(_MANAGER, "")["WirelessEnabled"]:
            self._send(_MANAGER, "org.freedesktop.DBus.Properties", "Set", "ssv", _NAME, "WirelessEnabled", ("b", True))

    def scan(self, device: Device) -> None:
        with contextlib.suppress(RefusedError):  # One is under way, or the radio cannot while it is a hotspot.
            self._call(device.path, ".Device.Wireless", "RequestScan", "a{sv}", {})

    def has_scanned(self, device: Device) -> bool:
        return bool(self._properties(device.path, ".Device.Wireless")["LastScan"] >= 0)

    def nearby(self, device: Device) -> list[Nearby]:
        """The strongest first, and each name once."""
        found: dict[str, Nearby] = {}
        for path in self._call(device.path, ".Device.Wireless", "GetAllAccessPoints"):
            with contextlib.suppress(RefusedError, UnicodeDecodeError):
                point = _as_nearby(self._properties(path, ".AccessPoint"))
                if is_one_line(point.name) and point.strength >= found.get(point.name, point).strength:
                    found[point.name] = point
        return sorted(found.values(), key=lambda point: -point.strength)

    def add_unsaved(self, settings: ProfileSettings) -> str:
        """The profile is only in RAM, and is gone after a power cut."""
        return str(self._call(f"{_MANAGER}/Settings", ".Settings", "AddConnectionUnsaved", "a{sa{sv}}", settings))

    def save(self, profile: str, settings: ProfileSettings) -> None:
        self._call(profile, ".Settings.Connection", "Update", "a{sa{sv}}", settings)

    def delete(self, profile: str) -> None:
        self._call(profile, ".Settings.Connection", "Delete")

    def activate(self, profile: str, device: Device) -> str:
        return str(self._call(_MANAGER, "", "ActivateConnection", "ooo", profile, device.path, "/"))

    def outcome(self, activation: str) -> bool | None:
        """Whether it worked, or None while it is being tried."""
        try:
            return {0: None, 1: None, 2: True}.get(self._properties(activation, ".Connection.Active")["State"], False)
        except RefusedError:
            return False

    def _properties(self, path: str, interface: str) -> dict[str, Any]:
        found = self._send(path, "org.freedesktop.DBus.Properties", "GetAll", "s", _NAME + interface)
        return {name: value for name, (_, value) in found.items()}

    def _call(self, path: str, interface: str, method: str, signature: str | None = None, *arguments: Any) -> Any:
        return self._send(path, _NAME + interface, method, signature, *arguments)

    def _send(self, path: str, interface: str, method: str, signature: str | None, *arguments: Any) -> Any:
        message = new_method_call(DBusAddress(path, _NAME, interface), method, signature, arguments)
        try:
            return next(iter(unwrap_msg(self._bus.send_and_get_reply(message, timeout=_PATIENCE_SECONDS))), None)
        except DBusErrorResponse as error:
            raise RefusedError(f"NetworkManager refused {method}: {error.name}.") from error


@contextlib.contextmanager
def connect() -> Iterator[NetworkManager]:
    try:
        with open_dbus_connection("SYSTEM") as bus:
            yield NetworkManager(bus)
    except OSError as error:
        raise HelperError("NetworkManager does not answer.") from error


def hotspot_settings(label: str, name: str, password: str) -> ProfileSettings:
    # WPA2 alone, on 2.4 GHz: every phone has that, and a Pi's radio fails as a hotspot with protected frames.
    ciphers = {"proto": ("as", ["rsn"]), "pairwise": ("as", ["ccmp"]), "group": ("as", ["ccmp"]), "pmf": ("i", 1)}
    address = {"address": ("s", HOTSPOT_ADDRESS), "prefix": ("u", 24)}
    return {
        "connection": _connection(label),
        _WIRELESS: {"ssid": ("ay", name.encode()), "mode": ("s", "ap"), "band": ("s", "bg")},
        _SECURITY: {"key-mgmt": ("s", "wpa-psk"), "psk": ("s", password), **ciphers},
        "ipv4": {"method": ("s", "shared"), "address-data": ("aa{sv}", [address])},
        "ipv6": {"method": ("s", "disabled")},
    }


def client_settings(label: str, name: str, password: str, seen: Nearby | None) -> ProfileSettings:
    wireless = {
        "ssid": ("ay", name.encode()),
        "mode": ("s", "infrastructure"),
        "hidden": ("b", seen is None),
        "powersave": ("u", 2),  # Off: a dozing radio misses mDNS, and delays captions.
    }
    ipv4 = {"method": ("s", "auto"), "may-fail": ("b", False)}  # The page is served on IPv4 alone.
    settings: ProfileSettings = {"connection": _connection(label), _WIRELESS: wireless, "ipv4": ipv4}
    if password:
        method = "sae" if seen and seen.security == "wpa3" else "wpa-psk"
        settings[_SECURITY] = {"key-mgmt": ("s", method), "psk": ("s", password)}
    return settings


def lasting(settings: ProfileSettings, label: str) -> ProfileSettings:
    """The same profile, to be joined at every start."""
    changes = {"id": ("s", label), "autoconnect": ("b", True), "autoconnect-retries": ("i", 0)}
    return settings | {"connection": settings["connection"] | changes}


def _connection(label: str) -> dict[str, tuple[str, Any]]:
    return {"id": ("s", label), "uuid": ("s", str(uuid.uuid4())), "type": ("s", _WIRELESS), "autoconnect": ("b", False)}


def _as_nearby(point: dict[str, Any]) -> Nearby:
    name, strength, methods = point["Ssid"].decode(), point["Strength"], point["WpaFlags"] | point["RsnFlags"]
    if methods & (_PSK | _SAE):
        return Nearby(name, strength, "wpa2" if methods & _PSK else "wpa3")
    return Nearby(name, strength, "other" if point["Flags"] & 1 else "open")
