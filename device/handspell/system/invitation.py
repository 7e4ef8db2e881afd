"""The way to join the box and own it, as the OLED, the voice, an HDMI screen and the boot partition give it."""

import contextlib
import html
import io
import itertools
from dataclasses import dataclass

import ifaddr

from handspell.state import write_atomically
from handspell.system.actions import HOTSPOT_ADDRESS, Description, HelperError, Place
from handspell.system.machine import Places, run
from handspell.text import printable

CARD_FILE = "handspell-start.html"
_CONSOLE = 8  # No login runs on this one.
_CLEAR = "\x1b[0m\x1b[H\x1b[2J\x1b[3J\x1b[?25l"


@dataclass(frozen=True)
class Invitation:
    box: Description
    address: str
    """The box's IPv4 address, which every phone can open, or its name if it has none."""
    port: int
    key: str
    code: str

    @property
    def is_hotspot(self) -> bool:
        return self.box.network.mode == "hotspot"

    @property
    def wifi_link(self) -> str:
        return f"WIFI:T:WPA;S:{self.box.hotspot_name};P:{self.box.hotspot_password};;"

    @property
    def link(self) -> str:
        return f"http://{self.address}:{self.port}/#{self.key}"

    @property
    def lasting_link(self) -> str:
        return f"http://{self.box.host}:{self.port}/#{self.key}"

    @property
    def grouped_code(self) -> str:
        return f"{self.code[:4]} {self.code[4:]}"

    @property
    def first_step(self) -> str:
        if self.is_hotspot:
            return f"Join the Wi-Fi {self.box.hotspot_name}, with the password {self.box.hotspot_password}"
        return f"Join the Wi-Fi {self.box.network.name}" if self.box.network.name else "Join the box's network"


def address_of(box: Description) -> str:
    if box.network.mode == "hotspot":
        return HOTSPOT_ADDRESS
    ours = [adapter for adapter in ifaddr.get_adapters() if adapter.nice_name.startswith(("wl", "en", "eth"))]
    return next((str(ip.ip) for adapter in ours for ip in adapter.ips if ip.is_IPv4), box.host)


def has_screen(places: Places) -> bool:
    sockets = places.root.glob("sys/class/drm/card*-HDMI-*/status")
    return any(socket.read_text().strip() == "connected" for socket in sockets)


def show(place: Place, invitation: Invitation, places: Places) -> None:
    if place == "card":
        write_atomically(places.boot / CARD_FILE, _as_page(invitation))
    else:
        _console(places, _as_text(invitation), switch_to=_CONSOLE)


def hide(place: Place, places: Places) -> None:
    if place == "card":
        (places.boot / CARD_FILE).unlink(missing_ok=True)
        return
    with contextlib.suppress(FileNotFoundError):
        shown = (places.root / "sys/class/tty/tty0/active").read_text().strip() == f"tty{_CONSOLE}"
        _console(places, "", switch_to=1 if shown else None)


def _console(places: Places, text: str, switch_to: int | None) -> None:
    try:
        (places.root / f"dev/tty{_CONSOLE}").write_text(_CLEAR + text, encoding="utf-8")
    except OSError as error:
        raise HelperError(f"Cannot write to the screen: {error.strerror}.") from error
    if switch_to:
        run("chvt", str(switch_to))


def _as_text(invitation: Invitation) -> str:
    import segno

    def rows(link: str) -> list[str]:
        segno.make_qr(link).terminal(code := io.StringIO(), compact=True, border=2)
        return code.getvalue().splitlines()

    links = [invitation.wifi_link] * invitation.is_hotspot + [invitation.link]
    codes = ["    ".join(parts) for parts in itertools.zip_longest(*map(rows, links), fillvalue=" " * 33)]
    lines = [
        "Set up Handspell with your phone's camera.",
        f"1. {printable(invitation.first_step)}",
        f"2. Scan the last code, or open {invitation.address}:{invitation.port} and type {invitation.grouped_code}",
    ]
    return "\n" + "".join(f"  {line}\n" for line in (*lines, "", *codes))


def _as_page(invitation: Invitation) -> str:
    """It is read with the box switched off, so it gives the key, which outlasts a restart, and not the code."""
    import segno

    def code(link: str) -> str:
        return str(segno.make_qr(link).svg_inline(scale=6, light="white"))

    link, lasting = html.escape(invitation.link), html.escape(invitation.lasting_link)
    return f"""<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Set up Handspell</title>
<h1>Set up Handspell</h1>
<p>Keep this page open. Put the card back in the box, plug it in, and wait a minute. Then, with your phone's camera:</p>
<h2>1. {html.escape(invitation.first_step)}</h2>
{code(invitation.wifi_link) if invitation.is_hotspot else ""}
<h2>2. Open the owner's link, and keep it to yourself</h2>
{code(invitation.link)}
<p><a href="{link}">{link}</a>, or <a href="{lasting}">{lasting}</a></p>
"""
