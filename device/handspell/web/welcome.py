"""Gives the way to own the box to whoever stands at it: at its first start, and after a long press of the button."""

import dataclasses
import logging
import math
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from handspell.appliance.listeners import Listener
from handspell.appliance.service import Service
from handspell.appliance.status import Mode, Status
from handspell.errors import HandspellError
from handspell.hardware.display import Screen
from handspell.system import client
from handspell.system.actions import Describe, Description, HideInvitation, Place, ShowInvitation
from handspell.system.invitation import Invitation, address_of
from handspell.web.first_start import load_progress, note_progress
from handspell.web.pairing import Pairing, PairingError, load_pairing, new_key, pairing_path, update_pairing

FIRST_SECONDS = 900.0
PRESSED_SECONDS = 180.0
LOOK_SECONDS = 2.0
CARD_SECONDS = 7.0
SAY_SECONDS, SAYINGS = 60.0, 3
GUESSES = 5
log = logging.getLogger(__name__)


@dataclass
class _Offer:
    until: float
    may_renew: bool = False
    """A second long press renews the key."""
    renewed: bool = False
    code: str = dataclasses.field(default_factory=lambda: f"{secrets.randbelow(10**8):08}")
    guesses: int = 0
    shown: object = None
    looked_at: float = -math.inf
    said_at: float = -math.inf
    sayings_left: int = 0


class Welcome(Listener):
    """`cover` puts a screen on the OLED in place of its own, and tells whether there is an OLED."""

    interval = 0.25

    def __init__(self, service: Service, cover: Callable[[Screen | None], bool]) -> None:
        self._service, self._cover = service, cover
        self._lock = threading.Lock()
        self._offer: _Offer | None = None
        self._invitation: Invitation | None = None
        self._begun = self._pressed = False
        self._to_hide: set[Place] = set()
        self._complaint = ""

    @property
    def is_waiting(self) -> bool:
        return self._offer is not None or not load_progress().claimed

    def long_press(self) -> None:
        """From any thread, as are `claim` and `redeem`."""
        self._pressed = True

    def claim(self) -> None:
        """An owner has arrived."""
        note_progress(claimed=True)
        self._end()

    def redeem(self, code: str) -> bool:
        with self._lock:
            if not (offer := self._offer) or offer.guesses >= GUESSES:
                return False
            right = secrets.compare_digest(code.encode(), offer.code.encode())
            offer.guesses += not right
            return right

    def on_status(self, status: Status) -> None:
        if status.partial and self._offer:  # The display is needed for the word.
            self._end()

    def refresh(self) -> None:
        if self._service.status.mode is Mode.STARTING:
            return
        try:
            if not self._begun:
                self._begin()
            if self._pressed:
                self._pressed = False
                self._answer_press()
            if self._offer and time.monotonic() >= self._offer.until:
                self._end()
            if offer := self._offer:
                self._present(offer)
            else:
                self._withdraw()
        except HandspellError as error:
            if self._complaint != str(error):
                log.warning("Cannot show the way to pair: %s", error)
            self._complaint = str(error)

    def _begin(self) -> None:
        if not pairing_path().exists():
            note_progress(claimed=False, guided=False)  # First, or a power cut could leave a key that nobody was given.
            update_pairing(lambda pairing: pairing)
        self._begun = True
        if load_progress().claimed:
            self._to_hide = {"screen", "card"}
        else:
            self._offer = _Offer(time.monotonic() + FIRST_SECONDS)

    def _answer_press(self) -> None:
        renew = bool(self._offer and self._offer.may_renew)
        try:
            update_pairing(lambda pairing: dataclasses.replace(pairing, owner_key=new_key()) if renew else pairing)
        except PairingError:
            Pairing(network=True).save()
        claimed = load_progress().claimed
        self._offer = _Offer(time.monotonic() + (PRESSED_SECONDS if claimed else FIRST_SECONDS), claimed, renew)

    def _end(self) -> None:
        offer, self._offer = self._offer, None
        if offer and offer.said_at > -math.inf:
            self._service.speech.cut_off()
        # Until there is an owner the file stays, as it is read with the box switched off.
        self._to_hide = {"screen", "card"} if load_progress().claimed else {"screen"}

    def _withdraw(self) -> None:
        self._invitation = None
        self._cover(None)
        while self._to_hide:
            client.ask(HideInvitation(self._to_hide.pop()))

    def _present(self, offer: _Offer) -> None:
        now = time.monotonic()
        if now - offer.looked_at >= LOOK_SECONDS:
            offer.looked_at, self._invitation = now, self._invite(offer, client.ask(Describe()))
        if not (invitation := self._invitation):
            self._cover(Screen("set up", note="Waiting for the network, for up to a minute."))
            return
        cards = _cards(invitation, offer.renewed)
        has_oled = self._cover(cards[int((now - offer.until) / CARD_SECONDS) % len(cards)])
        if offer.shown != (shown := (invitation.link, invitation.first_step, invitation.box.has_screen, has_oled)):
            offer.shown = shown
            offer.sayings_left, offer.said_at = 0 if has_oled or invitation.box.has_screen else SAYINGS, -math.inf
            if invitation.box.has_screen or not has_oled:
                place: Place = "screen" if invitation.box.has_screen else "card"
                client.ask(ShowInvitation(place, invitation.port, invitation.key, invitation.code))
        if offer.sayings_left and now - offer.said_at >= SAY_SECONDS:
            offer.sayings_left, offer.said_at = offer.sayings_left - 1, now
            for sentence in _sentences(invitation):
                self._service.speech.say(sentence)

    def _invite(self, offer: _Offer, box: Description) -> Invitation | None:
        pairing, web = load_pairing(), self._service.settings.web
        if not (pairing and pairing.network and web.enabled):
            self._end()
            raise HandspellError("the page is turned off, or closed to the network.")
        if box.network.mode in ("none", "joining"):
            return None
        return Invitation(box, address_of(box), web.port, pairing.owner_key, offer.code)


def _cards(invitation: Invitation, renewed: bool) -> list[Screen]:
    """Shown in turn: the codes to scan, and the same to type."""
    box, way = invitation.box, f"{invitation.address}:{invitation.port} code {invitation.grouped_code}"
    link = Screen("New" if renewed else "Open", link=invitation.link)
    if not invitation.is_hotspot:
        return [link, Screen(f"Wi-Fi {box.network.name}" if box.network.name else "On your network", note=way)]
    typed = Screen(f"Wi-Fi {box.hotspot_name}", note=f"password {box.hotspot_password} {way}")
    return [Screen("Join", link=invitation.wifi_link), link, typed]


def _sentences(invitation: Invitation) -> list[str]:
    def singly(text: object) -> str:
        return ", ".join(str(text).upper()).replace(".", "dot")

    password = singly(invitation.box.hotspot_password)
    joining = ["To set me up, join the Wi-Fi called Handspell.", f"Its password, in small letters, is: {password}."]
    return [
        *(joining if invitation.is_hotspot else ["To set me up, join my network."]),
        f"In a browser, open: {singly(invitation.address)}, colon, {singly(invitation.port)}.",
        f"Then type the code: {singly(invitation.code)}.",
    ]
