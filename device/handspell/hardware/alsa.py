"""Sound on Linux: which ALSA device to use, and the aplay or arecord command for it."""

import os
import re
from pathlib import Path

ASOUND = Path("/proc/asound")
BOOT_CONFIG = Path("/boot/firmware/config.txt")
HOW_TO_CHOOSE = "set speech.card to a name from `aplay -l`, as for a Pi's jack or HDMI"
_JACK, _HDMI = "bcm2835_headpho", "vc4-hdmi"  # The drivers of a Pi's own outputs.


def device(card: str) -> str | None:
    """`card` is "auto", a card's name from `aplay -l`, or a device from `aplay -L`. None if "auto" finds no speaker."""
    drivers = _playback_cards()
    if card == "auto":
        if not drivers or _has_sound_server():
            return "default"
        if not (speakers := _with_speakers(drivers)):
            return None
        card = speakers[0]
    if card not in drivers:
        return card
    # HDMI takes only IEC958 frames. The card's default device makes them, and plughw may not.
    return f"default:CARD={card}" if drivers[card] == _HDMI else f"plughw:CARD={card},DEV=0"


def command(device: str) -> list[str]:
    return ["aplay", "-q", "-D", device]


def microphone(card: str) -> str | None:
    """As `device`, with the names of `arecord -l`."""
    drivers = cards("pcm0c")
    if card == "auto":
        if _has_sound_server() or not (drivers or _playback_cards()):
            return "default"
        if not drivers:
            return None
        card = min(drivers, key=lambda name: drivers[name] != "USB-Audio")
    return f"plughw:CARD={card},DEV=0" if card in drivers else card


def record_command(device: str, rate: int) -> list[str]:
    # By default it hands sound over only eight times a second.
    return ["arecord", "-q", "-D", device, "-t", "raw", "-f", "S16_LE", "-c", "1", "-r", str(rate), "-F", "20000"]


def has_sound_card() -> bool:
    return bool(_with_speakers(_playback_cards())) or _has_sound_server()


def _playback_cards() -> dict[str, str]:
    """The driver of each card that can play, by name. A webcam's microphone is a card that cannot."""
    return cards("pcm0p")


def cards(stream: str) -> dict[str, str]:
    listing = ASOUND / "cards"
    if not listing.exists():
        return {}
    found = re.findall(r"^ *(\d+) \[(\S+) *\]: (\S*)", listing.read_text(errors="replace"), re.MULTILINE)
    return {name: driver for number, name, driver in found if (ASOUND / f"card{number}/{stream}").exists()}


def _with_speakers(drivers: dict[str, str]) -> list[str]:
    """USB first. A Pi lists its jack and HDMI with nothing in them, so words sent there could be lost unnoticed."""
    ranks = {"USB-Audio": 0, _JACK: 2}
    unheard = {_HDMI} if _installed_for_jack() else {_HDMI, _JACK}
    return sorted((name for name in drivers if drivers[name] not in unheard), key=lambda n: ranks.get(drivers[n], 1))


def _installed_for_jack() -> bool:
    return os.access(BOOT_CONFIG, os.R_OK) and b"# install.sh --sound jack" in BOOT_CONFIG.read_bytes()


def _has_sound_server() -> bool:
    """On a desktop, PipeWire or PulseAudio holds the cards and knows which one the user wants."""
    folder = os.environ.get("XDG_RUNTIME_DIR", "")
    return bool(folder) and any(os.access(Path(folder, name), os.W_OK) for name in ("pipewire-0", "pulse/native"))
