"""Plays WAV audio through ALSA's aplay, with a time limit and a way to cut it off."""

import io
import os
import re
import subprocess
import threading
import wave
from pathlib import Path

from handspell.errors import HandspellError

ASOUND = Path("/proc/asound")
GRACE_SECONDS = 3.0


class SpeechError(HandspellError):
    """Speech could not be made or played."""


class Speaker:
    """`card` is "auto", a card's name from `aplay -l`, or an ALSA device from `aplay -L`."""

    def __init__(self, card: str = "auto") -> None:
        self._card = card
        self._lock = threading.Lock()
        self._playing: subprocess.Popen[bytes] | None = None

    def device(self) -> str:
        """Chosen afresh for each word, so that a speaker plugged in later is used."""
        cards = _playback_cards()
        if self._card != "auto":
            return f"plughw:CARD={self._card},DEV=0" if self._card in cards else self._card
        if not cards or _has_sound_server():
            return "default"
        return f"plughw:CARD={min(cards, key=lambda name: _rank(cards[name]))},DEV=0"

    def play(self, wav: bytes, cancelled: threading.Event | None = None) -> None:
        """Returns when the sound ends or is stopped. Setting `cancelled` before `stop` also stops a late start."""
        with wave.open(io.BytesIO(wav)) as sound:
            seconds = sound.getnframes() / sound.getframerate()
        device = self.device()
        with self._lock:
            if cancelled and cancelled.is_set():
                return
            player = self._playing = _start_aplay(device)
        with player:
            try:
                _, complaint = player.communicate(wav, timeout=seconds + GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                raise SpeechError(f"The sound card {device} never finished playing. Plug it in again.") from None
            finally:
                player.kill()
        if player.returncode and self._playing is player:
            cause = complaint.decode(errors="replace").strip().rpartition("\n")[2]
            raise SpeechError(
                f"Cannot play on the sound card {device} ({cause}). "
                "Plug in a speaker, or set speech.card to a name from `aplay -l`."
            )

    def stop(self) -> None:
        """May be called from any thread."""
        with self._lock:
            if self._playing:
                self._playing.kill()
            self._playing = None


def has_sound_card() -> bool:
    return bool(_playback_cards()) or _has_sound_server()


def _start_aplay(device: str) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            ["aplay", "-q", "-D", device], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
    except OSError as error:
        raise SpeechError(
            f"Cannot play sound without aplay ({error.strerror}). On Linux, run `sudo apt install alsa-utils`."
        ) from error


def _playback_cards() -> dict[str, str]:
    """The description of each card that can play, by name. A webcam's microphone is a card that cannot."""
    listing = ASOUND / "cards"
    if not listing.exists():
        return {}
    cards = re.findall(r"^ *(\d+) \[(\S+) *\]: (.*)$", listing.read_text(errors="replace"), re.MULTILINE)
    return {name: f"{name} {about}" for number, name, about in cards if (ASOUND / f"card{number}/pcm0p").exists()}


def _rank(description: str) -> int:
    """What someone plugged in beats what is built in, and HDMI seldom leads to a speaker."""
    ranks = {"usb": 0, "hdmi": 3, "headphones": 2}
    return next((rank for word, rank in ranks.items() if word in description.lower()), 1)


def _has_sound_server() -> bool:
    """On a desktop, PipeWire or PulseAudio holds the cards and knows which one the user wants."""
    folder = os.environ.get("XDG_RUNTIME_DIR", "")
    return bool(folder) and any(os.access(Path(folder, name), os.W_OK) for name in ("pipewire-0", "pulse/native"))
