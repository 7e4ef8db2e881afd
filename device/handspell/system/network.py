"""Keeps the box within a phone's reach: on a network that it knows, or else as a hotspot.

A profile is saved only once it has worked, so a wrong password or a power cut leaves the box as it was.
"""

import logging
import math
import threading
import time

from msgspec.structs import replace

from handspell.errors import HandspellError
from handspell.system import network_manager as nm
from handspell.system.actions import HelperError, Join, Nearby, Network, StayHotspot
from handspell.system.identity import StoredIdentity
from handspell.system.machine import Places, run

HOTSPOT, TRIAL = "Handspell hotspot", "Handspell trial"
TICK_SECONDS = 3.0
FIRST_WAIT_SECONDS = 8.0
"""With no network to wait for, this lets a cable come up. The radio must have looked around too."""
WAIT_SECONDS = 45.0
JOIN_SECONDS = 45.0
RETRY_SECONDS = 300.0
"""A hotspot that nobody has used for this long makes way, in case a known network is back."""
ANSWER_SECONDS = 1.0
"""The phone that asked for a change gets its answer before it is cut off."""
_POLL_SECONDS = 0.25
_LOGGING_SECONDS = 3.0  # NetworkManager names a network in the journal as it leaves it.
log = logging.getLogger(__name__)


class Keeper:
    """One thread calls `tick` again and again. `now`, `ask` and `scan` are for any other."""

    def __init__(self, identity: StoredIdentity, places: Places) -> None:
        self._identity, self._places = identity, places
        self._lock, self._asked = threading.Lock(), threading.Event()
        self._seen = Network()
        self._wish: Join | StayHotspot | None = None
        self._wants_scan = self._has_scanned = False
        self._problem, self._changes = "", 0
        self._nearby: list[Nearby] = []
        self._connected_at, self._hotspot_used_at = time.monotonic(), -math.inf

    @property
    def now(self) -> Network:
        with self._lock:
            seen = replace(self._seen, mode="joining", name=self._wish.name) if type(self._wish) is Join else self._seen
            return replace(
                seen, problem=self._problem, changes=self._changes, stays_hotspot=self._identity.now.stays_hotspot
            )

    def ask(self, wish: Join | StayHotspot) -> None:
        with self._lock:
            if self._wish == wish:
                return
            if self._wish:
                raise HelperError("The box is still making the last change to its network. Try again in a minute.")
            if not self._seen.has_wifi:
                raise HelperError("This box has no Wi-Fi.")
            if isinstance(wish, Join):
                self._check(wish)
            else:
                self._identity.change(stays_hotspot=True)
            self._wish, self._problem, self._changes = wish, "", self._changes + 1
        self._asked.set()

    def scan(self) -> None:
        self._wants_scan = True
        self._asked.set()

    def keep(self) -> None:
        last_complaint = ""
        while True:
            try:
                self.tick()
                last_complaint = ""
            except HandspellError as error:
                if last_complaint != (last_complaint := str(error)):
                    log.warning("%s", error)
            self._asked.wait(TICK_SECONDS)
            self._asked.clear()

    def tick(self) -> None:
        wish = self._wish
        try:
            with nm.connect() as manager:
                if self._identity.now.erasing:
                    self._erase(manager)
                if radio := self._look(manager):
                    if isinstance(wish, Join):
                        self._join(manager, radio, wish)
                    else:
                        self._tend(manager, radio)
                    self._look(manager)
        except HandspellError as error:
            if wish:
                self._problem = str(error)
            raise
        finally:
            if wish:
                self._wish = None

    def _check(self, wish: Join) -> None:
        """Refuses what cannot work while the phone is still there to be told."""
        match self._in_range(wish.name):
            case Nearby(security="other"):
                raise HelperError("That network needs a user name, or is of an old kind. The box cannot join it.")
            case Nearby(security="wpa2" | "wpa3") if not wish.password:
                raise HelperError("That network needs a password.")
            case Nearby(security="open") if wish.password:
                raise HelperError("That network is open, and takes no password.")

    def _in_range(self, name: str) -> Nearby | None:
        return next((point for point in self._nearby if point.name == name), None)

    def _look(self, manager: nm.NetworkManager) -> nm.Device | None:
        """Gives the radio, if there is one that can be used."""
        devices = manager.devices()
        radio = next((device for device in devices if device.kind == nm.WIFI), None)
        wired = any(device.kind == nm.ETHERNET and device.is_connected for device in devices)
        seen = Network("wired" if wired else "none", has_wifi=radio is not None)
        if radio:
            used = next((each for each in manager.wifi_profiles() if each.path == radio.profile), None)
            if used and radio.is_connected:
                mode = "hotspot" if used.label == HOTSPOT else "wifi"
                seen = replace(seen, mode=mode, name=used.name.decode(errors="replace"))
            self._has_scanned = manager.has_scanned(radio)
            # A hotspot's radio may see nothing, and then the last list is the best there is.
            others = [point for point in manager.nearby(radio) if point.name != self._identity.now.name]
            self._nearby = others or self._nearby
            if not radio.is_usable:
                manager.switch_radio_on()
        usable = radio if radio and radio.is_usable else None
        if seen.mode != "none" or not usable:  # The wait for a network begins once the radio can look for one.
            self._connected_at = time.monotonic()
        self._seen = replace(seen, nearby=tuple(self._nearby))
        return usable

    def _tend(self, manager: nm.NetworkManager, radio: nm.Device) -> None:
        now, profiles = time.monotonic(), manager.wifi_profiles()
        known = [profile for profile in profiles if profile.label not in (HOTSPOT, TRIAL)]
        self._delete(manager, TRIAL)  # Left by a helper that was stopped in mid-change.
        if self._wants_scan or self._seen.mode == "none":
            self._wants_scan = False
            manager.scan(radio)
        if self._seen.mode != "hotspot":
            wait = FIRST_WAIT_SECONDS if self._has_scanned and not known else WAIT_SECONDS
            waited = now - self._connected_at >= wait
            if self._identity.now.stays_hotspot or (self._seen.mode == "none" and waited):
                time.sleep(ANSWER_SECONDS if self._wish else 0)
                self._open_hotspot(manager, radio)
        elif known and not self._identity.now.stays_hotspot:
            if _has_guests(radio.interface):
                self._hotspot_used_at = now
            elif now - self._hotspot_used_at >= RETRY_SECONDS:
                self._delete(manager, HOTSPOT)

    def _open_hotspot(self, manager: nm.NetworkManager, radio: nm.Device) -> None:
        self._delete(manager, HOTSPOT)
        identity = self._identity.now
        profile = manager.add_unsaved(nm.hotspot_settings(HOTSPOT, identity.name, identity.password))
        worked = _works(manager, profile, radio)
        self._hotspot_used_at = self._connected_at = time.monotonic()
        if not worked:
            # Or each new attempt would take the radio from a network that works.
            self._identity.change(stays_hotspot=False)
            raise HelperError("The hotspot did not start.")

    def _join(self, manager: nm.NetworkManager, radio: nm.Device, wish: Join) -> None:
        time.sleep(ANSWER_SECONDS)
        was_on_wifi, seen = self._seen.mode == "wifi", self._in_range(wish.name)
        settings = nm.client_settings(TRIAL, wish.name, wish.password, seen)
        trial = manager.add_unsaved(settings)
        if _works(manager, trial, radio):
            manager.save(trial, nm.lasting(settings, f"Wi-Fi {wish.name}"))
            run("sync")
            self._identity.change(stays_hotspot=False)
            for other in manager.wifi_profiles():
                if other.path != trial and (other.label == HOTSPOT or other.name == wish.name.encode()):
                    manager.delete(other.path)
            return
        advice = "Check the password." if seen else "Check its name and password, and that it is in range."
        self._problem = f"The box could not join “{wish.name}”. {advice}"
        manager.delete(trial)
        if not (was_on_wifi and _works(manager, radio.profile, radio)) and self._seen.mode != "wired":
            self._open_hotspot(manager, radio)

    def _erase(self, manager: nm.NetworkManager) -> None:
        for profile in manager.wifi_profiles():
            manager.delete(profile.path)
        for lease in self._places.root.glob("var/lib/NetworkManager/*.lease*"):
            lease.unlink(missing_ok=True)
        time.sleep(_LOGGING_SECONDS)
        run("journalctl", "--rotate", "--vacuum-time=1us")
        run("sync")
        self._problem, self._connected_at = "", time.monotonic()
        self._identity.change(erasing=False)

    def _delete(self, manager: nm.NetworkManager, label: str) -> None:
        for profile in manager.wifi_profiles():
            if profile.label == label:
                manager.delete(profile.path)


def _works(manager: nm.NetworkManager, profile: str, radio: nm.Device) -> bool:
    try:
        activation = manager.activate(profile, radio)
    except nm.RefusedError:
        return False
    deadline = time.monotonic() + JOIN_SECONDS
    while (outcome := manager.outcome(activation)) is None and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return bool(outcome)


def _has_guests(interface: str) -> bool:
    """Unless the radio says that there are none, nobody is cut off."""
    try:
        return bool(run("iw", "dev", interface, "station", "dump").strip())
    except HelperError:
        return True
