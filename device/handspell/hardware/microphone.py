"""Sound as it comes, in blocks: from a microphone, through a process of its own, or from a file in real time."""

import contextlib
import itertools
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from handspell.errors import HandspellError
from handspell.hardware.speaker import SYSTEM
from handspell.media.sound import BLOCK_BYTES, BLOCK_SECONDS, RATE, read_sound

_FIX = "Plug in a webcam or a USB microphone, or name one in hearing.microphone."


class MicrophoneError(HandspellError):
    """There is no microphone, or it has stopped."""


def is_sound_file(source: str) -> bool:
    """A card's name has neither a folder nor an ending, and a device's has a colon."""
    return Path(source).name != source or (bool(Path(source).suffix) and ":" not in source)


class Microphone:
    """`source` is "auto", or a card or device as the system's own sound tools name it. `stop` is for any thread."""

    def __init__(self, source: str) -> None:
        if not (device := SYSTEM.microphone(source)):
            raise MicrophoneError(f"There is no microphone. {_FIX}")
        self.name = device
        try:
            self._recorder = subprocess.Popen(
                SYSTEM.record_command(device, RATE),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except OSError as error:
            raise MicrophoneError(f"Cannot run arecord ({error.strerror}). Install alsa-utils.") from error

    def blocks(self) -> Iterator[bytes]:
        with self._recorder as recorder, contextlib.ExitStack() as stack:
            stack.callback(self.stop)
            assert recorder.stdout
            while len(block := recorder.stdout.read(BLOCK_BYTES)) == BLOCK_BYTES:
                yield block
        raise MicrophoneError(f"The microphone {self.name} gives no sound: it is unplugged or in use. {_FIX}")

    def stop(self) -> None:
        self._recorder.kill()


class SoundFile:
    def __init__(self, path: str) -> None:
        self.name, self._stopped = path, False

    def blocks(self) -> Iterator[bytes]:
        began = None
        for count, block in zip(itertools.count(1), read_sound(Path(self.name).expanduser())):
            began = began or time.monotonic()
            time.sleep(max(began + count * BLOCK_SECONDS - time.monotonic(), 0))
            if self._stopped:
                return
            yield block

    def stop(self) -> None:
        self._stopped = True


def open_microphone(source: str) -> Microphone | SoundFile:
    return SoundFile(source) if is_sound_file(source) else Microphone(source)
