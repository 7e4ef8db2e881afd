"""Turns text into WAV audio with espeak-ng."""

import io
import queue
import re
import threading
import wave

from espeakng import ESpeakNG

from handspell.hardware.speaker import SpeechError

__all__ = ["MAX_CHARACTERS", "SpeechError", "Voice", "pronounceable"]

MAX_CHARACTERS = 10_000
TIMEOUT_SECONDS = 10.0


def pronounceable(text: str) -> str:
    """Rewrites text so that espeak-ng says what was spelled: lone letters by name, and digits one by one."""
    # Capitals are spelled out ("US"), brackets start phoneme codes, and an argument cannot hold a NUL.
    text = re.sub(r"[\[\]\x00-\x1f]", " ", text.lower())
    words = re.sub(r"(\d)", r" \1 ", text).split()
    # Without a comma "a b" begins with the article. In "a cat" that is what is meant.
    spoken = [
        f"{word}," if len(word) == 1 and word.isalnum() and len(following.rstrip(",.")) == 1 else word
        for word, following in zip(words, [*words[1:], ""], strict=False)
    ]
    # With no vowel it is no word, and espeak-ng would guess: "dr" as "doctor", "st" as "saint".
    return " ".join(", ".join(word) if re.fullmatch(r"[b-df-hj-np-tv-xz]+", word) else word for word in spoken)


class Voice:
    """`rate` is in words a minute, and `volume` from 0 to 200."""

    def __init__(self, name: str = "en-us", rate: int = 160, volume: int = 100, lead_seconds: float = 0.0) -> None:
        self._name = name
        self._lead_seconds = lead_seconds
        self._espeak = ESpeakNG(voice=name, speed=rate, volume=volume)

    def wav(self, text: str) -> bytes:
        if len(text) > MAX_CHARACTERS:
            raise SpeechError(f"Cannot say {len(text):,} characters at once; the limit is {MAX_CHARACTERS:,}.")
        # The leading space keeps "-x" from being taken as an option.
        made = self._synthesise(" " + pronounceable(text))
        try:
            return _after_silence(made, self._lead_seconds)
        except (EOFError, wave.Error):
            raise SpeechError(
                f'espeak-ng made no sound with the voice "{self._name}". '
                "Choose one from `espeak-ng --voices`, and check that the disk is not full."
            ) from None

    def _synthesise(self, text: str) -> bytes:
        """The wrapper has no time limit of its own, so it runs on a thread that can be left behind."""
        outcome: queue.SimpleQueue[bytes | OSError] = queue.SimpleQueue()

        def work() -> None:
            try:
                outcome.put(self._espeak.synth_wav(text))
            except OSError as error:
                outcome.put(error)

        threading.Thread(target=work, name="espeak", daemon=True).start()
        try:
            made = outcome.get(timeout=TIMEOUT_SECONDS)
        except queue.Empty:
            raise SpeechError(f"espeak-ng did not answer in {TIMEOUT_SECONDS:g} s.") from None
        if isinstance(made, bytes):
            return made
        if made.filename == "espeak-ng":
            raise SpeechError("Cannot speak without espeak-ng. Run `sudo apt install espeak-ng`.") from made
        raise SpeechError(f"Cannot make speech: {made.strerror}.") from made


def _after_silence(wav: bytes, seconds: float) -> bytes:
    padded = io.BytesIO()
    with wave.open(io.BytesIO(wav)) as source, wave.open(padded, "wb") as sink:
        sink.setparams(source.getparams())
        silence = bytes(round(seconds * source.getframerate()) * source.getsampwidth())
        sink.writeframes(silence + source.readframes(source.getnframes()))
    return padded.getvalue()
