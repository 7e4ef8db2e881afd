"""Plays WAV audio in a process of its own, with a time limit and a way to cut it off."""

import io
import subprocess
import sys
import threading
import wave

from handspell.errors import HandspellError
from handspell.hardware import alsa, portaudio

SYSTEM = alsa if sys.platform == "linux" else portaudio
GRACE_SECONDS = 3.0


class SpeechError(HandspellError):
    """Speech could not be made or played."""


class Speaker:
    """`card` is "auto", or a card or device as the system's own sound tools name it."""

    def __init__(self, card: str = "auto") -> None:
        self._card = card
        self._lock = threading.Lock()
        self._playing: subprocess.Popen[bytes] | None = None

    def device(self) -> str:
        """Chosen afresh for each word, so that a speaker plugged in later is used."""
        if device := SYSTEM.device(self._card):
            return device
        raise SpeechError(f"No speaker is plugged in. Plug in a USB one, or {SYSTEM.HOW_TO_CHOOSE}.")

    def play(self, wav: bytes, cancelled: threading.Event | None = None) -> None:
        """Returns when the sound ends or is stopped. Setting `cancelled` before `stop` also stops a late start."""
        with wave.open(io.BytesIO(wav)) as sound:
            seconds = sound.getnframes() / sound.getframerate()
        device = self.device()
        with self._lock:
            if cancelled and cancelled.is_set():
                return
            player = self._playing = _start_player(device)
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
                f"Cannot play on the sound card {device} ({cause}). Plug in a speaker, or {SYSTEM.HOW_TO_CHOOSE}."
            )

    def stop(self) -> None:
        """May be called from any thread."""
        with self._lock:
            if self._playing:
                self._playing.kill()
            self._playing = None


def has_sound_card() -> bool:
    return SYSTEM.has_sound_card()


def _start_player(device: str) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            SYSTEM.command(device), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
        )
    except OSError as error:
        raise SpeechError(
            f"Cannot play sound without aplay ({error.strerror}). On Linux, run `sudo apt install alsa-utils`."
        ) from error
