"""Sound on macOS and Windows. Run as a program, it plays the WAV on its standard input, as aplay does on Linux.

A process for each sound can be ended if the device hangs, and sees headphones that were plugged in since the last.
"""

import io
import sys
import wave

HOW_TO_CHOOSE = "set speech.card to a number from `python -m sounddevice`"


def device(card: str) -> str:
    return "default" if card == "auto" else card


def command(device: str) -> list[str]:
    return [sys.executable, "-P", "-m", __name__, device]


def has_sound_card() -> bool:
    import sounddevice

    return any(found["max_output_channels"] for found in sounddevice.query_devices())


def _play(wav: bytes, device: str) -> None:
    import sounddevice

    chosen = None if device == "default" else int(device) if device.isdecimal() else device
    with wave.open(io.BytesIO(wav)) as sound:
        shape = {"samplerate": sound.getframerate(), "channels": sound.getnchannels(), "dtype": "int16"}
        try:
            with sounddevice.RawOutputStream(device=chosen, **shape) as stream:
                stream.write(sound.readframes(sound.getnframes()))
        except (sounddevice.PortAudioError, ValueError) as error:
            sys.exit(str(error).partition("\n")[0])


if __name__ == "__main__":
    _play(sys.stdin.buffer.read(), sys.argv[1])
