"""Sound on macOS and Windows. Run as a program, it plays the WAV on its standard input, as aplay does on Linux.
Given a rate as well, it records to its standard output, as arecord does.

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


def microphone(card: str) -> str:
    return device(card)


def record_command(device: str, rate: int) -> list[str]:
    return [*command(device), str(rate)]


def has_sound_card() -> bool:
    import sounddevice

    return any(found["max_output_channels"] for found in sounddevice.query_devices())


def _play(wav: bytes, device: str) -> None:
    import sounddevice

    with wave.open(io.BytesIO(wav)) as sound:
        shape = {"samplerate": sound.getframerate(), "channels": sound.getnchannels(), "dtype": "int16"}
        try:
            with sounddevice.RawOutputStream(device=_chosen(device), **shape) as stream:
                stream.write(sound.readframes(sound.getnframes()))
        except (sounddevice.PortAudioError, ValueError) as error:
            sys.exit(str(error).partition("\n")[0])


def _record(device: str, rate: int) -> None:
    import sounddevice

    with sounddevice.RawInputStream(device=_chosen(device), samplerate=rate, channels=1, dtype="int16") as stream:
        while True:
            sys.stdout.buffer.write(stream.read(rate // 50)[0])
            sys.stdout.buffer.flush()


def _chosen(device: str) -> int | str | None:
    return None if device == "default" else int(device) if device.isdecimal() else device


if __name__ == "__main__":
    if sys.argv[2:]:
        _record(sys.argv[1], int(sys.argv[2]))
    else:
        _play(sys.stdin.buffer.read(), sys.argv[1])
